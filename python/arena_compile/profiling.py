"""What each layer of a TFLite model costs: multiplications, flash, and instructions on an emulated core."""

import json
import math
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from arena_compile import emulator
from arena_compile.frontend import Compilation, Model
from arena_compile.interface import Value
from arena_compile.native import compile_object
from arena_compile.tflite import graphs
from arena_compile.tools import find_llvm, run

Layer = tuple[int, int]  # The number of its subgraph, and its number there.
LAYER_NAME = r"(?:subgraph (\d+), )?op (\d+), "


@dataclass(frozen=True)
class Step:
    """A loop nest or a call of the compiled model."""

    layers: list[Layer]  # More than one if they are fused.
    symbols: dict[str, int]  # The bytes of its constants and its kernel.


def count_multiplications(op: graphs.Op) -> int:
    """Those of one run, as the op is defined. Rescaling is left out."""
    size = op.outputs[0].size if op.outputs else 0
    match op.name:
        case "CONV_2D" | "FULLY_CONNECTED":
            return int(size * math.prod(op.inputs[1].shape[1:]))
        case "CONV_3D" | "DEPTHWISE_CONV_2D":
            return int(size * math.prod(op.inputs[1].shape[:-1]))
        case "TRANSPOSE_CONV":
            return int(op.inputs[2].size * math.prod(op.inputs[1].shape[:-1]))
        case "BATCH_MATMUL":
            return int(size * op.inputs[0].shape[-2 if op.options.adjX else -1])
        case "SVDF" | "UNIDIRECTIONAL_SEQUENCE_LSTM":
            matrices = [x for x in op.inputs[1:] if x and x.data is not None and len(x.shape) == 2]
            return int(math.prod(op.inputs[0].shape[:-1]) * sum(x.size for x in matrices))
        case "MUL" | "PRELU" | "SQUARE" | "SQUARED_DIFFERENCE":
            return size
    return 0


def parse_layer(name: str) -> Layer | None:
    match = re.match(LAYER_NAME, name)
    return (int(match[1] or 0), int(match[2])) if match else None


def find_layers_of_lines(mlir: bytes) -> dict[int, Layer | None]:
    """The importer names an op's layer at the op's end. The ops in its body have only their lines."""
    lines = mlir.decode().split("\n")
    aliases = {match[1]: match[2] for line in lines if (match := re.match(r'(#\w+) = loc\("(.*)', line))}
    layers, layer = {}, None
    for number, line in reversed(list(enumerate(lines, 1))):
        if match := re.search(r"loc\((#\w+)\)$", line[-40:]):
            layer = parse_layer(aliases[match[1]])
        layers[number] = layer
    return layers


def instrument(compilation: Compilation, model: Model) -> tuple[bytes, list[Step]]:
    done = run("mlir-opt", f"--load-pass-plugin={compilation.plugin}", "--emit-bytecode",
               "--pass-pipeline=builtin.module(arena-instrument)", stdin=model.plan.mlir)
    listing = b"" if compilation.is_c else run(find_llvm() / "llvm-nm", "--print-size", model.code.absolute()).stdout
    functions = {name: int(size, 16) for size, name in re.findall(r"(\w+) t (\w+)", listing.decode())}
    by_line, steps = find_layers_of_lines(model.plan.source.mlir), []
    for facts in map(json.loads, re.findall(rb"remark: (.*)", done.stderr)):
        layers = {parse_layer(place) if isinstance(place, str) else by_line.get(place) for place in facts["places"]}
        kernel = {facts["callee"]: functions[facts["callee"]]} if facts.get("callee") in functions else {}
        steps.append(Step(sorted(filter(None, layers)), facts["globals"] | kernel))
    return done.stdout, steps


def make_noise(value: Value, rng: np.random.Generator) -> bytes:
    """Integers that are not quantized may be indices or counts, so they are zero."""
    if value.scales:
        return bytes(rng.bytes(math.prod(value.shape) * np.dtype(value.type).itemsize))
    return bytes(np.asarray(rng.uniform(-1, 1, value.shape) * value.type.startswith("float"), value.type).tobytes())


def count_instructions(compilation: Compilation, model: Model, instrumented: bytes,
                       num_steps: int) -> tuple[int, list[int]]:
    """Those of the model as it was written, and of each step of a copy that is instrumented."""
    rng = np.random.default_rng(0)
    calls = [[make_noise(value, rng) for value in model.plan.source.signatures[0].inputs]]
    total = emulator.measure(model.plan, model.code, model.processor, calls).calls[0].instructions
    code = compile_object(compilation.lower(replace(model.plan, mlir=instrumented)), model.processor)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "instrumented.o")
        file.write_bytes(code.contents)
        return total, emulator.measure(model.plan, file, model.processor, calls, num_steps).calls[0].steps


def find_groups(steps: list[Step]) -> dict[Layer, Layer]:
    """For each layer that has code, the first of those that it is fused with."""
    groups: dict[Layer, set[Layer]] = {}
    for step in steps:
        group = set(step.layers).union(*(groups.get(layer, ()) for layer in step.layers))
        groups |= dict.fromkeys(group, group)
    return {layer: min(group) for layer, group in groups.items()}


def name_layer(layer: Layer) -> str:
    return f"{layer[0]}.{layer[1]}" if layer[0] else str(layer[1])


def format_table(rows: list[list[str | int]]) -> str:
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(cell.ljust(width) if index < 2 else cell.rjust(width)
                               for index, (cell, width) in enumerate(zip(row, widths))).rstrip() for row in cells)


def profile(compilation: Compilation, model: Model, file: bytes) -> str:
    instrumented, steps = instrument(compilation, model)
    obstacle = "they need an object file" if compilation.is_c else emulator.find_obstacle(model.plan, model.processor)
    total, counts = (0, []) if obstacle else count_instructions(compilation, model, instrumented, len(steps))

    groups, counted = find_groups(steps), set[str]()
    flash, instructions = Counter[Layer](), Counter[Layer]()
    for number, step in enumerate(steps):
        if step.layers:
            # What is shared counts where it is first used.
            flash[step.layers[0]] += sum(size for name, size in step.symbols.items() if name not in counted)
            counted.update(step.symbols)
            instructions[groups[step.layers[0]]] += counts[number] if counts else 0

    ops = {(number, index): op for number, graph in enumerate(graphs.read(file)) for index, op in enumerate(graph.ops)}
    products = {layer: count_multiplications(op) if layer in groups else 0 for layer, op in ops.items()}
    rows: list[list[str | int]] = [["Op", "Kind", "Multiplications", "Flash", "Instructions"]]
    for layer, op in ops.items():
        first = groups.get(layer, layer)
        rows.append([name_layer(layer), op.title, products[layer], flash[layer],
                     instructions[layer] if first == layer else f"with {name_layer(first)}"])
    rows.append(["", "Other code", "", max(model.flash_bytes - flash.total(), 0), ""])
    rows.append(["", "Total", sum(products.values()), model.flash_bytes, total])
    if obstacle:
        return f"{format_table([row[:-1] for row in rows])}\nInstructions are not counted: {obstacle}."
    return f"{format_table(rows)}\nThese are instructions under QEMU, and not cycles."
