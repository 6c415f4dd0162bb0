"""Compares seeded models with variables, branches and loops against the interpreters, over calls and after a reset."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from arena_compile import frontend
from arena_compile.settings import Settings
from arena_compile.tflite import graphs
from arena_compile.tflite.builder import constant
from arena_compile.tflite.check import check
from arena_compile.tflite.graphs import Graph, Keys, Op, Tensor, make
from arena_compile.tflite.importer import import_model

SHAPE = (2, 3, 2)
NUM_RESOURCES = 4


class Generator:
    """All values have one type and shape, so that any op can take any of them."""

    def __init__(self, seed, num_steps=24):
        self.rng = np.random.default_rng(seed)
        # TFLite's reference kernels, which alone run signatures, round int8 otherwise, and need initial values.
        self.type, self.num_signatures = [("int8", 1), ("float32", 2), ("int16", 1)][seed % 3]
        self.model = [None] * self.num_signatures
        initialized = range(NUM_RESOURCES if self.num_signatures > 1 else NUM_RESOURCES // 2)
        ops = []
        for number in initialized:
            ops.append(Op("ASSIGN_VARIABLE", [self.handle(ops, number), self.constant()], []))
        initializer = self.add_graph(ops, [], [])
        for number in range(self.num_signatures):
            ops = [Op("CALL_ONCE", [], [], make("CallOnceOptions", initSubgraphIndex=initializer))]
            inputs = [self.tensor(), self.tensor()]
            values = self.fill(ops, inputs, [self.handle(ops, index) for index in range(NUM_RESOURCES)], num_steps, 2)
            outputs = values[-6:]
            keys = Keys(b"key %d" % number, *({x: b"%d" % i for i, x in enumerate(xs)} for xs in (inputs, outputs)))
            self.model[number] = Graph(ops, inputs, outputs, [keys])

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def tensor(self, shape=SHAPE, **fields):
        quantization = {"int8": ([0.1], [-7]), "int16": ([0.1], [0])}.get(self.type, ())
        return Tensor(self.type, tuple(shape), *quantization, **fields)

    def constant(self):
        return self.tensor(data=self.rng.integers(-50, 50, self.pick([SHAPE, 1])).astype(self.type)
                           * np.ones(SHAPE, self.type))

    def add_graph(self, ops, inputs, outputs):
        self.model.append(Graph(ops, inputs, outputs))
        return len(self.model) - 1

    @staticmethod
    def add(ops, name, inputs, output, **options):
        table = make(name.title().replace("_", "") + "Options", **options)
        ops.append(Op(name, inputs, [output], table))
        return output

    def handle(self, ops, number):
        return self.add(ops, "VAR_HANDLE", [], Tensor("resource", ()), container="", sharedName=f"v{number}")

    def combine(self, ops, x, y, output=None):
        return self.add(ops, self.pick(["ADD", "SUB"]), [x, y], output or self.tensor())

    def cut(self, ops, x, starts, shape=SHAPE):
        bounds = [constant(np.int32(numbers)) for numbers in (starts, np.add(starts, shape), [1] * len(shape))]
        return self.add(ops, "STRIDED_SLICE", [x, *bounds], self.tensor(shape))

    def read(self, ops, handle):
        return self.add(ops, "READ_VARIABLE", [handle], self.tensor())

    def shift(self, ops, values, handles):
        """Mostly a ring, cut before or after it grows, and now and then something that only looks like one."""
        number = int(self.rng.integers(len(handles)))
        handle, axis = handles[number], number % len(SHAPE)
        step = np.eye(len(SHAPE), dtype=int)[axis]
        starts, is_cut_first = step * (self.rng.random() < 0.8), self.rng.random() < 0.5
        new, old = self.cut(ops, self.pick(values), 0 * step, np.where(step, 1, SHAPE)), self.read(ops, handle)
        kept = self.cut(ops, old, starts, SHAPE - step) if is_cut_first else old
        window = self.add(ops, "CONCATENATION", [kept, new], self.tensor(kept.shape + step), axis=axis)
        if self.rng.random() < 0.2:
            values.append(self.read(ops, handle))
        ops.append(Op("ASSIGN_VARIABLE", [handle, window if is_cut_first else self.cut(ops, window, starts)], []))
        values.append(self.combine(ops, self.cut(ops, window, 0 * step), self.pick([old, *values[-2:]])))

    def patch(self, ops, values, handle):
        """Overwrites part of a variable, as a cache does."""
        part, old = self.cut(ops, self.pick(values), [0, 0, 0], [1, 2, 2]), self.read(ops, handle)
        values += [old] * self.rng.integers(2)
        ops.append(Op("DYNAMIC_UPDATE_SLICE", [old, part, constant(self.rng.integers(-1, 3, 3, np.int32))],
                      [changed := self.tensor()]))
        ops.append(Op("ASSIGN_VARIABLE", [handle, changed], []))
        values.append(self.combine(ops, changed, values[-1]))

    def subgraph(self, values, depth):
        """It takes two values. A handle is passed to it, or else it makes its own."""
        ops, inputs = [], [self.tensor(), self.tensor(), Tensor("resource", ())]
        handles = [inputs[2], self.handle(ops, self.rng.integers(NUM_RESOURCES))]
        return ops, inputs, self.fill(ops, inputs[:2], handles, self.rng.integers(4), depth - 1)

    def branch(self, ops, values, handles, depth):
        first, second = (self.cut(ops, self.pick(values), [0, 0, index], [1, 1, 1]) for index in (0, 1))
        if self.type != "float32":
            first, second = (self.add(ops, "DEQUANTIZE", [x], Tensor("float32", x.shape)) for x in (first, second))
        condition = self.add(ops, "LESS", [first, second], Tensor("bool", first.shape))
        yes, no = (self.add_graph(inner, inputs, results[-1:])
                   for inner, inputs, results in (self.subgraph(values, depth) for _ in range(2)))
        return self.add(ops, "IF", [condition, *values[-2:], self.pick(handles)], self.tensor(),
                        thenSubgraphIndex=yes, elseSubgraphIndex=no)

    def loop(self, ops, values, handles, depth):
        inner, inputs, results = self.subgraph(values, depth)
        tested, outputs = ([Tensor("int32", ()), self.tensor(), self.tensor(), Tensor("resource", ())] for _ in "ab")
        counter, limit, test = Tensor("int32", ()), constant(np.int32(self.rng.integers(4))), []
        following = self.add(inner, "ADD", [counter, constant(np.int32(1))], Tensor("int32", ()))
        carried = self.combine(inner, results[-1], inputs[0])
        body = self.add_graph(inner, [counter, *inputs], [following, carried, *inputs[1:]])
        condition = self.add_graph(test, tested, [self.add(test, "LESS", [tested[0], limit], Tensor("bool", ()))])
        options = make("WhileOptions", condSubgraphIndex=condition, bodySubgraphIndex=body)
        ops.append(Op("WHILE", [constant(np.int32(0)), *values[-2:], self.pick(handles)], outputs, options))
        return outputs[1]

    def fill(self, ops, inputs, handles, count, depth):
        """Gives the values, which end with the newest."""
        values = list(inputs)
        kinds = ["add", "read", "assign", "shift", "patch", "variable"] + ["if", "while"] * (depth > 0)
        for kind in self.rng.choice(kinds, count):
            if kind == "add":
                values.append(self.combine(ops, values[-1], self.pick([*values, self.constant()])))
            elif kind == "read":
                values.append(self.read(ops, self.pick(handles)))
            elif kind == "assign":
                ops.append(Op("ASSIGN_VARIABLE", [self.pick(handles), self.pick(values)], []))
            elif kind == "shift":
                self.shift(ops, values, handles)
            elif kind == "patch":
                self.patch(ops, values, self.pick(handles))
            elif kind == "variable" and self.num_signatures == 1:
                variable = self.tensor(is_variable=True)
                values.append(self.combine(ops, variable, self.pick(values)))
                self.combine(ops, values[-1], self.pick(values), variable)
            elif kind in ("if", "while"):
                values.append((self.branch if kind == "if" else self.loop)(ops, values, handles, depth))
        if depth == 2:  # So that every value counts, and every resource is assigned, as TFLite Micro requires.
            for value in list(values):
                values.append(self.combine(ops, value, values[-1]))
            for handle in handles:
                ops.append(Op("ASSIGN_VARIABLE", [handle, self.combine(ops, self.read(ops, handle), inputs[0])], []))
        return values


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("seeds", type=int, nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(args.plugin, Path(scratch))
        for seed in args.seeds:
            file = graphs.write(Generator(seed).model)
            model = frontend.compile_model(import_model(file, "model"), "model", settings)
            print(f"seed {seed}:", check(model, file))


if __name__ == "__main__":
    main()
