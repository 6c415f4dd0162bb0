"""Writes the models that test what the header offers: state, signatures, custom ops and names."""

from pathlib import Path

import numpy as np

from arena_compile.tflite import graphs
from arena_compile.tflite.builder import constant
from arena_compile.tflite.graphs import Graph, Keys, Op, Tensor, make

AWKWARD = b'a"b\\ */ /* ??/\n\x00\x1b#define X 1 <b>\xff\xc3\xa9'


def int8(*shape, name=b""):
    return Tensor("int8", shape, [0.1], [-3], name=name)


def int32(*shape, **fields):
    return Tensor("int32", shape, **fields)


def rings():
    """Three variables of 3200 bytes that take a row in each call: cut after it grows, cut before, and overwritten."""
    x, place, ops, outputs = int8(1, 32), int32(2), [], []

    def add(name, inputs, output, options=None):
        ops.append(Op(name, inputs, [output], options))
        return output

    def cut(whole, start, length):
        return add("SLICE", [whole, constant(np.int32([start, 0])), constant(np.int32([length, 32]))], int8(length, 32))

    for is_cut_first in (False, True):
        handle = add("VAR_HANDLE", [], Tensor("resource", ()), make("VarHandleOptions", sharedName=f"{is_cut_first}"))
        old = add("READ_VARIABLE", [handle], int8(100, 32))
        kept = cut(old, 1, 99) if is_cut_first else old
        window = add("CONCATENATION", [kept, x], int8(kept.shape[0] + 1, 32), make("ConcatenationOptions"))
        ops.append(Op("ASSIGN_VARIABLE", [handle, window if is_cut_first else cut(window, 1, 100)], []))
        outputs.append(cut(window, 95, 1))
    handle = add("VAR_HANDLE", [], Tensor("resource", ()), make("VarHandleOptions", sharedName="cache"))
    cache = add("DYNAMIC_UPDATE_SLICE", [add("READ_VARIABLE", [handle], int8(100, 32)), x, place], int8(100, 32))
    ops.append(Op("ASSIGN_VARIABLE", [handle, cache], []))
    return [Graph(ops, [x, place], [*outputs, cut(cache, 2, 1)])]


def custom():
    """Ops whose codes are one C identifier, with options, weights, an input that is left out, and a variable."""
    x, turned, scaled, total, y = int32(2, 3), int32(3, 2), int32(3, 2), int32(), int32(3, 2)
    return [Graph([
        Op("TRANSPOSE", [x, constant(np.int32([1, 0]))], [turned]),
        Op("CUSTOM", [turned, None, constant(np.int32([10, 100]))], [scaled], custom_code="my.Op",
           custom_options=b"\7"),
        Op("CUSTOM", [scaled, int32(1, is_variable=True)], [total], custom_code="MY-OP"),
        Op("ADD", [scaled, total], [y], make("AddOptions")),
    ], [x], [y])]


def names():
    def graph(key):
        x, y = int8(2, 3, name=AWKWARD), Tensor("float32", (2, 3), name=AWKWARD + b"!")
        return Graph([Op("DEQUANTIZE", [x], [y])], [x], [y], [Keys(key, {x: b"in"}, {y: b"out"})])

    return [graph(key) for key in (b"first", AWKWARD, b"a.b", b"A/B")]


def make_sparse(model):
    """Stores the blocks of 1 by 2 that are not zero, row by row."""
    weights = next(tensor for tensor in model.subgraphs[0].tensors if tensor.name == b"sparse")
    blocks = np.frombuffer(bytes(model.buffers[weights.buffer].data), np.float32).reshape(4, 4, 2)
    rows, columns = np.nonzero(blocks.any(2))
    model.buffers[weights.buffer].data = np.frombuffer(blocks[rows, columns].tobytes(), np.uint8)
    segments, indices = (make("Int32Vector", values=np.int32(values))
                         for values in (np.searchsorted(rows, range(5)), columns))
    compressed = make("DimensionMetadata", format=1, arraySegmentsType=1, arraySegments=segments, arrayIndicesType=1,
                      arrayIndices=indices)
    weights.sparsity = make("SparsityParameters", traversalOrder=[0, 1, 2], blockMap=[1], dimMetadata=[
        make("DimensionMetadata", denseSize=4), compressed, make("DimensionMetadata", denseSize=2)])
    return model


def sparse():
    rng = np.random.default_rng(0)
    values = np.float32(rng.random((4, 8)) * (rng.random((4, 4)) < 0.4).repeat(2, 1))
    stored, dense, x, y = Tensor("float32", (4, 8), data=values, name=b"sparse"), *(
        Tensor("float32", (4, 8)) for _ in range(3))
    file = graphs.write([Graph([Op("DENSIFY", [stored], [dense]), Op("ADD", [x, dense], [y], make("AddOptions"))],
                               [x], [y])])
    return graphs.pack(make_sparse(graphs.schema.ModelT.InitFromPackedBuf(file, 0)))


def make_files():
    return {model.__name__: graphs.write(model()) for model in (rings, custom, names)} | {"sparse": sparse()}


if __name__ == "__main__":
    for name, file in make_files().items():
        Path(f"{name}.tflite").write_bytes(file)
