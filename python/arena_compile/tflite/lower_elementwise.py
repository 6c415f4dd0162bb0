"""Lowers the ops that compute each element by itself."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from arena_compile.tflite import graphs, interpreters
from arena_compile.tflite.arithmetic import activate, centre, rescale, round_away, saturate
from arena_compile.tflite.builder import Builder, clip, constant, maximum, minimum, where
from arena_compile.tflite.graphs import Graph, Op, Tensor
from arena_compile.tflite.lowerings import (
    ALL,
    BYTES,
    FLOAT,
    INTEGERS,
    NUMBERS,
    QUANTIZED,
    lowers,
    require,
    require_one_type,
)


def formula(names: str, types: tuple[str, ...], body: Callable[..., Any]) -> None:
    """Registers ops by what they make of one element of each input. The body also gets the op."""
    lowers(names, types)(lambda b, op: b.map(lambda *elements: body(op, *elements), *op.inputs))


# Floats and plain integers


def round_to_even(op: Op, x: Any) -> Any:
    """Adding 2**23 rounds the fraction off. Small C libraries lack `roundevenf`."""
    return where(abs(x) < 2**23, (abs(x) + 2**23 - 2**23).math("copysign", x), x)


def logistic(op: Op, x: Any) -> Any:
    power = where(x < -9, x, -x).math("exp")
    return where(x < -9, power, 1 / (1 + power))


def gelu(op: Op, x: Any) -> Any:
    if op.options and op.options.approximate:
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
formula("LOGISTIC", FLOAT, logistic)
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

formula("EQUAL", (*FLOAT, *INTEGERS, "bool"), lambda op, x, y: x.equals(y))
formula("NOT_EQUAL", (*FLOAT, *INTEGERS, "bool"), lambda op, x, y: ~x.equals(y))
formula("LESS", FLOAT + INTEGERS, lambda op, x, y: x < y)
formula("LESS_EQUAL", FLOAT + INTEGERS, lambda op, x, y: x <= y)
formula("GREATER", FLOAT + INTEGERS, lambda op, x, y: x > y)
formula("GREATER_EQUAL", FLOAT + INTEGERS, lambda op, x, y: x >= y)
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


def quantize(op: Op, x: Any) -> Any:
    steps = x / op.outputs[0].scale
    # Any bound beyond 16 bits keeps the conversion defined, and NaN takes the lower one.
    return saturate(round_to_integer(where(steps > -(2**17), minimum(steps, 2**17), -(2**17))), op.outputs[0])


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


# Quantized ops of two inputs


def common_scale(op: Op, elements: tuple[Any, ...], headroom: int) -> tuple[list[Any], float]:
    """The elements of two inputs, brought to one finer scale; and that scale."""
    require_one_type(*op.tensors)
    scale = 2 * float(max(tensor.scale for tensor in op.inputs))
    return [rescale(centre(x, tensor) << headroom, float(tensor.scale) / scale)
            for x, tensor in zip(elements, op.inputs)], scale / 2**headroom


def is_plain_int16(op: Op) -> bool:
    return all(tensor.type == "int16" and not tensor.is_quantized for tensor in op.tensors)


def add(op: Op, *elements: Any) -> Any:
    if op.name == "ADD" and is_plain_int16(op):
        require(not op.options or not op.options.fusedActivationFunction, "it has a fused activation on int16")
        return elements[0] + elements[1]
    (x, y), scale = common_scale(op, elements, 15 if op.outputs[0].type == "int16" else 20)
    return activate(rescale(x + y if op.name == "ADD" else x - y, scale / float(op.outputs[0].scale)), op)


def squared_difference(op: Op, *elements: Any) -> Any:
    (x, y), scale = common_scale(op, elements, 0 if op.outputs[0].type == "int16" else 7)
    return activate(rescale((x - y) * (x - y), scale * scale / float(op.outputs[0].scale)), op)


def scaled_product(op: Op, x: Any, y: Any) -> Any:
    left, right, result = op.tensors
    require_one_type(left, result)
    return rescale(centre(x, left) * centre(y, right), float(left.scale) * float(right.scale) / float(result.scale))


def prelu(op: Op, x: Any, alpha: Any) -> Any:
    source, _, result = op.tensors
    require(alpha.type in BYTES, "its alpha must have 8 bits")
    positive = rescale(centre(x, source), float(source.scale) / float(result.scale))
    return saturate(where(x >= source.zero_point, positive, scaled_product(op, x, alpha)), result)


formula("ADD SUB", QUANTIZED, add)
formula("MUL", QUANTIZED, lambda op, x, y: activate(scaled_product(op, x, y), op))
formula("PRELU", QUANTIZED, prelu)
formula("SQUARED_DIFFERENCE", ("int8", "int16"), squared_difference)


# Quantized ops of one input


def tabulate(op: Op, inputs: Any) -> Any:
    """What TFLite's own kernel makes of each input."""
    x, y = (replace(tensor, shape=(1, len(inputs)), data=None) for tensor in op.tensors)
    graph = Graph.around([replace(op, inputs=[x], outputs=[y])])
    reference = interpreters.run(graphs.write([graph]), [[inputs.reshape(x.shape)]], 1)
    require(reference, "TFLite's interpreters reject its quantization")
    return reference.outputs[0][0].ravel()


@lowers("ABS ELU EXP LEAKY_RELU LOG RSQRT", ("int8",))
@lowers("GELU HARD_SWISH LEAKY_RELU LOGISTIC RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 TANH", BYTES)
def look_up(b: Builder, op: Op) -> Tensor:
    x, limits = op.inputs[0], np.iinfo(op.inputs[0].type)
    # The kernel fails on a negative root.
    inputs = np.arange(limits.min, limits.max + 1).clip(x.zero_point if op.name == "RSQRT" else None).astype(x.type)
    table = constant(tabulate(op, inputs))
    return b.map(lambda v: b.extract(table, v.astype("int32") - limits.min), x)


def leaky_relu(op: Op, x: Any) -> Any:
    source, result = op.tensors
    x = centre(x, source)
    slopes = (float(source.scale) * slope / float(result.scale) for slope in (1, op.options.alpha))
    return saturate(where(x >= 0, *(rescale(x, slope) for slope in slopes)), result)


def relu(op: Op, x: Any) -> Any:
    if op.name == "ABS" and is_plain_int16(op):
        return abs(x)
    source, result = op.tensors
    x = centre(x, source)
    return saturate(rescale(abs(x) if op.name == "ABS" else x, float(source.scale) / float(result.scale)), result, 0)


def negate(op: Op, x: Any) -> Any:
    require(is_plain_int16(op), "it is not supported on quantized tensors")
    return -x


formula("ABS RELU", ("int16",), relu)
formula("NEG", ("int16",), negate)
formula("LEAKY_RELU", ("int16",), leaky_relu)
# TFLite Micro ignores the output's scale.
formula("RELU6", ("int16",), lambda op, x: saturate(centre(x, op.inputs[0]), op.inputs[0], 0, 6))


@functools.cache
def sigmoid_knots() -> Tensor:
    """65536 / (1 + exp(-i / 24)), as TFLite has tuned it. Its TANH passes through each of these."""
    x, y = Tensor("int16", (), [1 / 48], [0]), Tensor("int16", (), [2**-15], [0])
    return constant(tabulate(Op("TANH", [x], [y]), np.arange(256, dtype="int16")).astype("uint16") + 32768)


def knot_position(op: Op, x: Any) -> Any:
    """Scales an int16 so that 3 * 4096 stands for 1."""
    scale = float(op.inputs[0].scale)
    for exponent in (-12, -11) if op.name == "TANH" else (-12,):
        if abs(math.log2(scale) - exponent) < 1e-3:
            return x.astype("int32") * (3 << (exponent + 12))
    multiplier, shift = scale * 3 * 4096, 0
    while multiplier <= 32767 / 2 and shift <= 30:
        multiplier, shift = multiplier * 2, shift + 1
    require(multiplier < 2**16, "its input's scale is too large")
    return (x.astype("int32") * int(multiplier) + (1 << shift >> 1)) >> shift


def interpolate_sigmoid(op: Op, x: Any) -> Any:
    require(op.outputs[0].scale == 2**-15, "its output's scale must be 1/32768")
    x, bits = knot_position(op, x), 8 if op.name == "TANH" else 9
    knot, fraction = abs(x) >> bits, abs(x) & (2**bits - 1)
    low, high = (x.builder.extract(sigmoid_knots(), minimum(knot, 254) + step).astype("int32") for step in (0, 1))
    y = (low << bits) + fraction * (high - low)
    if op.name == "TANH":
        y = where(knot < 255, y, 0xFFFF << 8) - 2**23
        return (where(x >= 0, y + 128, 127 - y) >> 8).astype("int16")
    y = where(knot < 255, y, 0x7FFF << 10)
    return (where(x >= 0, y + 512, 2**25 + 511 - y) >> 10).astype("int16")


formula("LOGISTIC TANH", ("int16",), interpolate_sigmoid)
