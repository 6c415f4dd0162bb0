"""The table of ops that can be compiled, and what their lowerings share.

A lowering takes a builder and an op, and gives the op's outputs or raises Unsupported. It is
registered for the types of the op's data, and the tests compare each entry with TFLite's interpreters.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from arena_compile.tflite.builder import Builder, clip, where
from arena_compile.tflite.graphs import Op, Tensor, Unsupported

Lowering = Callable[[Builder, Op], Any]

FLOAT = ("float32",)
BYTES = ("int8", "uint8")
QUANTIZED = (*BYTES, "int16")
INTEGERS = ("int32", "int64")
NUMBERS = FLOAT + QUANTIZED + INTEGERS
ALL = (*NUMBERS, "bool")
RARE = ("uint32", "uint64", "float16", "float64")

LOWERINGS: dict[str, dict[str, Lowering]] = {}

# Which input is the data, where it is not the first.
DATA_INPUTS = {"EMBEDDING_LOOKUP": 1, "FILL": 1, "ONE_HOT": 2, "SCATTER_ND": 1, "SELECT": 1, "SELECT_V2": 1,
               "SPLIT": 1, "TRANSPOSE_CONV": 2}
# The inputs that decide an output's shape, and yet need not be constant if the file states that shape.
SHAPE_INPUTS = {"BATCH_TO_SPACE_ND": (1, 2), "BROADCAST_TO": (1,), "FILL": (0,), "MIRROR_PAD": (1,), "ONE_HOT": (1,),
                "SCATTER_ND": (2,), "SLICE": (2,), "SPACE_TO_BATCH_ND": (1, 2), "SPLIT_V": (1,), "TRANSPOSE_CONV": (0,)}
OPEN_SHAPE = "the shape of its output is known only at run time"


def lowers(names: str, types: tuple[str, ...]) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        for name in names.split():
            LOWERINGS.setdefault(name, {}).update(dict.fromkeys(types, lowering))
        return lowering

    return register


def formula(names: str, types: tuple[str, ...], body: Callable[..., Any]) -> None:
    """Registers ops by what they make of one element of each input. The body also gets the op."""
    lowers(names, types)(lambda b, op: b.map(lambda *elements: body(op, *elements), *op.inputs))


class NoOptions:
    """As in TFLite Micro, an op without a table of options has them all zero."""

    def __getattr__(self, name: str) -> int:
        return 0

    def __bool__(self) -> bool:
        return False


def find_lowering(op: Op) -> Lowering:
    if op.name not in LOWERINGS:
        raise Unsupported("this op is not supported")
    for tensor in op.tensors:
        require(not tensor.flaw, str(tensor.flaw))
    type = op.inputs[DATA_INPUTS.get(op.name, 0)].type
    require(type in LOWERINGS[op.name], f"it is supported on {', '.join(LOWERINGS[op.name])}, and not on {type}")
    if any(y.is_dynamic for y in op.outputs):
        require(all(op.inputs[index].data is not None for index in SHAPE_INPUTS.get(op.name, ())), OPEN_SHAPE)
    op.options = op.options or NoOptions()
    return LOWERINGS[op.name][type]


def require(condition: Any, reason: str) -> None:
    if not condition:
        raise Unsupported(reason)


def require_one_type(*tensors: Tensor) -> None:
    types = list(dict.fromkeys(tensor.type for tensor in tensors))
    require(len(types) == 1, f"it mixes {' with '.join(types)}")


def known(tensor: Tensor, role: str) -> Any:
    require(tensor.data is not None, f"its {role} must be constant")
    return tensor.data


def known_list(tensor: Tensor, role: str) -> list[int]:
    return list(map(int, known(tensor, role).flat))


def known_axes(tensor: Tensor, data: Tensor) -> list[int]:
    return sorted({range(len(data.shape))[axis] for axis in known_list(tensor, "axis")})


def read_list(b: Builder, tensor: Tensor) -> list[Any]:
    """The elements of a short tensor of integers that may be known only at run time, as int32 scalars."""
    require(tensor.type in INTEGERS, f"its indices are {tensor.type}")
    if tensor.data is not None:
        return [b.number(value, "int32") for value in tensor.data.clip(-(2**31), 2**31 - 1).flat]
    return [clip(b.extract(tensor, *at), -(2**31), 2**31 - 1).astype("int32") for at in np.ndindex(tensor.shape)]


def names_axis(b: Builder, axes: Tensor, axis: int, data: Tensor) -> Any:
    """Whether a list of axes, which may count from the end, has this one."""
    is_named = b.number(False, "bool")
    for entry in read_list(b, axes):
        is_named |= where(entry < 0, entry + len(data.shape), entry).equals(axis)
    return is_named


def get_shape(operand: Tensor, op: Op) -> tuple[int, ...]:
    """Where a shape is computed, the file may have a mere placeholder for it on the output."""
    shape = op.outputs[0].shape
    if operand.data is not None:
        wanted = known_list(operand, "shape")
        require(wanted == list(shape), f"its output has shape {list(shape)}, and not {wanted}")
    return shape
