"""Compares each op and type that the importer knows with TFLite's interpreters, on random models of one op."""

import argparse
import collections
import itertools
import sys
import tempfile
from pathlib import Path

from cases import Case

from arena_compile import frontend, host, tools
from arena_compile.tflite import graphs, interpreters
from arena_compile.tflite.check import compare
from arena_compile.tflite.importer import import_model
from arena_compile.tflite.lowerings import LOWERINGS

BATCH_SIZE = 40  # Models that are compiled as one, since starting the tools takes longest.


def make_case(name, type, seed):
    """A case with its inputs and the outputs that are right, or None if no interpreter runs it."""
    case = Case(name, type, seed)
    graph = graphs.Graph.around([case.op])
    file = graphs.write([graph])
    case.title, case.inputs = f"{name} on {type}, seed {seed}", [case.values(tensor) for tensor in graph.inputs]
    if name == "SPACE_TO_BATCH_ND":  # TFLite Micro pads with the wrong value.
        outputs = interpreters.attempt(interpreters.run_lite, file, [case.inputs])
        case.reference = outputs and interpreters.Reference(False, outputs)
    else:
        case.reference = interpreters.run(file, [case.inputs], len(graph.outputs))
    return case if case.reference else None


def find_faults(cases, args):
    graph = graphs.Graph.around([case.op for case in cases])
    try:
        model = frontend.compile_model(import_model(graphs.write([graph]), "batch"), "batch", args)
    except SystemExit as error:
        if len(cases) == 1:
            return [f"{cases[0].title}: {error}"]
        return find_faults(cases[: len(cases) // 2], args) + find_faults(cases[len(cases) // 2 :], args)
    outputs = host.invoke(model, [[values.tobytes() for case in cases for values in case.inputs]])[0]
    wanted = [(case, values) for case in cases for values in case.reference.outputs[0]]
    faults = []
    for got, (case, values) in zip(outputs, wanted, strict=True):
        difference, allowed = compare(got, values, case.reference.is_micro)
        if difference > allowed:
            faults.append(f"{case.title}: differs by {difference:g}")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("ops", nargs="*", help="by default, all")
    parser.add_argument("--count", type=int, default=1, help="of models for each op and type")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_intermixed_args()

    cases, faults = [], []
    for name in args.ops or LOWERINGS:
        for type in LOWERINGS[name]:
            seeds = range(args.seed, args.seed + 2 * args.count + 4)
            found = list(itertools.islice(filter(None, (make_case(name, type, seed) for seed in seeds)), args.count))
            cases += found
            faults += [] if found else [f"{name} on {type}: no interpreter runs it"]
    with tempfile.TemporaryDirectory() as scratch:
        vars(args).update(output=Path(scratch), target=None, cpu=None, options="effort=0")
        for start in range(0, len(cases), BATCH_SIZE):
            faults += find_faults(cases[start : start + BATCH_SIZE], args)
    counts = collections.Counter(case.reference.is_micro for case in cases)
    print(*faults, f"{counts[True]} models beside TFLite Micro, {counts[False]} beside TFLite's reference kernels, "
          f"{len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
