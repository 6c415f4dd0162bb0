"""Lowers the ops that move elements and compute nothing. As in TFLite Micro, they do not requantize."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import saturate
from arena_compile.tflite.builder import Builder, clip, constant, maximum, where
from arena_compile.tflite.graphs import Op, Tensor, have_one_encoding
from arena_compile.tflite.lower_elementwise import round_to_integer
from arena_compile.tflite.lowerings import (
    ALL,
    BYTES,
    FLOAT,
    INTEGERS,
    NUMBERS,
    OPEN_SHAPE,
    QUANTIZED,
    RARE,
    get_shape,
    known,
    known_axes,
    known_list,
    lowers,
    names_axis,
    read_list,
    require,
    require_one_type,
)

REFLECT = 0


@lowers("EXPAND_DIMS RESHAPE SQUEEZE", ALL + RARE)
def reshape(b: Builder, op: Op) -> Tensor:
    return b.reshape(op.inputs[0], op.outputs[0].shape)


@lowers("RANK", ALL)
@lowers("SHAPE", ALL + RARE)
def shape_of(b: Builder, op: Op) -> Tensor:
    shape = op.inputs[0].shape
    return constant(np.array(shape if op.name == "SHAPE" else len(shape), op.outputs[0].type))


@lowers("BROADCAST_ARGS", INTEGERS)
def broadcast_shapes(b: Builder, op: Op) -> Tensor:
    left, right = (b.pad(shape, [(op.outputs[0].size - shape.size, 0)], 1) for shape in op.inputs)
    return b.map(lambda x, y: where(x.equals(1), y, x), left, right)


@lowers("ZEROS_LIKE", (*FLOAT, "int8", *INTEGERS))
def zeros_like(b: Builder, op: Op) -> Tensor:
    """Gives 0 whatever the zero point, as TFLite Micro does."""
    return b.map(lambda: b.number(0, op.outputs[0].type), shape=op.outputs[0].shape)


@lowers("FILL", ALL)
@lowers("BROADCAST_TO", ALL + RARE)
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


def match_quantization(b: Builder, x: Tensor, y: Tensor) -> Tensor:
    """TFLite's uint8 concatenation is the one op here that requantizes. It does so in floats."""
    if (x.scale, x.zero_point) == (y.scale, y.zero_point):
        return x
    ratio = x.scale * (1 / y.scale)
    return b.map(lambda v: saturate(round_to_integer(v.astype("float32") * ratio - x.zero_point * ratio), y), x)


@lowers("CONCATENATION", ALL)
@lowers("PACK", NUMBERS)
def concatenate(b: Builder, op: Op) -> Tensor:
    pieces, y, axis = op.inputs, op.outputs[0], op.options.axis
    require(not getattr(op.options, "fusedActivationFunction", 0), "it has a fused activation")
    require_one_type(*op.tensors)
    if op.name == "CONCATENATION" and y.type == "uint8" and y.is_quantized:
        pieces = [match_quantization(b, piece, y) for piece in pieces]
    elif op.name == "CONCATENATION" and y.type == "int8":
        require(have_one_encoding(*op.tensors), "its inputs and its output are quantized differently")
    elif op.name == "PACK":
        require(op.options.valuesCount == len(pieces), "its options miscount its inputs")
        pieces = [b.reshape(piece, np.insert(np.array(piece.shape, int), axis % len(y.shape), 1)) for piece in pieces]
    return b.concatenate(pieces, axis)


@lowers("SPLIT SPLIT_V", NUMBERS)
@lowers("UNPACK", (*FLOAT, *QUANTIZED, "int32", "bool"))
def split(b: Builder, op: Op) -> list[Tensor]:
    x = op.inputs[1 if op.name == "SPLIT" else 0]
    if op.name == "UNPACK":
        require(op.options.num == len(op.outputs), "its options miscount its outputs")
        axis, sizes = op.options.axis, [1] * len(op.outputs)
    else:
        axis = known_axes(op.inputs[0 if op.name == "SPLIT" else 2], x)[0]
        sizes = [y.shape[axis] for y in op.outputs]
    require(sum(sizes) == x.shape[axis], "its outputs do not add up to its input")
    ranges, pieces = list(map(range, x.shape)), []
    for start, stop in itertools.pairwise([0, *itertools.accumulate(sizes)]):
        ranges[axis] = range(start, stop)
        pieces.append(b.slice(x, ranges))
    return pieces


@lowers("SLICE", ALL)
def slice_by_size(b: Builder, op: Op) -> Tensor:
    (x, starts, sizes), shape = op.inputs, op.outputs[0].shape
    wanted = shape if sizes.data is None else known_list(sizes, "size")
    if starts.data is None:
        if op.outputs[0].is_dynamic:
            require(all(size >= 0 or whole == 1 for size, whole in zip(wanted, x.shape)), OPEN_SHAPE)
        require(all(size in (-1, length) for size, length in zip(wanted, shape, strict=True)),
                "its output's shape does not have its size")
        return b.read_window(x, read_list(b, starts), shape)
    return b.slice(x, [range(start, whole if size == -1 else start + size)
                       for whole, start, size in zip(x.shape, known_list(starts, "start"), wanted, strict=True)])


@lowers("STRIDED_SLICE", ALL)
def strided_slice(b: Builder, op: Op) -> Tensor:
    """Each bit of a mask belongs to one entry of the bounds. New axes are left to the output's shape."""
    x, options = op.inputs[0], op.options
    entries = [(1 << number, *bounds)
               for number, bounds in enumerate(zip(*(known_list(tensor, "bounds") for tensor in op.inputs[1:])))
               if not (options.newAxisMask & ~options.ellipsisMask) >> number & 1]
    require(options.ellipsisMask.bit_count() < 2, "it has several ellipses")
    ranges, axis = list(map(range, x.shape)), 0
    for bit, start, stop, step in entries:
        if options.ellipsisMask & bit:
            # TFLite's kernel would spend an axis on it.
            require(len(entries) <= len(x.shape) or bit == entries[-1][0], "its ellipsis stands for no axis")
            axis += len(x.shape) - len(entries) + 1
            continue
        is_single = options.shrinkAxisMask & bit
        piece = ranges[axis][None if options.beginMask & bit else start :
                             None if options.endMask & bit or is_single else stop : step]
        ranges[axis] = piece[:1] if is_single else piece
        axis += 1
    require(not options.offset or not any(r.start for r in ranges), "offset is supported only where slices start at 0")
    return b.slice(x, ranges)


@lowers("REVERSE_V2", ALL)
def reverse(b: Builder, op: Op) -> Tensor:
    x, axes = op.inputs
    if axes.data is None:
        return b.generate(x.shape, lambda *at: b.extract(x, *(
            where(names_axis(b, axes, axis, x), x.shape[axis] - 1 - index, index) for axis, index in enumerate(at))))
    return b.slice(x, [range(size)[:: -1 if axis in known_axes(axes, x) else 1] for axis, size in enumerate(x.shape)])


@lowers("PAD PADV2", ALL)
def pad(b: Builder, op: Op) -> Tensor:
    x, amounts, *value, y = op.tensors
    filler = 0 if y.type == "int16" else y.zero_point  # As in TFLite Micro.
    if value:
        filler = b.extract(b.reshape(value[0], ())) if value[0].data is None else value[0].data.flat[0]
    return b.pad(x, known(amounts, "padding"), filler)


def extract_nearest(b: Builder, x: Tensor, indices: Iterable[Any]) -> Any:
    """For indices that rest on an input, and so may be anything."""
    return b.extract(x, *(clip(index, 0, size - 1) for index, size in zip(indices, x.shape, strict=True)))


@lowers("MIRROR_PAD", ALL)
def mirror_pad(b: Builder, op: Op) -> Tensor:
    x, padding = op.inputs
    repeats = int(not op.options or op.options.mode != REFLECT)  # Whether the edge itself is mirrored.

    def mirror(index: Any, size: int, before: Any) -> Any:
        index -= before
        return where(index < 0, -repeats - index, where(index < size, index, 2 * size - 2 + repeats - index))

    if padding.data is None:
        return b.generate(op.outputs[0].shape,
                          lambda *at: extract_nearest(b, x, map(mirror, at, x.shape, read_list(b, padding)[::2])))
    amounts = padding.data
    require((amounts >= 0).all() and (np.add(x.shape, repeats) > amounts.T).all(), "its padding is out of range")
    return b.generate(amounts.sum(1) + x.shape, lambda *at: b.extract(x, *(
        mirror(index, size, pair[0]) if pair.any() else index for index, size, pair in zip(at, x.shape, amounts))))


@lowers("DEPTH_TO_SPACE SPACE_TO_DEPTH", FLOAT + BYTES + INTEGERS)
def swap_space_and_depth(b: Builder, op: Op) -> Tensor:
    x, block = op.inputs[0], op.options.blockSize
    batch, height, width, depth = x.shape
    if op.name == "SPACE_TO_DEPTH":
        shape = [batch, height // block, block, width // block, block, depth]
    else:
        shape = [batch, height, width, block, block, depth // block**2]
    return b.transpose(b.reshape(x, shape), [0, 1, 3, 2, 4, 5])


def read_blocks(b: Builder, op: Op) -> list[tuple[Any, Any]]:
    """For each axis of space, the size of a block and the margin before the first."""
    sizes, margins = (read_list(b, tensor) for tensor in op.inputs[1:])
    return [(maximum(size, 1), before) for size, before in zip(sizes, margins[::2], strict=True)]


def gather_blocks(b: Builder, op: Op, image: Any, *at: Any) -> Any:
    """One element of SPACE_TO_BATCH_ND."""
    x, pixel, is_inside = op.inputs[0], list(at), b.number(True, "bool")
    phase = image / x.shape[0]
    for axis, (size, before) in reversed(list(enumerate(read_blocks(b, op)))):
        pixel[axis], phase = at[axis] * size + phase % size - before, phase / size
        is_inside &= (pixel[axis] >= 0) & (pixel[axis] < x.shape[axis + 1])
    return where(is_inside, extract_nearest(b, x, [image % x.shape[0], *pixel]), op.outputs[0].zero_point)


def spread_blocks(b: Builder, op: Op, image: Any, *at: Any) -> Any:
    """One element of BATCH_TO_SPACE_ND."""
    pixel, phase = list(at), 0
    for axis, (size, before) in enumerate(read_blocks(b, op)):
        pixel[axis], phase = (at[axis] + before) / size, phase * size + (at[axis] + before) % size
    return extract_nearest(b, op.inputs[0], [phase * op.outputs[0].shape[0] + image, *pixel])


@lowers("SPACE_TO_BATCH_ND", ALL)
def space_to_batch(b: Builder, op: Op) -> Tensor:
    """Pads with the zero point, as TFLite's reference kernel does and TFLite Micro's does not."""
    if any(tensor.data is None for tensor in op.inputs[1:]):
        return b.generate(op.outputs[0].shape, lambda *at: gather_blocks(b, op, *at))
    x, blocks = op.inputs[0], known_list(op.inputs[1], "block shape")
    x = b.pad(x, [(0, 0), *known(op.inputs[2], "padding"), (0, 0)], op.outputs[0].zero_point)
    pairs = [length for size, block in zip(x.shape[1:-1], blocks, strict=True) for length in (size // block, block)]
    last = len(pairs) + 1
    return b.transpose(b.reshape(x, [x.shape[0], *pairs, x.shape[-1]]), [*range(2, last, 2), 0, *range(1, last + 1, 2)])


@lowers("BATCH_TO_SPACE_ND", ALL)
def batch_to_space(b: Builder, op: Op) -> Tensor:
    if any(tensor.data is None for tensor in op.inputs[1:]):
        return b.generate(op.outputs[0].shape, lambda *at: spread_blocks(b, op, *at))
    x, blocks, crops = op.inputs[0], known_list(op.inputs[1], "block shape"), known(op.inputs[2], "crops")
    batch, count = x.shape[0] // int(np.prod(blocks)), len(blocks)
    pairs = [axis for block in range(count) for axis in (count + 1 + block, block)]
    spread = b.transpose(b.reshape(x, [*blocks, batch, *x.shape[1:]]), [count, *pairs, 2 * count + 1])
    shape = [batch, *np.multiply(x.shape[1:-1], blocks), x.shape[-1]]
    return b.slice(b.reshape(spread, shape), [range(before, size - after)
                                              for size, (before, after) in zip(shape, [(0, 0), *crops, (0, 0)])])
