"""Lowers the ops whose indices are data. An index that is out of range stands for the nearest element."""

from typing import Any

import numpy as np

from arena_compile.tflite.builder import Builder, clip, constant, maximum, where
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import (
    ALL,
    BYTES,
    FLOAT,
    INTEGERS,
    get_shape,
    known,
    lowers,
    read_list,
    require,
    require_one_type,
)


@lowers("GATHER", (*ALL, "float16"))
def gather(b: Builder, op: Op) -> Tensor:
    x, indices = op.inputs
    axis, batch = range(len(x.shape))[op.options.axis], op.options.batchDims
    batch += len(indices.shape) * (batch < 0)
    stop = axis + len(indices.shape) - batch

    def body(*at: Any) -> Any:
        index = clip(b.extract(indices, *at[:batch], *at[axis:stop]), 0, x.shape[axis] - 1)
        return b.extract(x, *at[:axis], index, *at[stop:])

    return b.generate(x.shape[:axis] + indices.shape[batch:] + x.shape[axis + 1 :], body)


@lowers("GATHER_ND", ALL)
def gather_nd(b: Builder, op: Op) -> Tensor:
    x, indices = op.inputs
    *outer, depth = indices.shape

    def body(*at: Any) -> Any:
        leading = (clip(b.extract(indices, *at[: len(outer)], b.number(axis, "int32")), 0, x.shape[axis] - 1)
                   for axis in range(depth))
        return b.extract(x, *leading, *at[len(outer) :])

    return b.generate([*outer, *x.shape[depth:]], body)


@lowers("SCATTER_ND", (*FLOAT, *BYTES, *INTEGERS, "bool"))
def scatter_nd(b: Builder, op: Op) -> Tensor:
    """Each place looks up its update in a table. The others get 0, whatever the zero point, as in TFLite."""
    indices, shape = known(op.inputs[0], "indices"), get_shape(op.inputs[2], op)
    depth = indices.shape[-1]
    places = np.ravel_multi_index(tuple(indices.reshape(-1, depth).T), shape[:depth])
    require(len(set(places)) == len(places), "its indices repeat")
    sources = np.full(shape[:depth] + (1,) * len(shape[depth:]), -1, "int32")
    sources.flat[places] = range(len(places))
    updates = b.reshape(op.inputs[1], [len(places), *shape[depth:]])

    def body(source: Any) -> Any:
        return where(source < 0, 0, b.extract(updates, maximum(source, 0), *map(b.index, range(depth, len(shape)))))

    return b.map(body, constant(sources), shape=shape)


@lowers("ONE_HOT", (*FLOAT, *BYTES, *INTEGERS, "bool"))
def one_hot(b: Builder, op: Op) -> Tensor:
    (indices, depth, on, off), shape = op.inputs, op.outputs[0].shape
    axis = range(len(shape))[op.options.axis]
    require(depth.data is None or depth.data.flat[0] == shape[axis], "its output's shape does not have its depth")
    return b.map(lambda index, yes, no: where(index.equals(b.index(axis).astype(index.type)), yes, no),
                 b.reshape(indices, (*shape[:axis], 1, *shape[axis + 1 :])), on, off, shape=shape)


@lowers("EMBEDDING_LOOKUP", (*FLOAT, "int8"))
def embedding_lookup(b: Builder, op: Op) -> Tensor:
    """An int8 table may give floats."""
    indices, table, y = op.tensors
    require(len(indices.shape) == 1 and indices.type == "int32", "its indices must be a vector of int32")

    def body(row: Any, *at: Any) -> Any:
        element = b.extract(table, clip(b.extract(indices, row), 0, table.shape[0] - 1), *at)
        if table.is_float or not y.is_float:
            return element
        require(not table.zero_point, "its table's zero point must be 0")
        return element.astype("float32") * table.scale

    return b.generate(indices.shape + table.shape[1:], body)


@lowers("DYNAMIC_UPDATE_SLICE", (*FLOAT, "int8", "int16", *INTEGERS, "bool"))
def dynamic_update_slice(b: Builder, op: Op) -> Tensor:
    x, update, starts = op.inputs
    require_one_type(x, update)
    return b.write_window(update, x, read_list(b, starts))
