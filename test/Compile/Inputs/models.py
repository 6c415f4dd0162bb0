"""Writes the models that the tests of the command compile."""

from pathlib import Path

import numpy as np

from arena_compile.tflite import graphs
from arena_compile.tflite.graphs import Graph, Op, Tensor, make


def layers(*widths):
    rng = np.random.default_rng(0)
    x, ops = Tensor("int8", (1, widths[0]), [0.05], [3], name=b"microphone"), []
    for index, width in enumerate(widths[1:]):
        shape = (width, x.shape[1])
        weights = Tensor("int8", shape, [0.002], [0], data=rng.integers(-127, 128, shape, np.int8))
        y = Tensor("int8", (1, width), [0.05], [-2], name=f"dense_{index}/out".encode())
        ops.append(Op("FULLY_CONNECTED", [x, weights, None], [y], make("FullyConnectedOptions")))
        x = y
    return graphs.write([Graph(ops, ops[0].inputs[:1], [x])])


Path("net.tflite").write_bytes(layers(48, 32, 4))
Path("other.tflite").write_bytes(layers(48, 32, 6))
