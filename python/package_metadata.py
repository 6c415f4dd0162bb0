"""Tells the build of the wheel what the project already states elsewhere."""

import re
from pathlib import Path


def dynamic_metadata(*_: object) -> dict[str, object]:
    return {
        "version": re.findall(r"ArenaPlanner VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
        "dependencies": Path("python/requirements.txt").read_text().split(),
    }
