"""Makes ops that compute each element by itself."""

import numpy as np

from arena_compile.tflite.graphs import Tensor
from cases.case import camel, maker


@maker("ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGICAL_NOT NEG RELU RELU6 RELU_0_TO_1 "
       "RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT SQUARE ZEROS_LIKE")
def unary(c):
    x = c.tensor(c.long_shape())
    if c.name in ("LOG", "RSQRT", "SQRT"):
        c.domains[x] = (x.zero_point, np.iinfo(c.type).max) if c.is_quantized else (0.01, 100)
    y = c.like(x) if c.name == "ZEROS_LIKE" else c.pick(c.like(x), c.tensor(x.shape), c.tensor(x.shape))
    if c.type == "int16" and (c.name == "NEG" or (c.name == "ABS" and c.pick(False, True))):
        x, y = Tensor(c.type, x.shape), Tensor(c.type, x.shape)
    if c.name == "LEAKY_RELU":
        return c.make([x], y, "LeakyRelu", alpha=c.pick(0.01, 0.2, 0.5, 1.5, 0.0, -0.3))
    return c.make([x], y, "Gelu", approximate=c.pick(False, True)) if c.name == "GELU" else c.make([x], y)


@maker("LOGISTIC TANH")
def squash(c):
    x = c.tensor(c.long_shape(), span=c.pick(0.5, 3, 8, 16, 16, 40, 200))
    c.domains = {} if c.is_quantized else {x: c.pick((-8, 8), (-200, 200), (-0.01, 0.01))}
    return c.make([x], c.fixed(x.shape, 2 if c.name == "TANH" else 1, c.name == "TANH"))


def broadcast(c, count):
    shape = c.pick(c.long_shape(), c.long_shape(), c.shape(0, 5))
    others = [c.pick(shape, shape, (), shape[-1:], tuple(c.pick(1, size) for size in shape)) for _ in range(count - 1)]
    shapes = [shape, *others]
    return shape, [shapes[index] for index in c.rng.permutation(count)]


@maker("ADD SUB MUL DIV FLOOR_DIV FLOOR_MOD SQUARED_DIFFERENCE POW ATAN2 BITWISE_XOR RIGHT_SHIFT LOGICAL_AND "
       "LOGICAL_OR MAXIMUM MINIMUM EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL")
def binary(c):
    shape, shapes = broadcast(c, 2)
    a, b = map(c.tensor, [shape, shape] if c.name == "ATAN2" else shapes)
    y = c.tensor(shape, span=c.pick(None, 100))
    if c.name in ("MAXIMUM", "MINIMUM") and c.pick(False, True):
        b, y = c.like(a, b.shape), c.like(a, shape)
    if c.name.endswith(("EQUAL", "LESS", "GREATER")):
        b, y = c.pick(b, b, c.like(a, b.shape)), Tensor("bool", shape)
        if c.is_quantized:  # Else they would hardly ever be equal.
            c.domains = {x: (x.zero_point - 9, x.zero_point + 9) for x in c.pick([], [a, b])}
    if c.name in ("DIV", "FLOOR_DIV", "FLOOR_MOD"):
        c.domains[b] = c.pick((1, 9), (-9, -1))
    if c.name == "DIV" and c.is_quantized:
        limits = np.iinfo(c.type)
        sides = [(b.zero_point + 1, limits.max), (limits.min, b.zero_point - 1)]
        c.domains[b] = c.pick(*((low, high) for low, high in sides if low <= high))
    if c.name == "POW":
        c.domains = {a: (0, 5), b: (0, 4)}
    if c.name == "RIGHT_SHIFT":
        c.domains[b] = (0, 7)
    if c.pick(False, False, True):
        c.constant(c.pick(a, b))
    if (c.name, c.type) == ("ADD", "int16") and c.pick(False, False, False, True):
        return c.make([Tensor(c.type, a.shape), Tensor(c.type, b.shape)], Tensor(c.type, shape), "Add")
    if c.name in ("ADD", "SUB", "MUL", "DIV"):
        options = {"potScaleInt16": False} if c.name in ("ADD", "SUB") else {}
        return c.make([a, b], y, camel(c.name), **c.activation(), **options)
    return c.make([a, b], y)


@maker("ADD_N")
def add_n(c):
    x = c.tensor(c.long_shape())
    return c.make([c.like(x) for _ in range(c.between(2, 4))], c.tensor(x.shape))


@maker("BUCKETIZE")
def bucketize(c):
    x = c.tensor(c.long_shape())
    c.domains[x] = (-8, 8)
    return c.make([x], Tensor("int32", x.shape), "Bucketize", boundaries=sorted(c.rng.integers(-12, 12, 5) / 2))


@maker("PRELU")
def prelu(c):
    x = c.tensor((1, 20, 25, 8))
    alpha = c.tensor(c.pick((8,), (1, 1, 8), (20, 25, 8), (1,)), "int8" if c.type == "int16" else c.type, 2)
    return c.make([x, c.constant(alpha)], c.tensor(x.shape))


@maker("SELECT SELECT_V2")
def select(c):
    shape, shapes = broadcast(c, 3)
    if c.name == "SELECT":
        shapes = [c.pick(shape, shape[:1]), shape, shape]
    y = c.tensor(shape)
    return c.make([Tensor("bool", shapes[0]), c.like(y, shapes[1]), c.like(y, shapes[2])], y)


@maker("QUANTIZE")
def quantize(c):
    x = c.tensor(c.long_shape())
    y = c.tensor(x.shape, c.pick("int8", "int8", "int16", "uint8"))
    if c.type == "int32":
        x.scales, x.zero_points = [2**-12 * c.rng.uniform(1, 2)], [0]
    elif c.is_quantized and c.pick(False, False, False, True):
        y = Tensor("int32", x.shape, [2**-14 * c.rng.uniform(1, 2)], [0])
    elif c.type == "float32":
        c.domains[x] = c.pick((-8, 8), (-40, 40), (-1e4, 1e4))
    return c.make([x], y)


@maker("DEQUANTIZE")
def dequantize(c):
    x = c.tensor(c.long_shape())
    return c.make([c.constant(x) if c.type == "float16" else x], Tensor("float32", x.shape))


@maker("FAKE_QUANT")
def fake_quant(c):
    x = c.tensor(c.long_shape())
    return c.make([x], c.like(x), "FakeQuant", min=c.pick(-3.1, 0), max=c.pick(4, 6.3), numBits=c.pick(4, 8, 16))


@maker("CAST")
def cast(c):
    shape = c.long_shape()
    types = ["bool", "float32", "int8", "int16", "int32", "int64", "uint8", "uint32"]
    x = c.pick(Tensor(c.type, shape), c.tensor(shape))
    y = Tensor(c.pick(*(type for type in types if type != c.type)), shape)
    if c.type == "float32":
        c.domains[x] = c.pick((-2, 2), (-300, 300), (-1e5, 1e5), (-1e10, 1e10), (-1e20, 1e20))
    return c.make([x], y)
