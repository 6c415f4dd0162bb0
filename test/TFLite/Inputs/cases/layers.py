"""Makes ops that have weights or windows."""

import numpy as np

from arena_compile.tflite.graphs import Tensor
from cases.case import camel, integers, maker


def window(c, size, kernel, dilation, stride, is_valid):
    return -(-(size - is_valid * (kernel - 1) * dilation) // stride)


def weighted(c, x, shape, axis, output_shape):
    """Weights and a bias, and an output whose range fits the sums."""
    channels = shape[axis]
    if not c.is_quantized:
        weights, bias, y = Tensor(c.type, shape), Tensor(c.type, (channels,)), c.tensor(output_shape)
    else:
        count = 1 if c.type == "uint8" else c.pick(1, channels)
        scales = c.rng.uniform(0.002, 0.01, count).astype(np.float32)
        weights = Tensor("int8", shape, scales, [0] * count, axis)
        if c.type == "uint8":
            weights.type, weights.zero_points = "uint8", [c.between(100, 150)]
        else:
            c.domains[weights] = (-127, 127)
        if (c.name, c.type, count) == ("FULLY_CONNECTED", "int8", 1):
            weights.zero_points = [c.pick(0, 7)]
        narrow = {"CONV_2D": "int32", "FULLY_CONNECTED": "int32", "TRANSPOSE_CONV": "int16"}
        wide = c.pick("int64", narrow.get(c.name, "int64"))
        bias = Tensor(wide if c.type == "int16" else "int32", (channels,), scales * x.scale, [0] * count)
        c.domains[bias] = (-3000, 3000)
        span = float(x.scale) * 2 ** np.iinfo(c.type).bits * np.sqrt(np.prod(shape) / channels)
        y = c.tensor(output_shape, span=span * c.pick(1, 1, 1, 0.1, 0.001))
    c.constant(bias)
    c.constant(weights)
    if c.type == "int8" and c.name != "TRANSPOSE_CONV" and c.pick(False, False, False, True):
        narrow_to_int4(weights)
    return weights, c.pick(bias, bias, None), y


def narrow_to_int4(weights):
    nibbles = np.pad(weights.data.ravel() >> 4, (0, weights.size % 2))
    weights.type, weights.data = "int4", (nibbles[::2] & 15) | (nibbles[1::2] << 4)


def bias_type(c, bias):
    """Without a bias, this option says whether int16 products are summed in int32."""
    return c.pick(0, 2, 4) if c.type == "int16" and not bias else 0


@maker("CONV_2D DEPTHWISE_CONV_2D")
def convolution(c):
    x = c.tensor((c.pick(1, 1, 2), c.between(8, 20), c.between(8, 20), c.pick(1, 3, 4)))
    kernel, strides, dilations = ([c.pick(*sizes) for _ in "hw"] for sizes in ([1, 2, 3, 4], [1, 1, 2, 3], [1, 1, 2]))
    padding, factor = c.pick(0, 1), c.pick(1, 2, 3)
    size = [window(c, *arguments, padding) for arguments in zip(x.shape[1:3], kernel, dilations, strides)]
    options = {"padding": padding, "strideH": strides[0], "strideW": strides[1], "dilationHFactor": dilations[0],
               "dilationWFactor": dilations[1], **c.activation()}
    channels = x.shape[3] * factor
    if c.name == "CONV_2D":
        shape = (channels, *kernel, x.shape[3] // c.pick(1, 1, 1, x.shape[3]))
        weights, bias, y = weighted(c, x, shape, 0, (x.shape[0], *size, channels))
        return c.make([x, weights, bias], y, "Conv2D", quantizedBiasType=bias_type(c, bias), **options)
    weights, bias, y = weighted(c, x, (1, *kernel, channels), 3, (x.shape[0], *size, channels))
    return c.make([x, weights, bias], y, "DepthwiseConv2D", depthMultiplier=factor, **options)


@maker("CONV_3D")
def convolution_3d(c):
    x, kernel, stride, padding = c.tensor((1, 5, 6, 7, 2)), c.shape(3, 3, 3), c.pick(1, 2), c.pick(0, 1)
    size = [window(c, length, taps, 1, stride, padding) for length, taps in zip(x.shape[1:4], kernel)]
    weights, bias, y = weighted(c, x, (*kernel, 2, 3), 4, (1, *size, 3))
    return c.make([x, weights, bias], y, "Conv3D", padding=padding, strideD=stride, strideH=stride, strideW=stride,
                  **c.activation())


@maker("TRANSPOSE_CONV")
def transposed_convolution(c):
    kernel, strides, padding = c.shape(2, 2, 4), c.shape(2, 2, 3), c.pick(0, 1)
    shape = (c.pick(1, 1, 2), c.between(5, 16), c.between(5, 16), c.between(1, 4))
    size = [window(c, length, taps, 1, stride, padding) for length, taps, stride in zip(shape[1:3], kernel, strides)]
    x = c.tensor((shape[0], *size, c.between(1, 4)))
    weights, bias, y = weighted(c, x, (shape[3], *kernel, x.shape[3]), 0, shape)
    return c.make([integers(shape), weights, x, *filter(None, [bias])], y, "TransposeConv", padding=padding,
                  strideH=strides[0], strideW=strides[1], **c.activation())


@maker("FULLY_CONNECTED")
def fully_connected(c):
    depth, units, keeps = c.between(1, 40), c.between(1, 30), c.pick(False, True)
    x = c.tensor((*c.pick((1,), (200,), (4, 50), (2, 3, 20)), depth))
    batch = x.shape[:-1] if keeps else (int(np.prod(x.shape[:-1])),)
    weights, bias, y = weighted(c, x, (units, depth), 0, (*batch, units))
    if not keeps and c.pick(False, True):
        x.shape = (1, batch[0] * depth)
    return c.make([x, weights, bias], y, "FullyConnected", keepNumDims=keeps, **c.activation(),
                  quantizedBiasType=bias_type(c, bias))


@maker("BATCH_MATMUL")
def batch_matmul(c):
    rows, depth, columns = c.shape(3, 3, 30)
    batches, flips = c.pick([(), ()], [(3,), (3,)], [(2, 3), (1, 3)], [(2,), ()]), [c.pick(False, True) for _ in "ab"]
    a, b = (c.tensor((*batch, *(matrix[::-1] if flip else matrix)), span=4)
            for batch, matrix, flip in zip(batches, [(rows, depth), (depth, columns)], flips))
    return c.make([a, c.constant(b) if c.pick(False, True) else b], c.tensor((*batches[0], rows, columns), span=60),
                  "BatchMatMul", adjX=flips[0], adjY=flips[1])


@maker("AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D")
def pool(c):
    x = c.tensor((c.pick(1, 2), c.between(6, 20), c.between(6, 20), c.between(1, 8)))
    kernel, strides, padding = c.pick(c.shape(2, 2), c.shape(2, 2), x.shape[1:3]), c.shape(2, 2, 3), c.pick(0, 1)
    size = [window(c, length, taps, 1, stride, padding) for length, taps, stride in zip(x.shape[1:3], kernel, strides)]
    return c.make([x], c.like(x, (x.shape[0], *size, x.shape[3])), "Pool2D", padding=padding, strideH=strides[0],
                  strideW=strides[1], filterHeight=kernel[0], filterWidth=kernel[1], **c.activation())


@maker("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def resize(c):
    x = c.tensor((c.pick(1, 2), *c.shape(2, 2, c.pick(2, 6, 30)), c.between(1, 3)))
    size = [c.pick(1, 2 * length, c.between(1, 40), c.between(1, 40)) for length in x.shape[1:3]]
    corners, centres = c.pick((False, False), (True, False), (False, True))
    return c.make([x, integers(size)], c.like(x, (x.shape[0], *size, x.shape[3])), camel(c.name),
                  alignCorners=corners, halfPixelCenters=centres)
