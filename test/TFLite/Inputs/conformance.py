"""Compares each op and type that the importer knows with TFLite's interpreters, on random models of one op."""

import argparse
import collections
import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
from cases import MAKERS, Case

from arena_compile import frontend, host
from arena_compile.settings import Settings
from arena_compile.tflite import graphs, interpreters
from arena_compile.tflite.check import compare
from arena_compile.tflite.importer import import_model
from arena_compile.tflite.lower_layers import RELU6
from arena_compile.tflite.lower_sequences import SIGN_BIT
from arena_compile.tflite.lowerings import DATA_INPUTS, LOWERINGS

DYNAMIC_RANGE_OPS = ("BATCH_MATMUL", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
BATCH_SIZE = 40  # Models that are compiled as one, since starting the tools takes longest.


def correct_small_quotients(case, graph):
    """A quotient of under half a step is zero. For some, the interpreters shift by over 31 bits, which is undefined."""
    known, result = dict(zip(graph.inputs, case.calls[0])), case.op.outputs[0]
    x, y = ((np.float64(known.get(term, term.data)) - term.zero_point) * term.scale for term in case.op.inputs)
    [outputs] = case.reference.outputs
    outputs[0] = np.where(abs(x / y) < 0.499 * result.scale, np.int8(result.zero_point), outputs[0])


def run_reference(case):
    """Draws the case's inputs, and finds the outputs that are right. Gives None if no interpreter runs it."""
    graph = graphs.Graph.around([case.op])
    file = graphs.write([graph])
    case.calls = case.draw_calls(graph)
    case.reference = interpreters.run(file, case.calls, len(graph.outputs))
    if case.reference and case.name == "SPACE_TO_BATCH_ND":  # TFLite Micro pads with the wrong value.
        outputs = interpreters.attempt(interpreters.run_lite, file, case.calls)
        case.reference = outputs and interpreters.Reference(case.reference.is_micro, outputs)
    if case.reference and (case.name, case.type) == ("DIV", "int8"):
        correct_small_quotients(case, graph)
    return case if case.reference else None


def with_operands_as_inputs(name, type, seed):
    """The case with constants turned into inputs: all that TFLite Micro allows, or on odd seeds some of those."""
    case = Case(name, type, seed)
    for tensor in [tensor for tensor in case.op.tensors if tensor.data is not None and tensor.type != "int4"]:
        if seed % 2 and case.pick(False, True):
            continue
        case.given[tensor], tensor.data = tensor.data, None
        if not case.runs_on_micro():
            tensor.data = case.given.pop(tensor)
    case.title += ", with operands as inputs"
    return run_reference(case) if case.given else None


def with_extremes(name, type, seed):
    """The case with infinities, NaNs and the like among its floats, or with a scale far from the usual."""
    case = Case(name, type, seed)
    case.title += ", with extremes"
    data = case.op.inputs[DATA_INPUTS.get(name, 0)]
    # On these QUANTIZE is undefined, and the sign of a NaN depends on the processor.
    if type == "float32" and name != "QUANTIZE" and getattr(case.op.options, "fusedActivationFunction", 0) != SIGN_BIT:
        case.oddities = case.pick([np.inf, -np.inf], [np.nan], [-0.0, 1e-40, -1e-40], [3e38, -3e38])
    elif data.is_quantized:
        data.scales = [data.scale * case.pick(1e-3, 1e3)]
    else:
        return None
    return run_reference(case) if case.runs_on_micro() else None


def with_int8_weights(name, seed):
    """The float case as a dynamic-range model has it, which only TFLite runs."""
    case = Case(name, "float32", seed)
    case.title += ", with int8 weights"
    weights, options = case.op.inputs[1], case.op.options
    # The first is refused. On the second, TFLite takes the scales of other rows.
    if getattr(options, "fusedActivationFunction", 0) > RELU6 or (name == "BATCH_MATMUL" and len(weights.shape) > 3):
        return None
    axis = 3 if name == "DEPTHWISE_CONV_2D" else 0
    count = 1 if name == "BATCH_MATMUL" else case.pick(1, weights.shape[axis])
    weights.type, weights.axis, weights.zero_points = "int8", axis, [0] * count
    weights.scales = list(case.rng.uniform(0.002, 0.01, count).astype(np.float32))
    weights.data = case.rng.integers(-127, 128, weights.shape, np.int8)
    if options:
        options.asymmetricQuantizeInputs, options.adjX = case.pick(False, True), False
    return run_reference(case)


def find_faults(cases, settings):
    graph = graphs.Graph.around([case.op for case in cases])
    try:
        model = frontend.compile_model(import_model(graphs.write([graph]), "batch"), "batch", settings)
    except SystemExit as error:
        if len(cases) == 1:
            return [f"{cases[0].title}: {error}"]
        return find_faults(cases[: len(cases) // 2], settings) + find_faults(cases[len(cases) // 2 :], settings)
    results = host.invoke(model, [[values.tobytes() for inputs in call for values in inputs]
                                  for call in zip(*(case.calls for case in cases), strict=True)])
    faults = {}
    for call, outputs in enumerate(results):
        wanted = [(case, values) for case in cases for values in case.reference.outputs[call]]
        for got, (case, values) in zip(outputs, wanted, strict=True):
            difference, allowed = compare(got, values, case.reference.is_micro)
            if difference > allowed:
                faults.setdefault(case, f"{case.title}: differs by {difference:g} in call {call + 1}")
    return list(faults.values())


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
            drawn = (run_reference(Case(name, type, seed)) for seed in seeds)
            found = list(itertools.islice(filter(None, drawn), args.count))
            cases += found
            if type in ("float32", "int8", "bool"):
                cases += filter(None, (with_operands_as_inputs(name, type, case.seed) for case in found))
            if not MAKERS[name].__module__.endswith("movement"):
                cases += filter(None, (with_extremes(name, type, case.seed) for case in found))
            if type == "float32" and name in DYNAMIC_RANGE_OPS:
                cases += filter(None, (with_int8_weights(name, seed) for seed in seeds))
            faults += [] if found else [f"{name} on {type}: no interpreter runs it"]
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(args.plugin, Path(scratch), options="effort=0")
        for num_calls in {len(case.calls) for case in cases}:
            alike = [case for case in cases if len(case.calls) == num_calls]
            for start in range(0, len(alike), BATCH_SIZE):
                faults += find_faults(alike[start : start + BATCH_SIZE], settings)
    counts = collections.Counter(case.reference.is_micro for case in cases)
    print(*faults, f"{counts[True]} models beside TFLite Micro, {counts[False]} beside TFLite's reference kernels, "
          f"{len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
