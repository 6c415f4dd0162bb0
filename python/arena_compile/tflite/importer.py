"""Turns a TFLite model into MLIR functions on tensors, or names every op that stands in the way."""

import re
from dataclasses import replace

from arena_compile.interface import Signature, Source, name_function, quote
from arena_compile.tflite import graphs
from arena_compile.tflite.builder import join, tensor_type
from arena_compile.tflite.control_flow import operands
from arena_compile.tflite.custom import CustomOps
from arena_compile.tflite.functions import Function, Module
from arena_compile.tflite.graphs import MISFITS, Graph, Tensor
from arena_compile.tools import Error


def to_string(text: str) -> str:
    return '"' + re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%02X" % match[0][0], text.encode()).decode() + '"'


def check_ports(graph: Graph, number: int) -> list[str]:
    refusals = [f"{role} {index}: {tensor.flaw or 'it is empty'}"
                for role, tensors in [("input", graph.inputs), ("output", graph.outputs)]
                for index, tensor in enumerate(tensors) if tensor.flaw or not tensor.size]
    if len(set(graph.inputs)) < len(graph.inputs):
        refusals.append("it lists an input twice")
    known = {*graph.inputs, *(tensor for op in graph.ops for tensor in op.outputs)}
    if not (graph.outputs or graph.ops) or any(x.data is None and not x.is_variable and x not in known
                                               for x in graph.outputs):
        refusals.append("it lacks an output")
    return [f"subgraph {number}, " * bool(number) + refusal for refusal in refusals]


class Definition(Function):
    """A public function. Its text has to wait until all variables are known."""

    def __init__(self, module: Module, name: str, inputs: list[Tensor]):
        super().__init__(module)
        self.name, self.inputs = name, [replace(tensor) for tensor in inputs]
        self.outputs: list[Tensor] = []
        self.parameters = [f"{self.b.declare([tensor])} {module.locate(f'input {index} {quote(tensor.name)}')}"
                           for index, tensor in enumerate(self.inputs)]

    def add_graph(self, number: int) -> list[Tensor]:
        try:
            return self.call(number, self.inputs)
        except MISFITS as error:
            self.module.refusals[number, -1] = f"subgraph {number}: {graphs.explain(error)}"
            return []

    def format(self) -> list[str]:
        state, views = self.variables.declare()
        results = join(map(tensor_type, self.outputs))
        ending = f'return {operands(self.b, self.outputs)} loc("an output")'
        return [f"func.func @{self.name}({join(self.parameters + state)}) -> ({results}) {{",
                *self.b.constants, *views, *self.b.lines, ending, f'}} loc("{self.name}")']


def import_model(file: bytes, name: str) -> Source:
    """The functions are NAME_invoke, one more for each further signature, and NAME_reset."""
    module = Module(graphs.read(file), CustomOps(name))
    signatures: list[Signature] = []
    definitions, refusals = [], []
    for number, keys in graphs.list_signatures(module.graphs):
        graph = module.graphs[number]
        function = name_function(f"{name}_invoke", (keys.key or b"") if signatures else b"",
                                 [other.function for other in signatures])
        definitions.append(Definition(module, function, graph.inputs))
        outputs = definitions[-1].outputs = definitions[-1].add_graph(number)
        signatures.append(Signature(function, keys.key, [x.describe(keys.inputs.get(x)) for x in graph.inputs],
                                    [y.describe(keys.outputs.get(old)) for y, old in zip(outputs, graph.outputs)]))
        refusals += check_ports(graph, number)

    reset = Definition(module, f"{name}_reset", [])
    reset.has_used_resources = True  # So an initializer cannot have one of its own.
    for number in module.initializers:
        reset.add_graph(number)
    initializers, reset.b.lines = reset.b.lines, []
    module.variables.fill(reset.b)
    reset.b.lines += initializers

    if refusals := [refusal for _, refusal in sorted(module.refusals.items())] + refusals:
        raise Error("\n  ".join(["cannot compile this model:", *refusals]))
    lines = [f"{alias} = loc({to_string(text)})" for text, alias in module.locations.items()]
    lines += [line for definition in [*definitions, reset] for line in definition.format()]
    signatures = [replace(signature, takes_state=bool(module.variables.fillers)) for signature in signatures]
    return Source("\n".join([*lines, *module.custom_ops.declarations, ""]).encode(), signatures,
                  list(module.custom_ops.functions.values()), module.departs_from_shapes)
