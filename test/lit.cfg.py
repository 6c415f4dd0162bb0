import os
import shutil
from pathlib import Path

import lit.formats

config.name = "ArenaPlanner"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "tools"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(Path(config.build_dir, "test"))

config.environment["ARENA_PLANNER_BUILD"] = config.build_dir
config.environment["MLIR_BIN"] = config.llvm_bin
config.environment["PATH"] = os.pathsep.join(
    [
        str(Path(config.test_source_root, "tools")),
        config.llvm_bin,
        str(Path(config.llvm_prefix, "libexec", "llvm")),
        str(Path(config.python).parent),
        os.environ["PATH"],
    ]
)

root = Path(__file__).parent.parent
plugin = Path(config.build_dir, "lib", "libArenaPlanner.so")
bufferize = (
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map "
    "allow-return-allocs-from-loops}"
)
tosa = (
    "func.func(canonicalize,tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale=true},"
    "tosa-to-tensor)"
)
config.substitutions += [
    # Runs a program on tensors after MLIR's own bufferization, and after a pipeline.
    ("%compare-tensor-runs", f"%compare-runs --baseline 'builtin.module({tosa},canonicalize,%bufferize)'"),
    ("%bufferize", bufferize),
    ("%arena-opt", f"mlir-opt --load-pass-plugin={plugin}"),
    ("%compare-runs", f"compare-runs {plugin}"),
    ("%test-plugin", str(plugin.with_name("libArenaPlannerTestPasses.so"))),
    ("%plugin", str(plugin)),
    ("%python", config.python),
    ("%data", config.data_dir),
    ("%build", config.build_dir),
    ("%root", str(root)),
    ("%mlir-dir", config.mlir_dir),
    ("%mlir-python", f"{config.mlir_python} -B"),
    ("%link-llvm", f"-L{config.llvm_prefix}/lib -Wl,-rpath,{config.llvm_prefix}/lib,--no-as-needed -lLLVM"),
    ("%c99", f"{config.cc} -std=c99 -pedantic -Wall -Wextra -Werror -I{root}/include -I{config.llvm_prefix}/include"),
    ("%other-mlir-opt", config.other_mlir_opt),
]

for major in range(19, config.llvm_major + 1):
    config.available_features.add(f"mlir-{major}-or-later")
if config.data_dir:
    config.available_features.add("data")
if config.other_mlir_opt:
    config.available_features.add("other-mlir")
if config.mlir_python:
    config.available_features.add("mlir-python")
if config.assertions:
    config.available_features.add("assertions")
if not config.sanitize:
    config.available_features.add("unsanitized")
if any(Path("/usr/lib/llvm-22/lib/clang/22/lib").glob("*/libclang_rt.asan*")) and shutil.which("clang-22"):
    config.available_features.add("asan")
# FRONTEND_PYTHON is an interpreter with the packages of test/requirements.txt.
if python := os.environ.get("FRONTEND_PYTHON"):
    config.available_features.add("tflite")
    config.environment["FRONTEND_PYTHON"] = python
    config.substitutions += [
        ("%arena-compile", f"%frontend-python -m arena_compile --plugin {plugin}"),
        ("%frontend-python", f"env PYTHONPATH={root}/python {python} -B"),
    ]
# `--param quick=1` leaves out the slow tests.
if not lit_config.params.get("quick"):
    config.available_features.add("slow")
for tool in ["arm-none-eabi-gcc", "chromium", "clang-22", "git", "ld.lld-22", "mpicc.mpich", "qemu-system-arm",
             "spirv-val"]:
    if shutil.which(tool):
        config.available_features.add(tool)
