"""Lowers the ops that step through time or along an axis: LSTM, SVDF and CUMSUM.

They are loops on scalars. Each unit is finished before the next begins, so that state is updated in place and no
gate or sum needs a tensor.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import ACTIVATION_RANGES, LARGEST_FLOAT, centre, rescale, round_away, saturate
from arena_compile.tflite.builder import Builder, Scalar, clip, constant, join, where
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lower_elementwise import logistic
from arena_compile.tflite.lower_quantized import finish_sum, fixed_logistic, fixed_tanh
from arena_compile.tflite.lowerings import FLOAT, known_axes, lowers, read_list, require, require_one_type
from arena_compile.tflite.state import memref_type

TANH, SIGN_BIT = 4, 5  # Fused activations, in the schema.


def require_tensors(role: str, type: str, shape: tuple[int, ...], *tensors: Tensor) -> None:
    for tensor in tensors:
        require(tensor.type == type, f"its {role} must be {type}, and not {tensor.type}")
        require(tensor.shape == shape, f"its {role} must have shape {list(shape)}, and not {list(tensor.shape)}")


def address(b: Builder, variable: Tensor, indices: Sequence[Any]) -> str:
    require(variable.is_variable, "its state must be a variable")
    return f"{variable.buffer}[{join(map(b.to_index, indices))}] : {memref_type(variable)}"


def load(b: Builder, variable: Tensor, *indices: Any) -> Any:
    return Scalar(b, b.emit(f"memref.load {address(b, variable, indices)}"), variable.type)


def store(b: Builder, value: Scalar, variable: Tensor, *indices: Any) -> None:
    b.lines.append(f"memref.store {value.name}, {address(b, variable, indices)}")


def to_factor(element: Scalar, tensor: Tensor) -> Any:
    return element if tensor.is_float else centre(element, tensor)


class Matrices:
    """Matrices that multiply one vector. They are interleaved, so that a loop needs one pointer for all."""

    def __init__(self, b: Builder, matrices: Sequence[Tensor], sum_type: str):
        self.b, self.matrices, self.sum_type = b, matrices, sum_type
        self.stack = b.concatenate([b.reshape(matrix, (*matrix.shape, 1)) for matrix in matrices], 2)

    def multiply(self, row: Scalar, vector: Callable[[Scalar], Any]) -> list[Any]:
        """The product of one row of each matrix with the vector."""

        def add_products(column: Scalar, *totals: Scalar) -> list[Any]:
            element = vector(column)
            weights = (to_factor(self.b.extract(self.stack, row, column, number), matrix)
                       for number, matrix in enumerate(self.matrices))
            return [total + (element * weight).astype(self.sum_type) for total, weight in zip(totals, weights)]

        return self.b.loop(self.stack.shape[1], add_products, *[self.b.number(0, self.sum_type)] * len(self.matrices))


def clip_to_int16(x: Any) -> Any:
    return clip(x, -32768, 32767)


class LSTM:
    """The tensors of an LSTM. Weights and biases are listed by gate: input, forget, candidate and output."""

    def __init__(self, op: Op):
        tensors, self.limit = op.inputs, op.options.cellClip
        self.x, self.hidden, self.cell = tensors[0], tensors[18], tensors[19]
        self.from_input, self.from_hidden, self.biases = tensors[1:5], tensors[5:9], tensors[12:16]
        require(self.from_input[0], "an LSTM without an input gate is not supported")
        require(not any(tensors[9:12]), "peepholes are not supported")
        require(not any(tensors[16:18]), "a projection is not supported")
        require(not any(tensors[20:]), "layer normalization is not supported")
        require(self.hidden is not self.cell, "its two states are one variable")
        require(op.options.fusedActivationFunction == TANH, "its activation must be tanh")

        weight_type, self.sum_type, cell_type = {"float32": FLOAT * 3, "int8": ("int8", "int32", "int16"),
                                                 "int16": ("int8", "int64", "int16")}[self.x.type]
        first, second, depth = self.x.shape
        self.steps, self.batch = (first, second) if op.options.timeMajor else (second, first)
        self.units = self.from_input[0].shape[0]
        require_tensors("weights", weight_type, (self.units, depth), *self.from_input)
        require_tensors("recurrent weights", weight_type, (self.units, self.units), *self.from_hidden)
        require_tensors("biases", self.sum_type, (self.units,), *self.biases)
        require_tensors("hidden state", self.x.type, (self.batch, self.units), self.hidden)
        self.has_flat_cells = len(self.cell.shape) == 1
        require_tensors("cell state", cell_type, (self.hidden.size,) if self.has_flat_cells else self.hidden.shape,
                        self.cell)

    def update_floats(self, direct: list[Any], recurrent: list[Any], cell: Any) -> tuple[Any, Any]:
        """From one unit's sums and its cell to its next cell and its output."""
        entry, forget, candidate, output = (sum(clip(total, -LARGEST_FLOAT, LARGEST_FLOAT) for total in pair)
                                            for pair in zip(direct, recurrent))
        cell = logistic(forget) * cell + logistic(entry) * candidate.math("tanh")
        if self.limit > 0:
            cell = clip(cell, -self.limit, self.limit)
        return cell, cell.math("tanh") * logistic(output)

    def update_integers(self, direct: list[Any], recurrent: list[Any], cell: Any) -> tuple[Any, Any]:
        """A gate's input has 12 fractional bits, and its output 15."""

        def narrow(totals: list[Any], x: Tensor, matrices: list[Tensor]) -> list[Any]:
            return [clip_to_int16(rescale(total, float(x.scale * matrix.scale) * 2**12))
                    for total, matrix in zip(totals, matrices)]

        entry, forget, candidate, output = (3 * clip_to_int16(x + y) for x, y in zip(
            narrow(direct, self.x, self.from_input), narrow(recurrent, self.hidden, self.from_hidden)))
        scale = float(self.cell.scale)
        kept = rescale(fixed_logistic(forget) * cell.astype("int32"), 2**-15)
        added = rescale(fixed_logistic(entry) * fixed_tanh(candidate), 2**-30 / scale)
        limit = int(min(self.limit / scale, 32767))
        cell = clip_to_int16(clip_to_int16(kept) + clip_to_int16(added))
        if self.limit > 0:
            cell = clip(cell, -limit, limit)
        # The cell's scale counts as the nearest power of two.
        shift = int(round_away(math.log2(scale))) + 12
        require(-31 < shift < 15, "its cell state's scale is out of range")
        position = cell * (3 << shift) if shift >= 0 else (cell * 3 + (1 << (-shift - 1))) >> -shift
        hidden = rescale(fixed_tanh(position) * fixed_logistic(output), 2**-30 / float(self.hidden.scale))
        return cell.astype("int16"), saturate(hidden, self.hidden)


@lowers("UNIDIRECTIONAL_SEQUENCE_LSTM", (*FLOAT, "int8", "int16"))
def lstm(b: Builder, op: Op) -> Tensor:
    layer = LSTM(op)
    x, hidden = layer.x, layer.hidden
    from_input, from_hidden = (Matrices(b, gates, layer.sum_type) for gates in (layer.from_input, layer.from_hidden))
    update = layer.update_floats if x.is_float else layer.update_integers

    def run_step(number: Any, y: Tensor) -> list[Tensor]:
        time, row = number / layer.batch, number % layer.batch
        at = (time, row) if op.options.timeMajor else (row, time)

        def run_unit(unit: Scalar, y: Tensor) -> list[Tensor]:
            direct = from_input.multiply(unit, lambda i: to_factor(b.extract(x, *at, i), x))
            direct = [total + b.extract(bias, unit) for total, bias in zip(direct, layer.biases)]
            recurrent = from_hidden.multiply(unit, lambda i: to_factor(load(b, hidden, row, i), hidden))
            place = [row * layer.units + unit] if layer.has_flat_cells else [row, unit]
            cell, output = update(direct, recurrent, load(b, layer.cell, *place))
            store(b, cell, layer.cell, *place)
            return [b.insert(output, y, *at, unit)]

        # Every unit reads the whole hidden state, so that is replaced last.
        [y] = b.loop(layer.units, run_unit, y)
        b.loop(layer.units, lambda unit: store(b, b.extract(y, *at, unit), hidden, row, unit))
        return [y]

    return b.loop(layer.steps * layer.batch, run_step, b.empty(x.type, (*x.shape[:2], layer.units)))[0]


def activate_svdf(x: Any, op: Op) -> Any:
    if op.options.fusedActivationFunction == SIGN_BIT:
        return (x.like(1).math("copysign", x) < 0).astype(x.type)
    if op.options.fusedActivationFunction == TANH:
        return x.math("tanh")
    require(op.options.fusedActivationFunction in ACTIVATION_RANGES, "its fused activation is unknown")
    low, high = ACTIVATION_RANGES[op.options.fusedActivationFunction]
    # Unlike other ops' ReLUs, these keep an infinity and lose a NaN.
    x = where(x < high, x, high) if math.isfinite(high) else x
    return where(x > low, x, low) if math.isfinite(low) else x


@lowers("SVDF", (*FLOAT, "int8"))
def svdf(b: Builder, op: Op) -> Tensor:
    """Each filter remembers its last features, and weighs them by age. A unit sums `rank` filters.

    On integers, TFLite ignores the fused activation and the weights' zero points.
    """
    (x, features, times, bias, state), y, rank = op.inputs, op.outputs[0], op.options.rank
    (batch, depth), (filters, memory), type = x.shape, times.shape, x.type if x.is_float else "int32"
    require(rank > 0 and filters % rank == 0, "its rank does not divide its filters")
    require(times.type in (FLOAT if x.is_float else ("int8", "int16")), f"its time weights are {times.type}")
    require(not features.zero_point and not times.zero_point, "its weights' zero points must be 0")
    require_one_type(x, y)
    require_tensors("feature weights", x.type, (filters, depth), features)
    require_tensors("state", times.type, (batch, filters * memory), state)
    require_tensors("bias", type, (filters // rank,), *filter(None, [bias]))
    filter_bank = Matrices(b, [features], type)

    def scale(total: Any, source: Tensor, weights: Tensor, result: Tensor) -> Any:
        return rescale(total, float(source.scale) * float(weights.scale) / float(result.scale))

    def quantize_feature(total: Any) -> Any:
        """TFLite Micro adds the zero point after it has saturated."""
        limits = np.iinfo(state.type)
        return (clip(scale(total, x, features, state), limits.min, limits.max) + state.zero_point).astype(state.type)

    def run_filter(row: Scalar, index: Any) -> Any:
        def remember(value: Scalar, age: Any, total: Any) -> Any:
            store(b, value, state, row, index * memory + age)
            return total + to_factor(value, state) * to_factor(b.extract(times, index, age), times)

        def shift(age: Any, total: Any) -> list[Any]:
            return [remember(load(b, state, row, index * memory + age + 1), age, total)]

        [feature] = filter_bank.multiply(index, lambda i: to_factor(b.extract(x, row, i), x))
        [total] = b.loop(memory - 1, shift, b.number(0, type))
        return remember(feature if x.is_float else quantize_feature(feature), memory - 1, total)

    def run_unit(number: Any, results: Tensor) -> list[Tensor]:
        row, unit = number / (filters // rank), number % (filters // rank)
        [total] = b.loop(rank, lambda index, total: [total + run_filter(row, unit * rank + index)],
                         b.extract(bias, unit) if bias else b.number(0, type))
        result = activate_svdf(total, op) if x.is_float else saturate(scale(total, state, times, y), y)
        return [b.insert(result, results, row, unit)]

    return b.loop(batch * filters // rank, run_unit, b.empty(y.type, (batch, filters // rank)))[0]


@lowers("CUMSUM", (*FLOAT, "int8"))
def cumulative_sum(b: Builder, op: Op) -> Tensor:
    """Works on the flat tensor, so that the axis may be an input."""
    x, operand, y = op.tensors
    require_one_type(x, y)
    strides = [math.prod(x.shape[axis + 1 :]) for axis in range(len(x.shape))]
    if operand.data is not None:
        [axis] = known_axes(operand, x)
        length, stride = x.shape[axis], strides[axis]
    else:
        [given] = read_list(b, operand)
        axis = clip(where(given < 0, given + len(x.shape), given), 0, len(x.shape) - 1)
        length, stride = (b.extract(constant(np.int32(table)), axis) for table in (x.shape, strides))

    def run_line(line: Any, values: Tensor) -> list[Any]:
        def add(step: Any, before: Any, values: Tensor) -> list[Any]:
            at = (line / stride * length + (length - 1 - step if op.options.reverse else step)) * stride + line % stride
            element = b.extract(values, at)
            after = before + (element if x.is_float else centre(element, x))
            total = before if op.options.exclusive else after
            return [after, b.insert(total if x.is_float else finish_sum(total, x, y), values, at)]

        return b.loop(length, add, b.number(0, x.type if x.is_float else "int32"), values)[1:]

    return b.loop(b.number(x.size, "int32") / length, run_line, b.reshape(x, [x.size]))[0]
