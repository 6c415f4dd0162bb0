"""From MLIR on tensors to an object file and a header.

The compiled model is one C function that takes its arena. Inputs and outputs are inside the arena.
"""

import argparse
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from arena_compile.header import format_header
from arena_compile.planning import FIXED_OPTIONS, Plan, plan_model
from arena_compile.tools import Error, run


@dataclass(frozen=True)
class Model:
    plan: Plan
    code: Path
    header: Path
    stack_bytes: int

    def __str__(self) -> str:
        return (f"Wrote {self.code} and {self.header}.\n"
                f"RAM: an arena of {self.plan.arena_bytes} bytes, with inputs and outputs, "
                f"and {self.stack_bytes} bytes of stack.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plugin", type=Path, required=True, help="libArenaPlanner.so")
    parser.add_argument("-o", "--output", type=Path, default=Path(), help="folder for the object file and header")
    parser.add_argument("--target", help="an LLVM triple, such as thumbv7em-none-eabihf; by default, this machine")
    parser.add_argument("--cpu", help="such as cortex-m4")
    parser.add_argument("--options", default="", help="more options for arena-pipeline, such as budget=64KiB")


def to_identifier(text: str) -> str:
    name = "_".join(re.findall("[A-Za-z0-9]+", text))
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def merge_options(text: str, fixed: dict[str, str]) -> dict[str, str]:
    """The user's options for arena-pipeline, with those on which the header's promises rest."""
    try:
        words = [word.partition("=") for word in shlex.split(text)]
    except ValueError as error:
        raise Error(f"cannot read --options: {error}") from None
    options = {key: value if equals else "true" for key, equals, value in words}
    if options.get("sanitize", "false") not in ("false", "0"):
        raise Error("--options cannot set sanitize: the object file is not built with AddressSanitizer")
    for key, value in options.items():
        if not re.fullmatch("[a-z-]+", key):
            raise Error(f"cannot read --options: '{key}' is not the name of an option")
        if fixed.get(key, value) != value:
            raise Error(f"--options cannot set {key}: the model is one function over the arena that its caller "
                        "passes, and the header describes that")
    return options


def compile_model(mlir: bytes, name: str, args: argparse.Namespace) -> Model:
    """Compiles a module whose only public function is NAME_invoke. Writes nothing after an error."""
    triple = args.target or run("llvm-config", "--host-target").stdout.decode().strip()
    machine = [f"-mtriple={triple}", *([f"-mcpu={args.cpu}"] if args.cpu else [])]
    pointer = re.search(rb'datalayout = "[^"]*-p:(\d+)', run("opt", "-S", *machine).stdout)
    lower = f"arena-to-llvm{{bare-pointers index-bitwidth={int(pointer[1]) if pointer else 64}}}"

    options = merge_options(args.options, FIXED_OPTIONS | {"name": name, "header": ""})
    plan = plan_model(mlir, name, args.plugin.resolve(), options)
    lowered = run("mlir-opt", f"--load-pass-plugin={args.plugin.resolve()}", f"--pass-pipeline=builtin.module({lower})",
                  "--emit-bytecode", stdin=plan.mlir).stdout
    llvm_ir = run("mlir-translate", "--mlir-to-llvmir", stdin=lowered).stdout
    relocation = [] if args.target else ["--relocation-model=pic"]
    compiled = run("llc", "-O3", *machine, *relocation, "--filetype=obj", "--pass-remarks-analysis=prologepilog",
                   stdin=run("opt", "-O3", *machine, stdin=llvm_ir).stdout)

    model = Model(plan, args.output / f"{name}.o", args.output / f"{name}.h",
                  sum(map(int, re.findall(rb"(\d+) stack bytes", compiled.stderr))))
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        if "report" in options:
            Path(options["report"]).write_text(plan.report)
        model.code.write_bytes(compiled.stdout)
        model.header.write_text(format_header(plan))
    except OSError as error:
        raise Error(f"cannot write {error.filename}: {error.strerror}") from None
    return model
