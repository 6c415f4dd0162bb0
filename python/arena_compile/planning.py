"""From MLIR on tensors, through arena-pipeline, to MLIR whose buffers are places in an arena.

The pipeline gives each function an arena of its own. The caller passes the same memory for all of them, which is
sound because they run one at a time, and because the importer pins the state to the same bytes in each.
"""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena_compile.interface import Signature, Source
from arena_compile.tools import Error, run

# The header's promises rest on these options of arena-pipeline.
FIXED_OPTIONS = {"arena-mode": "add-arg", "addressing": "bytes", "io-in-arena": "true", "require-no-heap": "true"}


@dataclass(frozen=True)
class Arena:
    tier: str  # Empty without tiers.
    size: int
    alignment: int


@dataclass(frozen=True)
class Place:
    """Where an argument of a function has gone."""

    argument: int
    arena: int
    offset: int
    size: int
    bounds: dict[int, int]  # By dynamic dimension.


@dataclass(frozen=True)
class Entry:
    function: str
    signature: Signature | None
    inputs: list[Place]
    outputs: list[Place]
    state: Place | None

    @property
    def extents(self) -> list[str]:
        """The function's parameters after the arenas."""
        return [f"arg{place.argument}_dim{dimension}" for place in self.inputs for dimension in place.bounds]


@dataclass(frozen=True)
class Plan:
    name: str
    source: Source
    mlir: bytes  # Ready for arena-to-llvm.
    report: str
    arenas: list[Arena]  # Every function takes these, in this order.
    entries: list[Entry]  # The first is NAME_invoke.

    @property
    def arena_bytes(self) -> int:
        return sum(arena.size for arena in self.arenas)

    @property
    def reset(self) -> str | None:
        return f"{self.name}_reset" if self.source.signatures else None


def run_pipeline(mlir: bytes, plugin: Path, options: dict[str, str]) -> bytes:
    text = " ".join(f'{key}="{value}"' for key, value in options.items())
    return run("mlir-opt", f"--load-pass-plugin={plugin}", f"--pass-pipeline=builtin.module(arena-pipeline{{{text}}})",
               "--emit-bytecode", stdin=mlir).stdout


def merge_arenas(parts: list[Any], tier: str) -> Arena:
    own = [part for part in parts if part["tier"] == tier]
    return Arena(tier, max(part["size"] for part in own), max(part["alignment"] for part in own))


def to_text(mlir: bytes) -> str:
    return run("mlir-opt", stdin=mlir).stdout.decode()


def find_entry(function: str, signature: Signature | None, mlir: bytes, parts: list[Any], tiers: list[str]) -> Entry:
    ports = sorted(((port, tiers.index(part["tier"])) for part in parts for port in part["ports"]
                    if port["function"] == function), key=lambda pair: pair[0]["argument"])
    places = [Place(port["argument"], arena, port["offset"], port["size"],
                    {dynamic["dimension"]: dynamic["max"] for dynamic in port.get("dynamic_dimensions", [])})
              for port, arena in ports]
    if not signature:
        outputs = [place for place, (port, _) in zip(places, ports) if port["output"]]
        return Entry(function, None, [place for place in places if place not in outputs], outputs, None)
    inputs, outputs = places[: len(signature.inputs)], places[len(signature.inputs) :]
    state = outputs.pop(0) if signature.takes_state else None
    if len(outputs) < len(signature.outputs):  # One is an input that is updated in place.
        numbers = re.findall(rf"func\.func @{function}\(.*arena\.results = array<i64: (.*?)>", to_text(mlir))[0]
        outputs = [places[int(number)] for number in numbers.split(",")]
    return Entry(function, signature, inputs, outputs, state)


def take_every_tier(mlir: bytes, parts: list[Any], tiers: list[str]) -> bytes:
    """The pipeline passes a function only the tiers that it uses. Firmware should not have to know which."""

    def complete(match: re.Match[str]) -> str:
        used = {part["tier"] for part in parts if part["function"] == match[1]}
        given = match[2].split(", ")
        arenas = [given.pop(0) if tier in used else f"%unused{index}: memref<0xi8>" for index, tier in enumerate(tiers)]
        return f"func.func @{match[1]}({', '.join(arenas + (given if used else []))})"

    return re.sub(r"func\.func @(\w+)\((.*?)\)", complete, to_text(mlir)).encode()


def plan_model(model: Source | bytes, name: str, plugin: Path, options: dict[str, str]) -> Plan:
    source = model if isinstance(model, Source) else Source(model)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(options.get("report") or f"{scratch}/plan.json")
        planned = run_pipeline(source.mlir, plugin, options | FIXED_OPTIONS | {"name": name, "report": str(path)})
        report = path.read_text(encoding="utf-8")
    parts = json.loads(report)["arenas"]
    if len({part["memory_space"] for part in parts}) > 1:
        raise Error("the model uses several memory spaces")
    tiers = [tier.partition(":")[0].strip() for tier in options.get("tiers", "").split(",")]
    if len(tiers) > 1:
        planned = take_every_tier(planned, parts, tiers)
    entries = [find_entry(signature.function, signature, planned, parts, tiers)
               for signature in source.signatures]
    return Plan(name, source, planned, report, [merge_arenas(parts, tier) for tier in tiers],
                entries or [find_entry(f"{name}_invoke", None, planned, parts, tiers)])
