"""Runs a compiled model on an emulated Cortex-M, and counts its instructions.

QEMU's Cortex-M55 runs the code of every other Cortex-M, so one board serves all. The firmware, in meter/, reads the
number of calls; for each call the number of inputs; and for each input its offset, size and bytes. It writes the ticks
of a million instructions and of a thousand empty steps; and for each call its ticks, its stack, the ticks and the
number of runs of each step, and the arenas.
"""

import io
import itertools
import shutil
import struct
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_compile.planning import Place, Plan
from arena_compile.processors import Processor
from arena_compile.tools import run

METER = Path(__file__).with_name("meter")
TOOLS = ("arm-none-eabi-gcc", "qemu-system-arm")
ARENA_ALIGNMENT = 4096
# GCC knows fewer CPUs than LLVM. The first of these features that a CPU has names one with the same C library.
LIKE_CPUS = {"+v8.1m.main": "cortex-m55", "+v8m.main": "cortex-m33", "+fp64": "cortex-m7", "+dsp": "cortex-m4",
             "+thumb2": "cortex-m3", "+v8m": "cortex-m23", "+mclass": "cortex-m0plus"}


@dataclass(frozen=True)
class Call:
    outputs: list[bytes]
    memory: bytes  # All arenas, afterwards.
    instructions: int
    stack_bytes: int
    steps: list[int]  # The instructions of each step that arena-instrument marked.


@dataclass(frozen=True)
class Measurement:
    calls: list[Call]
    flash_bytes: int  # With the meter, and what the model needs of the C library.


def find_obstacle(plan: Plan, processor: Processor) -> str | None:
    """Why the model cannot be measured."""
    if "+mclass" not in processor.features or processor.is_big_endian:
        return "--cpu must name a Cortex-M"
    if plan.source.custom_ops:
        return "the model has custom ops"
    missing = [tool for tool in TOOLS if not shutil.which(tool)]
    return f"install {' and '.join(missing)}" if missing else None


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def measure(plan: Plan, code: Path, processor: Processor, calls: Sequence[Sequence[bytes]],
            num_steps: int = 0) -> Measurement:
    """Resets the model, and calls its first function with each list of inputs. `code` is an object file."""
    entry = plan.entries[0]
    sizes = [arena.size + -arena.size % ARENA_ALIGNMENT for arena in plan.arenas]
    *starts, size = itertools.accumulate(sizes, initial=0)
    arguments = ", ".join(f"memory + {start}" for start in starts)
    functions = filter(None, (entry.function, plan.reset))
    macros = {"MEMORY_SIZE": size, "NUM_STEPS": num_steps, "INVOKE": f"{entry.function}({arguments})",
              "RESET": f"{plan.reset}({arguments})" if plan.reset else "",
              "DECLARATIONS": "".join(f"void {name}({', '.join(['void *'] * len(starts))});" for name in functions)}

    def locate(place: Place) -> int:
        return starts[place.arena] + place.offset

    request = words(len(calls))
    for inputs in calls:
        request += words(len(inputs))
        for place, data in zip(entry.inputs, inputs, strict=True):
            request += words(locate(place), len(data)) + data
    cpu = next(name for feature, name in LIKE_CPUS.items() if feature in processor.features)
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch, "meter.elf")
        run("arm-none-eabi-gcc", f"-mcpu={cpu}", "-O1", "-ffreestanding", "-nostartfiles", "-o", image,
            f"-mfloat-abi={'hard' if processor.triple.endswith('hf') else 'soft'}", "-T", METER / "link.ld",
            "-Wl,--gc-sections", *(f"-D{name}={value}" for name, value in macros.items()),
            METER / "meter.c", code.absolute(), "-lm")
        flash = sum(map(int, run("llvm-size", image).stdout.splitlines()[1].split()[:2]))
        reply = io.BytesIO(run("qemu-system-arm", "-M", "mps3-an547", "-icount", "shift=5,sleep=off", "-semihosting",
                               "-display", "none", "-serial", "none", "-monitor", "none", "-nic", "none",
                               "-kernel", image, stdin=request).stdout)

    def read(count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}I", reply.read(4 * count))

    million, thousand_steps = read(2)

    def count_instructions(ticks: float) -> int:
        return max(round(ticks * 1e6 / million), 0)

    def read_call() -> Call:
        (ticks, stack), step_ticks, runs, memory = read(2), read(num_steps), read(num_steps), reply.read(size)
        outputs = [memory[locate(place) :][: place.size] for place in entry.outputs]
        return Call(outputs, memory, count_instructions(ticks), stack,
                    [count_instructions(own - count * thousand_steps / 1000) for own, count in zip(step_ticks, runs)])

    return Measurement([read_call() for _ in calls], flash)
