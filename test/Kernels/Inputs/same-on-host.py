"""Usage: same-on-host.py PLUGIN FILE

Runs `@test`, which takes up to 64 KiB of noise, with plain loops and with each kind of kernel that this machine can
run. All bytes must come out the same.
"""

import ctypes
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SIZE = 1 << 16
plugin, path = sys.argv[1:]


def run(*command, stdin):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def execute(passes, library):
    pipeline = f"--pass-pipeline=builtin.module({passes}arena-to-llvm{{bare-pointers index-bitwidth=32}})"
    lowered = run("mlir-opt", f"--load-pass-plugin={plugin}", pipeline, stdin=Path(path).read_bytes())
    code = run("llc", "-O1", "--relocation-model=pic", stdin=run("mlir-translate", "--mlir-to-llvmir", stdin=lowered))
    run("cc", "-shared", "-x", "assembler", "-", "-o", library, stdin=code)
    results = []
    for seed in range(20):
        noise = random.Random(seed).randbytes(SIZE)
        memory = ctypes.create_string_buffer(noise)
        ctypes.CDLL(library).test(memory)
        assert memory.raw[:SIZE] != noise, "the program does nothing"
        results.append(memory.raw)
    return results


with tempfile.TemporaryDirectory() as scratch:
    expected = execute("", f"{scratch}/plain.so")
    for features in ("+scalar", "+v6m"):
        if execute(f"arena-select-kernels{{target-features={features}}},", f"{scratch}/{features}.so") != expected:
            sys.exit(f"the results differ with {features}")
