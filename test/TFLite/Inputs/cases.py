"""Makes random models of one op, over its types, options, ranks and quantization."""

import numpy as np

from arena_compile.tflite.graphs import Op, Tensor, make

MAKERS = {}


class Case:
    """Draws the parts of one op whose data has the given type."""

    def __init__(self, name, type, seed):
        self.name, self.type = name, type
        self.rng = np.random.default_rng([seed, *f"{name} {type}".encode()])
        self.is_quantized = type in ("int8", "uint8", "int16")
        # The values that an input may take, where the op is not defined on all.
        self.domains = {}
        self.op = MAKERS[name](self)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def shape(self, least_rank=1, most_rank=4, longest=6):
        return tuple(self.between(1, longest) for _ in range(self.between(least_rank, most_rank)))

    def long_shape(self):
        """Enough elements to meet a rare rounding."""
        return self.pick((4000,), (40, 100), (2, 50, 40), (1, 20, 25, 8))

    def tensor(self, shape, type=None, span=None):
        """A quantized tensor covers about `span` real units."""
        type = type or self.type
        if type not in ("int8", "uint8", "int16"):
            return Tensor(type, tuple(shape))
        limits = np.iinfo(type)
        span = span or 2 ** self.rng.uniform(0, 5)
        # Powers of two make ties common.
        scale = self.pick(*span * self.rng.uniform(0.7, 1.4, 2), 2 ** round(np.log2(span)))
        zero_point = 0 if type == "int16" else self.pick(limits.min, *self.rng.integers(limits.min, limits.max, 3))
        return Tensor(type, tuple(shape), [np.float32(scale / 2**limits.bits)], [int(zero_point)])

    def like(self, tensor, shape=None):
        return Tensor(tensor.type, tuple(map(int, tensor.shape if shape is None else shape)),
                      tensor.scales, tensor.zero_points)

    def fixed(self, shape, span, is_signed):
        """The quantization that TFLite prescribes for results in [0, span) or [-span / 2, span / 2)."""
        if not self.is_quantized:
            return self.tensor(shape)
        if self.type == "int16":
            return Tensor(self.type, shape, [2**-15], [0])
        return Tensor(self.type, shape, [span / 256], [np.iinfo(self.type).min + 128 * is_signed])

    def values(self, tensor):
        """Values over the tensor's whole range, with its extremes and with ties."""
        if tensor.type == "bool":
            return self.rng.random(tensor.shape) < 0.5
        if tensor.type.startswith("float"):
            low, high = self.domains.get(tensor, (-8, 8))
            values = self.rng.uniform(low, high, tensor.shape)
            special = np.round(values * 2) / 2
        else:
            limits = np.iinfo(tensor.type)
            low, high = self.domains.get(tensor, (max(limits.min, -32768), min(limits.max, 32767)))
            values = self.rng.integers(low, high + 1, tensor.shape)
            special = self.rng.choice([low, high, tensor.zero_point], tensor.shape)
        return np.array(np.where(self.rng.random(tensor.shape) < 0.1, special, values).clip(low, high), tensor.type)

    def constant(self, tensor):
        tensor.data = self.values(tensor)
        return tensor

    def make(self, inputs, outputs, table=None, **options):
        outputs = outputs if isinstance(outputs, list) else [outputs]
        return Op(self.name, inputs, outputs, table and make(f"{table}Options", **options))

    def activation(self):
        return {"fusedActivationFunction": 0 if self.type in ("int32", "int64") else self.pick(0, 0, 1, 2, 3)}


def integers(values, type="int32"):
    data = np.array(values, type)
    return Tensor(type, data.shape, data=data)


def maker(names):
    def register(function):
        MAKERS.update(dict.fromkeys(names.split(), function))
    return register


def camel(name):
    return name.title().replace("_", "")


# Elementwise ops


@maker("ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGICAL_NOT NEG RELU RELU6 RELU_0_TO_1 "
       "RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT SQUARE ZEROS_LIKE")
def unary(c):
    x = c.tensor(c.long_shape())
    if c.name in ("LOG", "RSQRT", "SQRT"):
        c.domains[x] = (x.zero_point, np.iinfo(c.type).max) if c.is_quantized else (0.01, 100)
    y = c.like(x) if c.name == "ZEROS_LIKE" else c.pick(c.like(x), c.tensor(x.shape), c.tensor(x.shape))
    if c.type == "int16" and (c.name == "NEG" or (c.name == "ABS" and c.pick(False, True))):
        x, y = Tensor(c.type, x.shape), Tensor(c.type, x.shape)
    if c.name == "LEAKY_RELU":
        return c.make([x], y, "LeakyRelu", alpha=c.pick(0.01, 0.2, 0.5, 1.5, 0.0, -0.3))
    return c.make([x], y, "Gelu", approximate=c.pick(False, True)) if c.name == "GELU" else c.make([x], y)


@maker("LOGISTIC TANH")
def squash(c):
    x = c.tensor(c.long_shape(), span=c.pick(0.5, 3, 8, 16, 16, 40, 200))
    c.domains = {} if c.is_quantized else {x: c.pick((-8, 8), (-200, 200), (-0.01, 0.01))}
    return c.make([x], c.fixed(x.shape, 2 if c.name == "TANH" else 1, c.name == "TANH"))


@maker("SOFTMAX LOG_SOFTMAX L2_NORMALIZATION")
def normalize(c):
    x = c.tensor(c.pick((300, 2), (2, 40, 10), (1, 3, 5, 70), (600,), (4, 1)), span=c.pick(2, 10, 30, 200))
    c.domains = {} if c.is_quantized else {x: c.pick((-8, 8), (-200, 200), (-1e-8, 1e-8))}
    if c.name == "L2_NORMALIZATION":
        return c.make([x], c.fixed(x.shape, 2, True), "L2Norm")
    if c.name == "LOG_SOFTMAX":
        return c.make([x], Tensor(c.type, x.shape, [1 / 16], [127]) if c.is_quantized else c.like(x))
    y = c.fixed(x.shape, 1, False)
    if c.type == "int8":
        y = c.pick(y, y, y, Tensor("int16", x.shape, [2**-16], [-32768]))
    return c.make([x], y, "Softmax", beta=c.pick(1.0, 1.0, 0.5, 2.0))


def broadcast(c, count):
    shape = c.pick(c.long_shape(), c.long_shape(), c.shape(0, 5))
    others = [c.pick(shape, shape, (), shape[-1:], tuple(c.pick(1, size) for size in shape)) for _ in range(count - 1)]
    shapes = [shape, *others]
    return shape, [shapes[index] for index in c.rng.permutation(count)]


@maker("ADD SUB MUL DIV FLOOR_DIV FLOOR_MOD SQUARED_DIFFERENCE POW ATAN2 BITWISE_XOR RIGHT_SHIFT LOGICAL_AND "
       "LOGICAL_OR MAXIMUM MINIMUM EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL")
def binary(c):
    shape, shapes = broadcast(c, 2)
    a, b = map(c.tensor, [shape, shape] if c.name == "ATAN2" else shapes)
    y = c.tensor(shape, span=c.pick(None, 100))
    if c.name in ("MAXIMUM", "MINIMUM") and c.pick(False, True):
        b, y = c.like(a, b.shape), c.like(a, shape)
    if c.name.endswith(("EQUAL", "LESS", "GREATER")):
        b, y = c.pick(b, b, c.like(a, b.shape)), Tensor("bool", shape)
    if c.name in ("DIV", "FLOOR_DIV", "FLOOR_MOD"):
        c.domains[b] = (b.zero_point + 1, np.iinfo(c.type).max) if c.is_quantized else c.pick((1, 9), (-9, -1))
    if c.name == "POW":
        c.domains = {a: (0, 5), b: (0, 4)}
    if c.name == "RIGHT_SHIFT":
        c.domains[b] = (0, 7)
    if c.pick(False, False, True):
        c.constant(c.pick(a, b))
    if (c.name, c.type) == ("ADD", "int16") and c.pick(False, False, False, True):
        return c.make([Tensor(c.type, a.shape), Tensor(c.type, b.shape)], Tensor(c.type, shape), "Add")
    if c.name in ("ADD", "SUB", "MUL", "DIV"):
        options = {"potScaleInt16": False} if c.name in ("ADD", "SUB") else {}
        return c.make([a, b], y, camel(c.name), **c.activation(), **options)
    return c.make([a, b], y)


@maker("ADD_N")
def add_n(c):
    x = c.tensor(c.long_shape())
    return c.make([c.like(x) for _ in range(c.between(2, 4))], c.tensor(x.shape))


@maker("BUCKETIZE")
def bucketize(c):
    x = c.tensor(c.long_shape())
    c.domains[x] = (-8, 8)
    return c.make([x], Tensor("int32", x.shape), "Bucketize", boundaries=sorted(c.rng.integers(-12, 12, 5) / 2))


@maker("PRELU")
def prelu(c):
    x = c.tensor((1, 20, 25, 8))
    alpha = c.tensor(c.pick((8,), (1, 1, 8), (20, 25, 8), (1,)), "int8" if c.type == "int16" else c.type, 2)
    return c.make([x, c.constant(alpha)], c.tensor(x.shape))


@maker("SELECT SELECT_V2")
def select(c):
    shape, shapes = broadcast(c, 3)
    if c.name == "SELECT":
        shapes = [c.pick(shape, shape[:1]), shape, shape]
    y = c.tensor(shape)
    return c.make([Tensor("bool", shapes[0]), c.like(y, shapes[1]), c.like(y, shapes[2])], y)


@maker("QUANTIZE")
def quantize(c):
    x = c.tensor(c.long_shape())
    y = c.tensor(x.shape, c.pick("int8", "int8", "int16", "uint8"))
    if c.type == "int32":
        x.scales, x.zero_points = [2**-12 * c.rng.uniform(1, 2)], [0]
    elif c.is_quantized and c.pick(False, False, False, True):
        y = Tensor("int32", x.shape, [2**-14 * c.rng.uniform(1, 2)], [0])
    elif c.type == "float32":
        c.domains[x] = c.pick((-8, 8), (-40, 40), (-1e4, 1e4))
    return c.make([x], y)


@maker("DEQUANTIZE")
def dequantize(c):
    x = c.tensor(c.long_shape())
    return c.make([c.constant(x) if c.type == "float16" else x], Tensor("float32", x.shape))


@maker("FAKE_QUANT")
def fake_quant(c):
    x = c.tensor(c.long_shape())
    return c.make([x], c.like(x), "FakeQuant", min=c.pick(-3.1, 0), max=c.pick(4, 6.3), numBits=c.pick(4, 8, 16))


@maker("CAST")
def cast(c):
    shape = c.long_shape()
    types = ["bool", "float32", "int8", "int16", "int32", "int64", "uint8", "uint32"]
    x = c.pick(Tensor(c.type, shape), c.tensor(shape))
    y = Tensor(c.pick(*(type for type in types if type != c.type)), shape)
    if c.type == "float32":
        c.domains[x] = c.pick((-2, 2), (-300, 300), (-1e5, 1e5), (-1e10, 1e10), (-1e20, 1e20))
    return c.make([x], y)


# Ops with windows and weights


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
        wide = c.pick("int64", "int32") if c.name in ("CONV_2D", "FULLY_CONNECTED") else "int64"
        bias = Tensor(wide if c.type == "int16" else "int32", (channels,), scales * x.scale, [0] * count)
        c.domains[bias] = (-3000, 3000)
        span = float(x.scale) * 2 ** np.iinfo(c.type).bits * np.sqrt(np.prod(shape) / channels)
        y = c.tensor(output_shape, span=span * c.pick(1, 1, 1, 0.1, 0.001))
    c.constant(bias)
    return c.constant(weights), c.pick(bias, bias, None), y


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


@maker("AVERAGE_POOL_2D MAX_POOL_2D")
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


# Reductions


@maker("MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ALL REDUCE_ANY")
def reduce(c):
    x = c.tensor(c.pick(c.shape(), c.shape(2, 3, 20), (1, *c.shape(2, 2, 9), 200)))
    rank, keeps = len(x.shape), c.pick(False, True)
    axes = [1, 2] if x.shape[-1] == 200 else c.rng.permutation(rank)[: c.between(1, rank)]
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape) if keeps or axis not in axes]
    y = c.pick(c.like(x, shape), c.tensor(shape)) if c.name in ("MEAN", "SUM") else c.like(x, shape)
    if c.name == "REDUCE_PROD":
        c.domains[x] = (-1, 1) if c.type == "int32" else (0.9, 1.1)
    return c.make([x, integers([axis - c.pick(0, 0, rank) for axis in axes])], y, "Reducer", keepDims=keeps)


@maker("ARG_MAX ARG_MIN")
def arg_max(c):
    x = c.tensor(c.shape(longest=9))
    axis = c.between(-len(x.shape), len(x.shape) - 1)
    y = Tensor(c.pick("int32", "int32", "int64"), tuple(map(int, np.delete(x.shape, axis))))
    return c.make([x, integers(c.pick(axis, [axis]))], y, camel(c.name), outputType=2 if y.type == "int32" else 4)


# Ops that move data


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
    rows, index, masks = [], [], {"beginMask": 0, "endMask": 0, "shrinkAxisMask": 0}
    for axis, size in enumerate(x.shape):
        while True:
            start, stop, step = c.between(-size - 1, size), c.between(-size - 1, size + 1), c.pick(1, 1, 2, 3, -1, -2)
            flags = [c.pick(0, 0, 1), c.pick(0, 0, 1), 0]
            piece = slice(None if flags[0] else start, None if flags[1] else stop, step)
            if range(size)[piece]:
                break
        if c.pick(0, 0, 0, 1):
            start = piece = c.between(-size, size - 1)
            stop, step, flags = start + 1, 1, [0, 0, 1]
        rows.append((start, stop, step))
        index.append(piece)
        masks = {key: mask | flag << axis for (key, mask), flag in zip(masks.items(), flags)}
    y = c.like(x, np.empty(x.shape)[tuple(index)].shape)
    return c.make([x, *map(integers, zip(*rows))], y, "StridedSlice", **masks)


@maker("PAD PADV2 MIRROR_PAD")
def pad(c):
    x, mode = c.tensor(c.shape()), c.pick(0, 1)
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
