"""Lowers the ops that normalize each row: softmax, its logarithm, and the L2 norm."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import centre, multiply_high, rescale, round_away, saturate, shift_right
from arena_compile.tflite.builder import Builder, clip, constant, dimensions, maximum, minimum, where
from arena_compile.tflite.fixed_point import fixed_exp, fixed_inverse_root, fixed_log, fixed_reciprocal, scale_by
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lower_reductions import extremum
from arena_compile.tflite.lowerings import BYTES, FLOAT, lowers, require, require_one_type


def across_rows(b: Builder, body: Callable[..., Any], x: Tensor, *per_row: Tensor) -> Tensor:
    """Maps over `x` with tensors that lack its last dimension."""
    loops = dimensions(len(x.shape))
    return b.generic(x.shape, 0, None, body, [(x, loops), *((tensor, loops[:-1]) for tensor in per_row)])


@lowers("L2_NORMALIZATION", FLOAT)
def normalize(b: Builder, op: Op) -> Tensor:
    x = op.inputs[0]
    require(not op.options.fusedActivationFunction, "it has a fused activation")
    squares = b.reduce([len(x.shape) - 1], np.float32(0), lambda v, total: total + v * v, x)
    return across_rows(b, lambda v, norm: v / norm, x, b.map(lambda total: maximum(total.math("sqrt"), 1e-6), squares))


@lowers("L2_NORMALIZATION", ("int8",))
def normalize_bytes(b: Builder, op: Op) -> Tensor:
    x, y = op.tensors
    require(not op.options.fusedActivationFunction, "it has a fused activation")
    require_one_type(x, y)
    require(y.scale == 2**-7 and not y.zero_point, "its output must be quantized to [-1, 1)")

    def body(element: Any, total: Any) -> Any:
        multiplier, exponent = fixed_inverse_root(total)
        return saturate(scale_by(centre(element, x), multiplier, exponent + 7), y)

    squares = b.reduce([len(x.shape) - 1], np.int32(0), lambda v, total: total + centre(v, x) * centre(v, x), x)
    return across_rows(b, body, x, squares)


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


class Powers:
    """The exponential of each byte's gap below the top of its row, and the sum of those over each row."""

    def __init__(self, b: Builder, x: Tensor, beta: float):
        fraction, self.exponent = math.frexp(min(beta * float(x.scale) * 2**26, 2**31 - 1))
        require(fraction > 0 and self.exponent > 0, "its beta or its scale is too small")
        self.multiplier = int(round_away(fraction * 2**31))
        self.widest_gap = min(31 << 26 >> self.exponent, 255)  # A wider one counts as infinite.
        powers = fixed_exp(self.scale(np.arange(self.widest_gap + 1)))
        self.table = constant(np.pad(powers, (0, 255 - self.widest_gap)).astype("int32"))
        last = [len(x.shape) - 1]
        self.tops = extremum(b, x, last)
        self.sums = b.reduce(last, np.int32(0), lambda v, top, total: total + shift_right(self.look_up(v, top), 12),
                             x, self.tops)

    def scale(self, gap: Any) -> Any:
        """The exponential's argument, with 26 fractional bits."""
        return multiply_high(-gap << self.exponent, self.multiplier)

    def look_up(self, element: Any, top: Any) -> Any:
        return top.builder.extract(self.table, top.astype("int32") - element.astype("int32"))


@lowers("SOFTMAX", BYTES)
def softmax_of_bytes(b: Builder, op: Op) -> Tensor:
    x, y = op.tensors
    limits = np.iinfo(y.type)
    tolerance = 5e-3 if y.type == "uint8" else 1e-3  # TFLite takes 1/255 on uint8.
    require(math.isclose(y.scale, 2**-limits.bits, rel_tol=tolerance) and y.zero_point == limits.min,
            "its output must be quantized to [0, 1)")
    powers = Powers(b, x, op.options.beta)

    def share(element: Any, top: Any, total: Any) -> Any:
        shift = 12 - total.math("ctlz") + 31 - limits.bits
        steps = shift_right(multiply_high(fixed_reciprocal(total), powers.look_up(element, top)), minimum(shift, 31))
        return saturate(where(shift > 31, 0, steps), y)

    return across_rows(b, share, x, powers.tops, powers.sums)


@lowers("LOG_SOFTMAX", ("int8",))
def log_softmax_of_bytes(b: Builder, op: Op) -> Tensor:
    x, y = op.tensors
    require_one_type(x, y)
    require(y.scale == 2**-4 and y.zero_point == 127, "its output must be quantized to (-16, 0]")
    powers = Powers(b, x, 1)

    def body(element: Any, top: Any, total: Any) -> Any:
        gap = top.astype("int32") - element.astype("int32")
        # The output saturates at -16.
        argument = where(gap > powers.widest_gap, -16 << 26, maximum(powers.scale(gap), -16 << 26))
        return saturate(shift_right(argument - fixed_log(total), 22), y)

    return across_rows(b, body, x, powers.tops, powers.sums)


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
