"""Holds kernels against plain loops, on an emulated core, for seeded random networks.

Usage: layers.py PLUGIN CPU,CPU... SEED-OR-FILE...

Both run the same plan, so the whole arena must come out the same: a stray store shows too.
"""

import dataclasses
import re
import sys
from pathlib import Path

import numpy as np

from arena_compile import emulator
from arena_compile.frontend import Compilation
from arena_compile.interface import Source
from arena_compile.native import compile_object
from arena_compile.planning import Arena, Entry, Place, Plan
from arena_compile.settings import Settings
from arena_compile.tflite.graphs import Graph, Op, Tensor, make, write
from arena_compile.tflite.importer import import_model
from arena_compile.tools import run

CHANNELS = (1, 2, 3, 4, 5, 7, 8, 12, 16, 19, 24, 37, 70)


class Network:
    """Short chains of layers, side by side."""

    def __init__(self, seed):
        self.rng, self.ops = np.random.default_rng(seed), []

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def tensor(self, shape, scale=None):
        zero_point = self.pick(-128, -128, 127, 0, int(self.rng.integers(-128, 128)))
        # Powers of two make ties common.
        scale = scale or self.pick(1 / 16, self.rng.uniform(0.02, 0.1))
        return Tensor("int8", tuple(map(int, shape)), [np.float32(scale)], [zero_point])

    def bytes(self, shape):
        extremes = self.rng.choice([-128, 127], shape)
        return np.where(self.rng.random(shape) < self.pick(0.1, 0.1, 0.9), extremes,
                        self.rng.integers(-128, 128, shape)).astype(np.int8)

    def add_op(self, name, inputs, output, table=None, **options):
        if table:
            options = make(f"{table}Options", fusedActivationFunction=self.pick(0, 0, 1, 3), **options)
        self.ops.append(Op(name, inputs, [output], options or None))
        return output

    def weigh(self, x, y, shape, axis):
        """Weights and a bias. A few channels shift left, scale to nothing, or have sums that wrap."""
        channels, data = shape[axis], self.bytes(shape).clip(self.pick(-127, -127, -128), 127)
        if self.pick(False, False, True):
            np.moveaxis(data, axis, 0)[self.rng.random(channels) < 0.5] = 0
        count = self.pick(1, channels, channels)
        fitting = 2.0 ** -round(np.log2(100 * np.sqrt(data.size / channels)))
        factors = fitting * np.where(self.rng.random(count) < 0.5, 1, self.rng.uniform(0.5, 2, count))
        bias = self.rng.integers(-3000, 3000, channels)
        if self.pick(False, False, True):
            odd = self.rng.choice([2.0**-40, 2.0**-31, 2.0**-25, 0.3, 0.75, 1, 5], count)
            factors = np.where(self.rng.random(count) < 0.4, odd, factors)
            bias = np.where(self.rng.random(channels) < 0.3, self.rng.choice([-(2**31), 2**31 - 1], channels), bias)
        scales = np.float32(factors * y.scale / x.scale)
        return [x, Tensor("int8", shape, scales, [0] * count, axis, data),
                Tensor("int32", (channels,), scales * x.scale, [0] * count, data=np.int32(bias))]

    def slide(self, x, dilations=(1, 1, 1, 2)):
        """A kernel, the options that go with it, and the output's pixels."""
        kernel = self.pick((1, 1), (3, 3), (3, 3), (self.pick(1, 2, 5), self.pick(1, 2, 4, 11)))
        strides, dilation = [self.pick(1, 1, 2, 3) for _ in "hw"], self.pick(*dilations)
        spans = [(taps - 1) * dilation for taps in kernel]
        is_valid = self.pick(0, 1) if all(np.less(spans, x.shape[1:3])) else 0
        size = [-(-(size - is_valid * span) // stride) for size, span, stride in zip(x.shape[1:3], spans, strides)]
        options = {"padding": is_valid, "strideH": strides[0], "strideW": strides[1]}
        if len(dilations) > 1:
            options |= {"dilationHFactor": dilation, "dilationWFactor": dilation}
        return kernel, options, [x.shape[0], *size]

    def convolution(self, x):
        kernel, options, pixels = self.slide(x)
        groups = self.pick(1, 1, 2) if x.shape[3] % 2 == 0 else 1
        y = self.tensor([*pixels, self.pick(*CHANNELS[:-1]) * groups])
        inputs = self.weigh(x, y, (y.shape[3], *kernel, x.shape[3] // groups), 0)
        return self.add_op("CONV_2D", inputs, y, "Conv2D", **options)

    def depthwise(self, x):
        (kernel, options, pixels), factor = self.slide(x), self.pick(1, 1, 1, 3)
        y = self.tensor([*pixels, x.shape[3] * factor])
        return self.add_op("DEPTHWISE_CONV_2D", self.weigh(x, y, (1, *kernel, y.shape[3]), 3), y, "DepthwiseConv2D",
                           depthMultiplier=factor, **options)

    def dense(self, x):
        # With one unit, an op before it would be fused into its sum, which then gets no kernel.
        y = self.tensor([x.shape[0], 1, 1, self.pick(*CHANNELS[1:-1])])
        inputs = self.weigh(x, y, (y.shape[3], x.size // x.shape[0]), 0)
        return self.add_op("FULLY_CONNECTED", inputs, y, "FullyConnected")

    def pool(self, x):
        kernel, options, pixels = self.slide(x, (1,))
        y = dataclasses.replace(x, shape=(*pixels, x.shape[3]))
        return self.add_op(self.pick("MAX_POOL_2D", "AVERAGE_POOL_2D"), [x], y, "Pool2D", filterHeight=kernel[0],
                           filterWidth=kernel[1], **options)

    def pointwise(self, x):
        y = self.tensor(x.shape)
        inputs = self.weigh(x, y, (x.shape[3], 1, 1, x.shape[3]), 0)
        return self.add_op("CONV_2D", inputs, y, "Conv2D", strideH=1, strideW=1)

    def add(self, x):
        other = self.pick(x, self.tensor(x.shape), self.tensor(x.shape[3:]))
        return self.add_op("ADD", [x, other], self.tensor(x.shape, 1 / 8), "Add")

    def residual(self, x):
        inputs = [self.pointwise(x), self.pointwise(x) if self.pick(False, True) else x]
        return self.add_op("ADD", inputs, self.tensor(x.shape, 1 / 8), "Add")

    def activated(self, x):
        """A table, which is looked up in the layer's kernel."""
        x = self.convolution(x)
        return self.add_op("LOGISTIC", [x], Tensor("int8", x.shape, [np.float32(1 / 256)], [-128]))

    def add_chain(self, first):
        x = self.tensor([self.pick(1, 1, 1, 2), self.pick(1, 4, 9), self.pick(1, 2, 5, 7, 12), self.pick(*CHANNELS)])
        return self.pick(self.convolution, self.depthwise, self.dense, self.pool)(first(x))


def make_network(seed):
    network = Network(seed)
    kinds = [network.convolution, network.depthwise, network.dense, network.pool, network.add, network.residual,
             network.activated]
    outputs = [network.add_chain(kind) for kind in kinds]
    computed = {op.outputs[0] for op in network.ops}
    inputs = list(dict.fromkeys(x for op in network.ops for x in op.inputs if x.data is None and x not in computed))
    calls = [[network.bytes(x.shape).tobytes() for x in inputs] for _ in range(3)]
    return write([Graph(network.ops, inputs, outputs)]), calls


def load_program(path):
    """A file whose `@test` takes 64 KiB."""
    entry = Entry("test", None, [Place(0, 0, 0, 1 << 16, {})], [], None)
    plan = Plan("model", Source(b""), path.read_bytes(), "", [Arena("", 1 << 16, 16)], [entry])
    return plan, [[np.random.default_rng(0).bytes(1 << 16)]]


def check(plugin, cpus, case):
    compilations = [Compilation("model", Settings(plugin=plugin, cpu=cpu, options="effort=0")) for cpu in cpus]
    features = [compilation.options.pop("target-features") for compilation in compilations]
    if case.isdigit():
        file, calls = make_network(int(case))
        plan = compilations[0].plan(import_model(file, "model"))[0]
    else:
        plan, calls = load_program(Path(case))

    def measure(compilation, code):
        Path("model.o").write_bytes(code)
        return emulator.measure(plan, Path("model.o"), compilation.processor, calls).calls

    first = compilations[0]
    llvm_ir = run("opt", "-passes=forceattrs", "--force-attribute=nounwind", stdin=first.lower(plan)).stdout
    plain = measure(first, run("llc", "-O0", "--filetype=obj", *first.processor.flags, stdin=llvm_ir).stdout)
    for cpu, compilation, names in zip(cpus, compilations, features):
        selection = f'--pass-pipeline=builtin.module(arena-select-kernels{{target-features="{names}"}})'
        mlir = run("mlir-opt", f"--load-pass-plugin={plugin}", selection, stdin=plan.mlir).stdout
        code = compile_object(compilation.lower(dataclasses.replace(plan, mlir=mlir)), compilation.processor)
        results = measure(compilation, code.contents)
        is_same = [call.memory for call in results] == [call.memory for call in plain]
        print(f"{case} on {cpu}: {'same' if is_same else 'DIFFERENT'},",
              f"{len(re.findall(rb'call @arena_kernel', mlir))} calls of kernels,",
              f"{len(re.findall(rb'linalg.generic.*?scf.for[^{]*i32[)] [{].*?linalg.yield', mlir, re.S))} sums left,",
              f"{max(call.stack_bytes for call in results)} bytes of stack", flush=True)
        if not is_same:
            sys.exit(1)


if __name__ == "__main__":
    for argument in sys.argv[3:]:
        check(Path(sys.argv[1]), sys.argv[2].split(","), argument)
