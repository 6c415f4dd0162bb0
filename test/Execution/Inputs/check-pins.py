"""Usage: check-pins.py PROGRAM REPORT. Fails unless each slot of a pinned allocation is at its pin."""

import json
import re
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().split("\n")
checked = 0
for arena in json.loads(Path(sys.argv[2]).read_text())["arenas"]:
    for buffer in arena["buffers"]:
        for entry in [buffer, *buffer.get("also_holds", [])]:
            if pin := re.search(r"arena.offset = (\d+)", lines[int(entry["location"].split(":")[-2]) - 1]):
                assert buffer["offset"] == int(pin[1]), (pin[0], buffer)
                assert buffer["offset"] + buffer["size"] <= arena["size"], buffer
                checked += 1
assert checked > 50, checked
