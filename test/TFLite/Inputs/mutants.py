"""Runs --check's comparison on models that are compiled right, and then with one classic fault each."""

import sys
from pathlib import Path

import numpy as np

from arena_compile import frontend, tools
from arena_compile.settings import Settings
from arena_compile.tflite.arithmetic import saturate
from arena_compile.tflite.builder import clip, constant
from arena_compile.tflite.check import check
from arena_compile.tflite.importer import import_model
from arena_compile.tflite.lower_elementwise import formula, round_to_integer
from arena_compile.tflite.lower_resizing import along
from arena_compile.tflite.lowerings import LOWERINGS, lowers


def wrap_around(op, x):
    return (round_to_integer(x / op.outputs[0].scale) + op.outputs[0].zero_point).astype("int8")


def round_positions(b, op):
    x, _, y = op.tensors
    tables = [along(axis, np.int32(np.round(np.arange(new) * old / new).clip(0, old - 1)))
              for axis, (old, new) in enumerate(zip(x.shape[1:3], y.shape[1:3]))]
    return b.map(lambda row, column: b.extract(x, b.index(0), row, column, b.index(3)), *tables, shape=y.shape)


def off_by_one_in_a_corner(right):
    def lower(b, op):
        errors = np.zeros(op.outputs[0].shape, "int32")
        errors.flat[0] = 1
        return b.map(lambda y, error: clip(y.astype("int32") + error, -128, 127).astype("int8"), right(b, op),
                     constant(errors))
    return lower


def in_floats(op, x):
    real = x.astype("float32") * op.inputs[0].scale
    result = real.math("tanh") if op.name == "TANH" else 1 / (1 + (-real).math("exp"))
    return saturate(round_to_integer(result * 32768), op.outputs[0])


def check_all(title, args):
    for name in ["quantize", "cast", "nearest", "bilinear", "tanh", "logistic"]:
        file = Path(f"{name}.tflite").read_bytes()
        model = frontend.compile_model(import_model(file, name), name, args)
        try:
            print(title, name, check(model, file))
        except tools.Error as error:
            print(title, name, error)


def main():
    args = Settings(plugin=Path(sys.argv[1]), output=Path("out"))
    check_all("right", args)
    formula("QUANTIZE", ("float32",), wrap_around)
    formula("CAST", ("float32",), lambda op, x: round_to_integer(x))
    lowers("RESIZE_NEAREST_NEIGHBOR", ("int8",))(round_positions)
    lowers("RESIZE_BILINEAR", ("int8",))(off_by_one_in_a_corner(LOWERINGS["RESIZE_BILINEAR"]["int8"]))
    formula("LOGISTIC TANH", ("int16",), in_floats)
    check_all("wrong", args)


if __name__ == "__main__":
    main()
