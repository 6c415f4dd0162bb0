"""Usage: check-source.py ROOT. Holds two pages of the manual against the source."""

import graphlib
import re
import sys
from pathlib import Path

root = Path(sys.argv[1])


def read_table(page):
    """By first cell: the other cells of each row that starts with code."""
    rows = re.findall(r"^\| `(.*)\|$", Path(root, "docs", page).read_text(), re.M)
    cells = [[cell.strip() for cell in row.replace("`", "").split("|")] for row in rows]
    return {first: rest for first, *rest in cells}


def get_folder(path):
    return path.parent.relative_to(root / "plugin").as_posix()


def check_includes():
    """A folder includes itself, the folders that its row names, and whatever those may include."""
    table = read_table("architecture.md")
    named = {folder: set(filter(None, cells[-1].split(", "))) for folder, cells in table.items()}
    sources = [path for path in root.glob("plugin/*/**/*") if path.suffix in (".h", ".cpp", ".def")]
    folders = {get_folder(path) for path in sources}
    yield from (f"{folder} is not on the architecture page" for folder in folders - named.keys())
    yield from (f"{folder} is only on the architecture page" for folder in named.keys() - folders)

    def reach(folder, seen):
        for other in named.get(folder, set()) - seen:
            seen.add(other)
            reach(other, seen)
        return seen

    # A unit is a header with the source file of the same name.
    units = {}
    for path in sources:
        own = get_folder(path)
        unit = f"{own}/{path.stem}"
        for folder, name in re.findall(r'^#include "([\w/]+)/(\w+)\.', path.read_text(), re.M):
            is_mlir_in_packer = own.startswith("Packing") and folder.startswith("mlir")
            if is_mlir_in_packer or (folder in folders and folder not in reach(own, {own})):
                yield f"{path} includes {folder}"
            if own.startswith("Analysis") and folder.startswith("mlir/Dialect") and folder != "mlir/Dialect/Utils":
                yield f"{path} includes the dialect {folder}"
            units.setdefault(unit, set()).update({f"{folder}/{name}"} - {unit})
    try:
        graphlib.TopologicalSorter(units).prepare()
    except graphlib.CycleError as error:
        yield "these include each other: " + ", ".join(error.args[1])


def check_reasons():
    source = Path(root, "plugin/Analysis/Program/SkipReasons.def").read_text()
    reasons = {}
    for arguments in re.findall(r'^SKIP_REASON\(\w+,\s*"(.*?)"\)$', source, re.M | re.S):
        name, *texts = re.split(r'",\s*"', re.sub(r'"\s+"', "", arguments))
        reasons[name] = [text[0].upper() + text[1:] for text in texts]
    table = read_table("skip-reasons.md")
    yield from (f"{name}: {table.get(name)} should be {reasons.get(name)}"
                for name in reasons.keys() | table.keys() if reasons.get(name) != table.get(name))


sys.exit("\n".join([*check_includes(), *check_reasons()]) or 0)
