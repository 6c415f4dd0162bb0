"""From MLIR on tensors to an object file or C, and a header.

The compiled model is C functions that take its arena. Inputs and outputs are inside the arena.
"""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from arena_compile.c.printer import compile_to_c
from arena_compile.header import format_header
from arena_compile.interface import Source, join_words
from arena_compile.native import compile_object
from arena_compile.outputs import check_paths, write_files
from arena_compile.overruns import describe_overrun
from arena_compile.planning import Plan, plan_model
from arena_compile.processors import Processor, find_processor
from arena_compile.progress import progress
from arena_compile.settings import Settings
from arena_compile.tools import Error, run, show

C_INDEX_BITS = 32


@dataclass(frozen=True)
class Model:
    plan: Plan
    code: Path
    header: Path
    processor: Processor
    flash_bytes: int
    stack_bytes: int | None

    @property
    def runs_here(self) -> bool:
        return self.code.suffix == ".c" or self.processor.is_host

    def __str__(self) -> str:
        arenas = " and ".join(f"an arena of {x.size} bytes{x.tier and f' in {x.tier}'}" for x in self.plan.arenas)
        files = f"Wrote {show(self.code)} and {show(self.header)}"
        if self.stack_bytes is None:
            return (f"{files}.\nRAM: {arenas}, with inputs and outputs, and the stack that your C compiler takes.\n"
                    f"Flash: {self.flash_bytes} bytes of constants, and the code.")
        return (f"{files}, for {self.processor}.\n"
                f"RAM: {arenas}, with inputs and outputs, and {self.stack_bytes} bytes of stack.\n"
                f"Flash: {self.flash_bytes} bytes of code and constants.")


def to_identifier(text: str) -> str:
    name = join_words(text)
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


class Compilation:
    """Making one finds the faults in its settings, before any long work."""

    def __init__(self, name: str, settings: Settings, sources: tuple[Path, ...] = ()):
        self.name, self.is_c, self.plugin = name, settings.emit == "c", settings.plugin.absolute()
        self.options = settings.get_pipeline_options()
        self.code, self.header = (settings.output / f"{name}.{suffix}" for suffix in ("c" if self.is_c else "o", "h"))
        self.reports = {key: Path(self.options[key]) for key in ("report", "html") if key in self.options}
        check_paths([self.code, self.header, *self.reports.values()], sources)
        if not os.path.isfile(self.plugin):
            raise Error(f"the plugin {show(self.plugin)} is missing; name it with --plugin")
        self.processor = find_processor(settings.target, settings.cpu, settings.features)
        # A list without a known feature selects the portable kernels. The others assume a little-endian processor.
        is_portable = self.is_c or self.processor.is_big_endian
        self.options["target-features"] = ",".join(("+scalar",) + (() if is_portable else self.processor.features))

    def plan(self, mlir: Source | bytes) -> tuple[Plan, dict[Path, bytes]]:
        """Also gives the reports. Those of a plan that is over its budget are written at once."""
        progress.begin("Planning memory")
        with tempfile.TemporaryDirectory() as scratch:
            drafts = {key: Path(scratch, key) for key in ("report", *self.reports)}

            def read_reports() -> dict[Path, bytes]:
                return {path: drafts[key].read_bytes() for key, path in self.reports.items()}

            try:
                plan = plan_model(mlir, self.name, self.plugin, self.options | {k: str(v) for k, v in drafts.items()})
            except Error as error:
                if state := re.search(r"'state', .* at bytes (\S+) touches the reserved", str(error)):
                    raise Error(f"--options cannot reserve any of the bytes {state[1]}: they hold the state") from None
                report = json.loads(drafts["report"].read_bytes()) if drafts["report"].exists() else {}
                if not report.get("overruns"):
                    raise
                write_files(read_reports())
                raise Error(describe_overrun(report)) from None
            return plan, read_reports()

    def lower(self, plan: Plan) -> bytes:
        progress.begin("Lowering to LLVM")
        bits = C_INDEX_BITS if self.is_c else self.processor.pointer_bits
        if plan.arena_bytes >= 1 << bits - 1:
            raise Error(f"the model needs {plan.arena_bytes} bytes, which is too many for offsets of {bits} bits")
        lowered = run("mlir-opt", f"--load-pass-plugin={self.plugin}", "--emit-bytecode",
                      f"--pass-pipeline=builtin.module(arena-to-llvm{{bare-pointers index-bitwidth={bits}}})",
                      stdin=plan.mlir).stdout
        return run("mlir-translate", "--mlir-to-llvmir", stdin=lowered).stdout

    def run(self, mlir: Source | bytes) -> Model:
        """Compiles a module whose public function is NAME_invoke. Writes no code or header after an error."""
        plan, files = self.plan(mlir)
        llvm_ir = self.lower(plan)
        code = compile_to_c(llvm_ir, plan) if self.is_c else compile_object(llvm_ir, self.processor)
        write_files(files | {self.code: code.contents, self.header: format_header(plan).encode()})
        return Model(plan, self.code, self.header, self.processor, code.flash_bytes, code.stack_bytes)


def compile_model(mlir: Source | bytes, name: str, settings: Settings) -> Model:
    return Compilation(name, settings).run(mlir)
