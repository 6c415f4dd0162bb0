"""Random programs on tensors that update arguments and state in place, with what they must compute.

Each op is written as MLIR and as a Python step on values, so the expected output owes nothing to
MLIR's bufferization. The programs have ops that read their `outs` or write only part of it, copies
that fold away, side effects, state, vector accesses, buffers that they free themselves, branches,
loops and calls. `differential-tensors` runs them.
"""

import random
from dataclasses import dataclass, field

ROWS, COLUMNS = 8, 16
CELLS = [(i, j) for i in range(ROWS) for j in range(COLUMNS)]
T, M = f"tensor<{ROWS}x{COLUMNS}xi32>", f"memref<{ROWS}x{COLUMNS}xi32>"
ID = "affine_map<(i, j) -> (i, j)>"
MASK = 2**32 - 1

COUNTER = """memref.global "private" @count : memref<i32> = dense<0>
func.func private @next() -> i32 {
  %one = arith.constant 1 : i32
  %count = memref.get_global @count : memref<i32>
  %old = memref.load %count[] : memref<i32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %count[] : memref<i32>
  return %new : i32
}"""


def grid(function):
    return {cell: function(*cell) & MASK for cell in CELLS}


def pattern(seed):
    return grid(lambda i, j: (i * 7 + j * 3 + seed) % 23)


def literal(values):
    return f"dense<{[[values[i, j] for j in range(COLUMNS)] for i in range(ROWS)]}>"


@dataclass
class Machine:
    """What outlives a call."""

    count: int = 0
    state: dict = field(default_factory=dict)
    output: list = field(default_factory=list)


@dataclass(frozen=True)
class Tensor:
    name: str
    # The numbers of the arguments whose buffer it may be in.
    homes: frozenset = frozenset()


class Block:
    """Builds ops. Each step takes the values by name, and the machine."""

    def __init__(self, function, tensors, depth):
        self.function, self.rng, self.tensors, self.depth = function, function.rng, list(tensors), depth
        self.lines, self.steps = [], []

    def run(self, values, machine):
        for step in self.steps:
            step(values, machine)

    def text(self, text):
        """Adds an op that needs no step, and returns its result."""
        self.function.num_names += 1
        name = f"%v{self.function.num_names}"
        self.lines.append(f"{name} = {text}")
        return name

    def op(self, text, compute, destination=None):
        name = self.text(text)
        self.steps.append(lambda values, machine: values.__setitem__(name, compute(values, machine)))
        if destination:
            self.function.written |= destination.homes
        return Tensor(name, destination.homes if destination else frozenset())

    def results(self, text, homes, compute):
        name = self.text(text)
        self.lines[-1] = self.lines[-1].replace(name, f"{name}:{len(homes)}", 1)
        tensors = [Tensor(f"{name}#{n}", frozenset(each)) for n, each in enumerate(homes)]
        self.steps.append(lambda v, m: v.update(zip([t.name for t in tensors], compute(v, m), strict=True)))
        self.tensors += tensors[1:]
        return tensors[0]

    def pick(self):
        return self.tensors[-1] if self.rng.random() < 0.55 else self.rng.choice(self.tensors)

    def empty(self):
        return Tensor(self.text(self.rng.choice(["tensor.empty()"] * 5 + ["bufferization.alloc_tensor()"]) + f" : {T}"))

    def destination(self, x):
        return self.rng.choice([self.empty, self.empty, self.empty, self.pick, lambda: x])()

    def generic(self, inputs, out, body, compute, maps=None, kinds='"parallel", "parallel"', types=None):
        """The body makes %y from %x0, %x1, ... and %o."""
        names = ", ".join(x.name for x in inputs)
        ins = f"ins({names} : {', '.join(types or [T] * len(inputs))}) " if inputs else ""
        arguments = "".join(f"%x{n}: i32, " for n in range(len(inputs)))
        return self.op(f"linalg.generic {{indexing_maps = [{', '.join(maps or [ID] * (len(inputs) + 1))}], "
                       f"iterator_types = [{kinds}]}} {ins}outs({out.name} : {T}) {{\n^bb0({arguments}%o: i32):\n"
                       f"{body or ''}\nlinalg.yield {'%y' if body else '%x0'} : i32\n}} -> {T}", compute, out)

    def extract(self, x, first, rows):
        kind = f"tensor<{'?' if isinstance(rows, str) else rows}x{COLUMNS}xi32>"
        return self.text(f"tensor.extract_slice {x.name}[{first}, 0] [{rows}, {COLUMNS}] [1, 1] : {T} to {kind}"), kind

    def insert(self, part, kind, x, first, rows, compute):
        return self.op(f"tensor.insert_slice {part} into {x.name}[{first}, 0] [{rows}, {COLUMNS}] [1, 1] "
                       f": {kind} into {T}", compute, x)

    def fill(self, count):
        for _ in range(count):
            nested = [self.branch, self.loop, self.call] * 2 + [self.chain] if self.depth < 2 else []
            self.tensors.append(self.rng.choice([
                *[self.elementwise, self.copy] * 4, *[self.accumulate, self.update_rows, self.product] * 2,
                self.constant, self.tensor_arithmetic, self.overwrite_column, self.broadcast_sums, self.roll,
                self.move_vector, self.count, self.read_count, self.show, self.load_state, self.store_state,
                self.use_memref_state, self.use_own_buffers, *nested])(self.pick()))
        return self

    # Ops without effects.

    def constant(self, x):
        values = pattern(self.rng.randrange(3))
        return self.op(f"arith.constant {literal(values)} : {T}", lambda v, m: values)

    def elementwise(self, x, out=None):
        y, out = self.pick(), out or self.destination(x)

        def compute(v, m):
            return grid(lambda i, j: v[x.name][i, j] + v[y.name][i, j])
        if self.rng.random() < 0.3:
            return self.op(f"linalg.add ins({x.name}, {y.name} : {T}, {T}) outs({out.name} : {T}) -> {T}", compute, out)
        return self.generic([x, y], out, "%t = arith.muli %x0, %three : i32\n%y = arith.xori %t, %x1 : i32",
                            lambda v, m: grid(lambda i, j: v[x.name][i, j] * 3 ^ v[y.name][i, j]))

    def tensor_arithmetic(self, x):
        y = self.pick()
        return self.op(f"arith.subi {x.name}, {y.name} : {T}",
                       lambda v, m: grid(lambda i, j: v[x.name][i, j] - v[y.name][i, j]))

    def accumulate(self, x):
        out = self.pick()

        def compute(v, m):
            return grid(lambda i, j: v[out.name][i, j] - v[x.name][i, j] * 3)
        body = "%t = arith.muli %x0, %three : i32\n%y = arith.subi %o, %t : i32"
        if self.rng.random() < 0.3:
            return self.op(f"linalg.map ins({x.name} : {T}) outs({out.name} : {T}) (%x0: i32, %o: i32) {{\n"
                           f"{body}\nlinalg.yield %y : i32\n}}", compute, out)
        return self.generic([x], out, body, compute)

    def copy(self, x, out=None):
        def same(v, m):
            return v[x.name]
        kind = self.rng.randrange(6)
        if kind == 0:
            return self.op(f"tensor.concat dim(0) {x.name} : ({T}) -> {T}", same)
        if kind == 1:
            return self.op(f"tensor.pad {x.name} low[0, 0] high[0, 0] {{\n^bb0(%i: index, %j: index):\n"
                           f"tensor.yield %three : i32\n}} : {T} to {T}", same)
        out = out or self.rng.choice([self.empty, self.empty, self.pick])()
        if kind == 2:
            return self.insert(x.name, T, out, 0, ROWS, same)
        if kind == 3:
            return self.op(f"linalg.copy ins({x.name} : {T}) outs({out.name} : {T}) -> {T}", same, out)
        if kind == 4:
            return self.op(f"linalg.transpose ins({x.name} : {T}) outs({out.name} : {T}) permutation = [0, 1]",
                           same, out)
        return self.generic([x], out, None, same)

    def overwrite_column(self, x):
        out, column = self.pick(), "affine_map<(i) -> (i, 0)>"
        return self.generic([x], out, self.rng.choice([None, "%y = arith.ori %x0, %x0 : i32"]),
                            lambda v, m: grid(lambda i, j: v[out.name if j else x.name][i, j]),
                            [column, column], '"parallel"')

    def product(self, x):
        weights = [[self.rng.randint(0, 2) for _ in range(COLUMNS)] for _ in range(COLUMNS)]
        square, out = f"tensor<{COLUMNS}x{COLUMNS}xi32>", self.pick()
        w = Tensor(self.text(f"arith.constant dense<{weights}> : {square}"))
        if self.rng.random() < 0.5:
            out = self.op(f"linalg.fill ins(%three : i32) outs({self.empty().name} : {T}) -> {T}",
                          lambda v, m: grid(lambda i, j: 3))

        def compute(v, m):
            return grid(lambda i, j: v[out.name][i, j] + sum(v[x.name][i, k] * weights[k][j] for k in range(COLUMNS)))
        if self.rng.random() < 0.5:
            return self.op(f"linalg.matmul ins({x.name}, {w.name} : {T}, {square}) outs({out.name} : {T}) -> {T}",
                           compute, out)
        return self.generic([x, w], out, "%t = arith.muli %x0, %x1 : i32\n%y = arith.addi %o, %t : i32", compute,
                            [f"affine_map<(i, j, k) -> ({pair})>" for pair in ["i, k", "k, j", "i, j"]],
                            '"parallel", "parallel", "reduction"', [T, square])

    def broadcast_sums(self, x):
        row = f"tensor<{ROWS}xi32>"
        empty = self.text(f"tensor.empty() : {row}")
        start = self.text(f"linalg.fill ins(%three : i32) outs({empty} : {row}) -> {row}")
        sums = self.text(f"linalg.reduce {{arith.addi}} ins({x.name} : {T}) outs({start} : {row}) dimensions = [1]")
        return self.generic([Tensor(sums), x], self.destination(x), "%y = arith.xori %x0, %x1 : i32",
                            lambda v, m: grid(lambda i, j: 3 + sum(v[x.name][i, k] for k in range(COLUMNS))
                                              ^ v[x.name][i, j]),
                            ["affine_map<(i, j) -> (i)>", ID, ID], types=[row, T])

    def update_rows(self, x):
        """Squares some rows of a tensor into `x`. A dynamic number of them needs the heap."""
        source, count = self.rng.choice([x, x, self.pick()]), self.rng.randint(1, 3)
        first = self.rng.randint(0, ROWS - 3)
        origin = self.rng.choice([first, first, self.rng.randint(0, ROWS - 3)])
        rows, count = ("%n", 2) if self.rng.random() < self.function.program.heap_rate else (count, count)
        part, kind = self.extract(source, origin, rows)
        out = part if source is x and rows != "%n" and self.rng.random() < 0.6 else self.text(
            f"tensor.empty({rows if rows == '%n' else ''}) : {kind}")
        squares = self.text(f"linalg.mul ins({part}, {part} : {kind}, {kind}) outs({out} : {kind}) -> {kind}")
        return self.insert(squares, kind, x, first, rows, lambda v, m: grid(
            lambda i, j: v[source.name][i - first + origin, j] ** 2 if 0 <= i - first < count else v[x.name][i, j]))

    def roll(self, x):
        shift = self.rng.randint(1, ROWS - 1)
        (rest, rest_kind), (head, head_kind) = self.extract(x, shift, ROWS - shift), self.extract(x, 0, shift)
        if self.rng.random() < 0.4:
            return self.insert(rest, rest_kind, x, 0, ROWS - shift,
                               lambda v, m: grid(lambda i, j: v[x.name][i + shift if i + shift < ROWS else i, j]))
        return self.op(f"tensor.concat dim(0) {rest}, {head} : ({rest_kind}, {head_kind}) -> {T}",
                       lambda v, m: grid(lambda i, j: v[x.name][(i + shift) % ROWS, j]))

    def move_vector(self, x):
        y, flags = self.pick(), "{in_bounds = [true]}"
        (index, row), width = self.rng.choice([("%n", 2), ("%c0", 0)]), self.rng.choice([4, 12])
        kind = f"vector<{width}xi32>"
        lanes = self.text(f"vector.transfer_read {y.name}[%c1, %c1], %three {flags} : {T}, {kind}")

        def compute(v, m):
            return grid(lambda i, j: v[y.name][1, j + 1] if i == row and j < width else v[x.name][i, j])
        return self.op(f"vector.transfer_write {lanes}, {x.name}[{index}, %c0] {flags} : {kind}, {T}", compute, x)

    # Ops with effects.

    def count(self, x):
        def compute(v, m):
            m.count += len(CELLS)
            return grid(lambda i, j: v[x.name][i, j] + m.count - len(CELLS) + i * COLUMNS + j + 1)
        return self.generic([x], self.destination(x), "%t = func.call @next() : () -> i32\n"
                            "%y = arith.addi %x0, %t : i32", compute)

    def read_count(self, x):
        address = self.text("memref.get_global @count : memref<i32>")
        return self.generic([x], self.destination(x), f"%t = memref.load {address}[] : memref<i32>\n"
                            "%y = arith.addi %x0, %t : i32", lambda v, m: grid(lambda i, j: v[x.name][i, j] + m.count))

    def show(self, x):
        self.lines.append(f"vector.print {self.text(f'tensor.extract {x.name}[%n, %c1] : {T}')} : i32")
        self.steps.append(lambda v, m: m.output.append(v[x.name][2, 1]))
        return self.pick()

    def load_state(self, x):
        name = self.function.program.tensor_state
        return self.op(f"ml_program.global_load @{name} : {T}", lambda v, m: m.state[name])

    def store_state(self, x):
        name = self.function.program.tensor_state
        self.lines.append(f"ml_program.global_store @{name} = {x.name} : {T}")
        self.steps.append(lambda v, m: m.state.__setitem__(name, v[x.name]))
        return self.pick()

    def use_memref_state(self, x):
        """Later ops see only a copy of the state, since bufferization makes the tensor a view of it."""
        name = self.function.program.memref_state
        buffer = self.text(f"memref.get_global @{name} : {M}")
        state = self.op(f"bufferization.to_tensor {buffer} restrict writable : {M} to {T}", lambda v, m: m.state[name])
        if self.rng.random() < 0.5:
            state = self.elementwise(state, self.rng.choice([state, self.empty()]))
            self.lines.append(f"bufferization.materialize_in_destination {state.name} in writable {buffer} "
                              f": ({T}, {M}) -> ()")
            self.steps.append(lambda v, m: m.state.__setitem__(name, v[state.name]))
        return self.rng.choice([self.copy, self.elementwise])(state, self.empty())

    def use_own_buffers(self, x):
        """Takes a tensor through memrefs that the program frees."""
        x = self.elementwise(x, self.empty())
        if self.rng.random() < 0.5:
            buffer = self.text(f"bufferization.to_buffer {x.name} : {T} to {M}")
        else:
            buffer = self.text(f"memref.alloc() : {M}")
            self.lines.append(f"bufferization.materialize_in_destination {x.name} in writable {buffer} "
                              f": ({T}, {M}) -> ()")
        first = self.text(f"memref.load {buffer}[%c0, %c0] : {M}")
        short = self.text(f"memref.alloc({self.rng.choice(['%n', '%c1'])}) : memref<?xi32>")
        self.lines.append(f"memref.store {first}, {short}[%c0] : memref<?xi32>")
        longer = self.text(f"memref.realloc {short} : memref<?xi32> to memref<4xi32>")
        clone = self.text(f"bufferization.clone {buffer} : {M} to {M}")
        self.lines.append(f"memref.store %three, {buffer}[%n, %c1] : {M}")
        self.lines.append(f"vector.print {self.text(f'memref.load {longer}[%c0] : memref<4xi32>')} : i32")
        self.steps.append(lambda v, m: m.output.append(v[x.name][0, 0]))
        result = self.copy(self.op(f"bufferization.to_tensor {clone} restrict : {M} to {T}", lambda v, m: v[x.name]),
                           self.empty())
        self.lines += [f"memref.dealloc {longer} : memref<4xi32>",
                       *(f"memref.dealloc {b} : {M}" for b in [buffer, clone])]
        return result

    # Control flow.

    def nest(self, tensors, count):
        """Returns a block, and what it yields."""
        block = Block(self.function, [*self.tensors, *tensors], self.depth + 1).fill(self.rng.randint(0, 3))
        return block, [block.pick() for _ in range(count)]

    def branch(self, x):
        count, flag = self.rng.randint(1, 2), self.rng.choice(["%yes", "%no"])
        sides = [self.nest([x], count), self.nest([x], count)]
        bodies = ["\n".join([*block.lines, f"scf.yield {listed(yielded)}"]) for block, yielded in sides]

        def compute(v, m):
            block, yielded = sides[flag == "%no"]
            block.run(v, m)
            return [v[y.name] for y in yielded]
        return self.results(f"scf.if {flag} -> ({', '.join([T] * count)}) {{\n{bodies[0]}\n}} else {{\n{bodies[1]}\n}}",
                            [a.homes | b.homes for a, b in zip(sides[0][1], sides[1][1], strict=True)], compute)

    def loop(self, x):
        inits = [x, self.pick()][: self.rng.randint(1, 2)]
        end, trips = self.rng.choice([("%n", 2), ("%n", 2), ("%c1", 1), ("%none", 0)])
        counter = self.text("arith.constant 0 : index") + "i"
        carried = [Tensor(f"{counter}{n}", init.homes) for n, init in enumerate(inits)]
        self.function.written |= frozenset().union(*(init.homes for init in inits))
        body, yielded = self.nest(carried, len(inits))
        homes = [init.homes | y.homes for init, y in zip(inits, yielded, strict=True)]
        self.function.written |= frozenset().union(*homes) if body.lines else frozenset()

        def compute(v, m):
            current = [v[init.name] for init in inits]
            for _ in range(trips):
                v.update(zip([c.name for c in carried], current, strict=True))
                body.run(v, m)
                current = [v[y.name] for y in yielded]
            return current
        pairs = ", ".join(f"{c.name} = {init.name}" for c, init in zip(carried, inits, strict=True))
        return self.results("\n".join([f"scf.for {counter} = %c0 to {end} step %c1 iter_args({pairs}) "
                                       f"-> ({', '.join([T] * len(inits))}) {{", *body.lines,
                                       f"scf.yield {listed(yielded)}", "}"]), homes, compute)

    def chain(self, x):
        """As many updates of one buffer as an unrolled loop makes."""
        for _ in range(self.rng.randint(10, 30)):
            inner = Block(self.function, [x], 2)
            if self.rng.random() < 0.15:
                x = inner.branch(x)
            else:
                x = self.rng.choice([inner.update_rows, inner.move_vector, lambda x, b=inner: b.elementwise(x, x)])(x)
            self.lines, self.steps = self.lines + inner.lines, self.steps + inner.steps
            if self.rng.random() < 0.03:
                self.tensors.append(x)
        return x

    def call(self, x):
        if not self.function.program.helpers:
            return x
        callee = self.rng.choice(self.function.program.helpers)
        operands = [x, *(self.pick() for _ in callee.arguments[1:])]

        def homes(numbers):
            return frozenset().union(*(operands[n].homes for n in numbers))
        self.function.written |= homes(callee.written)
        note = self.rng.choice(["", "", " {on_error = @next}", f" {{tag = @{self.function.program.helpers[0].name}}}"])
        return self.results(f"func.call @{callee.name}({', '.join(o.name for o in operands)}, %n){note} : "
                            f"({f'{T}, ' * len(operands)}index) -> ({', '.join([T] * len(callee.results))})",
                            [homes(result.homes) for result in callee.results],
                            lambda v, m: callee.run([v[o.name] for o in operands], m))


def listed(tensors):
    return f"{', '.join(t.name for t in tensors)} : {', '.join([T] * len(tensors))}"


class Function:
    """Takes tensors, and then the index 2."""

    def __init__(self, program, name, is_entry):
        self.program, self.name, self.rng = program, name, program.rng
        self.num_names, self.written = 0, frozenset()
        self.arguments = [Tensor(f"%a{n}", frozenset([n])) for n in range(self.rng.randint(1, 3))]
        self.read_only = {n for n in range(len(self.arguments)) if self.rng.random() < 0.15}
        self.body = Block(self, self.arguments, 0).fill(self.rng.randint(1, 9) if is_entry else self.rng.randint(0, 3))
        self.results = [self.body.pick() for _ in range(self.rng.randint(1, 3))]
        self.written -= self.read_only
        self.visibility, self.attributes = self.rng.choice(
            [("", "")] * 4 + [("private ", "llvm.emit_c_interface"), ("nested ", "")] if is_entry else
            [("private ", "")] * 4 + [("" if program.has_public_helpers else "private ", "")])
        if not self.visibility and self.rng.random() < 0.2:
            self.attributes = "llvm.linkage = #llvm.linkage<weak>"
            self.written = frozenset(range(len(self.arguments))) - self.read_only
            everything = frozenset(range(len(self.arguments)))
            self.results = [Tensor(result.name, everything) for result in self.results]

    def run(self, operands, machine):
        values = dict(zip([a.name for a in self.arguments], operands, strict=True))
        self.body.run(values, machine)
        return [values[result.name] for result in self.results]

    def __str__(self):
        arguments = "".join(f"{a.name}: {T}{' {bufferization.writable = false}' * (n in self.read_only)}, "
                            for n, a in enumerate(self.arguments))
        results = ", ".join(f"{T} {{test.result = {n}}}" for n in range(len(self.results)))
        return "\n".join([
            f"func.func {self.visibility}@{self.name}({arguments}%n: index) -> ({results}) "
            f"attributes {{{self.attributes}}} {{",
            "%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index", "%three = arith.constant 3 : i32",
            "%yes = arith.cmpi ugt, %n, %c1 : index", "%no = arith.cmpi eq, %n, %c0 : index",
            "%none = arith.andi %n, %c1 : index", *self.body.lines, f"return {listed(self.results)}", "}"])


class Program:
    def __init__(self, seed, has_public_helpers):
        self.rng, self.has_public_helpers, self.helpers = random.Random(seed), has_public_helpers, []
        # One buffer on the heap brings deallocation into a whole module, so long runs of seeds have none.
        self.heap_rate = 0.3 * (seed // 100 % 2)
        self.tensor_state, self.memref_state = f"tensor_state{seed}", f"memref_state{seed}"
        for number in range(self.rng.randint(0, 2)):
            self.helpers.append(Function(self, f"helper{seed}_{number}", is_entry=False))
        self.entry = Function(self, f"entry{seed}", is_entry=True)

    def start(self, machine):
        machine.state |= {self.tensor_state: pattern(5), self.memref_state: pattern(6)}

    def __str__(self):
        return "\n".join([f"ml_program.global private mutable @{self.tensor_state}({literal(pattern(5))} : {T}) : {T}",
                          f'memref.global "private" @{self.memref_state} : {M} = {literal(pattern(6))}',
                          *map(str, self.helpers), str(self.entry)])
