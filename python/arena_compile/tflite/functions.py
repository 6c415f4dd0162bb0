"""Lowers the ops of one function in turn, and collects the refusals."""

from dataclasses import dataclass, field, replace

import numpy as np

from arena_compile.interface import quote
from arena_compile.tflite import control_flow, graphs, in_place, interpreters, lists, state
from arena_compile.tflite.builder import Builder, constant
from arena_compile.tflite.custom import CustomOps
from arena_compile.tflite.graphs import LARGEST_TENSOR, MISFITS, Graph, Op, Tensor
from arena_compile.tflite.lowerings import LOWERINGS, OPEN_SHAPE, find_lowering, read_list, require

LONGEST_SHAPE = 16  # Elements, with room for a table of paddings.
DEEPEST_NESTING = 32
MOST_COPIES = 64  # Of one subgraph, which is written out for each op that calls it.
OPS_WITH_EFFECTS = ("ASSIGN_VARIABLE", "CALL_ONCE", "CUSTOM", "IF", "WHILE")


@dataclass
class Module:
    """What the functions of a model share."""

    graphs: list[Graph]
    custom_ops: CustomOps
    variables: state.State = field(default_factory=state.State)
    initializers: dict[int, None] = field(default_factory=dict)  # The subgraphs of CALL_ONCE.
    refusals: dict[tuple[int, int], str] = field(default_factory=dict)  # By subgraph and op.
    locations: dict[str, str] = field(default_factory=dict)  # The alias of each name.
    departs_from_shapes: bool = False

    def locate(self, name: str) -> str:
        return f"loc({self.locations.setdefault(name, f'#place{len(self.locations)}')})"


def fold(op: Op) -> list[Tensor] | None:
    """Has TFLite work out arithmetic on shapes, whose results later ops need as constants."""
    is_small = op.name in LOWERINGS and all(tensor.size <= LONGEST_SHAPE for tensor in op.outputs)
    if not (is_small or op.name in ("BROADCAST_ARGS", "RANGE")) or any(x and x.data is None for x in op.inputs):
        return None
    # The interpreters differ on these.
    if any(x.is_quantized or x.flaw for x in op.tensors) or getattr(op.options, "fusedActivationFunction", None):
        return None
    if any(x and x.is_float and np.isnan(x.data).any() for x in op.inputs):
        return None
    graph = Graph.around([replace(op, outputs=[replace(tensor, data=None) for tensor in op.outputs])])
    calls = interpreters.attempt(interpreters.run_lite, graphs.write([graph]), [[]])
    return calls and list(map(constant, calls[0]))


def settle_shapes(op: Op, original: Op) -> None:
    """Where the file leaves a length open it says 1, as is right for a batch. TFLite works out the true ones."""
    if op.name not in LOWERINGS or not any(y.is_dynamic for y in op.outputs) or any(x.flaw for x in op.tensors):
        return
    shapes = interpreters.attempt(interpreters.infer_shapes, graphs.write([Graph.around([op])]))
    require(shapes or all(not x or x.shape == old.shape for x, old in zip(op.inputs, original.inputs)), OPEN_SHAPE)
    for y, shape in zip(op.outputs, shapes or []):
        y.shape = shape if y.is_dynamic else y.shape
        require(y.size <= LARGEST_TENSOR, f"a tensor has over {LARGEST_TENSOR} elements")


def find_live_ops(graph: Graph) -> list[Op]:
    needed, live = set(graph.outputs), []
    for op in reversed(graph.ops):
        has_effects = op.name in OPS_WITH_EFFECTS or op.is_in_place or any(x.is_variable for x in op.tensors)
        if has_effects or needed.intersection(op.outputs):
            needed.update(op.inputs)
            live.append(op)
    return live[::-1]


def copy_graph(graph: Graph) -> Graph:
    """Lowering binds tensors to values, so each use of a subgraph needs its own. Weights and variables stay shared."""
    computed = [tensor for op in graph.ops for tensor in op.outputs if not tensor.is_variable]
    copies = {tensor: replace(tensor, data=None) for tensor in graph.inputs + computed}

    def look_up(tensors: list[Tensor]) -> list[Tensor]:
        return [copies.get(tensor, tensor) for tensor in tensors]

    ops = [replace(op, inputs=look_up(op.inputs), outputs=look_up(op.outputs)) for op in graph.ops]
    return Graph(ops, look_up(graph.inputs), look_up(graph.outputs))


class Function:
    def __init__(self, module: Module):
        self.module, self.variables, self.b = module, module.variables, Builder()
        self.keys: dict[Tensor, tuple[bytes, bytes]] = {}  # The resource that each handle names.
        self.callers: list[int] = []
        self.copies = [0] * len(module.graphs)
        self.has_used_resources = False

    def bind(self, tensor: Tensor, value: Tensor) -> None:
        require(value.type == tensor.type, f"it gives {value.type} for a tensor of {tensor.type}")
        if tensor.is_dynamic and tensor.size != value.size and len(tensor.shape) == len(value.shape):
            tensor.shape = value.shape
        if value in self.keys:
            self.keys[tensor] = self.keys[value]
        elif tensor.is_variable:
            state.write(self.b, self.variables.add(tensor), self.b.reshape(value, tensor.shape))
        else:
            self.b.bind(tensor, self.b.reshape(value, tensor.shape))

    def find_resource(self, handle: Tensor, value: Tensor) -> state.Resource:
        require(handle in self.keys, "its variable must come from VAR_HANDLE")
        self.has_used_resources = True
        return self.variables.find_resource(self.keys[handle], value)

    def lower_op(self, op: Op, position: tuple[int, int]) -> list[Tensor]:
        b = self.b
        match op.name:
            case "VAR_HANDLE":
                handle = Tensor("resource", ())
                self.keys[handle] = graphs.get_resource_key(op)
                return [handle]
            case "READ_VARIABLE":
                return [self.find_resource(op.inputs[0], op.outputs[0]).read(b)]
            case "ASSIGN_VARIABLE":
                resource, value = self.find_resource(*op.inputs), op.inputs[1]
                self.variables.note_assignment(resource, value)
                state.write(b, resource.variable, b.reshape(value, resource.shape))
                if value.data is None:  # Later ops read the variable, so that the value's buffer is free.
                    b.bind(value, b.reshape(resource.read(b), value.shape))
                return []
            case "CONCATENATION" if op.is_in_place:
                return [state.push(b, self.find_resource(*op.inputs).variable, op.inputs[1], op.options.axis)]
            case "DYNAMIC_UPDATE_SLICE" if op.is_in_place:
                variable = self.find_resource(op.inputs[0], op.outputs[0]).variable
                state.write(b, variable, op.inputs[1], read_list(b, op.inputs[2]))
                return [state.read(b, variable)]
            case "CALL_ONCE":
                # Only then does it make no difference that NAME_reset runs it.
                require(len(self.callers) == 1 and not self.has_used_resources,
                        "it must be in a signature's own graph, before any use of a variable")
                require(not self.find_graph(op.options.initSubgraphIndex).inputs, "its subgraph has inputs")
                self.module.initializers[op.options.initSubgraphIndex] = None
                return []
            case "IF":
                return control_flow.lower_if(b, op, self.call)
            case "WHILE":
                return control_flow.lower_while(b, op, self.call, self.find_graph(op.options.bodySubgraphIndex))
            case "CUSTOM":
                return self.module.custom_ops.lower(b, op, position)
            case "DENSIFY":  # Reading the file has done that.
                require(not op.inputs[0].flaw, str(op.inputs[0].flaw))
                return op.inputs
        results = fold(op) or find_lowering(op)(b, op)
        return results if isinstance(results, list) else [results]

    def read_variables(self, tensors: list[Tensor]) -> None:
        for tensor in tensors:
            if tensor and tensor.is_variable and not tensor.flaw:
                self.b.bind(tensor, state.read(self.b, self.variables.add(tensor)))

    def add_op(self, op: Op, position: tuple[int, int]) -> None:
        b, start, (number, index) = self.b, len(self.b.lines), position
        original = self.module.graphs[number].ops[index]
        layer = f"subgraph {number}, " * bool(number) + f"op {index}, {original.title}"
        try:
            self.read_variables(op.inputs)
            if not op.is_in_place:
                settle_shapes(op, original)
            results = self.lower_op(op, position)
            for tensor, value in zip(op.outputs, results, strict=True):
                self.bind(tensor, value)
        except MISFITS as error:
            self.module.refusals[position] = f"{layer}: {graphs.explain(error)}"
            b.declare(op.outputs)
        is_resized = any(y.shape != old.shape for y, old in zip(op.outputs, original.outputs))
        self.module.departs_from_shapes |= is_resized or op.name != original.name
        place = self.module.locate(f"{layer} -> {quote(op.outputs[0].name)}" if op.outputs else layer)
        # A line that opens a region does not end its op, and the ops of a subgraph have their places already.
        b.lines[start:] = [line if line.endswith(("{", ":")) or "loc(#" in line[-24:] else f"{line} {place}"
                           for line in b.lines[start:]]

    def find_graph(self, number: int) -> Graph:
        require(0 <= number < len(self.module.graphs), f"the file has no subgraph {number}")
        require(number not in self.callers, f"subgraph {number} calls itself")
        return self.module.graphs[number]

    def call(self, number: int, inputs: list[Tensor]) -> list[Tensor]:
        """Writes out a graph in place, and gives its outputs."""
        graph = copy_graph(self.find_graph(number))
        self.copies[number] += 1
        require(len(self.callers) < DEEPEST_NESTING, f"subgraphs are nested more than {DEEPEST_NESTING} deep")
        require(self.copies[number] <= MOST_COPIES, f"subgraph {number} is called from over {MOST_COPIES} places")
        for tensor, value in zip(graph.inputs, inputs, strict=True):
            self.bind(tensor, value)
        indices = {op: index for index, op in enumerate(graph.ops)}
        lists.rewrite_stores(graph)
        in_place.rewrite_updates(graph, self.variables)
        self.callers.append(number)
        for op in find_live_ops(graph):
            if len(self.callers) == 1:
                self.b.lines.append(f"// op {indices[op]}")
            self.add_op(op, (number, indices[op]))
        self.callers.pop()
        self.read_variables(graph.outputs)
        return graph.outputs
