"""What the makers of random ops share."""

import numpy as np

from arena_compile.tflite import interpreters
from arena_compile.tflite.graphs import Graph, Op, Tensor, make, write

MAKERS = {}


class Case:
    """Draws the parts of one op whose data has the given type."""

    def __init__(self, name, type, seed):
        self.name, self.type, self.seed, self.title = name, type, seed, f"{name} on {type}, seed {seed}"
        self.rng = np.random.default_rng([seed, *f"{name} {type}".encode()])
        self.is_quantized = type in ("int8", "uint8", "int16")
        # The values that an input may take, where the op is not defined on all.
        self.domains = {}
        self.oddities = []  # Strewn among the floats that are drawn.
        self.given = {}  # The inputs that have one value.
        self.op = MAKERS[name](self)

    def draw_calls(self, graph):
        """The inputs of one call, or of several if the op has state."""
        return [[self.given[tensor] if tensor in self.given else self.values(tensor) for tensor in graph.inputs]
                for _ in range(8 if any(tensor.is_variable for tensor in self.op.tensors) else 1)]

    def runs_on_micro(self):
        graph = Graph.around([self.op])
        return interpreters.attempt(interpreters.run_micro, write([graph]), self.draw_calls(graph)[:1], 1)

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
            low, high = (int(np.clip(end, limits.min, limits.max)) for end in self.domains.get(tensor, (-32768, 32767)))
            values = self.rng.integers(low, high + 1, tensor.shape)
            special = self.rng.choice([low, high, tensor.zero_point], tensor.shape)
        values = np.where(self.rng.random(tensor.shape) < 0.1, special, values).clip(low, high)
        if self.oddities and tensor.is_float:
            odd = self.rng.choice(self.oddities, tensor.shape)
            values = np.where(self.rng.random(tensor.shape) < 0.02, odd, values)
        return np.array(values, tensor.type)

    def constant(self, tensor):
        tensor.data = self.values(tensor)
        return tensor

    def make(self, inputs, outputs, table=None, **options):
        outputs = outputs if isinstance(outputs, list) else [outputs]
        # A file may leave out a table whose fields are all zero.
        if table and not any(map(np.any, options.values())) and self.seed % 2:
            table = None
        return Op(self.name, inputs, outputs, table and make(f"{table}Options", **options))

    def activation(self):
        is_refused = (self.name, self.type) == ("ADD", "int32")
        return {"fusedActivationFunction": 0 if is_refused else self.pick(0, 0, 1, 2, 3, self.pick(4, 5))}


def integers(values, type="int32"):
    data = np.array(values, type)
    return Tensor(type, data.shape, data=data)


def maker(names):
    def register(function):
        MAKERS.update(dict.fromkeys(names.split(), function))
    return register


def camel(name):
    return name.title().replace("_", "")
