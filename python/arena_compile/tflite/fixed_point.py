"""The exponential, logarithm, reciprocal and inverse root that TFLite Micro's integer kernels use, to the bit."""

import math
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import multiply_high, shift_right
from arena_compile.tflite.builder import maximum, minimum, where


def fraction(value: float) -> int:
    return round(value * 2**31)


def scale_by(x: Any, multiplier: Any, exponent: Any) -> Any:
    """Scales an int32 by a fraction and a power of two that are known only at run time."""
    scaled = shift_right(multiply_high(x << maximum(exponent, 0), multiplier), minimum(maximum(-exponent, 0), 31))
    return where(exponent < -31, 0, scaled)


def fixed_exp(x: Any) -> Any:
    """gemmlowp's exponential of int32 values that are at most 0 and have 26 fractional bits."""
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


def fixed_log(x: Any) -> Any:
    """From an int32 with 19 fractional bits that is at least 1, to its logarithm with 26."""
    # Two estimates split x into a power of two and a factor r in [sqrt(1/2), 1).
    zeros, half_zeros = x.math("ctlz"), multiply_high(x, fraction(0.5**0.5)).math("ctlz") - 1
    first, second = multiply_high(x << (zeros - 1), fraction(0.5**0.5)) << 1, x << half_zeros
    r = minimum(minimum(first.astype("uint32"), second.astype("uint32")), 2**31 - 1).astype("int32")
    power = maximum(((12 - zeros) << 25) + 2**23, ((12 - half_zeros) << 25) - 2**23)

    # A rational function around the middle of that range.
    root, middle = 2**0.25, fraction(0.5**0.25)
    mean, q = ((r.astype("uint32") + (middle + 1)) >> 1).astype("int32"), (r - middle) << 1
    square = multiply_high(q, q)
    above = multiply_high(q, r) + multiply_high(multiply_high(q, square), fraction(11 / 240 * root))
    below = (multiply_high(mean, fraction(2 / root - root) + q + multiply_high(square, fraction(root / 20)))
             + multiply_high(q, fraction(root / 4)))
    quotient = multiply_high(shift_right(above, 6), fixed_reciprocal(below | -(2**31)))
    return (multiply_high(power, fraction(math.log(2))) + quotient) << 1


def fixed_inverse_root(x: Any) -> tuple[Any, Any]:
    """An int32 fraction and an exponent of two, from five of Newton's steps. Anything below 1 counts as 1."""
    bounded = maximum(x, 2)
    pairs = ((bounded.math("ctlz") - 1) >> 1) - 1  # Of bits, that bring it into [2**27, 2**29).
    half = shift_right(where(pairs < 0, bounded >> 2, bounded << (2 * maximum(pairs, 0))) >> 1, 1)
    y = x.like(2**28)
    for _ in range(5):
        cube = multiply_high(multiply_high(y, y), y) << 6
        y = (multiply_high(y, 3 << 27) - multiply_high(half, cube)) << 3
    multiplier = multiply_high(y, fraction(0.5**0.5)) << maximum(pairs - 11, 0)
    return where(x > 1, multiplier, 2**31 - 1), where(x > 1, minimum(pairs - 11, 0), 0)
