"""Writes the small models that the tests of the command compile."""

from pathlib import Path

import numpy as np

from arena_compile.tflite import graphs
from arena_compile.tflite.builder import constant
from arena_compile.tflite.graphs import Graph, Op, Tensor, make


def int8(*shape, scale=0.05):
    return Tensor("int8", shape, [scale], [3])


def floats(*shape):
    return Tensor("float32", shape)


def resize(name, **options):
    table = make(name.title().replace("_", "") + "Options", **options)
    return Op(name, [int8(1, 4, 5, 3), constant(np.int32([7, 12]))], [int8(1, 7, 12, 3)], table)


def squash(name):
    return Op(name, [Tensor("int16", (1, 256), [2e-4], [0])], [Tensor("int16", (1, 256), [2**-15], [0])])


def dense(weights):
    return Op("FULLY_CONNECTED", [floats(1, 64), weights, None], [floats(1, 8)], make("FullyConnectedOptions"))


def loop():
    """Halves a vector until a counter reaches 5."""
    start, end, tested, before, after = ([Tensor("int32", ()), floats(4)] for _ in range(5))
    goes_on = Tensor("bool", ())
    return [
        Graph([Op("WHILE", start, end, make("WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=2))], start, end),
        Graph([Op("LESS", [tested[0], constant(np.int32(5))], [goes_on])], tested, [goes_on]),
        Graph([Op("ADD", [before[0], constant(np.int32(1))], after[:1], make("AddOptions")),
               Op("MUL", [before[1], constant(np.float32(0.5))], after[1:], make("MulOptions"))], before, after),
    ]


def loop_with_constant():
    """Its body gives a constant, so that a variable of the generated code points to flash or to the arena."""
    model = loop()
    model[2].outputs = [model[2].outputs[0], constant(np.float32([1, 2, 3, 4]))]
    return model


def fill_list(step=1):
    """Stores x, x / 2 and x / 4 in a list, as the converter writes a recurrent layer. Another step is no such store."""
    start, end, tested, before, after = ([Tensor("int32", ()), floats(3, 2), floats(1, 2)] for _ in range(5))
    start[:2], goes_on, ops = [constant(np.int32(0)), constant(np.zeros((3, 2), "float32"))], Tensor("bool", ()), []

    def ints(*values):
        return constant(np.int32(values))

    def pair(first, second):
        ops.append(Op("RESHAPE", [first, ints(1)], [Tensor("int32", (1,))]))
        ops.append(Op("CONCATENATION", [*ops[-1].outputs, ints(second)], [Tensor("int32", (2,))],
                      make("ConcatenationOptions")))
        return ops[-1].outputs[0]

    head, tail = (Tensor("float32", (1, 2), is_dynamic=True) for _ in range(2))
    ops.append(Op("ADD", [before[0], constant(np.int32(step))], after[:1], make("AddOptions")))
    ops.append(Op("SLICE", [before[1], ints(0, 0), pair(before[0], -1)], [head]))
    ops.append(Op("SLICE", [before[1], pair(after[0], 0), ints(-1, -1)], [tail]))
    ops.append(Op("CONCATENATION", [head, before[2], tail], after[1:2], make("ConcatenationOptions")))
    ops.append(Op("MUL", [before[2], constant(np.float32(0.5))], after[2:], make("MulOptions")))
    loop = Op("WHILE", start, end, make("WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=2))
    return [Graph([loop], start[2:], end[1:2]),
            Graph([Op("LESS", [tested[0], constant(np.int32(3))], [goes_on])], tested, [goes_on]),
            Graph(ops, before, after)]


def open_shapes():
    """The converter gives each of these outputs a length of 1, or no rank, for want of the true one."""
    x, number = floats(6), Tensor("int32", (1,))
    inputs = {"FILL": [number, floats()], "BROADCAST_TO": [floats(1), number], "SUM": [floats(2, 1), number],
              "MIRROR_PAD": [x, Tensor("int32", (1, 2))], "SPLIT_V": [x, number, constant(np.int32(0))]}
    ops = [Op(name, own, [Tensor("float32", (1,), is_dynamic=True)]) for name, own in inputs.items()]
    return [Graph.around([*ops, Op("MEAN", [floats(2, 3), number], [Tensor("float32", (), is_dynamic=True)])])]


def open_batch():
    """As the converter writes a dilated layer for any batch: two phases pass for one."""
    x, phases, pooled, y = (Tensor("float32", (1, size, 1, 2), is_dynamic=True) for size in (8, 4, 3, 6))
    blocks = [constant(np.int32([2, 1])), constant(np.zeros((2, 2), "int32"))]
    window = make("Pool2DOptions", padding=1, strideW=1, strideH=1, filterWidth=1, filterHeight=2)
    return [Graph([Op("SPACE_TO_BATCH_ND", [x, *blocks], [phases]), Op("MAX_POOL_2D", [phases], [pooled], window),
                   Op("BATCH_TO_SPACE_ND", [pooled, *blocks], [y])], [x], [y, pooled])]


def rounded():
    """TFLite Micro lacks GELU, and TFLite's reference kernels round some of these sums to the next step."""
    x, sums, y = int8(16, 8), int8(16, 16, scale=0.3), floats(16, 16)
    weights = Tensor("int8", (16, 8), [1.4], [0], data=np.random.default_rng(0).integers(-2, 3, (16, 8), np.int8))
    ops = [Op("FULLY_CONNECTED", [x, weights, None], [sums], make("FullyConnectedOptions")),
           Op("DEQUANTIZE", [sums], [y]), Op("GELU", [floats(64)], [floats(64)], make("GeluOptions"))]
    return [Graph(ops, [x, *ops[2].inputs], [y, *ops[2].outputs])]


def views():
    """Outputs that are an input, a view of one, a constant, and one tensor twice. One input is unused."""
    x, flat, shape, negated = floats(2, 3), floats(6), Tensor("int32", (2,)), floats(2, 3)
    ops = [Op("RESHAPE", [x, constant(np.int32([6]))], [flat]), Op("NEG", [x], [negated]),
           Op("SHAPE", [x], [shape], make("ShapeOptions", outType=2)),
           # Zeros of both signs are not one value.
           Op("DIV", [x, constant(np.float32([0.0, -0.0, 0.0]))], [quotient := floats(2, 3)], make("DivOptions"))]
    return [Graph(ops, [floats(5), x], [x, flat, shape, negated, negated, quotient])]


def padded_variable():
    """The pool leaves some padding unread, and comes after the variable has changed."""
    x, padded, y = floats(1, 4, 4, 1), floats(1, 6, 6, 1), floats(1, 2, 2, 1)
    variable = Tensor("float32", x.shape, is_variable=True)
    window = make("Pool2DOptions", padding=1, strideW=2, strideH=2, filterWidth=3, filterHeight=3)
    return [Graph([Op("PAD", [variable, constant(np.int32([[0, 0], [1, 1], [1, 1], [0, 0]]))], [padded]),
                   Op("ADD", [variable, x], [variable], make("AddOptions")), Op("NEG", [variable], [floats(*x.shape)]),
                   Op("AVERAGE_POOL_2D", [padded], [y], window)], [x], [y])]


def shapes():
    """A size that is computed from a shape, a range, an empty slice, and an op that no output needs."""
    x, large, y, empty = floats(1, 3, 4, 2), floats(1, 6, 8, 2), floats(1, 6, 8, 2), floats(0, 3, 4, 2)
    shape, half, size = (Tensor("int32", (length,)) for length in (4, 2, 2))
    steps, same = floats(2), floats(*x.shape)
    ops = [Op("SHAPE", [x], [shape], make("ShapeOptions", outType=2)),
           Op("SLICE", [shape, constant(np.int32([1])), constant(np.int32([2]))], [half]),
           Op("MUL", [half, constant(np.int32(2))], [size], make("MulOptions")),
           Op("SLICE", [x, constant(np.int32([0] * 4)), constant(np.int32(empty.shape))], [empty]),
           Op("CONCATENATION", [empty, x], [same], make("ConcatenationOptions")),
           Op("RESIZE_BILINEAR", [same, size], [large], make("ResizeBilinearOptions")),
           Op("RANGE", [constant(np.float32(value)) for value in (1, 3, 1)], [steps]),
           Op("CUMSUM", [x, constant(np.int32(1))], [floats(*x.shape)], make("CumsumOptions")),
           Op("MUL", [large, steps], [y], make("MulOptions"))]
    return [Graph(ops, [x], [y])]


def refused():
    x = floats(4)
    return [Graph.around([
        Op("NEG", [x], [floats(4)]),
        Op("LSH_PROJECTION", [x], [floats(4)]),
        Op("CUSTOM", [x, constant(np.float32([]))], [floats(4)], custom_code="Win\ndow"),
        Op("CEIL", [int8(4)], [int8(4)]),
        Op("ADD", [x, x], [floats(4)], make("AddOptions", fusedActivationFunction=6)),
        Op("TRANSPOSE", [x, Tensor("int32", (1,))], [floats(4)]),
        Op("MUL", [x, floats(3)], [floats(4)], make("MulOptions")),
        Op("READ_VARIABLE", [x], [floats(4)]),
        Op("FILL", [constant(np.int32([2, 3])), floats()], [floats(1, 1)]),
        Op("CALL_ONCE", [], [], make("CallOnceOptions", initSubgraphIndex=9)),
        Op("IF", [Tensor("bool", ()), x], [floats(4)], make("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)),
    ]), Graph.around([Op("LSH_PROJECTION", [x], [floats(4)])]), Graph.around([
        Op("IF", [constant(True), x], [floats(4)], make("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2))])]


def main():
    weights = np.random.default_rng(0).integers(-127, 128, (8, 64))
    ops = {
        "quantize": Op("QUANTIZE", [floats(1, 64)], [int8(1, 64)]),
        "cast": Op("CAST", [floats(1, 64)], [Tensor("int32", (1, 64))]),
        "nearest": resize("RESIZE_NEAREST_NEIGHBOR"),
        "bilinear": resize("RESIZE_BILINEAR", halfPixelCenters=True),
        "tanh": squash("TANH"),
        "logistic": squash("LOGISTIC"),
        "large": dense(constant(np.float32(weights * 1e3))),
        "hybrid": dense(Tensor("int8", weights.shape, [0.01], [0], data=np.int8(weights))),
    }
    models = {name: [Graph.around([op])] for name, op in ops.items()}
    models |= {"loop": loop(), "views": views(), "shapes": shapes(), "refused": refused(), "list": fill_list(),
               "skips": fill_list(2), "open": open_shapes(), "batch": open_batch(), "rounded": rounded(),
               "padded": padded_variable(), "constant": loop_with_constant()}
    files = {name: graphs.write(model) for name, model in models.items()}
    files["truncated"] = files["large"][:200]
    for name, file in files.items():
        Path(f"{name}.tflite").write_bytes(file)


if __name__ == "__main__":
    main()
