"""Runs a compiled model on this machine."""

import ctypes
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from arena_compile.frontend import Model
from arena_compile.planning import Place
from arena_compile.tools import run

STALE = b"\xa5"


class Instance:
    """A model that was compiled for this machine, with its arenas. `sources` are C files that define its custom ops."""

    def __init__(self, model: Model, sources: Sequence[Path] = ()):
        self.plan = model.plan
        with tempfile.TemporaryDirectory() as scratch:
            library = os.path.join(scratch, "model.so")
            run("gcc", "-std=c99", "-O1", "-shared", "-fPIC", model.code.resolve(), *sources, "-lm", "-o", library)
            self.library = ctypes.CDLL(library)
        self.arenas, self.addresses = [], []
        for arena in self.plan.arenas:
            storage = ctypes.create_string_buffer(STALE * (arena.size + arena.alignment))
            start = -ctypes.addressof(storage) % arena.alignment
            self.arenas.append(memoryview(storage).cast("B")[start : start + arena.size])
            self.addresses.append(ctypes.byref(storage, start))
        self.reset()

    def view(self, place: Place) -> memoryview:
        return self.arenas[place.arena][place.offset : place.offset + place.size]

    def forget_all_but_state(self) -> None:
        """Leaves stale bytes, so that the model can rely neither on zeros nor on what an earlier call left."""
        state = self.plan.entries[0].state
        kept = bytes(self.view(state)) if state else b""
        for arena in self.arenas:
            arena[:] = STALE * len(arena)
        if state:
            self.view(state)[:] = kept

    def reset(self) -> None:
        if self.plan.reset:
            self.library[self.plan.reset](*self.addresses)

    def call(self, inputs: list[bytes], signature: int = 0, extents: Sequence[int] = ()) -> list[bytes]:
        """`extents` are those of the inputs' dynamic dimensions. With them, an input may be shorter than its place."""
        entry = self.plan.entries[signature]
        self.forget_all_but_state()
        for place, data in zip(entry.inputs, inputs, strict=True):
            self.view(place)[: len(data) if extents else None] = data
        self.library[entry.function](*self.addresses, *map(ctypes.c_ssize_t, extents))
        return [bytes(self.view(place)) for place in entry.outputs]


def invoke(model: Model, calls: list[list[bytes]], extents: Sequence[int] = ()) -> list[list[bytes]]:
    """Resets the model, and runs it on each list of inputs in turn."""
    instance = Instance(model)
    return [instance.call(inputs, extents=extents) for inputs in calls]
