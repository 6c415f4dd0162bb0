"""A model's variables: where they lie, and how a function reads and writes them.

All lie in one memref, which every function takes pinned to the start of the arena. A read is a view and no copy.
arena-pipeline makes one only if the value is still needed after the variable has been written.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena_compile.tflite.builder import Builder, Scalar, is_uniform, join, stored_type, tensor_type
from arena_compile.tflite.graphs import Tensor
from arena_compile.tflite.lowerings import require


def memref_type(tensor: Tensor) -> str:
    return tensor_type(tensor).replace("tensor", "memref")


def read(b: Builder, variable: Tensor) -> Tensor:
    return b.define(variable.type, variable.shape, f"bufferization.to_tensor {variable.buffer} restrict "
                                                   f"{{arena.snapshot}} : {memref_type(variable)} to")


def write(b: Builder, variable: Tensor, value: Tensor, starts: Sequence[Scalar] | None = None) -> None:
    """A smaller value goes to `starts`, or else to the end of each dimension."""
    require(value.type == variable.type, f"it stores {value.type} in a variable of {variable.type}")
    buffer, type = variable.buffer, memref_type(variable)
    if value.shape != variable.shape:
        ends = [b.number(size, "int32") for size in variable.shape]
        window = b.locate_window(variable, ends if starts is None else starts, value.shape)
        strides = [math.prod(variable.shape[axis + 1 :]) for axis in range(len(variable.shape))]
        part = f"{memref_type(value)[:-1]}, strided<[{join(strides)}], offset: ?>>"
        buffer, type = b.emit(f"memref.subview {buffer}{window} : {type} to {part}"), part
    if is_uniform(value):
        filler = b.number(value.data.flat[0], "uint8" if value.type == "bool" else value.type)
        b.lines.append(f"linalg.fill ins({filler.name} : {stored_type(value.type)}) outs({buffer} : {type})")
    else:
        b.lines.append(f"bufferization.materialize_in_destination {b.name(value)} in writable {buffer} "
                       f": ({tensor_type(value)}, {type}) -> ()")


def push(b: Builder, variable: Tensor, values: Tensor, axis: int) -> Tensor:
    """Appends to a variable along an axis, in place, and drops as much from its start. Gives its new value."""
    type = memref_type(Tensor(variable.type, (variable.size,)))
    flat = b.emit(f"memref.collapse_shape {variable.buffer} [{list(range(len(variable.shape)))}] "
                  f": {memref_type(variable)} into {type}")
    # Whatever this moves across the end of the axis is overwritten below.
    distance = math.prod(values.shape[axis:])
    start, stop, step, ahead = (b.emit(f"arith.constant {number} : index")
                                for number in (0, variable.size - distance, 1, distance))
    b.lines.append(f"scf.for %to = {start} to {stop} step {step} {{\n%from = arith.addi %to, {ahead} : index\n"
                   f"%moved = memref.load {flat}[%from] : {type}\n"
                   f"memref.store %moved, {flat}[%to] : {type}\n}}")
    write(b, variable, values)
    return read(b, variable)


@dataclass
class Resource:
    """What a VAR_HANDLE names. Its value is the end of its variable, which may have room for what is appended."""

    variable: Tensor
    shape: tuple[int, ...]

    def read(self, b: Builder) -> Tensor:
        whole = read(b, self.variable)
        end = [range(size - kept, size) for size, kept in zip(whole.shape, self.shape)]
        return whole if whole.shape == self.shape else b.slice(whole, end)


class State:
    def __init__(self) -> None:
        self.fillers: dict[Tensor, int] = {}  # For each variable, what its bytes are after a reset.
        self.resources: dict[tuple[bytes, bytes], Resource] = {}
        self.assigned: set[Tensor] = set()

    def add(self, variable: Tensor) -> Tensor:
        if variable not in self.fillers:
            require(not variable.flaw, str(variable.flaw))
            require(variable.size, "a variable is empty")
            variable.buffer = f"%variable{len(self.fillers)}"
            self.fillers[variable] = variable.zero_point if variable.type == "int8" else 0
        return variable

    def find_resource(self, key: tuple[bytes, bytes], value: Tensor, room: tuple[int, ...] | None = None) -> Resource:
        """The first value that is read or assigned gives a resource its type and shape."""
        if key not in self.resources:
            variable = Tensor(value.type, room or value.shape, flaw=value.flaw, name=key[1])
            self.resources[key] = Resource(self.add(variable), value.shape)
        return self.resources[key]

    def note_assignment(self, resource: Resource, value: Tensor) -> None:
        """In TFLite Micro, a resource starts at the zero point of the first tensor that is assigned to it."""
        if resource.variable not in self.assigned:
            self.assigned.add(resource.variable)
            self.fillers[resource.variable] = value.zero_point

    def fill(self, b: Builder) -> None:
        for variable, filler in self.fillers.items():
            element = np.full(np.dtype(variable.type).itemsize, filler % 256, np.uint8).view(variable.type)
            write(b, variable, replace(variable, data=np.full(variable.shape, element[0])))

    def declare(self) -> tuple[list[str], list[str]]:
        """The parameter that each function takes, if any, and the lines that make the variables' buffers of it."""
        type = f"memref<{sum(variable.nbytes for variable in self.fillers)}xi8>"
        offset, lines = 0, []
        # The widest elements come first, so nothing needs padding.
        for variable in sorted(self.fillers, key=lambda variable: -np.dtype(variable.type).itemsize):
            lines += [f"{variable.buffer}_offset = arith.constant {offset} : index",
                      f"{variable.buffer} = memref.view %state[{variable.buffer}_offset][] "
                      f": {type} to {memref_type(variable)}"]
            offset += variable.nbytes
        return [f'%state: {type} {{arena.state, arena.offset = 0 : i64}} loc("state")'] if lines else [], lines
