"""Compiles a random model of each TFLite op as C and as an object file, and compares the two.

With `all` after the plugin, it takes each of an op's types instead of one, and links every model against newlib.
"""

import sys
from pathlib import Path

import backends
import numpy as np

from arena_compile.tflite import graphs
from arena_compile.tflite.check import compare
from arena_compile.tflite.importer import import_model
from arena_compile.tflite.lowerings import LOWERINGS

sys.path.append(str(Path(__file__).parents[2] / "TFLite" / "Inputs"))
from cases import Case

BATCH_SIZE = 50


def find_faults(cases, links):
    graph = graphs.Graph.around([case.op for case in cases])
    source = import_model(graphs.write([graph]), "model")
    drawers = {tensor: case for case in cases for tensor in case.op.tensors}
    inputs = [drawers[tensor].values(tensor).tobytes() for tensor in graph.inputs]
    for tensor, wanted, got in zip(graph.outputs, *backends.run_object_and_c(source, inputs), strict=True):
        difference, allowed = compare(got, np.frombuffer(wanted, tensor.type), is_micro=True)
        if difference > allowed:
            yield f"{drawers[tensor].name} on {drawers[tensor].type} differs by {difference:g}"
    if links:
        backends.link_objects(source)
        backends.link(backends.compile_with(source, emit="c"), "cortex-m4")


def main():
    takes_all = sys.argv[2:] == ["all"]
    cases = [Case(name, type, 0) for name, types in LOWERINGS.items()
             for type in (types if takes_all else ["int8" if "int8" in types else next(iter(types))])]
    faults = [fault for start in range(0, len(cases), BATCH_SIZE)
              for fault in find_faults(cases[start : start + BATCH_SIZE], takes_all)]
    print(*faults, f"{len(cases)} models, {len(faults)} faults", sep="\n")


if __name__ == "__main__":
    main()
