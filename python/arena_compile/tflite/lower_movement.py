"""Lowers the ops that move elements and compute nothing. As in TFLite Micro, they do not requantize."""

import itertools
from typing import Any

import numpy as np

from arena_compile.tflite.builder import Builder, clip, constant, maximum, where
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import (
    ALL,
    BYTES,
    FLOAT,
    INTEGERS,
    NUMBERS,
    QUANTIZED,
    known,
    known_axes,
    known_list,
    lowers,
    require,
)

REFLECT = 0


@lowers("EXPAND_DIMS RESHAPE SQUEEZE", ALL)
def reshape(b: Builder, op: Op) -> Tensor:
    return b.reshape(op.inputs[0], op.outputs[0].shape)


@lowers("RANK SHAPE", ALL)
def shape_of(b: Builder, op: Op) -> Tensor:
    shape = op.inputs[0].shape
    return constant(np.array(shape if op.name == "SHAPE" else len(shape), op.outputs[0].type))


@lowers("ZEROS_LIKE", FLOAT + INTEGERS)
def zeros_like(b: Builder, op: Op) -> Tensor:
    return b.map(lambda: b.number(0, op.outputs[0].type), shape=op.outputs[0].shape)


def get_shape(operand: Tensor, op: Op) -> tuple[int, ...]:
    """Where a shape is computed, the file may have a mere placeholder for it on the output."""
    shape = op.outputs[0].shape
    if operand.data is not None:
        wanted = known_list(operand, "shape")
        require(wanted == list(shape), f"its output has shape {list(shape)}, and not {wanted}")
    return shape


@lowers("BROADCAST_TO FILL", ALL)
def broadcast(b: Builder, op: Op) -> Tensor:
    x, shape = op.inputs[::-1] if op.name == "FILL" else op.inputs
    return b.map(lambda element: element, x, shape=get_shape(shape, op))


@lowers("TILE", ALL)
def tile(b: Builder, op: Op) -> Tensor:
    x, counts = op.inputs[0], known_list(op.inputs[1], "multiples")
    shape = [length for pair in zip(counts, x.shape, strict=True) for length in pair]
    return b.generic(shape, 0, None, lambda element: element, [(x, [f"d{axis}" for axis in range(1, len(shape), 2)])])


@lowers("TRANSPOSE", ALL)
def transpose(b: Builder, op: Op) -> Tensor:
    x = op.inputs[0]
    return b.transpose(x, [range(len(x.shape))[axis] for axis in known_list(op.inputs[1], "permutation")])


@lowers("CONCATENATION", ALL)
@lowers("PACK", NUMBERS)
def concatenate(b: Builder, op: Op) -> Tensor:
    pieces, y, axis = op.inputs, op.outputs[0], op.options.axis
    require(not getattr(op.options, "fusedActivationFunction", 0), "it has a fused activation")
    require(all(np.array_equal(piece.scales, y.scales) and piece.zero_point == y.zero_point
                for piece in pieces if y.is_quantized), "its inputs and its output are quantized differently")
    if op.name == "PACK":
        pieces = [b.reshape(piece, np.insert(np.array(piece.shape, int), axis % len(y.shape), 1)) for piece in pieces]
    return b.concatenate(pieces, axis)


@lowers("SPLIT SPLIT_V", NUMBERS)
@lowers("UNPACK", (*FLOAT, *QUANTIZED, "int32", "bool"))
def split(b: Builder, op: Op) -> list[Tensor]:
    x = op.inputs[1 if op.name == "SPLIT" else 0]
    if op.name == "UNPACK":
        axis, sizes = op.options.axis, [1] * len(op.outputs)
    else:
        axis = known_axes(op.inputs[0 if op.name == "SPLIT" else 2], x)[0]
        sizes = [y.shape[axis] for y in op.outputs]
    ranges, pieces = list(map(range, x.shape)), []
    for start, stop in itertools.pairwise([0, *itertools.accumulate(sizes)]):
        ranges[axis] = range(start, stop)
        pieces.append(b.slice(x, ranges))
    return pieces


@lowers("SLICE", ALL)
def slice_by_size(b: Builder, op: Op) -> Tensor:
    x, starts, sizes = op.inputs[0], known_list(op.inputs[1], "start"), known_list(op.inputs[2], "size")
    return b.slice(x, [range(start, whole if size == -1 else start + size)
                       for whole, start, size in zip(x.shape, starts, sizes, strict=True)])


@lowers("STRIDED_SLICE", ALL)
def strided_slice(b: Builder, op: Op) -> Tensor:
    x, options = op.inputs[0], op.options
    require(not (options.ellipsisMask or options.newAxisMask), "ellipsis_mask and new_axis_mask are not supported")
    ranges = list(map(range, x.shape))
    for axis, (start, stop, step) in enumerate(zip(*(known_list(tensor, "bounds") for tensor in op.inputs[1:]))):
        piece = ranges[axis][None if options.beginMask >> axis & 1 else start :
                             None if options.endMask >> axis & 1 or options.shrinkAxisMask >> axis & 1 else stop : step]
        ranges[axis] = piece[:1] if options.shrinkAxisMask >> axis & 1 else piece
    require(not options.offset or not any(r.start for r in ranges), "offset is supported only where slices start at 0")
    return b.slice(x, ranges)


@lowers("REVERSE_V2", ALL)
def reverse(b: Builder, op: Op) -> Tensor:
    x, axes = op.inputs[0], known_axes(op.inputs[1], op.inputs[0])
    return b.slice(x, [range(size)[:: -1 if axis in axes else 1] for axis, size in enumerate(x.shape)])


@lowers("PAD PADV2", ALL)
def pad(b: Builder, op: Op) -> Tensor:
    x, amounts, *value, y = op.tensors
    filler = y.zero_point
    if value:
        filler = b.extract(b.reshape(value[0], ())) if value[0].data is None else value[0].data.flat[0]
    return b.pad(x, known(amounts, "padding"), filler)


@lowers("MIRROR_PAD", ALL)
def mirror_pad(b: Builder, op: Op) -> Tensor:
    x, amounts = op.inputs[0], known(op.inputs[1], "padding")
    repeats = int(op.options.mode != REFLECT)  # Whether the edge itself is mirrored.
    require((amounts >= 0).all() and (np.add(x.shape, repeats) > amounts.T).all(), "its padding is out of range")

    def mirror(index: Any, size: int, margins: Any) -> Any:
        if not margins.any():
            return index
        index -= margins[0]
        return where(index < 0, -repeats - index, where(index < size, index, 2 * size - 2 + repeats - index))

    return b.generate(amounts.sum(1) + x.shape, lambda *at: b.extract(x, *map(mirror, at, x.shape, amounts)))


@lowers("DEPTH_TO_SPACE SPACE_TO_DEPTH", FLOAT + BYTES + INTEGERS)
def swap_space_and_depth(b: Builder, op: Op) -> Tensor:
    x, block = op.inputs[0], op.options.blockSize
    batch, height, width, depth = x.shape
    if op.name == "SPACE_TO_DEPTH":
        shape = [batch, height // block, block, width // block, block, depth]
    else:
        shape = [batch, height, width, block, block, depth // block**2]
    return b.transpose(b.reshape(x, shape), [0, 1, 3, 2, 4, 5])


@lowers("SPACE_TO_BATCH_ND", ALL)
def space_to_batch(b: Builder, op: Op) -> Tensor:
    """Pads with the zero point, as TFLite's reference kernel does and TFLite Micro's does not."""
    x, blocks = op.inputs[0], known_list(op.inputs[1], "block shape")
    x = b.pad(x, [(0, 0), *known(op.inputs[2], "padding"), (0, 0)], op.outputs[0].zero_point)
    pairs = [length for size, block in zip(x.shape[1:-1], blocks, strict=True) for length in (size // block, block)]
    last = len(pairs) + 1
    return b.transpose(b.reshape(x, [x.shape[0], *pairs, x.shape[-1]]), [*range(2, last, 2), 0, *range(1, last + 1, 2)])


@lowers("BATCH_TO_SPACE_ND", ALL)
def batch_to_space(b: Builder, op: Op) -> Tensor:
    x, blocks, crops = op.inputs[0], known_list(op.inputs[1], "block shape"), known(op.inputs[2], "crops")
    batch, count = x.shape[0] // int(np.prod(blocks)), len(blocks)
    pairs = [axis for block in range(count) for axis in (count + 1 + block, block)]
    spread = b.transpose(b.reshape(x, [*blocks, batch, *x.shape[1:]]), [count, *pairs, 2 * count + 1])
    shape = [batch, *np.multiply(x.shape[1:-1], blocks), x.shape[-1]]
    return b.slice(b.reshape(spread, shape), [range(before, size - after)
                                              for size, (before, after) in zip(shape, [(0, 0), *crops, (0, 0)])])


@lowers("GATHER", (*ALL, "float16"))
def gather(b: Builder, op: Op) -> Tensor:
    """An index that is out of range reads the nearest element, here and in GATHER_ND."""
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
