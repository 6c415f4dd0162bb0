"""Finds and runs other programs, and ends this one with a message."""

import difflib
import functools
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterable
from pathlib import Path

MLIR_MAJOR = 22
LLVM_TOOLS = ("mlir-opt", "mlir-translate", "opt", "llc", "llvm-nm", "llvm-objcopy", "llvm-size")
# A wheel has the plugin here, and the folder of the tools that it was built for.
BUILT = Path(__file__).with_name("built")


class Error(SystemExit):
    """Ends the program with a message for the user, and no traceback."""

    def __init__(self, message: str):
        super().__init__(f"error: {message}")


def show(text: str | Path) -> str:
    """A user's text, such that it stays on one line and cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def suggest(name: str, names: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    name, names = name.lower(), list(names)
    nearest = difflib.get_close_matches(name, [other for other in names if name in other] or names, 1, 0)[0]
    return f"; the nearest is '{nearest}'"


def has_right_version(folder: Path) -> bool:
    tool = shutil.which("mlir-opt", path=folder)
    return tool is not None and f"version {MLIR_MAJOR}.".encode() in run(Path(tool), "--version").stdout


@functools.cache
def find_llvm() -> Path:
    """The folder with MLIR's and LLVM's tools."""
    if chosen := os.environ.get("MLIR_BIN"):
        folders, places = [Path(chosen)], f"in MLIR_BIN={show(chosen)}"
    else:
        recorded = [file.read_text().strip() for file in BUILT.glob("tools.txt")]
        folders = list(map(Path, [*recorded, *os.get_exec_path(), f"/usr/lib/llvm-{MLIR_MAJOR}/bin"]))
        places = f"on PATH; install mlir-{MLIR_MAJOR}-tools, or set MLIR_BIN to its folder"
    folder = next(filter(has_right_version, map(Path.absolute, folders)), None)
    if not folder:
        raise Error(f"found no mlir-opt of MLIR {MLIR_MAJOR} {places}")
    # A link in /usr/bin need not have the other tools beside it.
    folder = (folder / "mlir-opt").resolve().parent
    if missing := [tool for tool in LLVM_TOOLS if not shutil.which(tool, path=folder)]:
        raise Error(f"{show(folder)} lacks {', '.join(missing)}; install LLVM {MLIR_MAJOR} there, or set MLIR_BIN")
    return folder


def describe_failure(done: subprocess.CompletedProcess[bytes]) -> str:
    """A tool's first error, without the IR that it quotes."""
    tool, text = Path(done.args[0]).name, done.stderr.decode(errors="replace").strip()
    text = re.sub(r'loc\(".*?"\): ', "", text)
    if error := re.search(r"(?:error: |ERROR: |(?=undefined reference|Failed to load))(.+)", text):
        return f"{show(error[1][:500])} ({tool})"
    if done.returncode < 0:
        return f"{tool} ended with the signal '{signal.strsignal(-done.returncode)}'"
    return f"{tool} failed: {show(text.splitlines()[0][:500]) if text else done.returncode}"


def run(program: str | Path, *arguments: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    path = find_llvm() / program if program in LLVM_TOOLS else program
    try:
        done = subprocess.run([path, *arguments], input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise Error(f"cannot run {show(program)}: {error.strerror}") from None
    if done.returncode:
        raise Error(describe_failure(done))
    return done
