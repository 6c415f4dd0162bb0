"""Runs models on TFLite's own interpreters."""

import functools
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

from ai_edge_litert import interpreter
from tflite_micro.python.tflite_micro import runtime

# The inputs, or the outputs, of each call in a row.
Calls = list[list[Any]]


@dataclass(frozen=True)
class Reference:
    is_micro: bool
    outputs: Calls


def silence() -> None:
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


@functools.cache
def get_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"), silence)


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls native code that may reject its input, print or abort. Gives None if it fails."""
    try:
        return get_worker().submit(function, *arguments).result()
    except BrokenProcessPool:
        get_worker.cache_clear()
    except (RuntimeError, ValueError):
        pass
    return None


def run_micro(file: bytes, calls: Calls, num_outputs: int) -> Calls:
    micro = runtime.Interpreter.from_bytes(file, arena_size=1 << 28)
    results = []
    for inputs in calls:
        for index, values in enumerate(inputs):
            micro.set_input(values, index)
        micro.invoke()
        results.append([micro.get_output(index).copy() for index in range(num_outputs)])
    return results


def load_lite(file: bytes) -> Any:
    kernels = interpreter.OpResolverType.BUILTIN_REF
    return interpreter.Interpreter(model_content=file, experimental_op_resolver_type=kernels)


def run_lite(file: bytes, calls: Calls) -> Calls:
    lite = load_lite(file)
    lite.allocate_tensors()
    results = []
    for inputs in calls:
        for port, values in zip(lite.get_input_details(), inputs, strict=True):
            lite.set_tensor(port["index"], values)
        lite.invoke()
        results.append([lite.get_tensor(port["index"]) for port in lite.get_output_details()])
    return results


def infer_shapes(file: bytes) -> list[tuple[int, ...]]:
    """Those of the outputs, as far as they follow from shapes and constants."""
    lite = load_lite(file)
    lite.allocate_tensors()
    return [tuple(map(int, port["shape"])) for port in lite.get_output_details()]


def run_signatures(file: bytes, calls: list[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
    """Each call names its signature and its inputs. TFLite Micro has no signatures."""
    lite = load_lite(file)
    runners = {key: lite.get_signature_runner(key) for key, _ in calls}
    return [runners[key](**inputs) for key, inputs in calls]


def run(file: bytes, calls: Calls, num_outputs: int, tries_micro: bool = True) -> Any:
    """The Reference from TFLite Micro, or else from TFLite's reference kernels. None if neither runs the model."""
    if outputs := tries_micro and attempt(run_micro, file, calls, num_outputs):
        return Reference(True, outputs)
    outputs = attempt(run_lite, file, calls)
    return outputs and Reference(False, outputs)
