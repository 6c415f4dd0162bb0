"""Lists what TFLite Micro runs and the importer refuses: builtin ops, and their types."""

import os
import tempfile

from cases import Case

from arena_compile.tflite import graphs, interpreters
from arena_compile.tflite.graphs import NUMERIC_TYPES, Graph, Op, Tensor
from arena_compile.tflite.importer import import_model
from arena_compile.tflite.lowerings import LOWERINGS


def is_unknown_to_micro(file):
    """Runs in the interpreters' own process. Only the log says why a model is rejected."""
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            interpreters.run_micro(file, [], 0)
        except (AttributeError, RuntimeError):
            log.seek(0)
            return b"Didn't find op for builtin opcode" in log.read()
    return False


def is_unknown_to_importer(file):
    try:
        import_model(file, "probe")
    except SystemExit as error:
        return "this op is not supported" in str(error)
    return False


def main():
    missing, count = [], 0
    for name in sorted(set(graphs.OP_NAMES.values()) - {"CUSTOM"}):
        file = graphs.write([Graph.around([Op(name, [Tensor("float32", (1,))], [Tensor("float32", (1,))])])])
        if interpreters.attempt(is_unknown_to_micro, file):
            continue
        count += 1
        if is_unknown_to_importer(file):
            missing.append(f"{name}: every type")
        # Ops on subgraphs and variables are not in the table, and take any type.
        elif name in LOWERINGS:
            types = [type for type in NUMERIC_TYPES if type not in LOWERINGS[name]
                     and any(Case(name, type, seed).runs_on_micro() for seed in range(2))]
            missing += [f"{name}: {', '.join(types)}"] if types else []
    print(f"TFLite Micro has {count} builtin ops. Refused:", *missing, "End.", sep="\n")


if __name__ == "__main__":
    main()
