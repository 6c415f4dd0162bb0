"""From MLIR on tensors, through arena-pipeline, to MLIR whose buffers are places in one arena."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena_compile.tools import Error, run

# The header's promises rest on these options of arena-pipeline.
FIXED_OPTIONS = {"arena-mode": "add-arg", "addressing": "bytes", "io-in-arena": "true", "require-no-heap": "true"}


@dataclass(frozen=True)
class Plan:
    name: str
    mlir: bytes  # Bytecode, ready for arena-to-llvm.
    report: str
    macros: str  # What arena-pipeline wrote for the header.
    arena_bytes: int
    alignment: int
    inputs: list[slice]
    outputs: list[slice]
    extents: list[str]  # The function's parameters after the arena.

    @property
    def function(self) -> str:
        return f"{self.name}_invoke"


def run_pipeline(mlir: bytes, plugin: Path, options: dict[str, str]) -> bytes:
    text = " ".join(f'{key}="{value}"' for key, value in options.items())
    return run("mlir-opt", f"--load-pass-plugin={plugin}", f"--pass-pipeline=builtin.module(arena-pipeline{{{text}}})",
               "--emit-bytecode", stdin=mlir).stdout


def plan_model(mlir: bytes, name: str, plugin: Path, options: dict[str, str]) -> Plan:
    """Plans a module whose only public function is NAME_invoke."""
    with tempfile.TemporaryDirectory() as scratch:
        header, report = Path(scratch, "plan.h"), Path(scratch, "plan.json")
        planned = run_pipeline(mlir, plugin,
                               options | FIXED_OPTIONS | {"name": name, "header": str(header), "report": str(report)})
        report_text, macros = report.read_text(), header.read_text()
    arenas = json.loads(report_text)["arenas"]
    if len(arenas) != 1:
        raise Error(f"the model needs {len(arenas)} arenas, and its function takes one")
    ports: list[dict[str, Any]] = sorted(arenas[0]["ports"], key=lambda port: port["argument"])

    def places(output: bool) -> list[slice]:
        return [slice(port["offset"], port["offset"] + port["size"]) for port in ports if port["output"] == output]

    extents = [f"arg{port['argument']}_dim{dynamic['dimension']}"
               for port in ports for dynamic in port.get("dynamic_dimensions", [])]
    return Plan(name, planned, report_text, macros, arenas[0]["size"], arenas[0]["alignment"], places(False),
                places(True), extents)
