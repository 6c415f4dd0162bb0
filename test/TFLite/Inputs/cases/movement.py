"""Makes ops that move data."""

import numpy as np

from arena_compile.tflite.graphs import Op, Tensor
from cases.case import camel, integers, maker


@maker("RESHAPE")
def reshape(c):
    x = c.tensor(c.shape())
    shape = [*c.rng.permutation(x.shape), 1]
    return c.make([x, integers([c.pick(-1, shape[0]), *shape[1:]])], c.like(x, shape))


@maker("EXPAND_DIMS")
def expand_dims(c):
    x = c.tensor(c.shape(0, 3))
    axis = c.between(-len(x.shape) - 1, len(x.shape))
    return c.make([x, integers(axis)], c.like(x, np.expand_dims(np.empty(x.shape), axis).shape))


@maker("SQUEEZE")
def squeeze(c):
    x = c.tensor((1, *c.shape(1, 2, 3), 1))
    axes = c.pick((), (0,), (-1,), (0, -1))
    return c.make([x], c.like(x, np.empty(x.shape).squeeze(axes or None).shape), "Squeeze", squeezeDims=list(axes))


@maker("SHAPE RANK")
def shape_of(c):
    x = c.tensor(c.shape())
    if c.name == "RANK":
        return c.make([x], Tensor("int32", ()))
    return c.make([x], Tensor("int32", (len(x.shape),)), "Shape", outType=2)


@maker("FILL")
def fill(c):
    value, shape = c.tensor(()), c.shape()
    return c.make([integers(shape), c.pick(value, c.constant(c.like(value)))], c.like(value, shape))


@maker("BROADCAST_TO")
def broadcast_to(c):
    shape = c.shape(1, 5)
    x = c.tensor([c.pick(1, size) for size in shape[c.between(0, len(shape) - 1) :]])
    return Op(c.name, [x, integers(shape)], [c.like(x, shape)], version=2)


@maker("TILE")
def tile(c):
    x = c.tensor(c.shape())
    counts = [c.between(1, 3) for _ in x.shape]
    return c.make([x, integers(counts)], c.like(x, np.multiply(x.shape, counts)))


@maker("TRANSPOSE")
def transpose(c):
    x = c.tensor(c.shape(1, 5))
    order = c.rng.permutation(len(x.shape))
    return c.make([x, integers(order)], c.like(x, np.take(x.shape, order)))


@maker("REVERSE_V2")
def reverse(c):
    x = c.tensor(c.shape())
    first = c.between(0, len(x.shape) - 1)
    axes = np.arange(first, c.between(first + 1, len(x.shape)))
    return c.make([x, integers(axes - c.pick(0, len(x.shape)))], c.like(x))


def cut(c, count):
    """A tensor, an axis, and pieces of the tensor along that axis."""
    whole = c.tensor(c.shape())
    axis = c.between(-len(whole.shape), len(whole.shape) - 1)
    sizes = [c.between(1, 4)] * count if c.name == "SPLIT" else [c.between(1, 4) for _ in range(count)]

    def with_size(size):
        shape = list(whole.shape)
        shape[axis] = size
        return c.like(whole, shape)

    return with_size(sum(sizes)), axis, [with_size(size) for size in sizes]


@maker("CONCATENATION")
def concatenation(c):
    y, axis, pieces = cut(c, c.between(1, 4))
    if c.type in ("uint8", "int16"):
        pieces = [c.pick(piece, c.tensor(piece.shape)) for piece in pieces]
    return c.make(pieces, y, "Concatenation", axis=axis)


@maker("SPLIT SPLIT_V")
def split(c):
    x, axis, pieces = cut(c, c.between(1, 3))
    sizes = [c.pick(-1, pieces[0].shape[axis]), *(piece.shape[axis] for piece in pieces[1:])]
    inputs = [integers(axis), x] if c.name == "SPLIT" else [x, integers(sizes), integers(axis)]
    return c.make(inputs, pieces, camel(c.name), numSplits=len(pieces))


@maker("PACK UNPACK")
def pack(c):
    whole = c.tensor(c.shape(longest=3))
    axis = c.between(-len(whole.shape), len(whole.shape) - 1)
    pieces = [c.like(whole, np.delete(whole.shape, axis)) for _ in range(whole.shape[axis])]
    if c.name == "PACK":
        if c.type in ("int8", "int16"):
            pieces[0] = c.pick(pieces[0], c.tensor(pieces[0].shape))
        return c.make(pieces, whole, "Pack", valuesCount=len(pieces), axis=axis)
    return c.make([whole], pieces, "Unpack", num=len(pieces), axis=axis)


@maker("SLICE")
def slice_(c):
    x = c.tensor(c.shape(1, 5))
    starts = [c.between(0, size - 1) for size in x.shape]
    sizes = [c.pick(-1, c.between(1, size - start)) for size, start in zip(x.shape, starts)]
    shape = [size if size > 0 else whole - start for size, whole, start in zip(sizes, x.shape, starts)]
    return c.make([x, integers(starts), integers(sizes)], c.like(x, shape))


@maker("STRIDED_SLICE")
def strided_slice(c):
    x = c.tensor(c.shape(longest=9))
    rows, index = [], []
    masks = dict.fromkeys(["beginMask", "endMask", "shrinkAxisMask", "ellipsisMask", "newAxisMask"], 0)
    # TFLite Micro has neither an ellipsis nor new axes.
    first, last = sorted(c.rng.permutation(len(x.shape) + 1)[:2]) if c.pick(0, 0, 0, 1) else (None, None)

    def add(row, piece, *flags):
        for key, flag in zip(masks, flags):
            masks[key] |= flag << len(rows)
        rows.append(row)
        index.append(piece)

    for axis, size in enumerate(x.shape):
        if axis == first:
            if c.pick(0, 1):
                add((0, 0, 1), None, 0, 0, 0, 0, 1)
            add((0, 0, 1), ..., 0, 0, 0, 1)
        if first is not None and first <= axis < last:
            continue
        while True:
            start, stop, step = c.between(-size - 1, size), c.between(-size - 1, size + 1), c.pick(1, 1, 2, 3, -1, -2)
            flags = [c.pick(0, 0, 1), c.pick(0, 0, 1), 0]
            piece = slice(None if flags[0] else start, None if flags[1] else stop, step)
            if range(size)[piece]:
                break
        if c.pick(0, 0, 0, 1):
            start = piece = c.between(-size, size - 1)
            stop, step, flags = start + 1, 1, [0, 0, 1]
        add((start, stop, step), piece, *flags)
    y = c.like(x, np.empty(x.shape)[tuple(index)].shape)
    return c.make([x, *map(integers, zip(*rows))], y, "StridedSlice", **masks)


@maker("PAD PADV2 MIRROR_PAD")
def pad(c):
    x, mode = c.tensor(c.shape()), c.pick(0, 1)
    if c.type == "int16":
        x.zero_points = [c.pick(0, 300)]
    amounts = [[c.between(0, size - 1 + mode) for _ in "ba"] for size in x.shape]
    inputs, y = [x, integers(amounts)], c.like(x, np.sum(amounts, 1) + x.shape)
    if c.name == "PADV2":
        value = c.like(x, c.pick((), (1,)))
        inputs.append(c.constant(value) if c.pick(False, True) else value)
    return c.make(inputs, y, "MirrorPad", mode=mode) if c.name == "MIRROR_PAD" else c.make(inputs, y)


@maker("SPACE_TO_DEPTH DEPTH_TO_SPACE")
def space_to_depth(c):
    (batch, height, width, depth), block = c.shape(4, 4, 3), c.between(1, 3)
    space = c.tensor((batch, height * block, width * block, depth))
    tensors = [space, c.like(space, (batch, height, width, depth * block * block))]
    x, y = tensors if c.name == "SPACE_TO_DEPTH" else tensors[::-1]
    return c.make([x], y, camel(c.name), blockSize=block)


@maker("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def space_to_batch(c):
    blocks = c.shape(1, 2, 3)
    sizes, margins = [c.between(3, 5) for _ in blocks], [[c.between(0, 1), c.between(0, 1)] for _ in blocks]
    space = c.tensor((c.pick(1, 2), *map(int, np.multiply(sizes, blocks) - np.sum(margins, 1)), 2))
    tensors = [space, c.like(space, (space.shape[0] * np.prod(blocks), *sizes, 2))]
    x, y = tensors if c.name == "SPACE_TO_BATCH_ND" else tensors[::-1]
    return c.make([x, integers(blocks), integers(margins)], y)


@maker("GATHER")
def gather(c):
    x = c.tensor(c.shape())
    axis = c.between(0, len(x.shape) - 1)
    batch = c.pick(0, c.between(0, axis))
    indices = Tensor("int32", x.shape[:batch] + c.shape(0, 2, 3))
    c.domains[indices] = (0, x.shape[axis] - 1)
    y = c.like(x, x.shape[:axis] + indices.shape[batch:] + x.shape[axis + 1 :])
    return c.make([x, c.constant(indices) if c.pick(False, True) else indices], y, "Gather",
                  axis=axis - c.pick(0, len(x.shape)), batchDims=batch)


@maker("GATHER_ND")
def gather_nd(c):
    x = c.tensor(c.shape())
    depth = c.between(1, len(x.shape))
    indices = Tensor("int32", (*c.shape(0, 2, 3), depth))
    c.domains[indices] = (0, min(x.shape[:depth]) - 1)
    return c.make([x, indices], c.like(x, indices.shape[:-1] + x.shape[depth:]))


@maker("SCATTER_ND")
def scatter_nd(c):
    y = c.tensor(c.shape())
    depth = c.between(1, len(y.shape))
    places = c.rng.permutation(list(np.ndindex(y.shape[:depth])))[: c.between(1, 6)]
    return c.make([integers(places), c.like(y, (len(places), *y.shape[depth:])), integers(y.shape)], y)


@maker("ONE_HOT")
def one_hot(c):
    indices, depth = Tensor("int32", c.shape(1, 3)), c.between(1, 5)
    axis = c.between(-1, len(indices.shape))
    c.domains[indices] = (-1, depth)
    y = c.tensor(map(int, np.insert(indices.shape, axis if axis >= 0 else len(indices.shape), depth)))
    return c.make([indices, integers(depth), c.constant(c.like(y, ())), c.constant(c.like(y, ()))], y, "OneHot",
                  axis=axis)


@maker("EMBEDDING_LOOKUP")
def embedding_lookup(c):
    table, indices = c.tensor(c.shape(2, 4)), Tensor("int32", c.shape(1, 1))
    c.domains[indices] = (0, table.shape[0] - 1)
    y = c.like(table, indices.shape + table.shape[1:])
    if c.type == "int8" and c.pick(False, True):
        table.zero_points, y = [0], Tensor("float32", y.shape)
    return c.make([indices, c.constant(table)], y)


@maker("DYNAMIC_UPDATE_SLICE")
def dynamic_update_slice(c):
    x = c.tensor(c.shape(1, 5))
    update = c.like(x, [c.between(1, size) for size in x.shape])
    starts = integers([c.between(-2, size + 2) for size in x.shape], c.pick("int32", "int64"))
    return c.make([x, update, starts], c.like(x))


@maker("BROADCAST_ARGS")
def broadcast_args(c):
    shape = c.shape(1, 5)
    shapes = [[c.pick(1, size) for size in shape[first:]] for first in (0, c.between(0, len(shape) - 1))]
    return c.make([integers(shape, c.type) for shape in shapes[:: c.pick(1, -1)]], Tensor(c.type, (len(shape),)))
