"""Usage: random_copies.py COUNT. Prints functions that compute, copy and print boxes of buffers and of a global.

They read only what they have written, but follow no other rule: boxes overlap, and parts are used after their copies.
"""

import itertools
import random
import sys

ROWS, COLUMNS = 4, 6


class Buffer:
    def __init__(self, name, shape, is_written):
        self.name, self.shape, self.type = name, shape, f"memref<{shape[0]}x{shape[1]}xi32>"
        self.written = set(cells((0, 0), shape)) if is_written else set()


def cells(start, shape):
    return itertools.product(*(range(first, first + size) for first, size in zip(start, shape)))


class Function:
    def __init__(self, seed):
        self.rng, self.seed, self.lines = random.Random(seed), seed, []
        self.state = Buffer("%state", (ROWS, COLUMNS), True)
        self.lines.append(f"%state = memref.get_global @state{seed} : {self.state.type}")
        self.buffers = [self.state]
        for _ in range(3):
            self.rng.choice([self.concatenate, self.update_state])()
        for buffer in self.buffers:
            if self.rng.random() < 0.2:
                self.show(buffer, buffer.shape)

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def allocate(self, shape):
        self.buffers.append(Buffer(self.define(f"memref.alloc() : memref<{shape[0]}x{shape[1]}xi32>"), shape, False))
        return self.buffers[-1]

    def choose_shape(self, within):
        return tuple(self.rng.choice([size, self.rng.randint(1, size)]) for size in within)

    def view(self, buffer, shape, writes=False, start=None):
        """Returns an operand and its type, or None rather than read what is not written."""
        start = start or [self.rng.randint(0, whole - size) for whole, size in zip(buffer.shape, shape)]
        if writes:
            buffer.written.update(cells(start, shape))
        elif not buffer.written.issuperset(cells(start, shape)):
            return None
        if shape == buffer.shape:
            return buffer.name, buffer.type
        kind = (f"memref<{shape[0]}x{shape[1]}xi32, "
                f"strided<[{buffer.shape[1]}, 1], offset: {start[0] * buffer.shape[1] + start[1]}>>")
        return self.define(f"memref.subview {buffer.name}{start} {list(shape)} [1, 1] : {buffer.type} to {kind}"), kind

    def compute(self, target, shape):
        others = [each for each in self.buffers if each != target and all(map(int.__ge__, each.shape, shape))]
        source = self.view(self.rng.choice(others), shape) if others and self.rng.random() < 0.5 else None
        name, kind = self.view(target, shape, writes=True)
        number = self.define(f"arith.constant {self.rng.randint(1, 999)} : i32")
        identity = "affine_map<(i, j) -> (i, j)>"
        self.lines.append(f"""linalg.generic {{indexing_maps = [{identity if source else 'affine_map<(i, j) -> ()>'},
          {identity}], iterator_types = ["parallel", "parallel"]}} ins({' : '.join(source or [number, 'i32'])})
          outs({name} : {kind}) {{ ^bb0(%x: i32, %old: i32):
            %i = linalg.index 0 : index
            %j = linalg.index 1 : index
            %place = affine.apply affine_map<(i, j) -> (i * 7 + j)>(%i, %j)
            %narrow = arith.index_cast %place : index to i32
            %scaled = arith.muli %x, {number} : i32
            %y = arith.addi %scaled, %narrow : i32
            linalg.yield %y : i32 }}""")

    def copy(self, source, target, shape, start=None):
        if read := self.view(source, shape, start=start):
            name, kind = self.view(target, shape, writes=True, start=start)
            self.lines.append(f"memref.copy {read[0]}, {name} : {read[1]} to {kind}")

    def show(self, buffer, shape):
        if read := self.view(buffer, shape):
            self.lines.append(f"affine.for %i = 0 to {shape[0]} {{ affine.for %j = 0 to {shape[1]} {{\n"
                              f"%x = affine.load {read[0]}[%i, %j] : {read[1]}\nvector.print %x : i32 }} }}")

    def disturb(self):
        while self.rng.random() < 0.25:
            buffer = self.rng.choice([*self.buffers[-3:], self.state])
            if buffer == self.state and self.rng.random() < 0.3:
                self.lines.append(f"func.call @bump{self.seed}() : () -> ()")
            else:
                self.rng.choice([self.show, self.compute])(buffer, self.choose_shape(buffer.shape))

    def concatenate(self):
        whole = self.allocate(self.choose_shape((ROWS, COLUMNS)))
        parts = self.rng.sample(self.buffers[1:-1], min(len(self.buffers) - 2, self.rng.randint(0, 1)))
        if self.rng.random() < 0.3:
            self.compute(whole, whole.shape)
        for _ in range(self.rng.randint(1, 3)):
            parts.append(self.allocate(self.choose_shape(whole.shape)))
            self.compute(parts[-1], parts[-1].shape)
            self.disturb()
        for part in self.rng.sample(parts, len(parts)):
            if all(map(int.__ge__, whole.shape, part.shape)):
                self.copy(part, whole, part.shape)
            self.disturb()
        for row, column in sorted(whole.written)[::3]:
            self.lines.append(f"vector.print {self.define(f'affine.load {whole.name}[{row}, {column}] : {whole.type}')}"
                              " : i32")

    def update_state(self):
        new = self.allocate(self.state.shape)
        for _ in range(self.rng.choice([1, 1, 2])):
            shape = self.rng.choice([(ROWS - 1, COLUMNS), (ROWS - 1, COLUMNS - 2), self.choose_shape(new.shape)])
            self.copy(self.state, new, shape, self.rng.choice([None, None, None, [0, 0]]))
            self.disturb()
        zero = self.define("arith.constant 0 : i32")
        for row, column in sorted(set(cells((0, 0), new.shape)) - new.written):
            self.lines.append(f"affine.store {zero}, {new.name}[{row}, {column}] : {new.type}")
        new.written.update(cells((0, 0), new.shape))
        self.disturb()
        self.copy(new, self.state, new.shape)
        self.disturb()
        self.show(self.state, self.state.shape)


seeds = range(int(sys.argv[1]))
for seed in seeds:
    function = Function(seed)
    kind = function.state.type
    numbers = [[row * COLUMNS + column for column in range(COLUMNS)] for row in range(ROWS)]
    print(f'memref.global "private" @state{seed} : {kind} = dense<{numbers}>',
          f"func.func private @bump{seed}() {{", f"%state = memref.get_global @state{seed} : {kind}",
          f"%old = affine.load %state[1, 1] : {kind}", "%new = arith.addi %old, %old : i32",
          f"affine.store %new, %state[2, 2] : {kind}", "return }",
          f"func.func private @copies{seed}() {{", *function.lines, "return }", sep="\n")
print("func.func @main() {", *(f"call @copies{seed}() : () -> ()" for seed in seeds), "return }", sep="\n")
