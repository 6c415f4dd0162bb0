"""The table of ops that can be compiled, and what their lowerings share.

A lowering takes a builder and an op, and gives the op's outputs or raises Unsupported. It is
registered for the types of the op's data, and the tests compare each entry with TFLite's interpreters.
"""

from collections.abc import Callable
from typing import Any

from arena_compile.tflite.builder import Builder
from arena_compile.tflite.graphs import Op, Tensor, Unsupported

Lowering = Callable[[Builder, Op], Any]

FLOAT = ("float32",)
BYTES = ("int8", "uint8")
QUANTIZED = (*BYTES, "int16")
INTEGERS = ("int32", "int64")
NUMBERS = FLOAT + QUANTIZED + INTEGERS
ALL = (*NUMBERS, "bool")

LOWERINGS: dict[str, dict[str, Lowering]] = {}

# Which input is the data, where it is not the first.
DATA_INPUTS = {"FILL": 1, "ONE_HOT": 2, "SCATTER_ND": 1, "SELECT": 1, "SELECT_V2": 1, "SPLIT": 1,
               "TRANSPOSE_CONV": 2}


def lowers(names: str, types: tuple[str, ...]) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        for name in names.split():
            LOWERINGS.setdefault(name, {}).update(dict.fromkeys(types, lowering))
        return lowering

    return register


def find_lowering(op: Op) -> Lowering:
    if op.name not in LOWERINGS:
        raise Unsupported("this op is not supported")
    for tensor in op.tensors:
        require(not tensor.flaw, str(tensor.flaw))
    type = op.inputs[DATA_INPUTS.get(op.name, 0)].type
    require(type in LOWERINGS[op.name], f"it is supported on {', '.join(LOWERINGS[op.name])}, and not on {type}")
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
