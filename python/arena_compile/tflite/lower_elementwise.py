"""Lowers the ops that compute each element by itself: on floats and plain integers, and conversions."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import activate, centre, rescale, round_away, saturate
from arena_compile.tflite.builder import Builder, clip, constant, maximum, minimum, where
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import ALL, FLOAT, INTEGERS, NUMBERS, QUANTIZED, formula, lowers, require

# Floats and plain integers


def round_to_even(op: Op, x: Any) -> Any:
    """Adding 2**23 rounds the fraction off. Small C libraries lack `roundevenf`."""
    return where(abs(x) < 2**23, (abs(x) + 2**23 - 2**23).math("copysign", x), x)


def logistic(x: Any) -> Any:
    power = where(x < -9, x, -x).math("exp")
    return where(x < -9, power, 1 / (1 + power))


def gelu(op: Op, x: Any) -> Any:
    if op.options.approximate:
        return 0.5 * x * (1 + (math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)).math("tanh"))
    return 0.5 * x * (1 + (x * math.sqrt(0.5)).math("erf"))


def rounds_up(x: Any, y: Any) -> Any:
    """Whether C's division of x by y leaves a remainder of the wrong sign."""
    return ~(x % y).equals(0) & ((x % y < 0) ^ (y < 0))


def bucketize(op: Op, x: Any) -> Any:
    x = x.astype("float32")
    return sum(((~(x < bound)).astype("int32") for bound in op.options.boundaries), x.builder.number(0, "int32"))


formula("CEIL COS EXP FLOOR LOG SIN SQRT TANH ATAN2", FLOAT, lambda op, x, *y: x.math(op.name.lower(), *y))
formula("ELU", FLOAT, lambda op, x: where(x < 0, x.math("expm1"), x))
formula("GELU", FLOAT, gelu)
formula("HARD_SWISH", FLOAT, lambda op, x: x * clip(x + 3, 0, 6) / 6)
formula("LEAKY_RELU", FLOAT, lambda op, x: where(x > 0, x, x * op.options.alpha))
formula("LOGISTIC", FLOAT, lambda op, x: logistic(x))
formula("POW", FLOAT, lambda op, x, y: x.math("powf", y))
formula("PRELU", FLOAT, lambda op, x, alpha: where(x >= 0, x, x * alpha))
formula("RELU", FLOAT, lambda op, x: maximum(x, 0))
formula("RELU6", FLOAT, lambda op, x: clip(x, 0, 6))
formula("RELU_0_TO_1", FLOAT, lambda op, x: clip(x, 0, 1))
formula("RELU_N1_TO_1", FLOAT, lambda op, x: clip(x, -1, 1))
formula("ROUND", FLOAT, round_to_even)
formula("RSQRT", FLOAT, lambda op, x: 1 / x.math("sqrt"))
formula("SQUARE", FLOAT, lambda op, x: x * x)

formula("ABS", (*FLOAT, "int32"), lambda op, x: abs(x))
formula("NEG", FLOAT + INTEGERS, lambda op, x: -x)
formula("SIGN", (*FLOAT, "int32"), lambda op, x: (x > 0).astype(x.type) - (x < 0).astype(x.type))
formula("ADD", FLOAT + INTEGERS, lambda op, x, y: activate(x + y, op))
formula("SUB", FLOAT + INTEGERS, lambda op, x, y: activate(x - y, op))
formula("MUL", FLOAT + INTEGERS, lambda op, x, y: activate(x * y, op))
formula("DIV", (*FLOAT, "int32"), lambda op, x, y: activate(x / y, op))
formula("ADD_N", (*FLOAT, "int32"), lambda op, *terms: sum(terms))
formula("SQUARED_DIFFERENCE", (*FLOAT, "int32"), lambda op, x, y: (x - y) * (x - y))
formula("FLOOR_DIV", FLOAT, lambda op, x, y: (x.astype("float64") / y.astype("float64")).math("floor").astype(x.type))
formula("FLOOR_DIV", ("int32",), lambda op, x, y: x / y - rounds_up(x, y).astype(x.type))
formula("FLOOR_MOD", FLOAT + INTEGERS, lambda op, x, y: where(rounds_up(x, y), x % y + y, x % y))
formula("BUCKETIZE", FLOAT + INTEGERS, bucketize)
formula("BITWISE_XOR", ("int32",), lambda op, x, y: x ^ y)
formula("MAXIMUM", NUMBERS, lambda op, x, y: where(x > y, x, y))
formula("MINIMUM", NUMBERS, lambda op, x, y: where(x < y, x, y))

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "EQUAL": lambda x, y: x.equals(y), "NOT_EQUAL": lambda x, y: ~x.equals(y),
    "LESS": operator.lt, "LESS_EQUAL": operator.le, "GREATER": operator.gt, "GREATER_EQUAL": operator.ge}

formula(" ".join(COMPARISONS), FLOAT + INTEGERS, lambda op, x, y: COMPARISONS[op.name](x, y))
formula("EQUAL NOT_EQUAL", ("bool",), lambda op, x, y: COMPARISONS[op.name](x, y))
formula("LOGICAL_AND", ("bool",), lambda op, x, y: x & y)
formula("LOGICAL_OR", ("bool",), lambda op, x, y: x | y)
formula("LOGICAL_NOT", ("bool",), lambda op, x: ~x)
formula("SELECT_V2", ALL, lambda op, condition, x, y: where(condition, x, y))


@lowers("SELECT", ALL)
def select(b: Builder, op: Op) -> Tensor:
    """The condition may cover only the leading dimensions."""
    condition, x, y = op.inputs
    return b.map(where, b.reshape(condition, condition.shape + (1,) * (len(x.shape) - len(condition.shape))), x, y)


# Conversions


def cast(op: Op, x: Any) -> Any:
    """A float is truncated and saturates, and NaN gives 0. An integer wraps."""
    type = op.outputs[0].type
    if not x.type.startswith("float") or "int" not in type:
        return x.astype(type)
    x, limits = x.astype("float32") if x.type == "float16" else x, np.iinfo(type)
    is_large = x >= limits.max + 1.0
    inside = where(x.equals(x) & ~is_large, maximum(x, limits.min), 0)
    return where(is_large, limits.max, inside.astype(type))


def round_to_integer(x: Any) -> Any:
    """C's `round`. The float just below a half keeps the sum from rounding up by itself."""
    return (x + x.like(np.nextafter(np.float32(0.5), 0)).math("copysign", x)).astype("int32")


def round_within(x: Any, low: Any, high: Any) -> Any:
    """NaN takes the lower bound, which keeps the conversion defined."""
    return round_to_integer(where(x > low, minimum(x, high), low))


def quantize(op: Op, x: Any) -> Any:
    steps = x / op.outputs[0].scale
    # Any bound beyond 16 bits would do.
    return saturate(round_within(steps, -(2**17), 2**17), op.outputs[0])


def fake_quantize(op: Op, x: Any) -> Any:
    steps, least = 2**op.options.numBits - 1, np.float32(op.options.min)
    scale = (np.float32(op.options.max) - least) / steps
    zero_point = np.float32(np.clip(round_away(-least / scale), 0, steps))
    low, high = -zero_point * scale, (steps - zero_point) * scale
    return round_to_integer((clip(x, low, high) - low) * (1 / scale)).astype(x.type) * scale + low


def requantize(op: Op, x: Any) -> Any:
    return saturate(rescale(centre(x, op.inputs[0]), float(op.inputs[0].scale) / float(op.outputs[0].scale)),
                    op.outputs[0])


formula("CAST", (*ALL, "uint32", "float16", "float64"), cast)
formula("FAKE_QUANT", FLOAT, fake_quantize)
formula("QUANTIZE", FLOAT, quantize)
formula("QUANTIZE", (*QUANTIZED, "int32"), requantize)


def dequantize_constant(x: Tensor) -> Tensor:
    if not x.is_quantized:
        require(x.is_float, f"an {x.type} tensor needs a scale")
        return constant(x.data.astype("float32"))
    along_axis = [-1 if axis == x.axis else 1 for axis in range(len(x.shape))]
    centred = x.data - np.reshape(x.zero_points, along_axis)
    return constant(centred.astype("float32") * np.reshape(np.float32(x.scales), along_axis))


@lowers("DEQUANTIZE", (*QUANTIZED, "float16"))
def dequantize(b: Builder, op: Op) -> Tensor:
    x = op.inputs[0]
    if x.data is not None:
        return dequantize_constant(x)
    return b.map(lambda v: v.astype("float32") if x.is_float else centre(v, x).astype("float32") * x.scale, x)
