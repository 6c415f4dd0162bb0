"""Lowers the quantized ops that compute each element by itself."""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from arena_compile.tflite import graphs, interpreters
from arena_compile.tflite.arithmetic import activate, centre, multiply_high, rescale, saturate, split_scale
from arena_compile.tflite.builder import Builder, constant, maximum, minimum, where
from arena_compile.tflite.fixed_point import fixed_inverse_root, fixed_reciprocal, scale_by
from arena_compile.tflite.graphs import Graph, Op, Tensor, have_one_encoding
from arena_compile.tflite.lower_elementwise import COMPARISONS
from arena_compile.tflite.lowerings import BYTES, QUANTIZED, formula, lowers, require, require_one_type

# Ops of two inputs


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
        require(not op.options.fusedActivationFunction, "it has a fused activation on int16")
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


def finish_sum(total: Any, x: Tensor, y: Tensor) -> Any:
    """Quantizes a sum of centred elements of `x`. TFLite Micro takes the zero point off once too often."""
    return saturate(rescale((total - x.zero_point) << 19, float(x.scale) / 2**19 / float(y.scale)), y)


def add_many(op: Op, *elements: Any) -> Any:
    x = op.inputs[0]
    require_one_type(*op.tensors)
    require(have_one_encoding(*op.inputs), "its inputs are quantized differently")
    return finish_sum(sum(centre(element, x) for element in elements), x, op.outputs[0])


def divide(op: Op, x: Any, y: Any) -> Any:
    """Multiplies by the reciprocal. A divisor of zero counts as one step."""
    left, right, result = op.tensors
    require_one_type(left, right, result)
    multiplier, exponent = split_scale(left.scale / (right.scale * result.scale))
    x, y = centre(x, left), centre(y, right)
    x, y = where(y < 0, -x, x), maximum(abs(y), 1)
    headroom = (x ^ (x >> 31)).math("ctlz") - 1
    quotient = multiply_high(x << headroom, fixed_reciprocal(y))
    return activate(scale_by(quotient, multiplier, exponent - (31 - y.math("ctlz")) - headroom), op)


def compare(op: Op, *elements: Any) -> Any:
    """Compares real values that are rounded to 8 fractional bits."""
    require_one_type(*op.inputs)
    return COMPARISONS[op.name](*(rescale(centre(x, tensor) << 8, float(tensor.scale))
                                  for x, tensor in zip(elements, op.inputs)))


formula("ADD SUB", QUANTIZED, add)
formula("ADD_N", ("int8",), add_many)
formula("DIV", ("int8",), divide)
formula(" ".join(COMPARISONS), ("int8",), compare)
formula("MUL", QUANTIZED, lambda op, x, y: activate(scaled_product(op, x, y), op))
formula("PRELU", QUANTIZED, prelu)
formula("SQUARED_DIFFERENCE", ("int8", "int16"), squared_difference)


# Ops of one input


def tabulate(op: Op, inputs: Any) -> Any:
    """What TFLite's own kernel makes of each input."""
    x, y = (replace(tensor, shape=(1, len(inputs)), data=None) for tensor in op.tensors)
    graph = Graph.around([replace(op, inputs=[x], outputs=[y], options=op.options or None)])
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


def inverse_root(op: Op, x: Any) -> Any:
    source, result = op.tensors
    require_one_type(source, result)
    multiplier, exponent = fixed_inverse_root(centre(x, source))
    root = scale_by(multiplier.like(1), multiplier, exponent + 20)
    y = rescale(root, 1 / (math.sqrt(source.scale) * float(result.scale)) / 2**20)
    return where(x > source.zero_point, saturate(y, result), 32767)


formula("RSQRT", ("int16",), inverse_root)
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


def interpolate_knots(x: Any, bits: int, beyond: int) -> Any:
    knot, fraction = x >> bits, x & (2**bits - 1)
    low, high = (x.builder.extract(sigmoid_knots(), minimum(knot, 254) + step).astype("int32") for step in (0, 1))
    return where(knot < 255, (low << bits) + fraction * (high - low), beyond)


def fixed_logistic(x: Any) -> Any:
    """From a position among the knots to an int32 with 15 fractional bits."""
    y = interpolate_knots(abs(x), 9, 0x7FFF << 10)
    return where(x >= 0, y + 512, 2**25 + 511 - y) >> 10


def fixed_tanh(x: Any) -> Any:
    y = interpolate_knots(abs(x), 8, 0xFFFF << 8) - 2**23
    return where(x >= 0, y + 128, 127 - y) >> 8


def squash(op: Op, x: Any) -> Any:
    require(op.outputs[0].scale == 2**-15, "its output's scale must be 1/32768")
    return (fixed_tanh if op.name == "TANH" else fixed_logistic)(knot_position(op, x)).astype("int16")


formula("LOGISTIC TANH", ("int16",), squash)
