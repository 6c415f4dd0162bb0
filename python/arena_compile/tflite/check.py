"""Compares a compiled model with TFLite's own interpreters, over several calls on random inputs."""

from typing import Any

import numpy as np

from arena_compile import frontend, host
from arena_compile.tflite import graphs, interpreters
from arena_compile.tflite.graphs import Graph, Tensor
from arena_compile.tools import Error

NUM_CALLS = 12
INTERPRETERS = {True: "TFLite Micro", False: "TFLite's reference kernels"}  # By `is_micro`.


def get_range(graph: Graph, tensor: Tensor, call: int) -> tuple[float, float]:
    """Floats leave the range that the model was calibrated on: a little in most calls, and far in some."""
    if tensor.is_float:
        for op in graph.ops:
            if op.name == "QUANTIZE" and op.inputs[0] is tensor:
                result, excess = op.outputs[0], (1.2, 1.2, 4)[call % 3]
                limits = np.iinfo(result.type)
                low, high = ((excess * end - result.zero_point) * result.scale for end in (limits.min, limits.max))
                return min(low, -0.1 * high), high
        return ((0, 1), (-2, 2), (-20, 20))[call % 3]
    if tensor.type == "bool":
        return 0, 2
    if np.iinfo(tensor.type).bits <= 16:
        return np.iinfo(tensor.type).min, np.iinfo(tensor.type).max + 1
    # A wide integer that is not quantized is most likely an index.
    return (-(2**20), 2**20) if tensor.is_quantized else (0, 4)


def make_input(graph: Graph, tensor: Tensor, call: int, rng: Any) -> Any:
    unit = rng.random(tensor.shape)
    if call % 2 and len(tensor.shape) == 4:
        # Pooling makes all noise look alike, so every other image has patches.
        rows, columns = (np.arange(size) * 5 // size for size in tensor.shape[1:3])
        unit = 0.1 * unit + 0.9 * rng.random((5, 5, tensor.shape[3]))[np.ix_(rows, columns)]
    low, high = get_range(graph, tensor, call)
    values = low + unit * (high - low)
    return np.array(values if tensor.is_float else np.floor(values), tensor.type)


def get_step(graph: Graph, output: Tensor) -> float:
    """The distance between the values of a float that the model has dequantized."""
    sources = (op.inputs[0] for op in graph.ops if op.name == "DEQUANTIZE" and output in op.outputs)
    return float(max((scale for source in sources for scale in source.scales), default=0))


def compare(got: bytes, wanted: Any, is_micro: bool, step: float = 0) -> tuple[float, float]:
    """The largest difference, and the largest that is allowed."""
    if len(got) != wanted.nbytes:
        return np.inf, 0
    ours, theirs = np.frombuffer(got, wanted.dtype).astype(float), wanted.ravel().astype(float)
    differs = (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))
    largest = np.nan_to_num(np.abs(ours[differs] - theirs[differs]), nan=np.inf).max(initial=0)
    # TFLite's reference kernels round some quantized ops otherwise than TFLite Micro's.
    allowed = 0 if is_micro else 1 if wanted.dtype.name in ("int8", "uint8", "int16") else step
    if wanted.dtype.kind == "f":
        allowed += 1e-4 * np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
    return largest, allowed


def compare_call(graph: Graph, got: list[bytes], wanted: dict[Tensor, Any], is_micro: bool, call: str) -> float:
    largest = 0.0
    for index, (y, ours) in enumerate(zip(graph.outputs, got, strict=True)):
        difference, allowed = compare(ours, wanted[y], is_micro, get_step(graph, y)) if y in wanted else (0, 0)
        if difference > allowed:
            raise Error(f"in {call}, output {index} differs from {INTERPRETERS[is_micro]} by {difference:g}")
        largest = max(largest, difference)
    return largest


def check_first_graph(instance: host.Instance, file: bytes, graph: Graph, rng: Any) -> str:
    calls = [[make_input(graph, tensor, call, rng) for tensor in graph.inputs] for call in range(NUM_CALLS)]
    # TFLite Micro takes the file's shapes at their word.
    reference = interpreters.run(file, calls, len(graph.outputs), not instance.plan.source.departs_from_shapes)
    if not reference:
        raise Error("neither TFLite Micro nor TFLite's reference kernels run the model")
    largest = 0.0
    for when in ["", " after a reset"] if instance.plan.entries[0].state else [""]:
        for call, (inputs, wanted) in enumerate(zip(calls, reference.outputs), 1):
            got = instance.call([values.tobytes() for values in inputs])
            largest = max(largest, compare_call(graph, got, dict(zip(graph.outputs, wanted)), reference.is_micro,
                                                f"call {call}{when}"))
        instance.reset()
    return f"Largest difference from {INTERPRETERS[reference.is_micro]} in {NUM_CALLS} calls: {largest:g}"


def check_signatures(instance: host.Instance, file: bytes, model: list[Graph], rng: Any) -> str:
    """Calls them in a random order, since they share their state."""
    signatures = [(index, model[number], keys) for index, (number, keys) in enumerate(graphs.list_signatures(model))
                  if keys.key is not None]
    order = [signatures[index] for index in rng.permutation(NUM_CALLS * len(signatures)) % len(signatures)]
    calls = [{x: make_input(graph, x, call, rng) for x in graph.inputs} for call, (_, graph, _) in enumerate(order)]

    def text(key: bytes | None) -> str:
        return (key or b"").decode(errors="replace")

    results = interpreters.attempt(interpreters.run_signatures, file, [
        (text(keys.key), {text(keys.inputs.get(x)): values for x, values in inputs.items()})
        for (_, _, keys), inputs in zip(order, calls)])
    if not results:
        raise Error("TFLite's reference kernels do not run the model's signatures")
    largest = 0.0
    for call, ((index, graph, keys), inputs, wanted) in enumerate(zip(order, calls, results), 1):
        got = instance.call([values.tobytes() for values in inputs.values()], index)
        largest = max(largest, compare_call(graph, got, {y: wanted[text(key)] for y, key in keys.outputs.items()},
                                            False, f"call {call}, of {instance.plan.entries[index].function}"))
    return f"Largest difference from {INTERPRETERS[False]} in {len(calls)} calls of all signatures: {largest:g}"


def check(compiled: frontend.Model, file: bytes) -> str:
    """Says how close the outputs are. It is an error if they differ."""
    if compiled.plan.source.custom_ops:
        raise Error("--check cannot run the model, since its custom ops are yours to supply")
    model, instance, rng = graphs.read(file), host.Instance(compiled), np.random.default_rng(0)
    lines = [check_first_graph(instance, file, model[0], rng)]
    if len(compiled.plan.entries) > 1:
        lines.append(check_signatures(instance, file, model, rng))
    return "\n".join(lines)
