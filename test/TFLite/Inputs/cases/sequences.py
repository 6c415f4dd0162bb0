"""Makes ops that step along an axis or through time."""

import numpy as np

from arena_compile.tflite.graphs import Tensor
from cases.case import integers, maker

TANH = 4


def symmetric(c, type, shape, scale):
    return Tensor(type, shape, [np.float32(scale)], [0]) if c.is_quantized else Tensor(c.type, shape)


def weights(c, type, shape, largest):
    tensor = symmetric(c, type, shape, largest * c.rng.uniform(0.5, 1) / np.iinfo(type).max)
    if not c.is_quantized:
        c.domains[tensor] = (-largest, largest)
    return c.constant(tensor)


def bias(c, size, x, matrix):
    type = "int64" if c.type == "int16" else "int32"
    tensor = symmetric(c, type, (size,), x.scale * matrix.scale if c.is_quantized else 1)
    c.domains[tensor] = (-3000, 3000) if c.is_quantized else (-1, 1)
    return c.constant(tensor)


@maker("UNIDIRECTIONAL_SEQUENCE_LSTM")
def lstm(c):
    batch, steps, depth, units = c.between(1, 3), c.pick(1, 5, 30), c.between(1, 20), c.between(1, 20)
    is_time_major = c.pick(False, True)
    x = c.tensor((*((steps, batch) if is_time_major else (batch, steps)), depth), span=c.pick(2, 16))
    hidden = c.tensor((batch, units), span=c.pick(1, 2))
    cell_shape = c.pick((batch, units), (batch * units,))
    cell = symmetric(c, "int16", cell_shape, 2.0 ** c.between(-15, -9) * c.pick(1, 1, 1.2))
    hidden.is_variable = cell.is_variable = True
    from_input = [weights(c, "int8", (units, depth), c.pick(0.2, 0.2, 2)) for _ in range(4)]
    from_hidden = [weights(c, "int8", (units, units), c.pick(0.2, 0.5)) for _ in range(4)]
    if c.type == "int8":
        from_input[0].zero_points = [c.pick(0, 0, 5)]
    biases = [bias(c, units, x, matrix) for matrix in from_input]
    inputs = [x, *from_input, *from_hidden, *[None] * 3, *biases, None, None, hidden, cell, *[None] * 4]
    return c.make(inputs, c.like(hidden, (*x.shape[:2], units)), "UnidirectionalSequenceLSTM", timeMajor=is_time_major,
                  fusedActivationFunction=TANH, cellClip=c.pick(0, 0.3, 1.7, 10), projClip=c.pick(0, 0.5))


@maker("SVDF")
def svdf(c):
    batch, depth, units = c.between(1, 3), c.between(1, 20), c.between(1, 30)
    rank, memory, type = c.between(1, 3), c.between(1, 5), c.pick("int8", "int16") if c.is_quantized else c.type
    x, state = c.tensor((batch, depth), span=4), c.tensor((batch, units * rank * memory), type, span=c.pick(4, 16))
    state.is_variable = True
    features = weights(c, "int8", (units * rank, depth), 1)
    times = weights(c, type if c.is_quantized else "int8", (units * rank, memory), 1)
    if type == "int16":  # Sums must fit in an int32.
        times.data >>= 4
        times.scales = [times.scale * 16]
    return c.make([x, features, times, bias(c, units, state, times), state], c.tensor((batch, units), span=30), "SVDF",
                  rank=rank, fusedActivationFunction=c.between(0, 5))


@maker("CUMSUM")
def cumsum(c):
    x = c.tensor(c.shape(longest=12), span=4)
    return c.make([x, integers(c.between(-len(x.shape), len(x.shape) - 1))], c.tensor(x.shape, span=c.pick(4, 40)),
                  "Cumsum", exclusive=c.pick(False, True), reverse=c.pick(False, True))
