"""Turns a TFLite model into an MLIR function on tensors, or names every op that stands in the way."""

from dataclasses import replace

import numpy as np

from arena_compile.tflite import (
    graphs,
    interpreters,
    lower_elementwise,
    lower_layers,
    lower_movement,
    lower_reductions,
    lower_resizing,
)
from arena_compile.tflite.builder import Builder, constant, join, tensor_type
from arena_compile.tflite.graphs import Graph, Op, Tensor, Unsupported
from arena_compile.tflite.lowerings import LOWERINGS, find_lowering, require
from arena_compile.tools import Error

# Importing these fills the table of lowerings.
FAMILIES = (lower_elementwise, lower_layers, lower_movement, lower_reductions, lower_resizing)
LONGEST_SHAPE = 16  # Elements, with room for a table of paddings.


def lower_while(b: Builder, model: list[Graph], op: Op) -> list[Tensor]:
    def lower_region(number: int) -> list[Tensor]:
        refusals = lower_graph(b, model, model[number])
        require(not refusals, f"in subgraph {number}, " + "; ".join(refusals))
        return model[number].outputs

    test, body = model[op.options.condSubgraphIndex], model[op.options.bodySubgraphIndex]
    results, types = [Tensor(tensor.type, tensor.shape) for tensor in op.inputs], join(map(tensor_type, op.inputs))
    require(all(join(map(tensor_type, state)) == types for state in (test.inputs, body.inputs, body.outputs)),
            "its tensors change shape")
    b.declare(results + test.inputs)
    starts = join(f"{b.name(inner)} = {b.name(outer)}" for inner, outer in zip(test.inputs, op.inputs))
    b.lines.append(f"{join(map(b.name, results))} = scf.while ({starts}) : ({types}) -> ({types}) {{")
    goes_on = b.extract(b.reshape(lower_region(op.options.condSubgraphIndex)[0], ()))
    b.lines += [f"scf.condition({goes_on.name}) {b.typed(*test.inputs)}", f"}} do {{ ^bb0({b.declare(body.inputs)}):"]
    b.lines.append(f"scf.yield {b.typed(*lower_region(op.options.bodySubgraphIndex))} }}")
    return results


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


def lower_op(b: Builder, model: list[Graph], op: Op) -> None:
    results = lower_while(b, model, op) if op.name == "WHILE" else fold(op) or find_lowering(op)(b, op)
    for output, result in zip(op.outputs, results if isinstance(results, list) else [results], strict=True):
        require(result.type == output.type, f"its output is {output.type}, and not {result.type}")
        b.bind(output, b.reshape(result, output.shape))


def find_live_ops(graph: Graph) -> list[tuple[int, Op]]:
    """The ops that an output depends on, with their numbers. A custom op may have other effects."""
    needed, live = set(graph.outputs), []
    for index, op in reversed(list(enumerate(graph.ops))):
        if op.name == "CUSTOM" or needed.intersection(op.outputs):
            needed.update(op.inputs)
            live.append((index, op))
    return live[::-1]


def lower_graph(b: Builder, model: list[Graph], graph: Graph) -> list[str]:
    """Gives a line for each op that is refused."""
    refusals = []
    for index, op in find_live_ops(graph):
        try:
            lower_op(b, model, op)
            continue
        except Unsupported as error:
            reason = str(error)
        except (ArithmeticError, AttributeError, IndexError, RecursionError, TypeError, ValueError):
            reason = "its tensors and options do not fit together"
        name = f"custom op {op.custom_code!r}" if op.name == "CUSTOM" else op.name
        refusals.append(f"op {index}, {name}: {reason}")
        b.declare(op.outputs)
    return refusals


def check_port(tensor: Tensor, role: str, index: int) -> list[str]:
    flaw = tensor.flaw or (None if tensor.size else "it is empty")
    return [f"{role} {index}: {flaw}"] if flaw else []


def import_model(file: bytes, function: str) -> bytes:
    model, b = graphs.read(file), Builder()
    graph = model[0]
    arguments = b.declare(graph.inputs)
    refusals = lower_graph(b, model, graph)
    for role, tensors in [("input", graph.inputs), ("output", graph.outputs)]:
        refusals += [line for index, tensor in enumerate(tensors) for line in check_port(tensor, role, index)]
    if signatures := [name for other in model[1:] for name in other.signatures]:
        refusals.append(f"signatures {join(map(repr, signatures))}: only a model with one signature is supported")
    if len(set(graph.inputs)) < len(graph.inputs):
        refusals.append("it lists an input twice")
    if not graph.outputs or any(tensor.data is None and tensor not in b.names for tensor in graph.outputs):
        refusals.append("it lacks an output")
    if refusals:
        raise Error("\n  ".join(["cannot compile this model:", *refusals]))
    b.lines.append(f"return {b.typed(*graph.outputs)}")
    return "\n".join([f"func.func @{function}({arguments}) -> ({join(map(tensor_type, graph.outputs))}) {{",
                      *b.constants, *b.lines, "}\n"]).encode()
