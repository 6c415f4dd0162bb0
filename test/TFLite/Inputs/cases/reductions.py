"""Makes ops that fold an axis."""

import numpy as np

from arena_compile.tflite.graphs import Tensor
from cases.case import camel, integers, maker


@maker("MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ALL REDUCE_ANY")
def reduce(c):
    x = c.tensor(c.pick(c.shape(), (3,) * c.between(2, 4), c.shape(2, 3, 20), (1, *c.shape(2, 2, 9), 200)))
    rank, keeps = len(x.shape), c.pick(False, True)
    axes = [1, 2] if x.shape[-1] == 200 else c.rng.permutation(rank)[: c.between(1, rank)]
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape) if keeps or axis not in axes]
    y = c.pick(c.like(x, shape), c.tensor(shape)) if c.name in ("MEAN", "SUM") else c.like(x, shape)
    if c.name == "REDUCE_PROD":
        c.domains[x] = (-1, 1) if c.type == "int32" else (0.9, 1.1)
    return c.make([x, integers([axis - c.pick(0, 0, rank) for axis in axes])], y, "Reducer", keepDims=keeps)


@maker("ARG_MAX ARG_MIN")
def arg_max(c):
    x = c.tensor(c.pick(c.shape(longest=9), c.shape(longest=9), (4, 4, 4)))
    axis = c.between(-len(x.shape), len(x.shape) - 1)
    y = Tensor(c.pick("int32", "int32", "int64"), tuple(map(int, np.delete(x.shape, axis))))
    return c.make([x, integers(c.pick(axis, [axis]))], y, camel(c.name), outputType=2 if y.type == "int32" else 4)


@maker("SOFTMAX LOG_SOFTMAX L2_NORMALIZATION")
def normalize(c):
    x = c.tensor(c.pick((300, 2), (2, 40, 10), (1, 3, 5, 70), (600,), (4, 1)), span=c.pick(2, 10, 30, 200))
    c.domains = {} if c.is_quantized else {x: c.pick((-8, 8), (-200, 200), (-1e-8, 1e-8))}
    if c.name == "L2_NORMALIZATION" and c.is_quantized and c.pick(False, True):  # Norms near zero.
        c.domains[x] = (x.zero_point, x.zero_point + 1)
    if c.name == "L2_NORMALIZATION":
        return c.make([x], c.fixed(x.shape, 2, True), "L2Norm")
    if c.name == "LOG_SOFTMAX":
        return c.make([x], Tensor(c.type, x.shape, [1 / 16], [127]) if c.is_quantized else c.like(x))
    y = c.fixed(x.shape, 1, False)
    if c.type == "int8":
        y = c.pick(y, y, y, Tensor("int16", x.shape, [2**-16], [-32768]))
    return c.make([x], y, "Softmax", beta=c.pick(1.0, 1.0, 0.5, 2.0))
