"""Changes random models in ways that the importer has to refuse. Prints why, and whether TFLite Micro runs them."""

from dataclasses import replace

import numpy as np
from cases import Case

from arena_compile.tflite import graphs
from arena_compile.tflite.builder import constant
from arena_compile.tflite.graphs import Tensor
from arena_compile.tflite.importer import import_model


def report(name, type, inputs=(), **options):
    """`inputs` has, by position, a function from the op's inputs to a new one."""
    case = Case(name, type, 0)
    for position, change in dict(inputs).items():
        case.op.inputs[position] = change(case.op.inputs)
    vars(case.op.options or case).update(options)
    try:
        import_model(graphs.write([graphs.Graph.around([case.op])]), "model")
        verdict = f"{name}: accepted"
    except SystemExit as error:
        verdict = str(error).splitlines()[-1].strip()
    print(verdict, "(runs)" if case.runs_on_micro() else "(fails)")


def with_scale_per_row(tensor):
    return replace(tensor, scales=[0.01 * (row + 1) for row in range(tensor.shape[0])],
                   zero_points=[0] * tensor.shape[0])


def main():
    lstm = "UNIDIRECTIONAL_SEQUENCE_LSTM"
    report(lstm, "float32", dict.fromkeys([1, 5, 12], lambda _: None))
    report(lstm, "float32", dict.fromkeys([9, 10, 11], lambda inputs: inputs[12]))
    report(lstm, "float32", {16: lambda inputs: inputs[5]})
    report(lstm, "float32", dict.fromkeys(range(20, 24), lambda inputs: inputs[12]))
    report(lstm, "float32", dict.fromkeys(range(1, 5), lambda inputs: replace(
        inputs[2], type="int8", scales=[0.1], zero_points=[0], data=inputs[2].data.astype("int8"))))
    report(lstm, "int8", {18: lambda inputs: replace(inputs[18], is_variable=False)})
    report(lstm, "int8", {2: lambda inputs: replace(inputs[2], shape=(inputs[2].size,))})
    report(lstm, "int8", fusedActivationFunction=1)
    report("SVDF", "int8", rank=97)
    report("SVDF", "float32", {4: lambda inputs: replace(inputs[4], shape=(1, 1))})
    report("EMBEDDING_LOOKUP", "float32", {1: lambda inputs: with_scale_per_row(
        replace(inputs[1], type="int8", data=inputs[1].data.astype("int8")))})
    report("DYNAMIC_UPDATE_SLICE", "int8", {1: lambda inputs: replace(
        inputs[0], shape=tuple(size + 1 for size in inputs[0].shape))})
    report("L2_NORMALIZATION", "int8", fusedActivationFunction=1)
    report("CONCATENATION", "float32", fusedActivationFunction=1)
    report("CONCATENATION", "int8", {0: lambda inputs: replace(inputs[0], scales=[1])})
    report("ADD_N", "int8", {0: lambda inputs: replace(inputs[0], scales=[1])})
    report("ADD", "int32", fusedActivationFunction=1)
    report("FULLY_CONNECTED", "int16", {2: lambda inputs: constant(np.ones(inputs[1].shape[0], "int16"))})
    report("EMBEDDING_LOOKUP", "float32", {1: lambda inputs: constant(inputs[1].data[:0])})
    report("BROADCAST_ARGS", "int32", {0: lambda _: Tensor("int32", ())})
    report("TRANSPOSE", "int8", {1: lambda inputs: replace(inputs[1], data=None)})


if __name__ == "__main__":
    main()
