"""Finds the variables that a streaming model shifts, so that they can be shifted in place.

    old = READ_VARIABLE(v); window = CONCATENATION(old, or its end; new); ASSIGN_VARIABLE(v; window, or its end)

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
    old: Tensor
    concatenation: Op
    assignment: Op

    @property
    def window(self) -> Tensor:
        return self.concatenation.outputs[0]

    @property
    def extra_bytes(self) -> int:
        return self.window.nbytes - self.old.nbytes


def only_copies(concatenation: Op) -> bool:
    old, new, window = concatenation.tensors
    kinds = {(x.type, tuple(x.scales), tuple(x.zero_points)) for x in (old, new, window)}
    shape = np.concatenate([np.empty(x.shape, bool) for x in (old, new)], concatenation.options.axis).shape
    return bool(len(kinds) == 1 and not window.flaw and old.size and new.size and shape == window.shape
                and not window.is_variable and not concatenation.options.fusedActivationFunction)


def keeps_the_end(cut: Op, axis: int) -> bool:
    """Tries a slice on numbered elements."""
    whole, part = cut.inputs[0], cut.outputs[0]
    numbers = np.arange(whole.size, dtype=np.int32).reshape(whole.shape)
    kept = find_lowering(cut)(Builder(), replace(cut, inputs=[constant(numbers), *cut.inputs[1:]])).data
    end = np.split(numbers, [whole.shape[axis] - part.shape[axis]], axis)[1]
    return (part.type, part.shape) == (whole.type, end.shape) and np.array_equal(kept, end)


def match_ring(graph: Graph, producers: dict[Tensor, Op], assignment: Op) -> Ring | None:
    cuts = []

    def trace(tensor: Tensor, name: str) -> Op | None:
        """The op that computes a tensor, or what the tensor is cut from."""
        op = producers.get(tensor)
        if op and op.name in ("SLICE", "STRIDED_SLICE"):
            cuts.append(op)
            op = producers.get(op.inputs[0])
        return op if op and op.name == name else None

    handle, concatenation = trace(assignment.inputs[0], "VAR_HANDLE"), trace(assignment.inputs[1], "CONCATENATION")
    read = concatenation and trace(concatenation.inputs[0], "READ_VARIABLE")
    if not (handle and concatenation and read and read.inputs[0] is assignment.inputs[0]):
        return None
    ring = Ring(get_resource_key(handle), read.outputs[0], concatenation, assignment)
    if not (assignment.inputs[1].shape == ring.old.shape and only_copies(concatenation)
            and all(keeps_the_end(cut, concatenation.options.axis) for cut in cuts)):
        return None

    def may_access(op: Op) -> bool:
        if not op.name.endswith("_VARIABLE"):
            return op.name in ("IF", "WHILE")
        other = trace(op.inputs[0], "VAR_HANDLE")
        return not other or get_resource_key(other) == ring.key

    # Another access in between would see the shift too early, or undo it.
    return None if any(map(may_access, graph.ops[graph.ops.index(read) + 1 : graph.ops.index(assignment)])) else ring


def find_rings(graph: Graph) -> Iterator[Ring]:
    counts = collections.Counter(tensor for op in graph.ops for tensor in op.outputs)
    producers = {y: op for op in graph.ops for y in op.outputs if counts[y] == 1 and not y.is_variable}
    for op in graph.ops:
        with contextlib.suppress(*MISFITS):  # Lowering will refuse that op.
            if op.name == "ASSIGN_VARIABLE" and (ring := match_ring(graph, producers, op)):
                yield ring


def choose_rings(rings: list[Ring]) -> list[Ring]:
    """Extra bytes are taken for good, while the windows that stay buffers take turns in the bytes of the largest."""
    costly = sorted((ring for ring in rings if ring.extra_bytes), key=lambda ring: -ring.window.nbytes)
    extras = itertools.accumulate((ring.extra_bytes for ring in costly), initial=0)
    costs = [extra + largest for extra, largest in zip(extras, [ring.window.nbytes for ring in costly] + [0])]
    return costly[: costs.index(min(costs))] + [ring for ring in rings if not ring.extra_bytes]


def shift_in_place(graph: Graph, state: State) -> None:
    """Replaces each ring's concatenation and assignment with a PUSH, where that saves memory."""
    for ring in choose_rings(list(find_rings(graph))):
        resource = state.find_resource(ring.key, ring.old, ring.window.shape)
        variable = resource.variable
        if (variable.type, variable.shape, resource.shape) == (ring.window.type, ring.window.shape, ring.old.shape):
            state.note_assignment(resource, ring.assignment.inputs[1])
            ring.concatenation.name, ring.concatenation.inputs[0] = "PUSH", ring.assignment.inputs[0]
            graph.ops.remove(ring.assignment)
