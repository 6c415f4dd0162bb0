"""Lowers IF and WHILE. Their subgraphs are written out in place. Variables are memory, and need no carrying."""

from collections.abc import Callable

from arena_compile.tflite.builder import Builder, join, tensor_type
from arena_compile.tflite.graphs import Graph, Op, Tensor
from arena_compile.tflite.lowerings import require

# Lowers the subgraph of some number on some inputs, and gives its outputs.
Call = Callable[[int, list[Tensor]], list[Tensor]]


def conform(b: Builder, values: list[Tensor], wanted: list[Tensor]) -> list[Tensor]:
    for value, tensor in zip(values, wanted, strict=True):
        require(not tensor.flaw, str(tensor.flaw))
        require((value.type, value.size) == (tensor.type, tensor.size), "its tensors change type or size")
    return [b.reshape(value, tensor.shape) for value, tensor in zip(values, wanted)]


def extract_condition(b: Builder, condition: Tensor) -> str:
    require((condition.type, condition.size) == ("bool", 1), "its condition must be one bool")
    return str(b.extract(b.reshape(condition, ())).name)


def operands(b: Builder, tensors: list[Tensor]) -> str:
    return b.typed(*tensors) if tensors else ""


def define_results(b: Builder, tensors: list[Tensor], text: str) -> list[Tensor]:
    results = [Tensor(tensor.type, tensor.shape) for tensor in tensors]
    b.declare(results)
    b.lines.append(f"{join(map(b.name, results))} = {text}" if results else text)
    return results


def lower_if(b: Builder, op: Op, call: Call) -> list[Tensor]:
    types = join(map(tensor_type, op.outputs))
    results = define_results(b, op.outputs, f"scf.if {extract_condition(b, op.inputs[0])} -> ({types}) {{")
    branches = [(op.options.thenSubgraphIndex, "} else {"), (op.options.elseSubgraphIndex, "}")]
    for number, ending in branches:
        b.lines += [f"scf.yield {operands(b, conform(b, call(number, op.inputs[1:]), results))}", ending]
    return results


def lower_while(b: Builder, op: Op, call: Call, body: Graph) -> list[Tensor]:
    # What the body hands on unchanged stays outside the loop, so that weights remain constants.
    carried = [index for index, tensor in enumerate(body.inputs)
               if body.outputs[index] is not tensor or any(tensor in inner.outputs for inner in body.ops)]
    starts = [op.inputs[index] for index in carried]

    def with_the_rest(values: list[Tensor]) -> list[Tensor]:
        return [dict(zip(carried, values)).get(index, tensor) for index, tensor in enumerate(op.inputs)]

    tested, current = ([Tensor(tensor.type, tensor.shape) for tensor in starts] for _ in range(2))
    b.declare(tested)
    types = join(map(tensor_type, starts))
    arguments = join(f"{b.name(inner)} = {b.name(outer)}" for inner, outer in zip(tested, conform(b, starts, starts)))
    results = define_results(b, starts, f"scf.while ({arguments}) : ({types}) -> ({types}) {{")
    goes_on = extract_condition(b, call(op.options.condSubgraphIndex, with_the_rest(tested))[0])
    b.lines += [f"scf.condition({goes_on}) {operands(b, tested)}", f"}} do {{ ^bb0({b.declare(current)}):"]
    updated = call(op.options.bodySubgraphIndex, with_the_rest(current))
    b.lines += [f"scf.yield {operands(b, conform(b, [updated[index] for index in carried], starts))}", "}"]
    return with_the_rest(results)
