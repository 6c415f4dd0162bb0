"""Usage: same-plan.py PLUGIN FILE...

Fails if arena-outline changes an arena's size, or what stays on the heap. Overlaps are left out,
since a loop that has moved into a function has no buffers of its own.
"""

import json
import subprocess
import sys

plugin, *paths = sys.argv[1:]


def plan(path, outline):
    passes = f"symbol-privatize{{exclude=main}},{outline}arena-plan{{arena-mode=global overlap=false report=-}}"
    command = ["mlir-opt", f"--load-pass-plugin={plugin}", path, "-o", "/dev/null"]
    report = json.loads(subprocess.check_output([*command, "-p", f"builtin.module({passes})"]))
    return [arena["size"] for arena in report["arenas"]], report["skipped"]


for path in paths:
    before = plan(path, "")
    for outline in ("arena-outline,", "convert-linalg-to-loops,arena-outline,"):
        if (after := plan(path, outline)) != before:
            sys.exit(f"{path}: with {outline} {before} became {after}")
