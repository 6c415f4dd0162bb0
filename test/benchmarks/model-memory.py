#!/usr/bin/env python3
"""Print the RAM that TFLite models need with ArenaPlanner, TFLite Micro and IREE.

Every figure counts the model's inputs and outputs, and leaves out weights and stack.
Needs the packages in model-requirements.txt, and MLIR 22.
"""

import argparse
import re
import statistics
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "python"))
sys.dont_write_bytecode = True

from arena_compile import frontend, tools  # noqa: E402
from arena_compile.settings import Settings  # noqa: E402
from arena_compile.tflite import importer  # noqa: E402

# The allocator prints from C++, so it runs in a process of its own.
PRINT_ALLOCATIONS = """import sys
from tflite_micro.python.tflite_micro import runtime
runtime.Interpreter.from_file(sys.argv[1], arena_size=1 << 28).print_allocations()"""
# The importer leaves reshapes to TOSA, which IREE does not parse in this release's syntax.
TO_LINALG = "builtin.module(func.func(tosa-to-tensor,canonicalize))"
IREE_FLAGS = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu",
              "--iree-llvmcpu-target-cpu=generic", "--iree-stream-partitioning-favor=min-peak-memory",
              "--compile-to=stream"]


def measure_tflite_micro(path):
    done = tools.run(sys.executable, "-c", PRINT_ALLOCATIONS, path)
    return int(re.search(rb"Arena allocation head (\d+)", done.stdout + done.stderr)[1])


def measure_iree_transients(mlir):
    """The peak of live transient allocations. IREE's own statistics give their sum."""
    linalg = tools.run("mlir-opt", "-p", TO_LINALG, stdin=mlir).stdout
    stream = tools.run(Path(sys.executable).with_name("iree-compile"), *IREE_FLAGS, "-", stdin=linalg).stdout
    body = stream[stream.index(b"util.func public @model") :]
    live = peak = 0
    for op, size in re.findall(rb"stream\.resource\.(alloca|dealloca) .*<transient>\{%c(\d+)", body):
        live += int(size) if op == b"alloca" else -int(size)
        peak = max(peak, live)
    return peak


def measure(path, plugin):
    source = importer.import_model(path.read_bytes(), "model")
    with tempfile.TemporaryDirectory() as scratch:
        shrunk, unshrunk = (
            frontend.compile_model(source, "model", Settings(plugin, Path(scratch), options=options)).plan
            for options in ["", "shrink=false"]
        )
    ports = sum(port.size for port in shrunk.entries[0].inputs + shrunk.entries[0].outputs)
    iree = measure_iree_transients(source.mlir) + ports
    return shrunk.arena_bytes, unshrunk.arena_bytes, measure_tflite_micro(path), iree


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("models", nargs="+", type=Path)
    args = parser.parse_args()

    print(f"tflite-micro {version('tflite-micro')}, iree-base-compiler {version('iree-base-compiler')}\n")
    print("| Model | ArenaPlanner | Without shrinking | TFLite Micro | IREE | Ratio to TFLite Micro |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = []
    for path in args.models:
        figures = measure(path, args.plugin)
        ratios.append(figures[0] / figures[2])
        print(f"| {path.stem} |", *(f"{figure:,} |" for figure in figures), f"{ratios[-1]:.2f} |", flush=True)
    print(f"| Geometric mean | | | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
