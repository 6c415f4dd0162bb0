"""Lowers the ops that have weights or windows: convolutions, dense layers and pools."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arena_compile.tflite.arithmetic import (
    activate,
    apply_scale,
    centre,
    get_activation_range,
    quantize_range,
    scale_parts,
    split_scale,
)
from arena_compile.tflite.builder import Builder, clip, constant, dimensions, maximum, minimum, where
from arena_compile.tflite.dynamic_range import quantize_over
from arena_compile.tflite.graphs import Op, Tensor
from arena_compile.tflite.lowerings import FLOAT, QUANTIZED, lowers, require, require_one_type

SAME_PADDING, INT32, RELU6 = 0, 2, 3  # In the schema.
IMAGE = (1, 2, 3)  # The axes within one of a batch.
MATRIX_PRODUCTS = ("BATCH_MATMUL", "FULLY_CONNECTED")


@dataclass
class Window:
    """How a kernel slides along one axis."""

    size: int
    taps: int
    stride: int
    dilation: int
    padding: int

    def __post_init__(self) -> None:
        span = (self.taps - 1) * self.dilation + 1
        self.steps = -(-(self.size if self.padding == SAME_PADDING else self.size - span + 1) // self.stride)
        require(self.steps > 0, "its kernel is larger than its input")
        reach = (self.steps - 1) * self.stride + span
        excess, self.unread = max(reach - self.size, 0), max(self.size - reach, 0)
        self.margins = (excess // 2, excess - excess // 2)


def make_windows(op: Op, shape: Sequence[int], kernel: Sequence[int]) -> list[Window]:
    return [Window(size, taps, getattr(op.options, f"stride{axis}"), getattr(op.options, f"dilation{axis}Factor", 1),
                   op.options.padding)
            for axis, size, taps in zip("DHW"[-len(kernel) :], shape[1:-1], kernel, strict=True)]


def slide(b: Builder, x: Tensor, windows: list[Window], filler: Any, taps: Sequence[str], channel: str) -> Any:
    """The padded input, and its indices. The first loops are over the batch and the output's pixels."""
    pixel = [f"d{axis} * {window.stride} + {tap} * {window.dilation}"
             for axis, (window, tap) in enumerate(zip(windows, taps), 1)]
    x = b.trim_padding(x, [0, *(window.unread for window in windows), 0])
    return b.pad(x, [(0, 0), *(window.margins for window in windows), (0, 0)], filler), ["d0", *pixel, channel]


class Layer:
    """The arithmetic of a sum of products with a bias, apart from which elements meet."""

    def __init__(self, op: Op, x: Tensor, weights: Tensor, bias: Tensor | None = None):
        self.op, self.x, self.weights, self.bias = op, x, weights, bias
        self.centred = x  # Has the zero point that is left to subtract.
        self.input_scales: Tensor | None = None  # If they are found at run time.
        require_one_type(x, op.outputs[0])
        require(weights.type in (x.type, "int8"), f"its weights are {weights.type}")
        if x.is_float:
            self.zero = np.float32(0)
            return
        self.is_per_tensor = len(weights.scales) == 1 and (x.type == "uint8" or op.name in MATRIX_PRODUCTS)
        require(self.is_per_tensor or not any(weights.zero_points), "its weights' zero points must be 0")
        require(x.type != "int16" or x.zero_point == weights.zero_point == 0, "its zero points must be 0")
        type = "int64" if x.type == "int16" else "int32"
        if x.type == "int16" and op.name in ("CONV_2D", "FULLY_CONNECTED"):
            is_narrow = bias.type == "int32" if bias else op.options.quantizedBiasType == INT32
            type = "int32" if is_narrow else type
        bias_types = [type]
        if x.type == "int16" and op.name == "TRANSPOSE_CONV":
            require(weights.type == "int8", f"its weights are {weights.type}")
            bias_types.append("int16")
        require(not bias or bias.type in bias_types, f"its bias must be {' or '.join(bias_types)}")
        self.zero = np.zeros((), type)

    def quantize_input(self, b: Builder, x: Tensor, axes: Sequence[int], is_asymmetric: bool) -> Tensor:
        """In a dynamic-range model, which has int8 weights on floats, the sums are of integers too."""
        if not self.x.is_float or self.weights.is_float:
            return x
        require(self.weights.is_quantized, "its weights need a scale")
        require(not any(self.weights.zero_points), "its weights' zero points must be 0")
        require(getattr(self.op.options, "fusedActivationFunction", 0) <= RELU6,
                "with int8 on floats, its fused activation must be a kind of ReLU")
        self.x, self.input_scales = quantize_over(b, x, axes, is_asymmetric)
        self.centred, self.zero = self.x, np.zeros((), "int32")
        return self.x

    def fold_zero_point(self, channel_axis: int) -> None:
        """Moves the input's zero point into the bias. Every output must meet all weights of its channel."""
        x, weights, bias = self.x, self.weights, self.bias
        if x.is_float or not x.zero_point or weights.data is None or (bias and bias.data is None):
            return
        filters = np.moveaxis(weights.data, channel_axis, 0).reshape(weights.shape[channel_axis], -1)
        shifts = x.zero_point * (filters.astype("int64") - weights.zero_point).sum(1)
        self.bias = constant(((bias.data.reshape(shifts.shape) if bias else 0) - shifts).astype("int32"))
        self.centred = replace(x, zero_points=())

    def add_product(self, x: Any, weight: Any, total: Any) -> Any:
        if self.x.is_float:
            return total + x * weight
        return total + (centre(x, self.centred) * centre(weight, self.weights)).astype(total.type)

    def get_scales(self) -> list[float]:
        x, y = self.x.scale, self.op.outputs[0].scale
        if self.is_per_tensor:
            return [float(x * self.weights.scale) / float(y)]
        return [float(x) * float(scale) / float(y) for scale in self.weights.scales]

    def finish(self, b: Builder, sums: Tensor) -> Tensor:
        """The sums' last dimension is the channel."""
        biases = [b.reshape(self.bias, sums.shape[-1:])] if self.bias else []
        if self.input_scales:
            def dequantize(total: Any, input_scale: Any, weight_scale: Any, *bias: Any) -> Any:
                return activate(sum(bias, total.astype("float32") * (input_scale * weight_scale)), self.op)

            return b.map(dequantize, sums, self.input_scales, constant(np.float32(self.weights.scales)), *biases)
        if self.x.is_float and self.op.name == "BATCH_MATMUL":
            return sums
        if self.x.is_float:
            return b.map(lambda total, *bias: activate(sum(bias, total), self.op), sums, *biases)
        parts = np.transpose([scale_parts(*split_scale(scale), sums.type) for scale in self.get_scales()])

        def body(total: Any, *others: Any) -> Any:
            multiplier, left, right, *bias = (other.astype(total.type) for other in others)
            return activate(apply_scale(sum(bias, total), multiplier, left, right), self.op)

        return b.map(body, sums, *map(constant, (np.int32(parts[0]), np.int8(parts[1]), np.int8(parts[2]))), *biases)


@lowers("CONV_2D", FLOAT + QUANTIZED)
def convolution(b: Builder, op: Op) -> Tensor:
    layer = Layer(op, *op.inputs)
    layer.quantize_input(b, layer.x, IMAGE, is_asymmetric=len(set(layer.weights.scales)) > 1)
    layer.fold_zero_point(0)
    x, (channels, *kernel, depth) = layer.x, layer.weights.shape
    windows, groups = make_windows(op, x.shape, kernel), x.shape[3] // depth
    require(x.shape[3] == groups * depth, "its weights do not fit its input")
    pixels = [x.shape[0], *(window.steps for window in windows)]
    # A single group gets no loop.
    outputs = [groups, channels // groups] if groups > 1 else [channels]
    *filters, row, column, channel = dimensions(len(outputs) + 6)[3:]
    sums = b.accumulate([*pixels, *outputs], 3, layer.zero, layer.add_product,
                        slide(b, x, windows, x.zero_point, [row, column], f"d3 * {depth * (groups > 1)} + {channel}"),
                        (b.reshape(layer.weights, [*outputs, *kernel, depth]), [*filters, row, column, channel]))
    return layer.finish(b, b.reshape(sums, [*pixels, channels]))


@lowers("DEPTHWISE_CONV_2D", FLOAT + QUANTIZED)
def depthwise_convolution(b: Builder, op: Op) -> Tensor:
    layer = Layer(op, *op.inputs)
    layer.quantize_input(b, layer.x, IMAGE, is_asymmetric=True)
    layer.fold_zero_point(3)
    x, (_, *kernel, channels) = layer.x, layer.weights.shape
    windows = make_windows(op, x.shape, kernel)
    pixels = [x.shape[0], *(window.steps for window in windows)]
    outputs = [x.shape[3], channels // x.shape[3]] if channels > x.shape[3] else [x.shape[3]]
    *filters, row, column = dimensions(len(outputs) + 5)[3:]
    sums = b.accumulate([*pixels, *outputs], 2, layer.zero, layer.add_product,
                        slide(b, x, windows, x.zero_point, [row, column], "d3"),
                        (b.reshape(layer.weights, [*kernel, *outputs]), [row, column, *filters]))
    return layer.finish(b, b.reshape(sums, [*pixels, channels]))


@lowers("CONV_3D", FLOAT)
def convolution_3d(b: Builder, op: Op) -> Tensor:
    require_one_type(*op.inputs[:2])
    layer = Layer(op, *op.inputs)
    *kernel, _, channels = layer.weights.shape
    windows, taps = make_windows(op, layer.x.shape, kernel), ["d5", "d6", "d7"]
    return layer.finish(b, b.accumulate([layer.x.shape[0], *(window.steps for window in windows), channels], 4,
                                        layer.zero, layer.add_product, slide(b, layer.x, windows, 0, taps, "d8"),
                                        (layer.weights, [*taps, "d8", "d4"])))


@lowers("TRANSPOSE_CONV", FLOAT + QUANTIZED)
def transposed_convolution(b: Builder, op: Op) -> Tensor:
    """Each output pixel gathers from the input pixels whose kernels cover it."""
    _, weights, x, *bias = op.inputs
    layer, shape = Layer(op, x, weights, *bias), op.outputs[0].shape
    require((shape[0], shape[3], x.shape[3]) == (x.shape[0], *weights.shape[::3]), "its weights do not fit its input")
    layer.quantize_input(b, layer.x, IMAGE, is_asymmetric=True)
    windows = make_windows(op, shape, weights.shape[1:3])

    def body(_: Any, total: Any) -> Any:
        pixel, taps, is_inside = [], [], b.number(True, "bool")
        for axis, window in enumerate(windows, 1):
            position, back = b.index(axis) + window.margins[0], b.index(axis + 3)
            source, tap = position / window.stride - back, position % window.stride + back * window.stride
            is_inside &= (source >= 0) & (source < x.shape[axis]) & (tap < window.taps)
            pixel.append(clip(source, 0, x.shape[axis] - 1))
            taps.append(minimum(tap, window.taps - 1))
        element = b.extract(layer.x, b.index(0), *pixel, b.index(6))
        weight = b.extract(layer.weights, b.index(3), *taps, b.index(6))
        return where(is_inside, layer.add_product(element, weight, total), total)

    extents = [*(-(-window.taps // window.stride) for window in windows), x.shape[3]]
    return layer.finish(b, b.accumulate(shape, 3, layer.zero, body, loop_bounds(extents)))


def loop_bounds(extents: Sequence[int]) -> tuple[Tensor, list[str]]:
    """An operand that is never read, and gives their lengths to the loops after an image's four."""
    return constant(np.zeros(extents, "int8")), dimensions(4 + len(extents))[4:]


@lowers("FULLY_CONNECTED", FLOAT + QUANTIZED)
def fully_connected(b: Builder, op: Op) -> Tensor:
    require(not op.options or not op.options.weightsFormat, "its weights are shuffled")
    layer = Layer(op, *op.inputs)
    layer.fold_zero_point(0)
    units, depth = layer.weights.shape
    rows = b.reshape(layer.x, [layer.x.size // depth, depth])
    rows = layer.quantize_input(b, rows, [1], getattr(op.options, "asymmetricQuantizeInputs", False))
    return layer.finish(b, b.accumulate([rows.shape[0], units], 1, layer.zero, layer.add_product,
                                        (rows, ["d0", "d2"]), (layer.weights, ["d1", "d2"])))


@lowers("BATCH_MATMUL", (*FLOAT, "int8", "int16"))
def batch_matmul(b: Builder, op: Op) -> Tensor:
    layer, shape = Layer(op, *op.inputs), op.outputs[0].shape
    require(layer.x.is_float or layer.is_per_tensor, "its right operand needs one scale")
    if layer.x.is_float and not layer.weights.is_float:
        require(len(layer.weights.scales) == 1 and not op.options.adjX,
                "with int8 on floats, it needs one scale and a left operand that is not transposed")
    layer.quantize_input(b, layer.x, [len(layer.x.shape) - 1], op.options.asymmetricQuantizeInputs)
    *batch, row, column, depth = dimensions(len(shape) + 1)

    def operand(tensor: Tensor, matrix: list[str], is_transposed: bool) -> tuple[Tensor, list[str]]:
        sizes = tensor.shape[:-2]
        indices = [batch[axis] if sizes[axis] > 1 else "0" for axis in range(-len(sizes), 0)]
        return tensor, indices + (matrix[::-1] if is_transposed else matrix)

    return layer.finish(b, b.accumulate(shape, 1, layer.zero, layer.add_product,
                                        operand(layer.x, [row, depth], op.options.adjX),
                                        operand(layer.weights, [depth, column], op.options.adjY)))


def pool(b: Builder, op: Op, filler: Any, start: Any, body: Any) -> tuple[Tensor, list[Window]]:
    x, kernel = op.inputs[0], [op.options.filterHeight, op.options.filterWidth]
    windows = make_windows(op, x.shape, kernel)
    return b.accumulate([x.shape[0], *(window.steps for window in windows), x.shape[3]], 2, start, body,
                        slide(b, x, windows, filler, ["d4", "d5"], "d3"), loop_bounds(kernel)), windows


def activate_pooled(x: Any, op: Op) -> Any:
    if not (op.outputs[0].is_float or op.outputs[0].is_quantized or op.options.fusedActivationFunction):
        return x.astype(op.inputs[0].type)
    return activate(x if op.outputs[0].is_float else centre(x, op.outputs[0]), op)


@lowers("MAX_POOL_2D", FLOAT + QUANTIZED)
def max_pool(b: Builder, op: Op) -> Tensor:
    x = op.inputs[0]
    least = np.array((np.finfo if x.is_float else np.iinfo)(x.type).min, x.type)
    # The activation keeps the order of values, so it needs no pass of its own.
    if op.outputs[0].is_quantized:
        require_one_type(x, op.outputs[0])
        low, high = np.array(quantize_range(op.outputs[0], *get_activation_range(op)), x.type)
        return pool(b, op, least, low, lambda element, _, best: minimum(maximum(best, element), high))[0]
    return pool(b, op, least, least, lambda element, _, best: activate_pooled(maximum(best, element), op))[0]


@lowers("AVERAGE_POOL_2D", FLOAT + QUANTIZED)
def average_pool(b: Builder, op: Op) -> Tensor:
    """Padding does not count. Integers are averaged with their zero point in them, and ties go away from zero."""
    zero = np.float32(0) if op.inputs[0].is_float else np.int32(0)
    sums, windows = pool(b, op, 0, zero, lambda element, _, total: total + element.astype(total.type))

    def count_taps(window: Window) -> Any:
        starts = np.arange(window.steps) * window.stride - window.margins[0]
        return (np.minimum(starts + window.taps, window.size) - np.maximum(starts, 0)).astype(sums.type)

    def body(total: Any, rows: Any, columns: Any) -> Any:
        count = rows * columns
        if not sums.is_float:
            total = where(total > 0, total + count / 2, total - count / 2)
        return activate_pooled(total / count, op)

    return b.map(body, sums, constant(count_taps(windows[0])[:, None, None]), constant(count_taps(windows[1])[:, None]))
