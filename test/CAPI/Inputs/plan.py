"""Usage: plan.py PLUGIN FILE PIPELINE. Runs a pipeline in MLIR's Python bindings."""

import ctypes
import sys
from pathlib import Path

from mlir import _mlir_libs, ir, passmanager

plugin, source, pipeline = sys.argv[1:]
ctypes.CDLL(Path(_mlir_libs.__file__).with_name("libMLIRPythonCAPI.so"), ctypes.RTLD_GLOBAL)
register = ctypes.CDLL(plugin).arenaPlannerRegisterPasses
register.restype = ctypes.c_bool
if not register(None, None):
    sys.exit("the plugin does not match these bindings")

with ir.Context():
    module = ir.Module.parse(Path(source).read_text())
    passmanager.PassManager.parse(pipeline).run(module.operation)
    print(module)
