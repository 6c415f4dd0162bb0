"""Finds the variables that a streaming model shifts, so that they can be shifted in place.

    old = READ_VARIABLE(v); window = CONCATENATION(old, new); ASSIGN_VARIABLE(v, the end of window)

If `v` has room for the whole window, pushing `new` into it does all three, and the window needs no buffer.
"""

import collections
import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arena_compile.tflite.builder import Builder, constant
from arena_compile.tflite.graphs import MISFITS, Graph, Op, Tensor, get_resource_key
from arena_compile.tflite.lowerings import find_lowering
from arena_compile.tflite.state import State


@dataclass(frozen=True)
class Ring:
    key: tuple[bytes, bytes]
    concatenation: Op
    assignment: Op
    old: Tensor
    window: Tensor

    @property
    def axis(self) -> int:
        return int(self.concatenation.options.axis % len(self.window.shape))


def is_shift(ring: Ring, cut: Op) -> bool:
    """Tries the two ops on numbered elements. The concatenation must be one that only copies."""
    old, new, window = *ring.concatenation.inputs, ring.window
    if ring.concatenation.options.fusedActivationFunction or any(
            (x.type, list(x.scales), list(x.zero_points), x.flaw)
            != (window.type, list(window.scales), list(window.zero_points), None) for x in (old, new, *cut.outputs)):
        return False
    numbers = np.arange(window.size, dtype=np.int32).reshape(window.shape)
    kept = find_lowering(cut)(Builder(), replace(cut, inputs=[constant(numbers), *cut.inputs[1:]]))
    dropped, end = np.split(numbers, [new.shape[ring.axis]], ring.axis)
    return bool(new.size and old.size and (dropped.shape, end.shape) == (new.shape, old.shape)
                and np.array_equal(kept.data, end))


def match_ring(graph: Graph, producers: dict[Tensor, Op], assignment: Op) -> Ring | None:
    def trace(tensor: Tensor, *names: str) -> Op | None:
        return producers[tensor] if tensor in producers and producers[tensor].name in names else None

    handle, cut = trace(assignment.inputs[0], "VAR_HANDLE"), trace(assignment.inputs[1], "STRIDED_SLICE", "SLICE")
    concatenation = cut and trace(cut.inputs[0], "CONCATENATION")
    read = concatenation and trace(concatenation.inputs[0], "READ_VARIABLE")
    if not (handle and cut and concatenation and read) or read.inputs[0] is not assignment.inputs[0]:
        return None
    ring = Ring(get_resource_key(handle), concatenation, assignment, read.outputs[0], concatenation.outputs[0])
    for op in graph.ops[graph.ops.index(read) + 1 : graph.ops.index(assignment)]:
        # Another access in between would see the shift too early, or undo it.
        other = trace(op.inputs[0], "VAR_HANDLE") if op.name.endswith("_VARIABLE") else None
        if op.name in ("IF", "WHILE") or op.name.endswith("_VARIABLE") and (
                not other or get_resource_key(other) == ring.key):
            return None
    return ring if is_shift(ring, cut) else None


def find_rings(graph: Graph) -> Iterator[Ring]:
    counts = collections.Counter(tensor for op in graph.ops for tensor in op.outputs)
    producers = {tensor: op for op in graph.ops for tensor in op.outputs if counts[tensor] == 1}
    for op in graph.ops:
        with contextlib.suppress(*MISFITS):  # Lowering will refuse that op.
            if op.name == "ASSIGN_VARIABLE" and (ring := match_ring(graph, producers, op)):
                yield ring


def shift_in_place(graph: Graph, state: State) -> None:
    """Replaces each ring's concatenation and assignment with a PUSH, where that saves memory."""
    rings = sorted(find_rings(graph), key=lambda ring: -ring.window.nbytes)
    # Room for `new` is taken for good, while the windows that stay buffers take turns in the bytes of the largest.
    room = itertools.accumulate((ring.window.nbytes - ring.old.nbytes for ring in rings), initial=0)
    costs = [extra + largest for extra, largest in zip(room, [ring.window.nbytes for ring in rings] + [0])]
    for ring in rings[: costs.index(min(costs))]:
        resource = state.find_resource(ring.key, ring.old, ring.window.shape)
        variable = resource.variable
        if (variable.type, variable.shape, resource.shape) == (ring.window.type, ring.window.shape, ring.old.shape):
            state.note_assignment(resource, ring.assignment.inputs[1])
            ring.concatenation.name, ring.concatenation.inputs[0] = "PUSH", ring.assignment.inputs[0]
            graph.ops.remove(ring.assignment)
