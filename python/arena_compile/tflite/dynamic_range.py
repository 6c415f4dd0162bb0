"""Quantizes floats as they come, as TFLite does with the input of a layer that has int8 weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena_compile.tflite.builder import Builder, maximum, minimum, where
from arena_compile.tflite.graphs import Tensor
from arena_compile.tflite.lower_elementwise import round_within


def quantize_over(b: Builder, x: Tensor, axes: Sequence[int], is_asymmetric: bool) -> tuple[Tensor, Tensor]:
    """Gives integers that are zero at zero, and their scales. Each slice along the axes gets its own range."""
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]

    def reduce(body: Any) -> Tensor:
        return b.reshape(b.reduce(axes, np.float32(0), body, x), shape)

    if not is_asymmetric:
        reach = reduce(lambda element, most: maximum(most, abs(element)))
        factors = b.map(lambda most: where(most > 0, 127 / most, 0), reach)
        return (b.map(lambda element, factor: round_within(element * factor, -127, 127).astype("int8"), x, factors),
                b.map(lambda most: most / 127, reach))

    def get_scale(least: Any, most: Any) -> Any:
        return where(least < most, (most.astype("float64") - least.astype("float64")) / 255, 1)

    def get_zero_point(least: Any, most: Any) -> Any:
        exact = -128 - least.astype("float64") / get_scale(least, most)
        return round_within(exact.astype("float32"), -128, 127).astype("float32")

    def quantize(element: Any, factor: Any, zero_point: Any) -> Any:
        return round_within(element * factor, -128 - zero_point, 127 - zero_point).astype("int16")

    ends = reduce(lambda element, least: minimum(least, element)), reduce(lambda element, most: maximum(most, element))
    scales = b.map(lambda *both: get_scale(*both).astype("float32"), *ends)
    return b.map(quantize, x, b.map(lambda scale: 1 / scale, scales), b.map(get_zero_point, *ends)), scales
