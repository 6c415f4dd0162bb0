"""TFLite Micro's fixed-point arithmetic and fused activations, to the bit.

The precision in which a scale is computed matters: a tensor's `scale` is a float32, and
`float(scale)` is a double.
"""

import math
from typing import Any

import numpy as np

from arena_compile.tflite.builder import clip, maximum, minimum
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import require

UNBOUNDED = (-math.inf, math.inf)
# The interpreters ignore the last two, which are tanh and the sign bit.
ACTIVATION_RANGES = {0: UNBOUNDED, 1: (0, math.inf), 2: (-1, 1), 3: (0, 6), 4: UNBOUNDED, 5: UNBOUNDED}
# Even "no activation" clips an infinity to this.
LARGEST_FLOAT = float(np.finfo("float32").max)


def round_away(x: Any) -> Any:
    """C's `round`, at compile time."""
    return np.trunc(np.float64(x) + np.copysign(0.5, x))


def multiply_high(x: Any, y: Any) -> Any:
    """The rounded product of two int32 fractions."""
    wide = y if isinstance(y, int) else y.astype("int64")
    return ((x.astype("int64") * wide + (1 << 30)) >> 31).astype("int32")


def shift_right(x: Any, count: Any) -> Any:
    """Divides an int32 by a power of two. Ties go away from zero."""
    mask = (1 << count) - 1
    return (x >> count) + ((x & mask) > (x < 0).astype("int32") + (mask >> 1)).astype("int32")


def split_scale(scale: Any) -> tuple[int, int]:
    """An int32 fraction and an exponent of two."""
    fraction, exponent = math.frexp(scale)
    multiplier = int(round_away(fraction * 2**31))
    if multiplier == 2**31:
        multiplier, exponent = 2**30, exponent + 1
    require(exponent < 31, "its scales are too far apart")
    return (multiplier, exponent) if exponent >= -31 else (0, 0)


def scale_parts(multiplier: int, exponent: int, type: str) -> tuple[int, int, int]:
    """What `apply_scale` needs for a value of this type: a multiplier, a left shift and a right shift."""
    if type == "int32":
        return multiplier, max(exponent, 0), max(-exponent, 0)
    require(exponent < 15, "its scales are too far apart")
    return min((multiplier + (1 << 15)) >> 16, 0x7FFF), 0, 15 - exponent


def apply_scale(x: Any, multiplier: Any, left: Any, right: Any) -> Any:
    """Scales an int32 or an int64 to an int32. arena-select-kernels recognizes the first by its form."""
    if x.type == "int32":
        return shift_right(multiply_high(x << left, multiplier), right)
    return ((x * multiplier + (1 << (right - 1))) >> right).astype("int32")


def rescale(x: Any, scale: Any) -> Any:
    return apply_scale(x, *scale_parts(*split_scale(scale), x.type))


def centre(x: Any, tensor: Tensor) -> Any:
    """A quantized element as an int32 that is zero at zero."""
    return x.astype("int32") - tensor.zero_point


def quantize_range(tensor: Tensor, low: float, high: float) -> list[int]:
    """The least and the greatest element whose real value is between `low` and `high`."""
    limits = np.iinfo(tensor.type)
    return [int(np.clip(round_away(np.float32(bound) / tensor.scale) + tensor.zero_point, limits.min, limits.max))
            for bound in (low, high)]


def saturate(x: Any, tensor: Tensor, low: float = -math.inf, high: float = math.inf) -> Any:
    """The inverse of `centre`. Also keeps the real value between `low` and `high`."""
    require(not tensor.is_float, "it mixes floats with integers")
    x += tensor.zero_point
    for name, bound in zip(("maxsi", "minsi"), quantize_range(tensor, low, high)):
        x = x.builder.compute(f"arith.{name}", x, x.like(bound), result=x.type)
    return x.astype(tensor.type)


def get_activation_range(op: Op) -> tuple[float, float]:
    code = getattr(op.options, "fusedActivationFunction", 0)
    require(code in ACTIVATION_RANGES, "its fused activation is unknown")
    return ACTIVATION_RANGES[code]


def activate(x: Any, op: Op) -> Any:
    """Applies the op's fused activation. If its output is quantized, `x` is centred."""
    low, high = get_activation_range(op)
    if op.outputs[0].type in ("int8", "uint8", "int16"):
        return saturate(x, op.outputs[0], low, high)
    if op.outputs[0].is_float:
        return clip(x, max(low, -LARGEST_FLOAT), min(high, LARGEST_FLOAT))
    # That kernel of TFLite Micro ignores it, and TFLite's does not.
    require((low, high) == UNBOUNDED or (op.name, x.type) != ("ADD", "int32"), "it has a fused activation on int32")
    x = maximum(x, low) if math.isfinite(low) else x
    return minimum(x, high) if math.isfinite(high) else x
