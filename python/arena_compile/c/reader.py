"""Reads the types and operands in a line of LLVM IR, and spells them in C.

An integer is kept in the smallest unsigned type that holds it, with its other bits clear. A half is kept as its bits.
"""

import math
import re
import struct
from dataclasses import dataclass

from arena_compile.tools import Error

TOKEN = re.compile(r'[%@c]?"[^"]*"|[%@!#]?[\w.$+-]+|\S')
SCALAR = re.compile(r"i\d+|half|float|double|ptr|void")
# LLVM would have folded these if they were on plain numbers.
ON_ADDRESSES = ("ptrtoint", "add", "sub", "xor", "trunc", "bitcast", "addrspacecast")
VALUE = re.compile(r"[%@\d{[-]|(true|false|null|undef|poison|zeroinitializer|getelementptr|inttoptr|"
                   f"{'|'.join(ON_ADDRESSES)})$")
FLOAT_BITS = {"half": 16, "float": 32, "double": 64}


def refuse(what: str) -> Error:
    return Error(f"--emit c cannot express {what}; emit an object file instead")


@dataclass(frozen=True)
class Type:
    name: str  # LLVM's, for a scalar; otherwise "array" or "struct".
    members: tuple["Type", ...] = ()  # An array has one.
    count: int = 1

    @property
    def is_integer(self) -> bool:
        return self.name[0] == "i"

    @property
    def bits(self) -> int:
        return int(self.name[1:]) if self.is_integer else FLOAT_BITS[self.name]

    @property
    def size(self) -> int:
        if self.name == "array":
            return self.count * self.members[0].size
        if self.name in ("ptr", "struct") or self.bits > 64:
            raise refuse(f"{self.name} values here")
        return next(size for size in (1, 2, 4, 8) if self.bits <= 8 * size)

    @property
    def fields(self) -> tuple["Type", ...]:
        return self.members * self.count

    @property
    def element(self) -> "Type":
        return self.members[0].element if self.name == "array" else self

    @property
    def tag(self) -> str:
        return "_".join([f"{self.name}{len(self.fields) or ''}", *(member.tag for member in self.members)])

    def __str__(self) -> str:
        if self.members:
            return f"struct {self.tag}"
        if self.is_integer or self.name == "half":
            return f"uint{8 * self.size}_t"
        return "bytes" if self.name == "ptr" else self.name


@dataclass(frozen=True)
class Value:
    type: Type
    text: str

    def __str__(self) -> str:
        return self.text

    @property
    def signed(self) -> str:
        bits, room = self.type.bits, 8 * self.type.size
        if bits == room:
            return f"(int{room}_t){self}"
        return f"((int{room}_t)({self} ^ {1 << bits - 1}u) - {1 << bits - 1})"

    @property
    def wide(self) -> str:
        """Unsigned, and so wide that C does not promote it to int, which could overflow."""
        is_wide_variable = self.type.bits > 16 and self.text[0] == "v"
        return self.text if is_wide_variable else f"(uint{max(32, 8 * self.type.size)}_t){self}"

    @property
    def real(self) -> str:
        return f"from_half({self})" if self.type.name == "half" else self.text


def spell_symbol(token: str) -> str:
    """A local value, or a global."""
    return {"%": "v", "@": ""}[token[0]] + re.sub(r"\W", "_", token[1:].strip('"'))


def spell_number(type: Type, token: str) -> str:
    if type.is_integer:
        return f"{int({'true': '1', 'false': '0'}.get(token, token)) % (1 << type.bits)}u"
    if type.name == "half":
        return f"0x{token[3:]}u"
    number = struct.unpack(">d", int(token, 16).to_bytes(8, "big"))[0] if token.startswith("0x") else float(token)
    if not math.isfinite(number):
        return "NAN" if math.isnan(number) else "INFINITY" if number > 0 else "(-INFINITY)"
    return re.sub(r"\.?0*p", "p", number.hex()) + "f" * (type.name == "float")


class Reader:
    def __init__(self, line: str):
        self.tokens: list[str] = ["", *reversed(TOKEN.findall(line))]

    def peek(self) -> str:
        return self.tokens[-1]

    def take(self) -> str:
        return self.tokens.pop()

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def skip_attribute(self) -> None:
        if self.peek() in ("<", ""):
            raise refuse("vectors" if self.peek() else "a type of this model")
        if self.take() == "align":
            self.take()
        elif self.accept("("):
            while self.take() != ")":
                pass

    def type(self) -> Type:
        """Skips the flags, attributes and commas before it."""
        while not SCALAR.fullmatch(self.peek()) and self.peek() not in ("[", "{"):
            self.skip_attribute()
        token = self.take()
        if token == "[":
            count = int(self.take())
            array = Type("array", (self.type(),), count)
            self.take()
            return array
        members = []
        while token == "{" and not self.accept("}"):
            members.append(self.type())
        return Type("struct", tuple(members)) if members else Type(token)

    def value(self, type: Type) -> Value:
        """Skips the attributes and commas before it."""
        while not VALUE.match(self.peek()):
            self.skip_attribute()
        token = self.take()
        if token[0] in "%@":
            return Value(type, "(bytes)" * (token[0] == "@") + spell_symbol(token))
        if token in ("null", "undef", "poison", "zeroinitializer"):
            return Value(type, f"({type}){{0}}" if type.members else "(bytes)0" if type.name == "ptr" else "0")
        if token == "getelementptr":
            while not self.accept("("):
                self.take()
            address = self.address()
            self.take()
            return Value(type, f"({address})")
        if token == "inttoptr":  # A constant's memref has such a pointer, where others have the one to free.
            self.accept("(")
            number = self.typed()
            while self.take() != ")":
                pass
            return Value(type, f"(bytes)(uintptr_t){number}")
        if token in ON_ADDRESSES:
            raise refuse("the address of a constant as a number")
        if type.members:
            fields = ", ".join(self.typed().text for _ in type.fields)
            self.take()
            return Value(type, f"({type}){{{fields}}}")
        return Value(type, spell_number(type, token))

    def typed(self) -> Value:
        return self.value(self.type())

    def has_more(self) -> bool:
        """Whether an operand follows, and not metadata."""
        return self.peek() == "," and not self.tokens[-2].startswith("!")

    def arguments(self) -> list[Value]:
        self.accept("(")
        values = []
        while not self.accept(")"):
            values.append(self.typed())
        return values

    def address(self) -> str:
        """The operands of a getelementptr. The offset wraps around, as LLVM's does."""
        type = Type("array", (self.type(),))
        base, indices = self.typed(), []
        while self.has_more():
            type = type.element if type.name != "array" else type.members[0]
            indices.append((self.typed(), type.size))
        bits = 64 if any(index.type.bits > 32 for index, _ in indices) else 32
        terms = [(index.wide if index.type.bits == bits == 32 else f"(uint{bits}_t){index.signed}")
                 + f" * {size}u" * (size > 1) for index, size in indices]
        return f"{base} + (int{bits}_t)({' + '.join(terms) or 0})"

    def elements(self, type: Type) -> list[str]:
        """The scalars of a global's initializer."""
        token = self.take()
        if token in ("zeroinitializer", "undef", "poison"):
            return ["0"] * (type.size // type.element.size)
        if token.startswith('c"'):
            return [str(int(code, 16) if code else ord(letter[-1]))
                    for code, letter in re.findall(r"\\([0-9A-F]{2})|(\\\\|.)", token[2:-1])]
        if token != "[":
            return [spell_number(type, token)]
        elements = []
        while not self.accept("]"):
            elements += self.elements(self.type())
        return elements
