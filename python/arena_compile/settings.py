"""The flags that every compile has, and what they ask of arena-pipeline."""

import argparse
import re
import shlex
from dataclasses import dataclass, field, fields
from pathlib import Path

from arena_compile.planning import FIXED_OPTIONS
from arena_compile.tools import BUILT, Error, show, suggest

FREE_OPTIONS = ("algorithm", "alignment", "budget", "effort", "html", "overlap", "poison", "report", "reserve",
                "shrink", "tiers", "trust-effects", "workers")
SWITCH = "true|false|1|0"
# What a value may be. By default, it is whatever cannot end the text of the pipeline, which checks the rest.
VALUES = {"budget": r"(default:)?[\w. ]+", "html": ".+", "report": ".+", "overlap": SWITCH, "poison": SWITCH,
          "shrink": SWITCH}
HEADER_RESTS_ON_IT = "the model is one function over the arena that its caller passes, and the header describes that"
# For each of the other options, the value that it has, and why it can have no other.
HELD_OPTIONS = {key: (value, HEADER_RESTS_ON_IT) for key, value in FIXED_OPTIONS.items()} | {
    "header": (None, "the header is written beside the code"),
    "name": (None, "use --name"),
    "sanitize": ("false", "the code is not built with AddressSanitizer"),
    "tail": ("false", "the arena's size is fixed"),
    "target-features": (None, "use --cpu and --features"),
}


@dataclass(frozen=True)
class Settings:
    """Each field is the flag of its name."""

    plugin: Path = BUILT / "libArenaPlanner.so"
    output: Path = Path()
    emit: str = "object"
    cpu: str | None = None
    target: str | None = None
    features: str = ""
    budget: str | None = None
    tier: list[str] = field(default_factory=list)
    report: str | None = None
    html: str | None = None
    options: str = ""

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("-o", "--output", type=Path, metavar="FOLDER", help="where the code and the header go; by default, here")
        add("--emit", choices=["object", "c"], help="an object file (the default), or portable C99")
        add("--cpu", help="such as cortex-m4; by default, this machine")
        add("--target", metavar="TRIPLE", help="such as thumbv7em-none-eabi; by default, the usual one for the CPU")
        add("--features", metavar="LIST", help="changes to the CPU's LLVM features, such as --features=-fpregs,-dsp")
        add("--budget", metavar="SIZE", help="fail if the arena is larger, such as 64KiB")
        add("--tier", action="append", metavar="NAME:SIZE", help="a memory for an arena; give the fastest first")
        add("--report", metavar="FILE", help="write the plan as JSON, or as a picture if FILE ends in .html")
        add("--html", metavar="FILE", help="write the plan as a picture")
        add("--options", metavar="TEXT", help="more options for arena-pipeline, such as 'effort=4 alignment=16'")
        add("--plugin", type=Path, metavar="FILE", help="libArenaPlanner.so; by default, the one in this package")

    @staticmethod
    def from_arguments(args: object) -> "Settings":
        given = {flag.name: vars(args).get(flag.name) for flag in fields(Settings)}
        return Settings(**{name: value for name, value in given.items() if value is not None})

    def get_pipeline_options(self) -> dict[str, str]:
        options = parse_options(self.options)
        is_picture = not self.html and (self.report or "").lower().endswith((".html", ".htm"))
        flags = {"budget": self.budget, "tiers": ",".join(self.tier) if self.tier else None, "html": self.html,
                 "html" if is_picture else "report": self.report}
        for key, value in flags.items():
            if value is not None and options.setdefault(key, value) != value:
                raise Error(f"--options and another flag both set {key}")
        for key, value in options.items():
            if not re.fullmatch(VALUES.get(key, r"[\w.,: -]+"), value, re.S):
                raise Error(f"'{show(value)}' is not a value for {key}")
        return options


def parse_options(text: str) -> dict[str, str]:
    try:
        words = [word.partition("=") for word in shlex.split(text)]
    except ValueError as error:
        raise Error(f"cannot read --options: {str(error).lower()}") from None
    options = {key: value if equals else "true" for key, equals, value in words}
    for key, value in options.items():
        if key in HELD_OPTIONS and value != HELD_OPTIONS[key][0]:
            raise Error(f"--options cannot set {key}: {HELD_OPTIONS[key][1]}")
        if key not in HELD_OPTIONS and key not in FREE_OPTIONS:
            raise Error(f"--options has the unknown option '{show(key)}'{suggest(key, FREE_OPTIONS)}")
    return options
