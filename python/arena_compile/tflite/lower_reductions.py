"""Lowers the ops that fold axes."""

import copy
import functools
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import LARGEST_FLOAT, activate, apply_scale, saturate, scale_parts, split_scale
from arena_compile.tflite.builder import Builder, maximum, minimum, where
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import (
    BYTES,
    FLOAT,
    INTEGERS,
    LOWERINGS,
    NUMBERS,
    OPEN_SHAPE,
    QUANTIZED,
    Lowering,
    known_axes,
    lowers,
    names_axis,
    require,
)


def along_axes(fold: Callable[[Builder, Op, list[int]], Tensor]) -> Lowering:
    """Gives a lowering its axes. If they are an input, it runs for each choice that has the output's shape."""

    def lower(b: Builder, op: Op) -> Tensor:
        x, operand, y = op.tensors
        if operand.data is not None:
            return fold(b, op, known_axes(operand, x))
        require(not y.is_dynamic, OPEN_SHAPE)
        units = [axis for axis, size in enumerate(x.shape) if size == 1]
        others, kept = [axis for axis, size in enumerate(x.shape) if size > 1], [size for size in y.shape if size > 1]
        choices = [axes for axes in itertools.combinations(others, len(others) - len(kept))
                   if [x.shape[axis] for axis in others if axis not in axes] == kept]
        require(choices, "no axes give its output's shape")

        def choose(axes: tuple[int, ...], new: Any, old: Any) -> Any:
            for axis in axes:
                new = where(names_axis(b, operand, axis, x), new, old)
            return new

        result, *rest = (fold(b, op, [*axes, *units]) for axes in choices)
        for axes, candidate in zip(choices[1:], rest):
            result = b.map(functools.partial(choose, axes), candidate, result)
        return result

    return lower


def extremum(b: Builder, x: Tensor, axes: list[int], is_largest: bool = True) -> Tensor:
    limits = (np.finfo if x.is_float else np.iinfo)(x.type)
    start, choose = (limits.min, maximum) if is_largest else (limits.max, minimum)
    return b.reduce(axes, np.array(start, x.type), lambda element, best: choose(best, element), x)


@lowers("REDUCE_MAX REDUCE_MIN", NUMBERS)
@along_axes
def reduce_extremum(b: Builder, op: Op, axes: list[int]) -> Tensor:
    return extremum(b, op.inputs[0], axes, op.name == "REDUCE_MAX")


@lowers("REDUCE_ALL REDUCE_ANY", ("bool",))
@lowers("REDUCE_PROD SUM", FLOAT + INTEGERS)
@lowers("MEAN", FLOAT)
@along_axes
def reduce(b: Builder, op: Op, axes: list[int]) -> Tensor:
    x = op.inputs[0]
    start, body = {"REDUCE_ALL": (1, lambda v, total: total & v), "REDUCE_ANY": (0, lambda v, total: total | v),
                   "REDUCE_PROD": (1, lambda v, total: total * v)}.get(op.name, (0, lambda v, total: total + v))
    totals = b.reduce(axes, np.array(start, x.type), body, x)
    return b.map(lambda total: total / (x.size // totals.size), totals) if op.name == "MEAN" else totals


@lowers("MEAN SUM", QUANTIZED)
@along_axes
def quantized_sum(b: Builder, op: Op, axes: list[int]) -> Tensor:
    x, _, y = op.tensors
    sums = b.reduce(axes, np.int32(0), lambda element, total: total + element.astype("int32"), x)
    count = x.size // sums.size
    multiplier, exponent = split_scale(float(x.scale) / float(y.scale))
    if op.name == "MEAN":
        shift = min(count.bit_length() - 1, 31 + exponent)
        multiplier, exponent = (multiplier << shift) // count, exponent - shift
    parts = scale_parts(multiplier, exponent, "int32")
    return b.map(lambda total: saturate(apply_scale(total - x.zero_point * count, *parts), y), sums)


@lowers("ARG_MAX ARG_MIN", (*FLOAT, *BYTES, "int32", "bool"))
@along_axes
def arg_extremum(b: Builder, op: Op, axes: list[int]) -> Tensor:
    """The best index so far is the running value, so that the best element needs no tensor."""
    x, axis = op.inputs[0], axes[0]

    def body(element: Any, best: Any) -> Any:
        *others, index = map(b.index, range(len(x.shape)))
        leader = b.extract(x, *others[:axis], best, *others[axis:])
        return where(element > leader if op.name == "ARG_MAX" else element < leader, index.astype(best.type), best)

    return b.reduce([axis], np.zeros((), op.outputs[0].type), body, x)


@lowers("L2_POOL_2D", FLOAT)
def l2_pool(b: Builder, op: Op) -> Tensor:
    """The root of an average of squares."""
    options = copy.copy(op.options)
    options.fusedActivationFunction = 0
    average = replace(op, inputs=[b.map(lambda x: x * x, op.inputs[0])], options=options)
    # The average has clipped an infinity, whose root is as large.
    return b.map(lambda mean: activate(where(mean < LARGEST_FLOAT, mean.math("sqrt"), mean), op),
                 LOWERINGS["AVERAGE_POOL_2D"]["float32"](b, average))
