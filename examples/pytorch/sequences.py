"""Compile a BERT and a decoder step for any length, print their RAM, and compare their outputs with PyTorch's.

With a bound on the length, each runs in one arena that holds its inputs and outputs too, and has no heap. Without a
bound, each call allocates one arena, which is compared with that of a model exported for just that length.
"""

import argparse
import ctypes
import json
import re
import tempfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from sequence_models import MAX_LENGTH, Network, make_networks

from arena_compile import frontend, host, tools
from arena_compile.settings import Settings

Array: TypeAlias = NDArray[np.generic]
LENGTHS = [1, 37, MAX_LENGTH]


def state_bounds(mlir: str) -> str:
    """Gives each argument of dynamic shape an arena.max_shape."""
    def bound(argument: re.Match[str]) -> str:
        shape = argument[1].replace("?", str(MAX_LENGTH)).replace("x", ", ")
        return f"{argument[0]} {{arena.max_shape = array<i64: {shape}>}}"

    return re.sub(r"%arg\d+: tensor<([\dx]*\?[\dx?]*)x\w+>", bound, mlir)


def run_in_pytorch(network: Network, length: int) -> tuple[list[Array], list[Array]]:
    """Random inputs, and their outputs."""
    inputs = network.make_inputs(length)
    with torch.no_grad():
        outputs = network.module(*inputs)
    return ([tensor.numpy() for tensor in inputs],
            [tensor.numpy() for tensor in (outputs if isinstance(outputs, tuple) else [outputs])])


def find_dynamic_outputs(network: Network) -> list[bool]:
    short, long = (run_in_pytorch(network, length)[1] for length in (2, 3))
    return [a.shape != b.shape for a, b in zip(short, long, strict=True)]


def compare(got: list[Array], wanted: list[Array]) -> float:
    """Returns the largest difference, if the outputs agree."""
    pairs = list(zip(got, wanted, strict=True))
    if not all(a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-5) for a, b in pairs):
        raise tools.Error("the outputs differ from PyTorch's")
    return max(float(np.abs(np.subtract(a, b)).max()) for a, b in pairs)


def run_bounded(network: Network, mlir: str, settings: Settings) -> None:
    model = frontend.compile_model(state_bounds(mlir).encode(), network.name, settings)
    print(f"\n{network.name}, for a length of at most {MAX_LENGTH}:\n{model}")
    if not model.runs_here:
        return
    for length in LENGTHS:
        inputs, wanted = run_in_pytorch(network, length)
        extents = [length for axis in network.axes if axis is not None]
        ports = iter(host.invoke(model, [[array.tobytes() for array in inputs]], extents)[0])
        got: list[Array] = []
        # An output of dynamic shape is followed by that shape.
        for expected, is_dynamic in zip(wanted, find_dynamic_outputs(network), strict=True):
            elements = np.frombuffer(next(ports), expected.dtype)
            shape = tuple(np.frombuffer(next(ports), np.int64)) if is_dynamic else expected.shape
            got.append(elements[: np.prod(shape)].reshape(shape))
        print(f"Length {length:3}: no heap. Largest difference from PyTorch: {compare(got, wanted):g}")


def run_passes(mlir: str, passes: str, settings: Settings) -> bytes:
    output: bytes = tools.run("mlir-opt", f"--load-pass-plugin={settings.plugin.resolve()}",
                              f"--pass-pipeline=builtin.module({passes})", stdin=mlir.encode()).stdout
    return output


def measure_static_arena(mlir: str, options: str, settings: Settings) -> int:
    with tempfile.NamedTemporaryFile() as report:
        run_passes(mlir, f"arena-pipeline{{require-no-heap report={report.name} {options}}}", settings)
        return sum(arena["size"] for arena in json.loads(Path(report.name).read_text())["arenas"])


def load_unbounded(mlir: str, settings: Settings) -> ctypes.CDLL:
    lowered = run_passes(mlir, "arena-pipeline,func.func(llvm-request-c-wrappers),arena-to-llvm", settings)
    llvm_ir = tools.run("mlir-translate", "--mlir-to-llvmir", stdin=lowered).stdout
    with tempfile.TemporaryDirectory() as scratch:
        code, library = Path(scratch, "model.o"), Path(scratch, "model.so")
        # `opt` could remove calls of malloc, which are to be counted.
        tools.run("llc", "-O1", "--relocation-model=pic", "--filetype=obj", "-o", code, stdin=llvm_ir)
        tools.run("gcc", "-shared", "-fPIC", code, Path(__file__).with_name("count-heap.c"), "-Wl,--wrap=malloc",
                  "-lm", "-o", library)
        return ctypes.CDLL(str(library))


def describe(array: Array) -> NDArray[np.intp]:
    """A memref's descriptor: two pointers, an offset, the sizes and the strides."""
    strides = [stride // array.itemsize for stride in array.strides]
    return np.array([array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides], np.intp)


def take_result(descriptor: NDArray[np.intp], like: Array) -> Array:
    """Copies a dense result off the heap, and frees it."""
    shape = descriptor[3 : 3 + like.ndim]
    data = ctypes.string_at(int(descriptor[1]), int(shape.prod()) * like.itemsize)
    ctypes.CDLL(None).free(ctypes.c_void_p(int(descriptor[0])))
    return np.frombuffer(data, like.dtype).reshape(shape)


def run_unbounded(network: Network, mlir: str, settings: Settings) -> None:
    library = load_unbounded(mlir, settings)
    calls, total = (ctypes.c_size_t.in_dll(library, name) for name in ("heap_calls", "heap_bytes"))
    dynamic = find_dynamic_outputs(network)
    print(f"\n{network.name}, for any length. Inputs and outputs are not counted.\n"
          "Length  Mallocs      Bytes  Static, unshrunk (ratio)    Static (ratio)  Difference")
    for length in LENGTHS:
        inputs, wanted = run_in_pytorch(network, length)
        # An output of static shape is an argument. The others are returned, each from a malloc of its own.
        got = [np.empty_like(array) for array in wanted]
        returned = [index for index, is_dynamic in enumerate(dynamic) if is_dynamic]
        ends = np.cumsum([len(describe(got[index])) for index in returned])
        results = np.zeros(ends[-1], np.intp)
        passed = inputs + [array for array, is_dynamic in zip(got, dynamic, strict=True) if not is_dynamic]
        arguments = [results, *map(describe, passed)]
        calls.value = total.value = 0
        library[f"_mlir_ciface_{network.name}_invoke"](*(ctypes.c_void_p(array.ctypes.data) for array in arguments))
        for index, descriptor in zip(returned, np.split(results, ends[:-1]), strict=True):
            got[index] = take_result(descriptor, wanted[index])
        difference = compare(got, wanted)

        mallocs, size = calls.value - len(returned), total.value - sum(got[index].nbytes for index in returned)
        static = network.export(length)
        unshrunk, shrunk = (measure_static_arena(static, options, settings) for options in ("shrink=false", ""))
        print(f"{length:6} {mallocs:8} {size:10} {unshrunk:18} ({size / unshrunk:.2f}) {shrunk:10} "
              f"({size / shrunk:.2f})  {difference:g}")
        if mallocs != 1:
            raise tools.Error("the temporaries are not in one arena")


def main() -> None:
    parser = argparse.ArgumentParser(prog="examples/pytorch/run sequences", description=__doc__)
    Settings.add_arguments(parser)
    settings = Settings.from_arguments(parser.parse_args())
    for network in make_networks():
        mlir = network.export()
        run_bounded(network, mlir, settings)
        if not (settings.target or settings.cpu):
            run_unbounded(network, mlir, settings)


if __name__ == "__main__":
    main()
