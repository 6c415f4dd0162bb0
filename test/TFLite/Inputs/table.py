"""Prints the manual's table of ops."""

import collections

from arena_compile.tflite.lowerings import ALL, LOWERINGS, RARE

rows = collections.defaultdict(list)
for name, lowerings in sorted(LOWERINGS.items()):
    types = [type for type in ALL + RARE if type in lowerings]
    rows[", ".join(types)].append(f"`{name}`")
print("| Types | Ops |\n|---|---|")
for types, names in sorted(rows.items(), key=lambda row: (-row[0].count(","), row[0])):
    print(f"| {types} | {', '.join(names)} |")
