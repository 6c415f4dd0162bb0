"""Holds the C of a model against its object file, and links both against newlib."""

import sys
from pathlib import Path

from arena_compile import host, tools
from arena_compile.frontend import compile_model
from arena_compile.settings import Settings

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2"]
SANITIZE = ["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
FLOAT_ABIS = {"cortex-m0plus": "soft", "cortex-m4": "hard", "cortex-m55": "hard"}


def compile_with(source, **flags):
    return compile_model(source, "model", Settings(Path(sys.argv[1]), Path("out"), options="effort=0", **flags))


def run_object_and_c(source, inputs):
    """The outputs of each."""
    return (host.Instance(compile_with(source)).call(inputs),
            host.Instance(compile_with(source, emit="c"), STRICT + SANITIZE).call(inputs))


def link(model, cpu):
    """With no system calls, so that neither malloc nor the unwinder links."""
    tools.run("arm-none-eabi-gcc", f"-mcpu={cpu}", f"-mfloat-abi={FLOAT_ABIS[cpu]}", *STRICT, model.code,
              "-nostartfiles", "-lm", "-Wl,--entry=model_invoke,--fatal-warnings", "-o", "out/model.elf")
    print(f"{model.code.name} links for {cpu}")


def link_objects(source):
    for cpu in FLOAT_ABIS:
        link(compile_with(source, cpu=cpu), cpu)
