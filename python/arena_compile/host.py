"""Runs a compiled model on this machine."""

import ctypes
import os
import tempfile
from collections.abc import Sequence

from arena_compile.frontend import Model
from arena_compile.tools import run


def invoke(model: Model, calls: list[list[bytes]], extents: Sequence[int] = ()) -> list[list[bytes]]:
    """Runs a model that was compiled for this machine on each list of inputs in turn, in one arena.

    `extents` are those of the inputs' dynamic dimensions, in order. With them, an input may be shorter than its place.
    """
    plan = model.plan
    with tempfile.TemporaryDirectory() as scratch:
        library = os.path.join(scratch, "model.so")
        run("gcc", "-shared", "-fPIC", model.code.resolve(), "-lm", "-o", library)
        function = ctypes.CDLL(library)[plan.function]
    # Stale bytes, so that the model cannot rely on zeros.
    storage = ctypes.create_string_buffer(b"\xa5" * (plan.arena_bytes + plan.alignment))
    start = -ctypes.addressof(storage) % plan.alignment
    arena = memoryview(storage).cast("B")[start : start + plan.arena_bytes]
    results = []
    for inputs in calls:
        for place, data in zip(plan.inputs, inputs, strict=True):
            arena[place][: len(data) if extents else None] = data
        function(ctypes.byref(storage, start), *map(ctypes.c_ssize_t, extents))
        results.append([bytes(arena[place]) for place in plan.outputs])
    return results
