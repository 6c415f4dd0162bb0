"""Finds the ops that change part of a variable, so that they can do so in place.

    old = READ_VARIABLE(v); changed = OP(old, ...); ASSIGN_VARIABLE(v, changed)

A cache does that with DYNAMIC_UPDATE_SLICE. A streaming layer does it with a CONCATENATION, and keeps the length by a
slice before or after it. If `v` has room for all of `changed`, the op alone does the work, and needs no buffer.
"""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arena_compile.tflite.builder import Builder, constant
from arena_compile.tflite.graphs import MISFITS, Graph, Op, Tensor, find_producers, get_resource_key, have_one_encoding
from arena_compile.tflite.lowerings import find_lowering
from arena_compile.tflite.state import State


@dataclass(frozen=True)
class Update:
    key: tuple[bytes, bytes]
    old: Tensor
    op: Op
    assignment: Op

    @property
    def changed(self) -> Tensor:
        return self.op.outputs[0]

    @property
    def extra_bytes(self) -> int:
        return self.changed.nbytes - self.old.nbytes


def only_copies(concatenation: Op) -> bool:
    old, new, window = concatenation.tensors
    shape = np.concatenate([np.empty(x.shape, bool) for x in (old, new)], concatenation.options.axis).shape
    return bool(have_one_encoding(old, new, window) and old.size and new.size and shape == window.shape
                and not concatenation.options.fusedActivationFunction)


def keeps_the_end(cut: Op, axis: int) -> bool:
    """Tries a slice on numbered elements."""
    whole, part = cut.inputs[0], cut.outputs[0]
    numbers = np.arange(whole.size, dtype=np.int32).reshape(whole.shape)
    kept = find_lowering(cut)(Builder(), replace(cut, inputs=[constant(numbers), *cut.inputs[1:]])).data
    end = np.split(numbers, [whole.shape[axis] - part.shape[axis]], axis)[1]
    return (part.type, part.shape) == (whole.type, end.shape) and np.array_equal(kept, end)


def match_update(graph: Graph, producers: dict[Tensor, Op], assignment: Op) -> Update | None:
    cuts = []

    def trace(tensor: Tensor, *names: str) -> Op | None:
        """The op that computes a tensor, or what the tensor is cut from."""
        op = producers.get(tensor)
        if op and op.name in ("SLICE", "STRIDED_SLICE"):
            cuts.append(op)
            op = producers.get(op.inputs[0])
        return op if op and op.name in names else None

    handle = trace(assignment.inputs[0], "VAR_HANDLE")
    op = trace(assignment.inputs[1], "CONCATENATION", "DYNAMIC_UPDATE_SLICE")
    read = op and trace(op.inputs[0], "READ_VARIABLE")
    if not (handle and op and read and read.inputs[0] is assignment.inputs[0]):
        return None
    update = Update(get_resource_key(handle), read.outputs[0], op, assignment)
    find_lowering(op)  # What is refused in a buffer is refused in place too.
    if op.name == "CONCATENATION":
        fits = only_copies(op) and all(keeps_the_end(cut, op.options.axis) for cut in cuts)
    else:
        fits = not cuts
    if not fits or (assignment.inputs[1].type, assignment.inputs[1].shape) != (update.old.type, update.old.shape):
        return None

    def may_access(other: Op) -> bool:
        if not other.name.endswith("_VARIABLE"):
            return other.name in ("CALL_ONCE", "IF", "WHILE")
        source = trace(other.inputs[0], "VAR_HANDLE")
        return not source or get_resource_key(source) == update.key

    # Another access in between would see the change too early, or undo it.
    return None if any(map(may_access, graph.ops[graph.ops.index(read) + 1 : graph.ops.index(assignment)])) else update


def find_updates(graph: Graph) -> Iterator[Update]:
    producers = find_producers(graph)
    for op in graph.ops:
        with contextlib.suppress(*MISFITS):  # Lowering will refuse that op.
            if op.name == "ASSIGN_VARIABLE" and (update := match_update(graph, producers, op)):
                yield update


def choose_updates(updates: list[Update]) -> list[Update]:
    """Extra bytes are taken for good, while the results that stay buffers take turns in the bytes of the largest."""
    costly = sorted((update for update in updates if update.extra_bytes), key=lambda update: -update.changed.nbytes)
    extras = itertools.accumulate((update.extra_bytes for update in costly), initial=0)
    costs = [extra + largest for extra, largest in zip(extras, [update.changed.nbytes for update in costly] + [0])]
    return costly[: costs.index(min(costs))] + [update for update in updates if not update.extra_bytes]


def rewrite_updates(graph: Graph, state: State) -> None:
    """Gives each such op the variable's handle and drops the assignment, where that saves memory."""
    for update in choose_updates(list(find_updates(graph))):
        changed = update.changed
        resource = state.find_resource(update.key, update.old, changed.shape)
        variable = resource.variable
        if (variable.type, variable.shape, resource.shape) == (changed.type, changed.shape, update.old.shape):
            state.note_assignment(resource, update.assignment.inputs[1])
            update.op.is_in_place, update.op.inputs[0] = True, update.assignment.inputs[0]
            graph.ops.remove(update.assignment)
