"""Lowers the ops that fold an axis: reductions, softmax and normalization."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import (
    apply_scale,
    multiply_high,
    rescale,
    round_away,
    saturate,
    scale_parts,
    shift_right,
    split_scale,
)
from arena_compile.tflite.builder import Builder, clip, constant, maximum, minimum, where
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import BYTES, FLOAT, INTEGERS, NUMBERS, QUANTIZED, known_axes, lowers, require


def extremum(b: Builder, x: Tensor, axes: list[int], is_largest: bool = True) -> Tensor:
    limits = (np.finfo if x.is_float else np.iinfo)(x.type)
    start, choose = (limits.min, maximum) if is_largest else (limits.max, minimum)
    return b.reduce(axes, np.array(start, x.type), lambda element, best: choose(best, element), x)


@lowers("REDUCE_MAX REDUCE_MIN", NUMBERS)
def reduce_extremum(b: Builder, op: Op) -> Tensor:
    x, axes = op.inputs
    return extremum(b, x, known_axes(axes, x), op.name == "REDUCE_MAX")


@lowers("REDUCE_ALL REDUCE_ANY", ("bool",))
@lowers("REDUCE_PROD SUM", FLOAT + INTEGERS)
@lowers("MEAN", FLOAT)
def reduce(b: Builder, op: Op) -> Tensor:
    x, axes = op.inputs
    start, body = {"REDUCE_ALL": (1, lambda v, total: total & v), "REDUCE_ANY": (0, lambda v, total: total | v),
                   "REDUCE_PROD": (1, lambda v, total: total * v)}.get(op.name, (0, lambda v, total: total + v))
    totals = b.reduce(known_axes(axes, x), np.array(start, x.type), body, x)
    return b.map(lambda total: total / (x.size // totals.size), totals) if op.name == "MEAN" else totals


@lowers("MEAN SUM", QUANTIZED)
def quantized_sum(b: Builder, op: Op) -> Tensor:
    x, axes, y = op.tensors
    sums = b.reduce(known_axes(axes, x), np.int32(0), lambda element, total: total + element.astype("int32"), x)
    count = x.size // sums.size
    multiplier, exponent = split_scale(float(x.scale) / float(y.scale))
    if op.name == "MEAN":
        shift = min(count.bit_length() - 1, 31 + exponent)
        multiplier, exponent = (multiplier << shift) // count, exponent - shift
    parts = scale_parts(multiplier, exponent, "int32")
    return b.map(lambda total: saturate(apply_scale(total - x.zero_point * count, *parts), y), sums)


@lowers("ARG_MAX ARG_MIN", (*FLOAT, *BYTES, "int32", "bool"))
def arg_extremum(b: Builder, op: Op) -> Tensor:
    """The best index so far is the running value, so that the best element needs no tensor."""
    x, axis = op.inputs[0], known_axes(op.inputs[1], op.inputs[0])[0]

    def body(element: Any, best: Any) -> Any:
        *others, index = map(b.index, range(len(x.shape)))
        leader = b.extract(x, *others[:axis], best, *others[axis:])
        return where(element > leader if op.name == "ARG_MAX" else element < leader, index.astype(best.type), best)

    return b.reduce([axis], np.zeros((), op.outputs[0].type), body, x)


def across_rows(b: Builder, body: Callable[..., Any], x: Tensor, *per_row: Tensor) -> Tensor:
    """Maps over `x` with tensors that lack its last dimension."""
    loops = [f"d{axis}" for axis in range(len(x.shape))]
    return b.generic(x.shape, 0, None, body, [(x, loops), *((tensor, loops[:-1]) for tensor in per_row)])


@lowers("L2_NORMALIZATION", FLOAT)
def normalize(b: Builder, op: Op) -> Tensor:
    x = op.inputs[0]
    require(not op.options or not op.options.fusedActivationFunction, "it has a fused activation")
    squares = b.reduce([len(x.shape) - 1], np.float32(0), lambda v, total: total + v * v, x)
    return across_rows(b, lambda v, norm: v / norm, x, b.map(lambda total: maximum(total.math("sqrt"), 1e-6), squares))


@lowers("LOG_SOFTMAX", FLOAT)
def log_softmax(b: Builder, op: Op) -> Tensor:
    x, last = op.inputs[0], [len(op.inputs[0].shape) - 1]
    tops = extremum(b, x, last)
    sums = b.reduce(last, np.float32(0), lambda v, top, total: total + (v - top).math("exp"), x, tops)
    return across_rows(b, lambda v, top, log: v - top - log, x, tops, b.map(lambda total: total.math("log"), sums))


@lowers("SOFTMAX", FLOAT)
def softmax(b: Builder, op: Op) -> Tensor:
    x, last = op.inputs[0], [len(op.inputs[0].shape) - 1]
    powers = across_rows(b, lambda v, top: ((v - top) * op.options.beta).math("exp"), x, extremum(b, x, last))
    return across_rows(b, lambda v, total: v / total, powers,
                       b.reduce(last, np.float32(0), lambda v, total: total + v, powers))


def fixed_exp(x: Any) -> Any:
    """gemmlowp's exponential of int32 values that are at most 0 and have 26 fractional bits."""

    def fraction(value: float) -> int:
        return round(value * 2**31)

    # A Taylor series around -1/8 covers the last quarter, and each higher bit brings a factor.
    rest = (x & (2**24 - 1)) - 2**24
    t = (rest << 5) + 2**28
    square = multiply_high(t, t)
    higher = shift_right(multiply_high(square, square), 2) + multiply_high(square, t)
    series = t + shift_right(multiply_high(higher, fraction(1 / 3)) + square, 1)
    result = fraction(math.exp(-1 / 8)) + multiply_high(series, fraction(math.exp(-1 / 8)))
    for bit in range(-2, 5):
        result = np.where((rest - x) & 1 << (26 + bit), multiply_high(result, fraction(math.exp(-(2**bit)))), result)
    return np.where(x == 0, 2**31 - 1, result)


def fixed_reciprocal(total: Any) -> Any:
    """gemmlowp's reciprocal of `total`, once that is shifted into [1, 2): three of Newton's steps."""
    half = ((total << total.math("ctlz")).astype("uint32") >> 1).astype("int32")
    x = round(48 / 17 * 2**29) + multiply_high(half, round(-32 / 17 * 2**29))
    for _ in range(3):
        x += multiply_high(x, 2**29 - multiply_high(half, x)) << 2
    return where(x < 2**30, x << 1, 2**31 - 1)


@lowers("SOFTMAX", BYTES)
def softmax_of_bytes(b: Builder, op: Op) -> Tensor:
    (x, y), last = op.tensors, [len(op.inputs[0].shape) - 1]
    limits = np.iinfo(y.type)
    tolerance = 5e-3 if y.type == "uint8" else 1e-3  # TFLite takes 1/255 on uint8.
    require(math.isclose(y.scale, 2**-limits.bits, rel_tol=tolerance) and y.zero_point == limits.min,
            "its output must be quantized to [0, 1)")
    fraction, exponent = math.frexp(min(op.options.beta * float(x.scale) * 2**26, 2**31 - 1))
    require(fraction > 0 and exponent > 0, "its beta or its scale is too small")
    gaps = np.arange(min((31 << 26 >> exponent) + 1, 256))
    powers = fixed_exp(multiply_high(-gaps << exponent, int(round_away(fraction * 2**31))))
    table = constant(np.pad(powers, (0, 256 - len(gaps))).astype("int32"))

    def power(element: Any, top: Any) -> Any:
        return b.extract(table, top.astype("int32") - element.astype("int32"))

    def share(element: Any, top: Any, total: Any) -> Any:
        shift = 12 - total.math("ctlz") + 31 - limits.bits
        steps = shift_right(multiply_high(fixed_reciprocal(total), power(element, top)), minimum(shift, 31))
        return saturate(where(shift > 31, 0, steps), y)

    tops = extremum(b, x, last)
    sums = b.reduce(last, np.int32(0), lambda v, top, total: total + shift_right(power(v, top), 12), x, tops)
    return across_rows(b, share, x, tops, sums)


def make_int16_table(function: Callable[[Any], Any], span: int, zero_point: int) -> Tensor:
    """513 samples over all int16 values. Each is moved to halve the error midway to the next."""
    scale, unit = np.float32(span / 65535), np.float32(2 / 65535)
    low, high = scale * (-32768 - zero_point), scale * (32767 - zero_point)
    step, gain = (high - low) / 512, 65536 / (unit * 32767 - unit * -32768)
    points = low + np.arange(513, dtype="float32") * step
    exact = np.float32(function(np.float64(points))) * gain
    midway = round_away(np.float32(function(np.float64(points[:-1] + step / 2))) * gain)
    samples = round_away(exact)
    samples[:-1] -= round_away((round_away((exact[1:] + np.float32(samples[:-1])) / 2) - midway) / 2)
    return constant(samples.clip(-32768, 32767).astype("int16"))


def interpolate(table: Tensor, x: Any) -> Any:
    x = clip(x, -32768, 32767)
    low, high = (x.builder.extract(table, (x >> 7) + offset).astype("int32") for offset in (256, 257))
    return low + (((high - low) * (x & 127) + 64) >> 7)


@lowers("SOFTMAX", ("int16",))
def softmax_of_int16(b: Builder, op: Op) -> Tensor:
    (x, y), last = op.tensors, [len(op.inputs[0].shape) - 1]
    require(math.isclose(y.scale, 2**-15, rel_tol=1e-3), "its output's scale must be 1/32768")
    powers, reciprocals = make_int16_table(np.exp, 10, 32767), make_int16_table(lambda v: 1 / (1 + v), 1, -32768)
    scale = float(x.scale) * op.options.beta / (10 / 65535)

    def power(element: Any, top: Any) -> Any:
        return interpolate(powers, rescale(element.astype("int32") - top.astype("int32"), scale) + 32767)

    def share(element: Any, top: Any, total: Any) -> Any:
        zeros = total.math("ctlz")
        mantissa = (((total << (zeros - 1)) >> 13) + 1) >> 1
        product = power(element, top) * interpolate(reciprocals, mantissa - 3 * 2**15)
        return clip((product + (1 << (30 - zeros))) >> (31 - zeros), 0, 32767).astype("int16")

    tops = extremum(b, x, last)
    return across_rows(b, share, x, tops,
                       b.reduce(last, np.int32(0), lambda v, top, total: total + power(v, top), x, tops))
