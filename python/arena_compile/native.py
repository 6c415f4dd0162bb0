"""From LLVM IR to an object file, with the flash and the stack that it needs."""

import functools
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from arena_compile.processors import Processor
from arena_compile.progress import progress
from arena_compile.tools import run

# LLVM calls functions that newlib and libgcc have only under other names. It assumes the default rounding mode, in
# which rint rounds ties to even.
LIBRARY_NAMES = {"roundeven": "rint", "roundevenf": "rintf", "__aeabi_h2f": "__gnu_h2f_ieee",
                 "__aeabi_f2h": "__gnu_f2h_ieee", "__aeabi_d2h": "__gnu_d2h_ieee"}
# Arm's libgcc has nothing between halves and 64-bit integers. Going through a float rounds no differently.
HALF_CONVERSIONS = "".join(f"""
define weak_odr half @__float{un}dihf(i64 %x) nounwind {{
  %wide = {sign}itofp i64 %x to float
  %result = fptrunc float %wide to half
  ret half %result
}}
define weak_odr i64 @__fix{un and "uns"}hfdi(half %x) nounwind {{
  %wide = fpext half %x to float
  %result = fpto{sign}i float %wide to i64
  ret i64 %result
}}
""" for un, sign in [("", "s"), ("un", "u")]).encode()


@dataclass(frozen=True)
class Code:
    contents: bytes
    flash_bytes: int
    stack_bytes: int | None  # Of C, only its compiler knows.


def measure_stack(llvm_ir: str, frames: dict[str, int]) -> int:
    """The bytes of the deepest chain of calls. Functions of other files count as none."""
    bodies = dict(re.findall(r'^define [^@]*@"?([^"(]+)(.*?)^}', llvm_ir, re.M | re.S))

    @functools.cache
    def measure(function: str) -> int:
        callees = bodies.keys() & re.findall(r'@"?([\w.$-]+)', bodies[function])
        return frames[function] + max(map(measure, callees), default=0)

    return max(map(measure, bodies))


def compile_object(llvm_ir: bytes, processor: Processor) -> Code:
    progress.begin("Optimizing")
    # On a Cortex-M, -O3 costs much stack and flash for little speed.
    level = "-O2" if "+mclass" in processor.features else "-O3"
    # A function that may unwind would bring the C++ unwinder into the firmware.
    optimized = run("opt", level, "-S", "--force-attribute=nounwind", *processor.flags, stdin=llvm_ir).stdout
    if "+fullfp16" in processor.features and re.search(rb"(itofp|fpto[su]i).*(half|f16)", optimized):
        optimized += HALF_CONVERSIONS
    progress.begin("Generating code")
    relocation = ["--relocation-model=pic"] if processor.is_host else []
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "model.o")
        # What the outliner makes would be missing from the chains of calls.
        remarks = run("llc", "-O3", *processor.flags, *relocation, "--enable-machine-outliner=never",
                      "--pass-remarks-analysis=prologepilog", "--filetype=obj", "-o", file, stdin=optimized).stderr
        if file.read_bytes().startswith(b"\x7fELF"):
            edits = [f"--redefine-sym={old}={new}" for old, new in LIBRARY_NAMES.items()]
            # GNU ld warns if an object has this note and newlib's have not.
            edits += ["--remove-section=.note.GNU-stack"] if processor.is_bare_metal else []
            run("llvm-objcopy", *edits, file)
        text, data = run("llvm-size", file).stdout.splitlines()[1].split()[:2]
        contents = file.read_bytes()
    # Elsewhere a call leaves its return address in a register, and the frame has room for that.
    return_address = processor.pointer_bits // 8 if re.match("x86|i.86", processor.triple) else 0
    frames = {name: int(size) + return_address
              for size, name in re.findall(r"(\d+) stack bytes in function '(.*)'", remarks.decode())}
    return Code(contents, int(text) + int(data), measure_stack(optimized.decode(), frames))
