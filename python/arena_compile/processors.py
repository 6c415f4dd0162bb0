"""Works out a processor's triple and features from its name. Every fact comes from LLVM."""

import functools
import json
import re
from dataclasses import dataclass

from arena_compile.tools import Error, run, show, suggest

# Where a CPU is looked for if this machine's family lacks it.
FAMILIES = ("thumb-none-eabi", "aarch64-none-elf", "riscv32-none-elf")


@dataclass(frozen=True)
class Processor:
    triple: str
    cpu: str  # Empty for the least that the triple implies.
    changes: tuple[str, ...]  # Features that the user turned on or off.
    features: tuple[str, ...]  # All that are on.
    pointer_bits: int
    is_big_endian: bool

    @property
    def is_host(self) -> bool:
        return self.triple == get_host_triple()

    @property
    def is_bare_metal(self) -> bool:
        return self.triple.endswith(("-eabi", "-eabihf", "-elf"))

    @property
    def flags(self) -> list[str]:
        """For opt and llc."""
        return [f"-mtriple={self.triple}", f"-mcpu={self.cpu}", f"-mattr={','.join(self.changes)}"]

    def __str__(self) -> str:
        return f"{self.cpu} ({self.triple})" if self.cpu else self.triple


@functools.cache
def get_host_triple() -> str:
    return run("llc", "--version").stdout.decode().partition("Default target:")[2].split()[0]


@functools.cache
def list_names(triple: str) -> tuple[list[str], list[str]]:
    """The CPUs and the features of a triple's family. There are none if LLVM does not know it."""
    try:
        text = run("llc", f"-mtriple={triple}", "-mcpu=help").stderr.decode()
    except Error:
        return [], []
    cpus, features = (re.findall(r"^  (\S+) +- ", part, re.M) for part in text.split("Available features")[:2])
    return cpus, features


@functools.cache
def describe(triple: str, cpu: str, changes: tuple[str, ...]) -> Processor:
    name = "generic" if cpu in ("", "native") else cpu
    target = f'#llvm.target<triple = "{triple}", chip = "{name}", features = <{json.dumps(changes)}>>'
    text = run("mlir-opt", "--llvm-target-to-data-layout", "--llvm-target-to-target-features",
               stdin=f"module attributes {{llvm.target = {target}}} {{}}".encode()).stdout.decode()
    pointer = re.search(r"!llvm\.ptr = dense<\[?(\d+)", text)
    return Processor(triple, cpu, changes, tuple(re.findall(r'"(\+[^"]+)"', text)), int(pointer[1]) if pointer else 64,
                     'endianness" = "big"' in text)


def complete_triple(family: Processor) -> str:
    """The bare-metal triple for a CPU. As is usual, floats are passed in the FPU's registers if it has any."""
    if family.triple.startswith("riscv"):
        return "riscv64-none-elf" if "+64bit" in family.features else family.triple
    if family.triple.startswith("thumb"):
        version = next((feature[4:].replace("-", "") for feature in family.features if feature.startswith("+armv")), "")
        mode = "thumb" if "+mclass" in family.features else "arm"
        return f"{mode}{version}-none-eabi{'hf' if '+fpregs' in family.features else ''}"
    return family.triple


def find_family(cpu: str) -> str:
    if cpu in ("", "native") or cpu in list_names(get_host_triple())[0]:
        return get_host_triple()
    families = [family for family in FAMILIES if cpu in list_names(family)[0]]
    if len(families) > 1:
        triples = " or ".join(complete_triple(describe(family, cpu, ())) for family in families)
        raise Error(f"{cpu} has several instruction sets; add --target, such as {triples}")
    if not families:
        known = [name for family in (*FAMILIES, get_host_triple()) for name in list_names(family)[0]]
        raise Error(f"unknown CPU '{show(cpu)}'{suggest(cpu.replace('+', 'plus'), known)}")
    return families[0]


def find_processor(triple: str | None, cpu: str | None, features: str) -> Processor:
    cpu, changes = cpu or "", tuple(filter(None, features.split(",")))
    family = triple or find_family(cpu)
    if triple or changes:
        known_cpus, known_features = list_names(family)
        if not known_cpus or not re.fullmatch(r"[\w.-]+", family):
            raise Error(f"unknown target '{show(family)}'; it is an LLVM triple, such as thumbv7em-none-eabihf")
        if cpu and cpu not in known_cpus and (cpu, family) != ("native", get_host_triple()):
            raise Error(f"unknown CPU '{show(cpu)}' for {family}{suggest(cpu, known_cpus)}")
        signed = [sign + name for name in known_features for sign in "+-"]
        for change in changes:
            if change not in signed:
                raise Error(f"unknown feature '{show(change)}'{suggest(change, signed)}")
    processor = describe(family, cpu, changes)
    return processor if triple or processor.is_host else describe(complete_triple(processor), cpu, changes)
