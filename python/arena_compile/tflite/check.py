"""Compares a compiled model with TFLite's own interpreters, over several calls on random inputs."""

from typing import Any

import numpy as np

from arena_compile import frontend, host, tools
from arena_compile.tflite import graphs, interpreters
from arena_compile.tflite.graphs import Graph, Tensor

NUM_CALLS = 12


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


def compare(got: bytes, wanted: Any, is_micro: bool) -> tuple[float, float]:
    """The largest difference, and the largest that is allowed."""
    if len(got) != wanted.nbytes:
        return np.inf, 0
    ours, theirs = np.frombuffer(got, wanted.dtype).astype(float), wanted.ravel().astype(float)
    differs = (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))
    largest = np.nan_to_num(np.abs(ours[differs] - theirs[differs]), nan=np.inf).max(initial=0)
    if wanted.dtype.kind == "f":
        return largest, 1e-4 * np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
    # TFLite's reference kernels round some quantized ops otherwise than TFLite Micro's.
    return largest, 0 if is_micro or wanted.dtype.name not in ("int8", "uint8", "int16") else 1


def check(model: frontend.Model, file: bytes) -> str:
    """Says how close the outputs are. It is an error if they differ."""
    graph, rng = graphs.read(file)[0], np.random.default_rng(0)
    calls = [[make_input(graph, tensor, call, rng) for tensor in graph.inputs] for call in range(NUM_CALLS)]
    reference = interpreters.run(file, calls, len(graph.outputs))
    if not reference:
        raise tools.Error("neither TFLite Micro nor TFLite's reference kernels run the model")
    name = "TFLite Micro" if reference.is_micro else "TFLite's reference kernels"
    results = host.invoke(model, [[values.tobytes() for values in inputs] for inputs in calls])
    largest = 0.0
    for call, outputs in enumerate(zip(results, reference.outputs)):
        for index, (got, wanted) in enumerate(zip(*outputs, strict=True)):
            difference, allowed = compare(got, wanted, reference.is_micro)
            if difference > allowed:
                raise tools.Error(f"in call {call + 1}, output {index} differs from {name} by {difference:g}")
            largest = max(largest, difference)
    return f"Largest difference from {name} in {NUM_CALLS} calls: {largest:g}"
