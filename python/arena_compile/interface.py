"""What an importer says about a model: its MLIR, and all that the header needs but for the addresses."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from arena_compile.tools import show


@dataclass(frozen=True)
class Value:
    """A tensor that C code sees."""

    name: bytes
    type: str  # As NumPy calls it.
    shape: tuple[int, ...]
    scales: tuple[float, ...] = ()  # Empty unless quantized.
    zero_points: tuple[int, ...] = ()
    key: bytes | None = None  # What a signature calls it.
    is_variable: bool = False


@dataclass(frozen=True)
class Signature:
    """A function of the model. In MLIR it takes the inputs and then any state, and returns the outputs."""

    function: str
    key: bytes | None
    inputs: list[Value]
    outputs: list[Value]
    takes_state: bool = False


@dataclass(frozen=True)
class CustomOp:
    """A function that the model calls and the user supplies."""

    function: str
    code: bytes
    options: bytes
    inputs: list[Value | None]  # None stands for an optional tensor that is left out.
    outputs: list[Value]


@dataclass(frozen=True)
class Source:
    """Without signatures, the module's only public function is NAME_invoke. With them it also has NAME_reset."""

    mlir: bytes
    signatures: list[Signature] = field(default_factory=list)
    custom_ops: list[CustomOp] = field(default_factory=list)
    departs_from_shapes: bool = False  # Some that the file states are not the true ones.


def join_words(text: str) -> str:
    """The letters and digits, with one `_` for each run of other characters between them."""
    return "_".join(re.findall("[A-Za-z0-9]+", text))


def name_function(stem: str, text: bytes, taken: Iterable[str]) -> str:
    """A C identifier that differs from the taken ones even in upper case, as it appears in macros."""
    name = "_".join(filter(None, [stem, join_words(text.decode("latin-1"))]))
    others = {other.upper() for other in taken}
    numbered = (f"{name}_{number}" for number in itertools.count(2))
    return next(free for free in itertools.chain([name], numbered) if free.upper() not in others)


def quote(name: bytes) -> str:
    """A name from a model's file, fit for one line of a terminal."""
    return f"'{show(name.decode(errors='backslashreplace'))}'"
