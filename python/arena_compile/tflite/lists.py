"""Finds where a loop stores an item in a list, as a recurrent layer does with each step's output.

The converter writes that with two slices whose sizes change from step to step:

    CONCATENATION(SLICE(list, [0, 0...], [i, -1...]), item, SLICE(list, [i + 1, 0...], [-1, -1...]))
"""

import contextlib

import numpy as np

from arena_compile.tflite.graphs import MISFITS, Graph, Op, Tensor, find_producers, have_one_encoding


def is_all(tensor: Tensor, value: int) -> bool:
    return tensor.data is not None and bool(np.all(tensor.data == value))


def match_store(op: Op, producers: dict[Tensor, Op]) -> list[Tensor] | None:
    """The inputs of a DYNAMIC_UPDATE_SLICE that does the same. It takes [i, -1...] for [i, 0...]."""

    def trace(tensor: Tensor, name: str) -> list[Tensor]:
        source = producers[tensor]
        if source.name != name or getattr(source.options, "fusedActivationFunction", None):
            raise LookupError(name)
        return source.inputs

    before, item, after = trace(op.outputs[0], "CONCATENATION")
    (whole, zeros, sizes), (same, starts, to_the_end) = trace(before, "SLICE"), trace(after, "SLICE")
    (count, other_sizes), (start, other_starts) = trace(sizes, "CONCATENATION"), trace(starts, "CONCATENATION")
    index, one = trace(trace(start, "RESHAPE")[0], "ADD")
    constants = [(zeros, 0), (other_sizes, -1), (other_starts, 0), (to_the_end, -1), (one, 1)]
    is_store = (whole is same and trace(count, "RESHAPE")[0] is index and count.size == start.size == 1
                and all(is_all(*pair) for pair in constants) and have_one_encoding(whole, *op.tensors)
                and not (whole.is_variable or index.is_variable)
                and op.options.axis == 0 and item.shape == (1, *whole.shape[1:]))
    return [whole, item, sizes] if is_store else None


def rewrite_stores(graph: Graph) -> None:
    producers = find_producers(graph)
    for op in graph.ops:
        with contextlib.suppress(*MISFITS):
            if op.name == "CONCATENATION" and (inputs := match_store(op, producers)):
                op.name, op.inputs, op.options = "DYNAMIC_UPDATE_SLICE", inputs, None
