"""Prints a seeded random `@test` of layers that no frontend makes, many of them one step from a recognized form.

Usage: near-misses.py SEED COUNT

Operands are transposed, reversed, strided and unaligned. The first half of the memory is only read.
"""

import math
import random
import sys

rng = random.Random(int(sys.argv[1]))
constants, lines = [], []
INPUT_BYTES = 1 << 15


def pick(*choices):
    return rng.choice(choices)


def mostly(usual, *others):
    return usual if rng.random() < 0.93 else pick(*others)


def emit(text):
    lines.append(f"%v{len(lines)} = {text}")
    return f"%v{len(lines) - 1}"


def number(value, type="i32"):
    return emit(f"arith.constant {value} : {type}")


def apply(op, left, right, type="i32"):
    commutes = op in ("addi", "muli", "andi", "maxsi", "minsi")
    left, right = mostly((left, right), (right, left)) if commutes else (left, right)
    return emit(f"arith.{op} {left}, {right} : {type}")


def convert(op, value, source, target):
    return emit(f"arith.{op} {value} : {source} to {target}")


def flag(predicate, left, right):
    return convert(mostly("extui", "extsi"), emit(f"arith.cmpi {predicate}, {left}, {right} : i32"), "i1", "i32")


def view(start, shape, element):
    type = f"memref<{'x'.join(map(str, shape))}x{element}>"
    return emit(f"memref.view %memory[{number(start, 'index')}][] : memref<65536xi8> to {type}"), type


class Layer:
    """A loop is its counter and its extent."""

    def __init__(self):
        self.shape = [pick(1, 2, 3), pick(1, 2, 5), pick(1, 2, 3, 4, 7, 9, 17)]
        self.tiles, self.outside, self.loops = pick(1, 1, 1, 3), [], []

    def hoist(self, make):
        """Emits in front of the layer."""
        first, result = len(lines), make()
        self.outside += lines[first:]
        lines[first:] = [""] * (len(lines) - first)
        return result

    def make_constant(self, size, element, values):
        tiles, name = pick(1, self.tiles), f"@global{len(constants)}"
        whole = f"memref<{tiles * size}x{element}>"
        constants.append(f'memref.global "private" {mostly("constant", "")} {name} : {whole} = '
                         f"dense<{[value for _ in range(tiles) for value in values(size)]}>")
        buffer = emit(f"memref.get_global {name} : {whole}")
        if tiles == 1:
            return buffer, whole
        part = f"memref<{size}x{element}, strided<[1], offset: ?>>"
        first = emit(f"affine.apply affine_map<(tile) -> (tile * {size})>(%tile)")
        return emit(f"memref.subview {buffer}[{first}] [{size}] [1] : {whole} to {part}"), part

    def load(self, loops, element, values=None):
        """Reads noise, or a constant of `values(size)`."""
        terms, size = ["0"], 1
        for dim, (_, extent) in reversed(list(enumerate(loops))):
            stride = mostly(size, size + 1, 1, 0)
            terms.append(mostly(f"d{dim} * {stride}", f"({extent - 1} - d{dim}) * {stride}"))
            size += (extent - 1) * stride
        width = int(element[1:]) // 8
        start = rng.randrange(INPUT_BYTES // width - size) * width
        buffer, type = self.hoist(lambda: self.make_constant(size, element, values) if values
                                  else view(start, [size], element))
        dims, counters = (", ".join(names) for names in zip(*((f"d{i}", loop[0]) for i, loop in enumerate(loops))))
        index = emit(f"affine.apply affine_map<({dims}) -> ({' + '.join(terms)})>({counters})")
        return emit(f"memref.load {buffer}[{index}] : {type}")

    def column(self, *choices):
        if pick(False, True):
            return number(pick(*choices))
        return self.load([mostly(self.loops[2], self.loops[1])], "i32", lambda size: rng.choices(choices, k=size))

    def widen(self, byte):
        return convert(mostly("extsi", "extui"), byte, "i8", "i32")

    def make_weights(self, size):
        least, run = pick(-127, -127, -128), -(-size // self.shape[2])
        keeps = [pick(0, 1) for _ in range(self.shape[2])] if pick(False, True) else [1] * self.shape[2]
        return [pick(least, 127, rng.randint(least, 127)) * keeps[i // run] for i in range(size)]

    def sum(self, start):
        kind, taps, total, results = pick("dense", "dense", "dense", "depthwise", "grouped", "pool"), [], start, []
        for extent in pick([1], [3], [4], [9], [21], [45], [2, 3], [3, 8], [2, 2, 5]):
            bounds = f"{number(0, 'index')} to {number(extent, 'index')} step {number(1, 'index')}"
            taps.append((f"%tap{len(lines)}", extent))
            before = f"%sum{len(lines)}"
            results.append(emit(f"scf.for {taps[-1][0]} = {bounds} iter_args({before} = {total}) -> i32 {{"))
            total = before
        is_dense = kind in ("dense", "grouped")
        x = self.widen(self.load([*self.loops[:2], *taps, *self.loops[2:] * (not is_dense)], "i8"))
        if kind == "pool":
            total = apply(pick("addi", "maxsi", "minui", "subi"), total, x)
        else:
            zero_point = number(pick(0, -128, 127, 2**31 - 1))
            x = pick(lambda: x, lambda: apply("addi", x, zero_point), lambda: apply("subi", x, zero_point),
                     lambda: apply("subi", *mostly((x, zero_point), (zero_point, x))))()
            weight = self.load([*self.loops[2 - (kind == "grouped"):], *taps], "i8", self.make_weights)
            total = apply(mostly("addi", "subi"), total, apply("muli", x, self.widen(weight)))
        for result in reversed(results):
            lines.append(f"scf.yield {total} : i32 }}")
            total = result
        return total

    def shift_product(self, x, rounding, bits):
        multiplier = self.column(2**30, 2**31 - 1, 0, 1518500250, mostly(77, -(2**31), -5))
        factors = [convert(mostly("extsi", "extui"), factor, "i32", "i64") for factor in (x, multiplier)]
        total = apply("addi", apply("muli", *factors, "i64"), rounding, "i64")
        return convert("trunci", apply(mostly("shrsi", "shrui"), total, number(bits, "i64"), "i64"), "i64", "i32")

    def rescale_as_tosa(self, x):
        bits = pick(30, 31, 32, 33, 40, 62, 63)
        test = emit(f"arith.cmpi {mostly('sge', 'sgt', 'slt')}, {x}, {number(mostly(0, 1))} : i32")
        up, down = (number(2 ** (bits - 1) + sign * 2**30 * mostly(bits > 31, 0, 1), "i64") for sign in (1, -1))
        return self.shift_product(x, emit(f"arith.select {test}, {up}, {down} : i64"), bits)

    def rescale_as_tflite(self, x):
        x = self.shift_product(x, number(mostly(2**30, 2**30 - 1, 0), "i64"), mostly(31, 30, 32))
        shift, one = self.column(0, 1, 2, 9, 31), number(1)
        mask = apply("subi", apply("shli", one, shift), number(mostly(1, 0)))
        threshold = apply("addi", flag(mostly("slt", "sle", "ult"), x, number(0)), apply("shrsi", mask, one))
        carry = flag(mostly("sgt", "sge", "ugt"), apply("andi", x, mask), threshold)
        return apply("addi", apply(mostly("shrsi", "shrui"), x, shift), carry)

    def compute(self, old):
        bias = self.column(0, 1000, -77, 2**31 - 1, -(2**31))
        x = pick(bias, bias, bias, old, self.load(self.loops, "i32"))
        for _ in range(pick(0, 1, 1, 1, 1, 2)):
            x = self.sum(x)
        for _ in range(pick(0, 1, 1, 1, 2)):
            other = pick(bias, bias, bias, old, self.widen(self.load(self.loops, "i8", pick(None, self.make_weights))))
            x = pick(self.rescale_as_tosa, self.rescale_as_tflite)(apply(mostly("addi", "subi"), x, other))
            if pick(False, True):
                x = apply(mostly("addi", "subi"), x, self.column(pick(-128, 0, 5), mostly(0, 2**31 - 1)))
                x = apply(mostly("maxsi", "maxui", "minsi"), x, number(pick(-129, -128, 0, 5)))
        return x

    def write(self, free):
        """Puts the output at or after byte `free`, and returns its end."""
        element, order = pick("i8", "i16", "i32", "i32"), pick((0, 1, 2), (0, 1, 2), (2, 0, 1))
        shape, width = [self.shape[dim] for dim in order], int(element[1:]) // 8
        # The margins of the destination must stay as they are.
        padded = [extent + pick(0, 0, 1) for extent in shape]
        start = -(-free // width) * width
        buffer, whole = view(start, padded, element)
        part = f"memref<{'x'.join(map(str, shape))}x{element}, strided<[{padded[1] * padded[2]}, {padded[2]}, 1]>>"
        output = emit(f"memref.subview {buffer}[0, 0, 0] {shape} [1, 1, 1] : {whole} to {part}")
        bounds = f"{number(0, 'index')} to {number(self.tiles, 'index')} step {number(1, 'index')}"
        lines.append(f"scf.for %tile = {bounds} {{")
        front = len(lines)
        lines.append(f"linalg.generic {{indexing_maps = [affine_map<(d0, d1, d2) -> (d{order[0]}, d{order[1]}, "
                     f'd{order[2]})>], iterator_types = ["parallel", "parallel", "parallel"]}} '
                     f"outs({output} : {part}) {{ ^bb0(%old: {element}):")
        self.loops = [(emit(f"linalg.index {dim} : index"), extent) for dim, extent in enumerate(self.shape)]
        result = self.compute("%old" if width == 4 else convert("extsi", "%old", element, "i32"))
        result = result if width == 4 else convert("trunci", result, "i32", element)
        lines.append(f"linalg.yield {result} : {element} }} }}")
        lines[front] = "\n".join([*self.outside, lines[front]])
        return start + math.prod(padded) * width


end = INPUT_BYTES
for _ in range(int(sys.argv[2])):
    end = Layer().write(end)
assert end <= 1 << 16
print(*constants, "func.func @test(%memory: memref<65536xi8>) {", *filter(None, lines), "return }", sep="\n")
