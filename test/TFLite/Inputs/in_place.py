"""Prints how much arena some ops need beyond their inputs and their state, as a share of their output."""

import sys
from pathlib import Path

from cases import Case

from arena_compile.planning import plan_model
from arena_compile.tflite import graphs
from arena_compile.tflite.importer import import_model


def main():
    for name in ("UNIDIRECTIONAL_SEQUENCE_LSTM", "SVDF", "DYNAMIC_UPDATE_SLICE"):
        op = max((Case(name, "float32", seed).op for seed in range(9)), key=lambda op: op.outputs[0].size)
        plan = plan_model(import_model(graphs.write([graphs.Graph.around([op])]), "op"), "op", Path(sys.argv[1]), {})
        extra = plan.arena_bytes - sum(tensor.nbytes for tensor in op.inputs if tensor and tensor.data is None)
        print(name, extra / op.outputs[0].nbytes)


if __name__ == "__main__":
    main()
