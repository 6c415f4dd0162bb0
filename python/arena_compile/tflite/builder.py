"""Writes linalg on tensors, as text.

The body of an op is a Python function on scalars, which follow C's rules and borrow NumPy's names:

    builder.map(lambda x, y: maximum(x.astype("int32") + y, 0), left, right)

An op that only rearranges a constant gives a constant, so that weights stay out of RAM.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from arena_compile.tflite.graphs import NUMERIC_TYPES, Tensor, Unsupported

Value = TypeVar("Value", bound="Scalar | Tensor")


def scalar_type(type: str) -> str:
    bits = 1 if type == "bool" else np.dtype(type).itemsize * 8
    return f"f{bits}" if type.startswith("float") else f"i{bits}"


def stored_type(type: str) -> str:
    """A bool takes a byte. So does a type that is not numeric, until the model is refused for it."""
    return scalar_type(type) if type in NUMERIC_TYPES and type != "bool" else "i8"


def tensor_type(tensor: Tensor) -> str:
    return f"tensor<{''.join(f'{size}x' for size in tensor.shape)}{stored_type(tensor.type)}>"


def join(items: Iterable[Any]) -> str:
    return ", ".join(map(str, items))


def dimensions(count: int) -> list[str]:
    return [f"d{index}" for index in range(count)]


def constant(values: Any) -> Tensor:
    data = np.asarray(values)
    return Tensor(data.dtype.name, data.shape, data=data)


def is_uniform(tensor: Tensor) -> bool:
    """Compares bytes, since 0.0 equals -0.0."""
    return tensor.data is not None and tensor.data.tobytes() == tensor.data.flat[0].tobytes() * tensor.size


def operator(signed: str, unsigned: str = "", floating: str = "", is_reflected: bool = False) -> Any:
    def apply(self: "Scalar", other: Any) -> "Scalar":
        operands = [self, self.like(other)]
        name = self.choose(signed, unsigned or signed, floating)
        result = "bool" if name.startswith("cmp") else self.type
        return self.builder.compute(f"arith.{name}", *(operands[::-1] if is_reflected else operands), result=result)

    return apply


class Scalar:
    """A value in the body of an op. A number in an expression takes the other operand's type."""

    __array_ufunc__ = None  # NumPy's numbers leave their operators to this class.

    def __init__(self, builder: "Builder", name: str, type: str):
        self.builder, self.name, self.type = builder, name, type

    def choose(self, signed: str, unsigned: str, floating: str) -> str:
        return floating if self.type.startswith("float") else signed if self.type.startswith("int") else unsigned

    def like(self, other: Any) -> "Scalar":
        if not isinstance(other, Scalar):
            return self.builder.number(other, self.type)
        if other.type != self.type:
            raise Unsupported(f"it mixes {self.type} with {other.type}")
        return other

    def astype(self, type: str) -> Any:
        source, target = scalar_type(self.type), scalar_type(type)
        if source == target:
            return Scalar(self.builder, self.name, type)
        if type == "bool":
            return ~self.equals(0)
        if source[0] != target[0]:
            name = self.choose("sitofp", "uitofp", "fptoui" if type.startswith("u") else "fptosi")
        elif int(source[1:]) < int(target[1:]):
            name = self.choose("extsi", "extui", "extf")
        else:
            name = self.choose("trunci", "trunci", "truncf")
        return Scalar(self.builder, self.builder.emit(f"arith.{name} {self.name} : {source} to {target}"), type)

    def math(self, name: str, *others: Any) -> "Scalar":
        return self.builder.compute(f"math.{name}", self, *map(self.like, others), result=self.type)

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> "Scalar":
        return self.math(self.choose("absi", "absi", "absf"))

    def __invert__(self) -> Any:
        return self ^ np.array(-1).astype(self.type)

    __add__ = __radd__ = operator("addi", floating="addf")
    __mul__ = __rmul__ = operator("muli", floating="mulf")
    __sub__ = operator("subi", floating="subf")
    __rsub__ = operator("subi", floating="subf", is_reflected=True)
    __truediv__ = operator("divsi", "divui", "divf")
    __rtruediv__ = operator("divsi", "divui", "divf", is_reflected=True)
    __mod__ = operator("remsi", "remui", "remf")
    __and__ = operator("andi")
    __or__ = operator("ori")
    __xor__ = operator("xori")
    __lshift__ = operator("shli")
    __rlshift__ = operator("shli", is_reflected=True)
    __rshift__ = operator("shrsi", "shrui")
    __lt__ = operator("cmpi slt,", "cmpi ult,", "cmpf olt,")
    __le__ = operator("cmpi sle,", "cmpi ule,", "cmpf ole,")
    __gt__ = operator("cmpi sgt,", "cmpi ugt,", "cmpf ogt,")
    __ge__ = operator("cmpi sge,", "cmpi uge,", "cmpf oge,")
    equals = operator("cmpi eq,", floating="cmpf oeq,")


def where(condition: Scalar, yes: Any, no: Any) -> Any:
    model = yes if isinstance(yes, Scalar) else no
    return model.builder.compute("arith.select", condition, model.like(yes), model.like(no), result=model.type)


def maximum(x: Scalar, y: Any) -> Any:
    return where(x < y, y, x)


def minimum(x: Scalar, y: Any) -> Any:
    return where(x > y, y, x)


def clip(x: Scalar, low: Any, high: Any) -> Any:
    return minimum(maximum(x, low), high)


class Builder:
    """Collects the body of one function."""

    def __init__(self) -> None:
        self.constants: list[str] = []
        self.lines: list[str] = []
        self.names: dict[Tensor, str] = {}
        self.paddings: dict[str, tuple[Tensor, Any, Any]] = {}  # The arguments of each `pad`, by its result.
        self.counter = itertools.count()

    def new_name(self) -> str:
        return f"%v{next(self.counter)}"

    def emit(self, text: str) -> str:
        name = self.new_name()
        self.lines.append(f"{name} = {text}")
        return name

    def name(self, tensor: Tensor) -> str:
        if tensor not in self.names:
            if tensor.data is None:
                raise Unsupported("it reads a tensor that nothing computes")
            self.names[tensor] = self.new_name()
            self.constants.append(f'{self.names[tensor]} = arith.constant dense<"0x{tensor.data.tobytes().hex()}"> '
                                  f": {tensor_type(tensor)}")
        return self.names[tensor]

    def typed(self, *tensors: Tensor) -> str:
        return f"{join(map(self.name, tensors))} : {join(map(tensor_type, tensors))}"

    def declare(self, tensors: Sequence[Tensor]) -> str:
        """Makes the tensors the arguments of a block."""
        self.names |= {tensor: self.new_name() for tensor in tensors}
        return join(f"{self.names[tensor]}: {tensor_type(tensor)}" for tensor in tensors)

    def bind(self, tensor: Tensor, value: Tensor) -> None:
        """Makes a tensor of the model stand for a value that was computed."""
        tensor.data = value.data
        if value.data is None:
            self.names[tensor] = self.name(value)

    def define(self, type: str, shape: Iterable[int], text: str) -> Tensor:
        """Emits an op that ends with the type of its result."""
        result = Tensor(type, tuple(map(int, shape)))
        self.names[result] = self.emit(f"{text} {tensor_type(result)}")
        return result

    def empty(self, type: str, shape: Iterable[int]) -> Tensor:
        return self.define(type, shape, "tensor.empty() :")

    # Scalars and loops

    def number(self, value: Any, type: str) -> Scalar:
        bits = int.from_bytes(np.array(value, type).tobytes(), "little")
        return Scalar(self, self.emit(f"arith.constant {bits:#x} : {scalar_type(type)}"), type)

    def compute(self, op: str, *operands: Scalar, result: str) -> Scalar:
        names = join(operand.name for operand in operands)
        return Scalar(self, self.emit(f"{op} {names} : {scalar_type(operands[-1].type)}"), result)

    def load(self, name: str, type: str) -> Any:
        return Scalar(self, name, "uint8" if type == "bool" else type).astype(type)

    def index(self, dimension: int) -> Any:
        """The position along one loop of the op whose body is being written."""
        index = self.emit(f"linalg.index {dimension} : index")
        return Scalar(self, self.emit(f"arith.index_cast {index} : index to i32"), "int32")

    def to_index(self, position: Scalar | int) -> str:
        if isinstance(position, Scalar):
            if "int" not in position.type:
                raise Unsupported(f"its indices are {position.type}")
            return self.emit(f"arith.index_cast {position.name} : {scalar_type(position.type)} to index")
        return self.emit(f"arith.constant {position} : index")

    def extract(self, tensor: Tensor, *indices: Scalar | int) -> Any:
        if len(indices) != len(tensor.shape) or not tensor.size:
            raise Unsupported(f"it cannot index a tensor of shape {list(tensor.shape)}")
        place = f"{self.name(tensor)}[{join(map(self.to_index, indices))}]"
        return self.load(self.emit(f"tensor.extract {place} : {tensor_type(tensor)}"), tensor.type)

    def insert(self, value: Scalar, tensor: Tensor, *indices: Scalar | int) -> Tensor:
        """The tensor with one element replaced. That happens in place, unless the old tensor is read later."""
        place = f"{self.name(tensor)}[{join(map(self.to_index, indices))}]"
        return self.define(tensor.type, tensor.shape, f"tensor.insert {value.name} into {place} :")

    def loop(self, count: Scalar | int, body: Callable[..., Any], *starts: Value) -> list[Value]:
        """Carries values through `count` steps. The body gets the step's number and the values, and gives the next."""

        def fresh(model: Scalar | Tensor) -> Any:
            if isinstance(model, Scalar):
                return Scalar(self, self.new_name(), model.type)
            self.declare([tensor := Tensor(model.type, model.shape)])
            return tensor

        def name(value: Scalar | Tensor) -> str:
            return value.name if isinstance(value, Scalar) else self.name(value)

        counter, carried, results = self.new_name(), list(map(fresh, starts)), list(map(fresh, starts))
        types = join(scalar_type(x.type) if isinstance(x, Scalar) else tensor_type(x) for x in starts)
        head = f"scf.for {counter} = {self.to_index(0)} to {self.to_index(count)} step {self.to_index(1)}"
        if starts:
            pairs = join(f"{name(x)} = {name(start)}" for x, start in zip(carried, starts))
            head = f"{join(map(name, results))} = {head} iter_args({pairs}) -> ({types})"
        outer, self.lines = self.lines, []
        ends = body(Scalar(self, self.emit(f"arith.index_cast {counter} : index to i32"), "int32"), *carried)
        ending = f"scf.yield {join(map(name, ends))} : {types}" if starts else ""
        outer.append("\n".join([f"{head} {{", *self.lines, ending, "}"]))
        self.lines = outer
        return results

    # Ops that compute

    def generic(self, shape: Sequence[int], num_reductions: int, accumulator: Tensor | None,
                body: Callable[..., Scalar], operands: Sequence[tuple[Tensor, Sequence[str]]]) -> Tensor:
        """Each operand comes with its indices, as affine expressions of the loops d0, d1..."""
        outer, self.lines = self.lines, []
        inputs = [tensor for tensor, _ in operands]
        names = [self.new_name() for _ in range(len(inputs) + 1)]
        value = body(*(self.load(name, tensor.type) for name, tensor in zip(names, [*inputs, accumulator]) if tensor))
        stored = value.astype("uint8") if value.type == "bool" else value
        lines, self.lines = [*self.lines, f"linalg.yield {stored.name} : {stored_type(value.type)}"], outer

        output = accumulator or self.empty(value.type, shape)
        loops = dimensions(len(shape) + num_reductions)
        maps = join(f"affine_map<({join(loops)}) -> ({join(indices)})>"
                    for _, indices in [*operands, (output, loops[: len(shape)])])
        iterators = join(['"parallel"'] * len(shape) + ['"reduction"'] * num_reductions)
        arguments = join(f"{name}: {stored_type(tensor.type)}" for name, tensor in zip(names, [*inputs, output]))
        return self.define(value.type, shape, "\n".join([
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}",
            f"ins({self.typed(*inputs)})" if inputs else "", f"outs({self.typed(output)}) {{",
            f"^bb0({arguments}):", *lines, "} ->"]))

    def map(self, body: Callable[..., Scalar], *inputs: Tensor, shape: Sequence[int] = ()) -> Tensor:
        """Computes each element. The inputs and `shape` broadcast as in NumPy."""
        shape = np.broadcast_shapes(shape, *(tensor.shape for tensor in inputs))
        loops = dimensions(len(shape))
        varying = [tensor for tensor in inputs if not is_uniform(tensor)]

        def indices(tensor: Tensor) -> list[str]:
            return [loops[axis] if tensor.shape[axis] == shape[axis] else "0" for axis in range(-len(tensor.shape), 0)]

        def with_constants(*elements: Scalar) -> Scalar:
            known = dict(zip(varying, elements))
            return body(*(known.get(tensor) or self.number(tensor.data.flat[0], tensor.type) for tensor in inputs))

        return self.generic(shape, 0, None, with_constants, [(tensor, indices(tensor)) for tensor in varying])

    def generate(self, shape: Sequence[int], body: Callable[..., Scalar]) -> Tensor:
        """Computes each element from its indices."""
        return self.map(lambda: body(*map(self.index, range(len(shape)))), shape=shape)

    def accumulate(self, shape: Sequence[int], num_reductions: int, start: Any,
                   body: Callable[..., Scalar], *operands: tuple[Tensor, Sequence[str]]) -> Tensor:
        """Folds over the loops that follow those of `shape`. The running value is the body's last argument."""
        type = start.dtype.name
        value = self.number(start, "uint8" if type == "bool" else type)
        empty = self.empty(type, shape)
        filled = self.define(type, shape,
                             f"linalg.fill ins({value.name} : {stored_type(type)}) outs({self.typed(empty)}) ->")
        return self.generic(shape, num_reductions, filled, body, operands)

    def reduce(self, axes: Sequence[int], start: Any, body: Callable[..., Scalar], x: Tensor, *kept: Tensor) -> Tensor:
        """Folds `x` along the axes, which the result lacks. Each of `kept` has the result's shape."""
        others = [axis for axis in range(len(x.shape)) if axis not in axes]
        loops = dict(zip([*others, *sorted(axes)], dimensions(len(x.shape))))
        return self.accumulate([x.shape[axis] for axis in others], len(axes), start, body,
                               (x, [loops[axis] for axis in sorted(loops)]),
                               *((tensor, dimensions(len(others))) for tensor in kept))

    # Ops that move data

    def reshape(self, x: Tensor, shape: Sequence[int]) -> Tensor:
        if np.prod(shape, dtype=int) != x.size:
            raise Unsupported(f"a tensor of shape {list(x.shape)} stands where one of shape {list(shape)} should")
        if x.data is not None:
            return constant(x.data.reshape(shape))
        if x.shape == tuple(shape):
            return x
        sizes = self.emit(f"tosa.const_shape {{values = dense<{f'[{join(shape)}]' if len(shape) else ''}> "
                          f": tensor<{len(shape)}xindex>}} : () -> !tosa.shape<{len(shape)}>")
        return self.define(x.type, shape,
                           f"tosa.reshape {self.name(x)}, {sizes} : ({tensor_type(x)}, !tosa.shape<{len(shape)}>) ->")

    def transpose(self, x: Tensor, order: Sequence[int]) -> Tensor:
        if x.data is not None:
            return constant(x.data.transpose(order))
        shape = [x.shape[axis] for axis in order]
        if [axis for axis in order if x.shape[axis] > 1] == [axis for axis, size in enumerate(x.shape) if size > 1]:
            return self.reshape(x, shape)
        result, empty = Tensor(x.type, tuple(shape)), self.empty(x.type, shape)
        self.names[result] = self.emit(f"linalg.transpose ins({self.typed(x)}) outs({self.typed(empty)}) "
                                       f"permutation = [{join(order)}]")
        return result

    def slice(self, x: Tensor, ranges: Sequence[range]) -> Tensor:
        if x.data is not None:
            return constant(x.data[np.ix_(*ranges)])
        shape = list(map(len, ranges))
        if 0 in shape:
            return constant(np.empty(shape, x.type))
        if any(end not in range(size) for r, size in zip(ranges, x.shape, strict=True) for end in (r[0], r[-1])):
            raise Unsupported("a slice is out of bounds")
        if any(r.step < 0 for r in ranges):
            return self.generate(shape, lambda *at: self.extract(x, *(r[0] + i * r.step for r, i in zip(ranges, at))))
        return self.define(x.type, shape, f"tensor.extract_slice {self.name(x)}[{join(r.start for r in ranges)}] "
                           f"[{join(shape)}] [{join(r.step for r in ranges)}] : {tensor_type(x)} to")

    def locate_window(self, x: Tensor, starts: Sequence[Scalar], shape: Sequence[int]) -> str:
        """A window whose place is known only at run time. It is moved to lie within `x`."""
        slack = [whole - size for whole, size in zip(x.shape, shape, strict=True)]
        if min(slack, default=0) < 0:
            raise Unsupported("a slice is out of bounds")
        offsets = (most and self.to_index(clip(start, 0, most)) for start, most in zip(starts, slack, strict=True))
        return f"[{join(offsets)}] [{join(shape)}] [{join([1] * len(shape))}]"

    def read_window(self, x: Tensor, starts: Sequence[Scalar], shape: Sequence[int]) -> Tensor:
        window = self.name(x) + self.locate_window(x, starts, shape)
        return self.define(x.type, shape, f"tensor.extract_slice {window} : {tensor_type(x)} to")

    def write_window(self, piece: Tensor, x: Tensor, starts: Sequence[Scalar]) -> Tensor:
        window = self.name(x) + self.locate_window(x, starts, piece.shape)
        return self.define(x.type, x.shape,
                           f"tensor.insert_slice {self.name(piece)} into {window} : {tensor_type(piece)} into")

    def concatenate(self, pieces: Sequence[Tensor], axis: int) -> Tensor:
        if all(piece.data is not None for piece in pieces):
            return constant(np.concatenate([piece.data for piece in pieces], axis))
        shape = np.concatenate([np.empty(piece.shape, bool) for piece in pieces], axis).shape
        pieces = [piece for piece in pieces if piece.size]
        return self.define(pieces[0].type, shape, f"tensor.concat dim({axis % len(shape)}) "
                           f"{join(map(self.name, pieces))} : ({join(map(tensor_type, pieces))}) ->")

    def pad(self, x: Tensor, amounts: Any, value: Any) -> Tensor:
        """`amounts` has a pair for each dimension: before and after. `value` is a number or a Scalar."""
        if np.min(amounts, initial=0) < 0:
            raise Unsupported("the padding is negative")
        if len(amounts) != len(x.shape):
            raise Unsupported("the padding does not have the rank of its tensor")
        if not np.any(amounts):
            return x
        type = "uint8" if x.type == "bool" else x.type
        filler = value.astype(type) if isinstance(value, Scalar) else self.number(value, type)
        before, after = np.transpose(amounts)
        result = self.define(x.type, before + x.shape + after,
                             f"tensor.pad {self.name(x)} low[{join(before)}] high[{join(after)}] {{\n"
                             f"^bb0({join(f'{self.new_name()}: index' for _ in x.shape)}):\n"
                             f"tensor.yield {filler.name} : {stored_type(x.type)}\n}} : {tensor_type(x)} to")
        self.bind(source := Tensor(x.type, x.shape), x)  # If `x` is a variable, it may stand for another value later.
        self.paddings[self.name(result)] = source, amounts, value
        return result

    def trim_padding(self, x: Tensor, unread: Sequence[int]) -> Tensor:
        """If `x` was padded, leaves out up to so much of the padding at the end of each dimension."""
        if self.name(x) not in self.paddings or not any(unread):
            return x
        source, amounts, value = self.paddings[self.name(x)]
        return self.pad(source, [(before, max(after - cut, 0)) for (before, after), cut in zip(amounts, unread)], value)
