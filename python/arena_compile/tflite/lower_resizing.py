"""Lowers the ops that resize images. Which pixels each row and column reads is worked out here, once."""

from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import round_away
from arena_compile.tflite.builder import Builder, constant, where
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import FLOAT, QUANTIZED, known_list, lowers, require

ONE = 1 << 10  # Of positions in fixed point.


def get_axes(op: Op) -> list[tuple[int, int, int, int]]:
    """For rows and for columns: the input's size, the output's, and the lengths that are laid on one another."""
    require(not (op.options.alignCorners and op.options.halfPixelCenters), "it aligns both corners and centres")
    return [(old, new, *((old - 1, new - 1) if op.options.alignCorners and new > 1 else (old, new)))
            for old, new in zip(op.inputs[0].shape[1:3], known_list(op.inputs[1], "size"), strict=True)]


def along(axis: int, values: Any) -> Tensor:
    return constant(values.reshape((-1, 1, 1) if axis == 0 else (-1, 1)))


def pixel_table(axis: int, positions: Any, size: int) -> Tensor:
    return along(axis, positions.clip(0, size - 1).astype("int16" if size <= 2**15 else "int32"))


@lowers("RESIZE_NEAREST_NEIGHBOR", FLOAT + QUANTIZED)
def resize_nearest(b: Builder, op: Op) -> Tensor:
    x, tables = op.inputs[0], []
    for axis, (old, new, source, target) in enumerate(get_axes(op)):
        positions = (np.arange(new, dtype="float32") + 0.5 * op.options.halfPixelCenters) * np.float32(source / target)
        tables.append(pixel_table(axis, (round_away if op.options.alignCorners else np.floor)(positions), old))
    return b.map(lambda row, column: b.extract(x, b.index(0), row, column, b.index(3)), *tables,
                 shape=(x.shape[0], 1, 1, x.shape[3]))


@lowers("RESIZE_BILINEAR", FLOAT + QUANTIZED)
def resize_bilinear(b: Builder, op: Op) -> Tensor:
    x, tables, centres = op.inputs[0], [], int(op.options.halfPixelCenters)
    type = {"int8": "int32", "int16": "int64"}.get(x.type, "float32")
    one = 1 if type == "float32" else ONE
    for axis, (old, new, source, target) in enumerate(get_axes(op)):
        if type == "float32":
            positions = (np.arange(new, dtype=type) + 0.5 * centres) * np.float32(source / target) - 0.5 * centres
        else:
            step = (ONE * source + target // 2) // target
            positions = np.arange(new) * step + (step // 2 - ONE // 2) * centres
        before, after = np.floor(positions / one).clip(0), np.ceil(positions / one)
        tables += [pixel_table(axis, before, old), pixel_table(axis, after, old),
                   along(axis, (positions - before * one).astype(type))]

    def body(top: Any, bottom: Any, down: Any, left: Any, right: Any, across: Any) -> Any:
        total: Any = sum(b.extract(x, b.index(0), row, column, b.index(3)).astype(type) * height * width
                         for column, width in [(left, one - across), (right, across)]
                         for row, height in [(top, one - down), (bottom, down)])
        if type != "float32":
            return (where(total > 0, total + ONE**2 // 2, total - ONE**2 // 2) / ONE**2).astype(x.type)
        return total if x.is_float else (total + 0.5).astype("int32").astype(x.type)

    return b.map(body, *tables, shape=(x.shape[0], 1, 1, x.shape[3]))
