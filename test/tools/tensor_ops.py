"""Writes ops on tensors of static shape."""

import math
import struct
from dataclasses import dataclass


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple
    element: str

    @property
    def type(self):
        return f"tensor<{''.join(f'{extent}x' for extent in self.shape)}{self.element}>"


def typed(values):
    return f"{', '.join(v.name for v in values)} : {', '.join(v.type for v in values)}"


def loops(rank):
    return [f"d{loop}" for loop in range(rank)]


def replaced(values, index, value):
    return [value if n == index else old for n, old in enumerate(values)]


def extract(x, indices):
    return f"tensor.extract {x.name}[{', '.join(indices)}] : {x.type}"


def to_hex(numbers, element):
    code = {"f32": "f", "i8": "b", "i16": "h", "i32": "i"}[element]
    return struct.pack(f"<{len(numbers)}{code}", *numbers).hex()


class Function:
    """Builds the ops of one function. Only with `keeps_whole_ops` does it use those that MLIR may not lower."""

    def __init__(self, rng, keeps_whole_ops=False):
        self.rng, self.keeps_whole_ops, self.lines = rng, keeps_whole_ops, []

    def op(self, text, shape, element):
        result = Tensor(f"%v{len(self.lines)}", tuple(shape), element)
        self.lines.append(f"  {result.name} = {text.replace('$T', result.type)}")
        return result

    def scalar(self, value, element):
        return self.op(f"arith.constant {float(value) if element == 'f32' else value} : {element}", [], element).name

    def empty(self, shape, element):
        return self.op("tensor.empty() : $T", shape, element)

    def fill(self, value, shape, element):
        scalar, empty = self.scalar(value, element), self.empty(shape, element)
        return self.op(f"linalg.fill ins({scalar} : {element}) outs({typed([empty])}) -> $T", shape, element)

    def constant(self, numbers, shape, element):
        return self.op(f'arith.constant dense<"0x{to_hex(numbers, element)}"> : $T', shape, element)

    def generic(self, inputs, init, indices, body, rank=None):
        """`indices` has those of each operand. The body makes %y from %x0, %x1, ..."""
        return self.generic_of_many(inputs, [init], indices, body, ["%y"], rank or len(init.shape))[0]

    def generic_of_many(self, inputs, inits, indices, body, yielded, rank):
        names = loops(rank)
        maps = ", ".join(f"affine_map<({', '.join(names)}) -> ({', '.join(index)})>" for index in indices)
        kinds = ", ".join('"parallel"' if name in indices[-1] else '"reduction"' for name in names)
        arguments = ", ".join(f"%x{n}: {operand.element}" for n, operand in enumerate([*inputs, *inits]))
        ins = f"ins({typed(inputs)}) " if inputs else ""
        statements = "".join(f"    {line}\n" for line in body)
        results = [Tensor(f"%v{len(self.lines)}{'_' * n}", init.shape, init.element) for n, init in enumerate(inits)]
        self.lines.append(f"  {', '.join(result.name for result in results)} = "
                          f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
                          f"{ins}outs({typed(inits)}) {{\n  ^bb0({arguments}):\n{statements}"
                          f"    linalg.yield {', '.join(yielded)} : {', '.join(init.element for init in inits)}\n"
                          f"  }} -> ({', '.join(init.type for init in inits)})")
        return results

    def gather(self, shape, element, body, tables=(), indices=()):
        """The body makes %y from the position %i0, %i1, ..., and from the elements of `tables`."""
        position = [f"%i{n} = linalg.index {n} : index" for n in range(len(shape))]
        return self.generic(tables, self.empty(shape, element), [*indices, loops(len(shape))], position + body)

    def named(self, name, inputs, init):
        return self.op(f"linalg.{name} ins({typed(inputs)}) outs({typed([init])}) -> $T", init.shape, init.element)

    def elementwise(self, inputs, element, body, init=None):
        shape = inputs[0].shape
        return self.generic(inputs, init or self.empty(shape, element), [loops(len(shape))] * (len(inputs) + 1), body)

    def reshape(self, x, shape):
        flat = self.collapse(x, [list(range(len(x.shape)))]) if len(x.shape) > 1 else x
        return self.expand(flat, [list(range(len(shape)))], shape) if len(shape) > 1 else flat

    def collapse(self, x, groups):
        return self.op(f"tensor.collapse_shape {x.name} {groups} : {x.type} into $T",
                       [math.prod(x.shape[dim] for dim in group) for group in groups], x.element)

    def expand(self, x, groups, shape):
        return self.op(f"tensor.expand_shape {x.name} {groups} output_shape {list(shape)} : {x.type} into $T",
                       shape, x.element)

    def broadcast(self, x, shape, added):
        return self.op(f"linalg.broadcast ins({typed([x])}) outs({typed([self.empty(shape, x.element)])}) "
                       f"dimensions = {added}", shape, x.element)

    def permute(self, x, order):
        empty = self.empty([x.shape[dim] for dim in order], x.element)
        return self.op(f"linalg.transpose ins({typed([x])}) outs({typed([empty])}) permutation = {order}",
                       empty.shape, x.element)

    def reverse(self, x, dim):
        return self.gather(x.shape, x.element, [
            f"%last = arith.constant {x.shape[dim] - 1} : index", f"%j = arith.subi %last, %i{dim} : index",
            f"%y = {extract(x, replaced([f'%i{n}' for n in range(len(x.shape))], dim, '%j'))}"])

    def pad(self, x, low, high, value):
        indices = ", ".join(f"%i{n}: index" for n in range(len(low)))
        return self.op(f"tensor.pad {x.name} low{low} high{high} {{\n  ^bb0({indices}):\n"
                       f"    tensor.yield {self.scalar(value, x.element)} : {x.element}\n  }} : {x.type} to $T",
                       map(sum, zip(x.shape, low, high)), x.element)

    def slice(self, x, offsets, sizes, strides=None):
        return self.op(f"tensor.extract_slice {x.name}{offsets} {sizes} {strides or [1] * len(sizes)} : {x.type} to $T",
                       sizes, x.element)

    def insert(self, part, whole, offsets, strides=None):
        return self.op(f"tensor.insert_slice {part.name} into {whole.name}{offsets} {list(part.shape)} "
                       f"{strides or [1] * len(offsets)} : {part.type} into $T", whole.shape, whole.element)

    def join(self, parts, dim):
        shape = replaced(parts[0].shape, dim, sum(part.shape[dim] for part in parts))
        if self.rng.random() < 0.7 and self.keeps_whole_ops:
            return self.op(f"tensor.concat dim({dim}) {', '.join(part.name for part in parts)} "
                           f": ({', '.join(part.type for part in parts)}) -> $T", shape, parts[0].element)
        whole, start = self.empty(shape, parts[0].element), 0
        for part in parts:
            whole = self.insert(part, whole, replaced([0] * len(shape), dim, start))
            start += part.shape[dim]
        return whole

    def softmax(self, x, dim):
        if self.rng.random() < 0.7 and self.keeps_whole_ops:
            return self.named(f"softmax dimension({dim})", [x], self.empty(x.shape, "f32"))
        every = loops(len(x.shape))
        kept, shape = every[:dim] + every[dim + 1 :], x.shape[:dim] + x.shape[dim + 1 :]
        most = self.generic([x], self.fill(-10**15, shape, "f32"), [every, kept],
                            ["%y = arith.maxnumf %x0, %x1 : f32"], len(every))
        powers = self.generic([x, most], self.empty(x.shape, "f32"), [every, kept, every],
                              ["%d = arith.subf %x0, %x1 : f32", "%y = math.exp %d : f32"])
        sums = self.generic([powers], self.fill(0, shape, "f32"), [every, kept], ["%y = arith.addf %x0, %x1 : f32"],
                            len(every))
        return self.generic([powers, sums], self.empty(x.shape, "f32"), [every, kept, every],
                            ["%y = arith.divf %x0, %x1 : f32"])

    def noise(self, shape, element):
        body = ["%h0 = arith.constant 12345 : i32", "%k = arith.constant 73244475 : i32",
                "%s = arith.constant 24 : i32"]
        for n in range(len(shape)):
            body += [f"%i{n} = linalg.index {n} : index", f"%j{n} = arith.index_cast %i{n} : index to i32",
                     f"%a{n} = arith.xori %h{n}, %j{n} : i32", f"%h{n + 1} = arith.muli %a{n}, %k : i32"]
        body += [f"%top = arith.shrsi %h{len(shape)}, %s : i32",
                 f"%y = arith.{'sitofp' if element == 'f32' else 'trunci'} %top : i32 to {element}"]
        return self.generic([], self.empty(shape, element), [loops(len(shape))], body)
