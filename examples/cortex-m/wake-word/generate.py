"""Writes a streaming wake word model, whose layers keep their last frames in variables. Its weights are random."""

import sys
from pathlib import Path

import numpy as np

from arena_compile.tflite import graphs
from arena_compile.tflite.builder import constant
from arena_compile.tflite.graphs import Graph, Op, Tensor, make

SCALE = 1 / 32


def frames(count: int, channels: int) -> Tensor:
    return Tensor("int8", (1, count, 1, channels), [SCALE], [0])


class Network:
    def __init__(self) -> None:
        self.rng = np.random.default_rng(0)
        self.ops = [Op("CALL_ONCE", [], [], make("CallOnceOptions", initSubgraphIndex=1))]
        self.setup: list[Op] = []

    def add(self, name: str, inputs: list[Tensor], output: Tensor, options: object = None) -> Tensor:
        self.ops.append(Op(name, inputs, [output], options))
        return output

    def remember(self, frame: Tensor, count: int) -> Tensor:
        """The last `count` frames, up to this one."""
        channels, handle, first_handle = frame.shape[3], Tensor("resource", ()), Tensor("resource", ())
        variable = make("VarHandleOptions", container="", sharedName=f"past{len(self.setup)}")
        silence = frames(count - 1, channels)
        silence.data = np.zeros(silence.shape, np.int8)
        self.setup += [Op("VAR_HANDLE", [], [first_handle], variable),
                       Op("ASSIGN_VARIABLE", [first_handle, silence], [])]
        past = self.add("READ_VARIABLE", [self.add("VAR_HANDLE", [], handle, variable)], frames(count - 1, channels))
        window = self.add("CONCATENATION", [past, frame], frames(count, channels), make("ConcatenationOptions", axis=1))
        bounds = [constant(np.int32(values)) for values in ([0, 1, 0, 0], window.shape, [1] * 4)]
        kept = self.add("STRIDED_SLICE", [window, *bounds], frames(count - 1, channels), make("StridedSliceOptions"))
        self.ops.append(Op("ASSIGN_VARIABLE", [handle, kept], []))
        return window

    def convolve(self, window: Tensor, channels: int, relu: bool) -> Tensor:
        shape, scale = (channels, *window.shape[1:]), np.float32(1 / 80 / window.size**0.5)
        weights = Tensor("int8", shape, [scale], [0], data=self.rng.integers(-127, 128, shape, np.int8))
        bias = Tensor("int32", (channels,), [SCALE * scale], [0], data=self.rng.integers(-99, 99, channels, np.int32))
        options = make("Conv2DOptions", padding=1, strideH=1, strideW=1, fusedActivationFunction=int(relu))
        return self.add("CONV_2D", [window, weights, bias], frames(1, channels), options)


def main() -> None:
    network, features = Network(), frames(1, 40)
    x = features
    for count, channels, relu in [(3, 24, True), (5, 16, True), (8, 1, False)]:
        x = network.convolve(network.remember(x, count), channels, relu)
    score = network.add("LOGISTIC", [x], Tensor("int8", x.shape, [1 / 256], [-128]))
    Path(sys.argv[1]).write_bytes(graphs.write([Graph(network.ops, [features], [score]), Graph(network.setup, [], [])]))


if __name__ == "__main__":
    main()
