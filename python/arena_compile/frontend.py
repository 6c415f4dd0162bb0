"""What the TFLite and PyTorch examples share: from MLIR on tensors to an object file and a header.

The compiled model is one C function that takes its arena. Inputs and outputs are inside the arena.
"""

import argparse
import ctypes
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DECLARATION = """
/* Runs the model. The arena has {prefix}_SIZE bytes, aligned to {prefix}_ALIGNMENT.
   Write the inputs to their offsets before each call: it overwrites them. */
#ifdef __cplusplus
extern "C"
#endif
void {function}(void *arena{extents});
"""


class Error(SystemExit):
    """Ends the program with a message for the user, and no traceback."""

    def __init__(self, message: str):
        super().__init__(f"error: {message}")


@dataclass(frozen=True)
class Model:
    function: str
    object_file: Path
    header: Path
    arena_bytes: int
    alignment: int
    stack_bytes: int
    inputs: list[slice]
    outputs: list[slice]

    def __str__(self) -> str:
        return (f"Wrote {self.object_file} and {self.header}.\n"
                f"RAM: an arena of {self.arena_bytes} bytes, with inputs and outputs, "
                f"and {self.stack_bytes} bytes of stack.")


def run(*command: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise Error(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        # A diagnostic may quote a line that holds a whole tensor of weights.
        lines = [line[:300] for line in done.stderr.decode(errors="replace").splitlines()[:20]]
        sys.exit("\n".join([*lines, f"error: {Path(command[0]).name} failed"]))
    return done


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
    return options | fixed


def compile_model(mlir: bytes, name: str, args: argparse.Namespace) -> Model:
    """Compiles a module whose only public function is NAME_invoke. Writes nothing after an error."""
    triple = args.target or run("llvm-config", "--host-target").stdout.decode().strip()
    machine = [f"-mtriple={triple}", *([f"-mcpu={args.cpu}"] if args.cpu else [])]
    pointer = re.search(rb'datalayout = "[^"]*-p:(\d+)', run("opt", "-S", *machine).stdout)
    lower = f"arena-to-llvm{{bare-pointers index-bitwidth={int(pointer[1]) if pointer else 64}}}"
    function = f"{name}_invoke"

    with tempfile.TemporaryDirectory() as scratch:
        header = Path(scratch, "plan.h")
        options = merge_options(args.options, {"arena-mode": "add-arg", "addressing": "bytes", "io-in-arena": "true",
                                               "require-no-heap": "true", "name": name, "header": str(header)})
        report = Path(scratch, "plan.json")
        copy_of_report, options["report"] = options.get("report"), str(report)
        text = " ".join(f'{key}="{value}"' for key, value in options.items())
        planned = run("mlir-opt", f"--load-pass-plugin={args.plugin.resolve()}",
                      f"--pass-pipeline=builtin.module(arena-pipeline{{{text}}},{lower})", stdin=mlir).stdout
        report_text, header_text = report.read_text(), header.read_text()
    arenas = json.loads(report_text)["arenas"]
    if len(arenas) != 1:
        raise Error(f"the model needs {len(arenas)} arenas, and its function takes one")

    llvm_ir = run("mlir-translate", "--mlir-to-llvmir", stdin=planned).stdout
    relocation = [] if args.target else ["--relocation-model=pic"]
    compiled = run("llc", "-O3", *machine, *relocation, "--filetype=obj", "--pass-remarks-analysis=prologepilog",
                   stdin=run("opt", "-O3", *machine, stdin=llvm_ir).stdout)

    ordered = sorted(arenas[0]["ports"], key=lambda port: port["argument"])

    def ports(output: bool) -> list[slice]:
        return [slice(port["offset"], port["offset"] + port["size"]) for port in ordered if port["output"] == output]

    model = Model(function, args.output / f"{name}.o", args.output / f"{name}.h", arenas[0]["size"],
                  arenas[0]["alignment"], sum(map(int, re.findall(rb"(\d+) stack bytes", compiled.stderr))),
                  ports(False), ports(True))
    header_text += "\n/* The same arguments, by their role. */\n"
    for role, places in [("INPUT", model.inputs), ("OUTPUT", model.outputs)]:
        for index, place in enumerate(places):
            header_text += (f"#define {name.upper()}_{role}{index}_OFFSET {place.start}\n"
                            f"#define {name.upper()}_{role}{index}_SIZE {place.stop - place.start}\n")
    extents = "".join(f", ptrdiff_t arg{port['argument']}_dim{dynamic['dimension']}"
                      for port in ordered for dynamic in port.get("dynamic_dimensions", []))
    if extents:
        header_text += "\n#include <stddef.h>\n"
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        if copy_of_report:
            Path(copy_of_report).write_text(report_text)
        model.object_file.write_bytes(compiled.stdout)
        model.header.write_text(header_text + DECLARATION.format(prefix=name.upper(), function=function,
                                                                 extents=extents))
    except OSError as error:
        raise Error(f"cannot write {error.filename}: {error.strerror}") from None
    return model


def invoke(model: Model, calls: list[list[bytes]], extents: Sequence[int] = ()) -> list[list[bytes]]:
    """Runs a model that was compiled for this machine on each list of inputs in turn, in one arena.

    `extents` are those of the inputs' dynamic dimensions, in order. With them, an input may be shorter than its place.
    """
    with tempfile.TemporaryDirectory() as scratch:
        library = os.path.join(scratch, "model.so")
        run("gcc", "-shared", model.object_file.resolve(), "-lm", "-o", library)
        function = ctypes.CDLL(library)[model.function]
    # Stale bytes, so that the model cannot rely on zeros.
    storage = ctypes.create_string_buffer(b"\xa5" * (model.arena_bytes + model.alignment))
    start = -ctypes.addressof(storage) % model.alignment
    arena = memoryview(storage).cast("B")[start : start + model.arena_bytes]
    results = []
    for inputs in calls:
        for place, data in zip(model.inputs, inputs, strict=True):
            arena[place][: len(data) if extents else None] = data
        function(ctypes.byref(storage, start), *map(ctypes.c_ssize_t, extents))
        results.append([bytes(arena[place]) for place in model.outputs])
    return results
