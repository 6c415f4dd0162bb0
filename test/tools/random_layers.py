"""Makes a random network, layer by layer."""

import functools
import math
import random

from tensor_ops import Function, Tensor, extract, loops, replaced, to_hex, typed

LAYERS = ["conv"] * 6 + ["depthwise", "residual", "concat", "upsample"] * 2 + [
    "pool", "crop", "transpose", "regroup", "normalize", "add_position", "add_earlier", "accumulate", "pad_channels",
    "branch_widely", "two_results", "apply_softmax", "attend", "resize", "transposed_conv", "cache_in_argument"]
EFFECTS = ["update_outs"] * 4 + ["add_count", "add_state", "cache_in_global", "move_lanes", "free_buffer"] * 3
# A larger tensor is cropped before the next layer.
MAX_ELEMENTS = 4000


class Network(Function):
    """Each layer takes an NHWC tensor and gives another."""

    def __init__(self, seed, has_effects=False, keeps_whole_ops=False, layers=()):
        rng = random.Random(seed)
        super().__init__(rng, keeps_whole_ops)
        self.seed, self.has_effects, self.globals, self.resources = seed, has_effects, [], []
        self.element, self.wide = rng.choice([("f32", "f32"), ("i8", "i32")])
        self.is_float = self.element == "f32"
        shape = (rng.choice([1, 1, 1, 2]), rng.randint(5, 40), rng.randint(3, 12), rng.randint(1, 4))
        self.arguments = [Tensor("%input", shape, rng.choice([self.element, self.element, "f32"]))]
        # Each has the new value of the argument after the input with the same position.
        self.caches = []
        self.seen = [self.from_float(self.arguments[0], 1)]
        for _ in range(rng.randint(1, 8)):
            # Now and then, a branch.
            x = rng.choice(self.seen) if rng.random() < 0.1 else self.seen[-1]
            layer = rng.choice(layers or LAYERS + EFFECTS * has_effects)
            if math.prod(x.shape) > MAX_ELEMENTS:
                self.seen.append(x := self.crop(x))
            self.seen.append(getattr(self, layer)(x))
        head = rng.choice([self.dense, self.global_pool, lambda x: self.to_float(x, 0.5), lambda x: x])
        self.results = [head(self.seen[-1]), *(rng.choice(self.seen) for _ in range(rng.choice([0, 0, 0, 1, 2]))),
                        *self.caches]

    def to_float(self, x, scale):
        convert = "arith.negf %x0 : f32" if self.is_float else "arith.sitofp %x0 : i8 to f32"
        return self.elementwise([x], "f32", [f"%f = {convert}", f"%s = arith.constant {float(scale)} : f32",
                                             "%y = arith.mulf %f, %s : f32"])

    def from_float(self, x, scale):
        if x.element == self.element:
            return x
        return self.elementwise([x], "i8", [f"%s = arith.constant {float(scale)} : f32",
                                            "%f = arith.mulf %x0, %s : f32", "%n = arith.fptosi %f : f32 to i32",
                                            "%y = arith.trunci %n : i32 to i8"])

    def stored_weights(self, shape, element):
        numbers = [self.rng.randint(-7, 7) for _ in range(math.prod(shape))]
        numbers = [number / 23 for number in numbers] if element == "f32" else numbers
        name, place = f"weights{self.seed}_{len(self.lines)}", self.rng.random()
        if place < 0.1 and self.keeps_whole_ops:
            self.resources.append(f'{name}: "0x04000000{to_hex(numbers, element)}"')
            return self.op(f"arith.constant dense_resource<{name}> : $T", shape, element)
        if place > 0.9 and self.has_effects:
            weights = self.op(f"ml_program.global_load @{name} : $T", shape, element)
            self.globals.append(f'ml_program.global private @{name}(dense<"0x{to_hex(numbers, element)}"> '
                                f": {weights.type}) : {weights.type}")
            return weights
        return self.constant(numbers, shape, element)

    def weights(self, shape, element):
        """Some are rearranged when the network runs, as frontends leave them."""
        shape, rank, dim = list(shape), len(shape), self.rng.randrange(len(shape))
        way = self.rng.choice(["transpose", "reverse", "pad", "slice", "join", "reshape"] + ["stored"] * 12)
        first = self.rng.randint(0, shape[dim] - 1)
        if way == "transpose":
            order = self.rng.sample(range(rank), rank)
            return self.permute(self.weights([shape[order.index(n)] for n in range(rank)], element), order)
        if way == "reverse":
            return self.reverse(self.weights(shape, element), dim)
        if way == "pad" and first:
            low = self.rng.randint(0, first)
            return self.pad(self.weights(replaced(shape, dim, shape[dim] - first), element),
                            replaced([0] * rank, dim, low), replaced([0] * rank, dim, first - low), 1)
        if way == "slice":
            stride = self.rng.randint(1, 2)
            return self.slice(self.weights(replaced(shape, dim, shape[dim] * stride + 1), element),
                              replaced([0] * rank, dim, 1), shape, replaced([1] * rank, dim, stride))
        if way == "join" and first:
            return self.join([self.weights(replaced(shape, dim, n), element) for n in [first, shape[dim] - first]], dim)
        if way == "reshape":
            return self.reshape(self.weights(shape[::-1], element), shape)
        return self.stored_weights(shape, element)

    def arith(self, name, lhs, rhs, element, result="%y"):
        return f"{result} = arith.{name}{'f' if self.is_float else 'i'} {lhs}, {rhs} : {element}"

    def widen(self, value, result):
        return f"{result} = arith.{'negf ' + value + ' : f32' if self.is_float else 'extsi ' + value + ' : i8 to i32'}"

    def activate(self, x):
        if self.is_float:
            body = ["%low = arith.constant -50.0 : f32", "%y = arith.maximumf %x0, %low : f32"]
            return self.elementwise([x], "f32", body, x if self.rng.random() < 0.2 else None)
        # Wraps around, since saturation would hide differences.
        return self.elementwise([x], "i8", ["%s = arith.constant 2 : i32", "%t = arith.shrsi %x0, %s : i32",
                                            "%y = arith.trunci %t : i32 to i8"])

    def accumulator(self, shape):
        if self.rng.random() < 0.5:
            return self.fill(0, shape, self.wide)
        return self.broadcast(self.weights(shape[-1:], self.wide), shape, list(range(len(shape) - 1)))

    def window(self, x, keep_size=False):
        """Returns the padded input, the kernel's size, the result's size and the op's attributes."""
        low, high, kernel, size, strides, dilations = [0], [0], [], [], [], []
        for extent in x.shape[1:3]:
            kernel.append(self.rng.choice([1, 1, 2, 3, 3, 5]))
            strides.append(1 if keep_size else self.rng.choice([1, 1, 1, 2, 3]))
            dilations.append(self.rng.choice([1, 1, 1, 2, 3]))
            reach = (kernel[-1] - 1) * dilations[-1]
            total = reach if keep_size else max(self.rng.choice([0, reach, reach + 2]), reach + 1 - extent)
            low.append(self.rng.randint(0, total))
            high.append(total - low[-1])
            size.append((extent + total - reach - 1) // strides[-1] + 1)
        if any(low + high):
            x = self.pad(x, [*low, 0], [*high, 0], self.rng.randint(-3, 3))
        vector = "> : tensor<2xi64>"
        return x, kernel, size, f"{{strides = dense<{strides}{vector}, dilations = dense<{dilations}{vector}}}"

    def conv(self, x, keep_shape=False, init=None, channels=None):
        channels = channels or (x.shape[3] if keep_shape else self.rng.randint(1, 12))
        x, kernel, size, attributes = self.window(x, keep_shape)
        weights = self.weights([channels, *kernel, x.shape[3]], self.element)
        init = init or self.accumulator([x.shape[0], *size, channels])
        return self.activate(self.named(f"conv_2d_nhwc_fhwc {attributes}", [x, weights], init))

    def depthwise(self, x):
        multiplier = self.rng.choice([1, 1, 2])
        x, kernel, size, attributes = self.window(x)
        weights = self.weights([*kernel, x.shape[3], multiplier], self.element)
        init = self.accumulator([x.shape[0], *size, x.shape[3], multiplier])
        y = self.named(f"depthwise_conv_2d_nhwc_hwcm {attributes}", [x, weights], init)
        return self.activate(self.collapse(y, [[0], [1], [2], [3, 4]]))

    def pool(self, x):
        x, kernel, size, attributes = self.window(x)
        init = self.fill(-100, [x.shape[0], *size, x.shape[3]], x.element)
        name = self.rng.choice(["max", "sum"])
        return self.named(f"pooling_nhwc_{name} {attributes}", [x, self.empty(kernel, x.element)], init)

    def add(self, x, y):
        return self.elementwise([x, y], x.element, [self.arith("add", "%x0", "%x1", x.element)])

    def residual(self, x):
        y = x
        for _ in range(self.rng.randint(1, 3)):
            y = self.conv(y, keep_shape=True)
        return self.add(self.conv(x, keep_shape=True) if self.rng.random() < 0.3 else x, y)

    def add_earlier(self, x):
        return self.add(x, self.rng.choice([y for y in self.seen if y.shape == x.shape]))

    def accumulate(self, x):
        """A convolution whose destination is a tensor with other users."""
        wide = self.elementwise([x], self.wide, [self.widen("%x0", "%y")])
        return self.add(self.conv(x, keep_shape=True, init=wide), self.activate(wide))

    def add_position(self, x):
        return self.add(x, self.noise(x.shape, x.element))

    def update_outs(self, x):
        """Subtracts from a destination, which may have other users."""
        init = self.rng.choice([self.fill(3, x.shape, x.element), *(y for y in self.seen if y.shape == x.shape)])
        body = self.arith("sub", "%x1", "%x0", x.element)
        if self.rng.random() < 0.5 or init in self.seen:
            return self.elementwise([x], x.element, [body], init)
        return self.op(f"linalg.map ins({typed([x])}) outs({typed([init])}) (%x0: {x.element}, %x1: {x.element}) {{\n"
                       f"    {body}\n    linalg.yield %y : {x.element}\n  }}", x.shape, x.element)

    def add_count(self, x):
        """Adds to each channel the result of a call that has a side effect."""
        narrow = f"%y = arith.{'sitofp' if self.is_float else 'trunci'} %n : i32 to {x.element}"
        counts = self.generic([], self.empty(x.shape[3:], x.element), [["d0"]],
                              ["%n = func.call @next() : () -> i32", narrow])
        return self.generic([x, counts], self.empty(x.shape, x.element), [loops(4), ["d3"], loops(4)],
                            [self.arith("add", "%x0", "%x1", x.element)])

    def add_state(self, x):
        """Adds the input of the previous call."""
        name, old = self.load_state(x.shape)
        y = self.add(x, old)
        self.lines.append(f"  ml_program.global_store {name} = {self.add(x, x).name} : {x.type}")
        return y

    def load_state(self, shape):
        name = f"@state{self.seed}_{len(self.globals)}"
        old = self.op(f"ml_program.global_load {name} : $T", shape, self.element)
        self.globals.append(f"ml_program.global private mutable {name}(dense<{1.0 if self.is_float else 1}> "
                            f": {old.type}) : {old.type}")
        return name, old

    def update_cache(self, old, x, dim):
        """Puts `x` in some rows of `old`, or at its end, from where the others move up."""
        rank, kept = len(x.shape), old.shape[dim] - x.shape[dim]

        def rows(first, count):
            return self.slice(old, replaced([0] * rank, dim, first), replaced(x.shape, dim, count))

        way, first = self.rng.choice(["insert", "splice", "shift", "shift late"]), self.rng.randint(0, kept)
        if way == "insert":
            return self.insert(x, old, replaced([0] * rank, dim, first))
        if way == "splice":
            return self.join([*([rows(0, first)] if first else []), x,
                              *([rows(first + x.shape[dim], kept - first)] if first < kept else [])], dim)
        if way == "shift":
            return self.join([rows(x.shape[dim], kept), x], dim)
        return self.slice(self.join([old, x], dim), replaced([0] * rank, dim, x.shape[dim]), list(old.shape))

    def choose_cache(self, x):
        dim = self.rng.choice([1, 1, 2])
        return tuple(replaced(x.shape, dim, x.shape[dim] + self.rng.randint(1, 9))), dim

    def cache_in_argument(self, x):
        shape, dim = self.choose_cache(x)
        self.arguments.append(Tensor(f"%cache{len(self.caches)}", shape, x.element))
        self.caches.append(self.update_cache(self.arguments[-1], x, dim))
        return self.conv(self.rng.choice([self.caches[-1]] * 4 + [self.arguments[-1]]))

    def cache_in_global(self, x):
        shape, dim = self.choose_cache(x)
        name, old = self.load_state(shape)
        new = self.update_cache(old, x, dim)
        y = self.conv(self.rng.choice([new] * 4 + [old]))
        self.lines.append(f"  ml_program.global_store {name} = {new.name} : {new.type}")
        return y

    def move_lanes(self, x):
        """Copies the first pixel to the last row. MLIR's bufferization mishandles a write to the first."""
        if x.shape[1] == 1:
            return x
        zero, padding, lanes = self.scalar(0, "index"), self.scalar(0, x.element), f"vector<{x.shape[3]}x{x.element}>"
        last = self.scalar(x.shape[1] - 1, "index")
        read = self.op(f"vector.transfer_read {x.name}[{', '.join([zero] * 4)}], {padding} "
                       f"{{in_bounds = [true]}} : {x.type}, {lanes}", [], x.element)
        return self.op(f"vector.transfer_write {read.name}, {x.name}[{zero}, {last}, {zero}, {zero}] "
                       f"{{in_bounds = [true]}} : {lanes}, $T", x.shape, x.element)

    def free_buffer(self, x):
        """Goes through a memref that the program allocates and frees."""
        kind = x.type.replace("tensor", "memref")
        buffer = self.op(f"memref.alloc() : {kind}", [], x.element).name
        self.lines.append(f"  bufferization.materialize_in_destination {x.name} in writable {buffer} "
                          f": ({x.type}, {kind}) -> ()")
        y = self.add(x, self.op(f"bufferization.to_tensor {buffer} restrict : {kind} to $T", x.shape, x.element))
        self.lines.append(f"  memref.dealloc {buffer} : {kind}")
        return y

    def crop(self, x):
        offsets = [0] + [self.rng.randint(0, extent // 3) for extent in x.shape[1:]]
        strides = [1] + [self.rng.choice([1, 1, 1, 2]) for _ in x.shape[1:]]
        sizes = [max(1, (extent - offset - self.rng.randint(0, 1)) // stride)
                 for extent, offset, stride in zip(x.shape, offsets, strides)]
        return self.slice(x, offsets, sizes, strides)

    def transpose(self, x):
        return self.permute(x, [0, *self.rng.sample([1, 2, 3], 3)])

    def regroup(self, x):
        pixels = x.shape[1] * x.shape[2]
        width = self.rng.choice([n for n in range(1, 13) if pixels % n == 0])
        return self.reshape(x, [x.shape[0], pixels // width, width, x.shape[3]])

    def normalize(self, x):
        """Subtracts from each element a sum over one dimension."""
        dim = self.rng.randint(1, 3)
        kept = loops(4)[:dim] + loops(4)[dim + 1 :]
        init = self.fill(0, x.shape[:dim] + x.shape[dim + 1 :], x.element)
        if self.rng.random() < 0.5:
            kept.insert(dim, "0")
            init = self.fill(0, (*x.shape[:dim], 1, *x.shape[dim + 1 :]), x.element)
        sums = self.generic([x], init, [loops(4), kept], [self.arith("add", "%x0", "%x1", x.element)], rank=4)
        return self.generic([x, sums], self.empty(x.shape, x.element), [loops(4), kept, loops(4)],
                            [self.arith("sub", "%x0", "%x1", x.element)])

    def concat(self, x):
        dim = self.rng.choice([0, 1, 2, 3, 3, 3])
        parts = [self.conv(x, keep_shape=True)]
        for _ in range(self.rng.choice([1, 1, 2])):
            parts.append(self.rng.choice([x, parts[0]]) if self.rng.random() < 0.3 else self.conv(x, keep_shape=True))
        if len(parts) == 3 and self.rng.random() < 0.5:
            parts[:2] = [self.join(parts[:2], dim)]
        if self.rng.random() < 0.2:
            self.seen.append(parts[-1])
        return self.join(parts, dim)

    def pad_channels(self, x):
        """A shortcut with fewer channels than what it is added to."""
        low, high = self.rng.choice([0, 0, 2]), self.rng.randint(1, 6)
        y = self.conv(x, keep_shape=True, channels=low + x.shape[3] + high)
        return self.add(y, self.pad(x, [0, 0, 0, low], [0, 0, 0, high], self.rng.choice([0, 0, -2])))

    def branch_widely(self, x):
        """Independent branches, written level by level."""
        branches = [self.conv(x, keep_shape=True, channels=self.rng.randint(4, 16))
                    for _ in range(self.rng.randint(2, 4))]
        for layer in [self.normalize, lambda y: self.conv(y, keep_shape=True, channels=2)]:
            branches = [layer(y) for y in branches]
        return self.join(branches, 3) if self.rng.random() < 0.5 else functools.reduce(self.add, branches)

    def two_results(self, x):
        """One op gives two tensors: elementwise, or as sums over the channels."""
        every = loops(4)
        if self.rng.random() < 0.5:
            body = [self.arith("add", "%x0", "%x0", x.element, "%a"), self.arith("add", "%a", "%x0", x.element, "%b")]
            a, b = self.generic_of_many([x], [self.empty(x.shape, x.element) for _ in "ab"], [every] * 3, body,
                                        ["%a", "%b"], 4)
            return self.add(self.conv(a, keep_shape=True), b)
        body = [self.arith("add", "%x1", "%x0", x.element, "%a"), self.arith("sub", "%a", "%x2", x.element, "%b")]
        sums = self.generic_of_many([x], [self.fill(n, x.shape[:3], x.element) for n in range(2)],
                                    [every, every[:3], every[:3]], body, ["%a", "%b"], 4)
        return self.generic([x, *sums], self.empty(x.shape, x.element), [every, every[:3], every[:3], every],
                            [self.arith("sub", "%x0", "%x1", x.element, "%d"),
                             self.arith("add", "%d", "%x2", x.element)])

    def apply_softmax(self, x):
        return self.from_float(self.softmax(self.to_float(x, 1 / 64), self.rng.choice([1, 2, 3, 3])), 500)

    def attend(self, x):
        """The rows are tokens, and the columns heads."""
        tokens = self.permute(self.collapse(x, [[0, 1], [2], [3]]), [1, 0, 2])
        q, k, v = (self.to_float(tokens, scale) for scale in [1 / 64, 1 / 32, 1])
        heads, length, _ = q.shape
        scores = self.named("batch_matmul", [q, self.permute(k, [0, 2, 1])],
                            self.fill(0, [heads, length, length], "f32"))
        y = self.named("batch_matmul", [self.softmax(scores, 2), v], self.fill(0, v.shape, "f32"))
        return self.from_float(self.expand(self.permute(y, [1, 0, 2]), [[0, 1], [2], [3]], x.shape), 1)

    def upsample(self, x):
        """Repeats each pixel."""
        (n, h, w, c), down, across = x.shape, self.rng.choice([2, 2, 3]), self.rng.choice([1, 2])
        shape, way = [n, h * down, w * across, c], self.rng.choice(["broadcast", "stack", "map", "divide", "round"])
        if way == "broadcast":
            return self.collapse(self.broadcast(x, [n, h, down, w, across, c], [2, 4]), [[0], [1, 2], [3, 4], [5]])
        if way == "stack":
            row = self.expand(x, [[0], [1, 2], [3], [4]], [n, h, 1, w, c])
            return self.collapse(self.join([row] * down, 2), [[0], [1, 2], [3], [4]])
        if way == "map":
            return self.generic([x], self.empty(shape, x.element),
                                [["d0", f"d1 floordiv {down}", f"d2 floordiv {across}", "d3"], loops(4)],
                                [self.arith("add", "%x0", "%x0", x.element)])
        body = []
        for dim, factor in [(1, down), (2, across)]:
            body += [f"%k{dim} = arith.constant {factor} : index",
                     f"%j{dim} = arith.divui %i{dim}, %k{dim} : index"] if way == "divide" else [
                f"%k{dim} = arith.constant {factor}.0 : f32", f"%a{dim} = arith.index_cast %i{dim} : index to i64",
                f"%b{dim} = arith.sitofp %a{dim} : i64 to f32", f"%c{dim} = arith.divf %b{dim}, %k{dim} : f32",
                f"%d{dim} = math.floor %c{dim} : f32", f"%e{dim} = arith.fptosi %d{dim} : f32 to i64",
                f"%j{dim} = arith.index_cast %e{dim} : i64 to index"]
        return self.gather(shape, x.element, [*body, f"%y = {extract(x, ['%i0', '%j1', '%j2', '%i3'])}"])

    def resize(self, x):
        """Combines the four pixels around each position, as bilinear resizing does. Tables say which they are."""
        shape, tables = list(x.shape), []
        for dim in [1, 2]:
            old = x.shape[dim]
            shape[dim] = new = self.rng.choice([old * 2, old * 2 - 1, old * 3 // 2, (old + 1) // 2])
            before = [((2 * n + 1) * old - new) // (2 * new) for n in range(new)]
            # Now and then upside down, which no ring of rows can serve.
            before = before[::-1] if self.rng.random() < 0.1 else before
            tables += [self.constant([min(max(n + step, 0), old - 1) for n in before], [new], "i16") for step in [0, 1]]
        body = [f"%j{n} = arith.index_cast %x{n} : i16 to index" for n in range(4)]
        body += [f"%p{row}{column} = {extract(x, ['%i0', f'%j{row}', f'%j{column}', '%i3'])}"
                 for row in [0, 1] for column in [2, 3]]
        body += [self.arith("add", "%p02", "%p03", x.element, "%top"),
                 self.arith("add", "%top", "%p12", x.element, "%t"), self.arith("sub", "%t", "%p13", x.element)]
        return self.gather(shape, x.element, body, tables, [["d1"], ["d1"], ["d2"], ["d2"]])

    def transposed_conv(self, x):
        (n, h, w, c), channels = x.shape, self.rng.randint(1, 4)
        stride, kernel = self.rng.choice([(2, 2), (2, 3), (2, 4), (3, 3)])
        shape = [n, (h - 1) * stride + kernel, (w - 1) * stride + kernel, channels]
        way = self.rng.choice(["zeros between", "depth to space", "gather"])
        if way == "depth to space":
            y = self.conv(x, keep_shape=True, channels=stride * stride * channels)
            y = self.expand(y, [[0], [1], [2], [3, 4, 5]], [n, h, w, stride, stride, channels])
            return self.collapse(self.permute(y, [0, 1, 3, 2, 4, 5]), [[0], [1, 2], [3, 4], [5]])
        weights = self.weights([channels, kernel, kernel, c], x.element)
        if way == "zeros between":
            zeros = self.fill(0, [n, shape[1] + kernel - 1, shape[2] + kernel - 1, c], x.element)
            spread = self.insert(x, zeros, [0, kernel - 1, kernel - 1, 0], [1, stride, stride, 1])
            weights = self.reverse(self.reverse(weights, 1), 2)
            return self.activate(self.named("conv_2d_nhwc_fhwc", [spread, weights], self.accumulator(shape)))
        body = [f"%i{loop} = linalg.index {loop} : index" for loop in range(7)]
        body += [f"%stride = arith.constant {stride} : index", "%zero = arith.constant 0 : index"]
        for dim in [1, 2]:
            body += [f"%last{dim} = arith.constant {x.shape[dim] - 1} : index",
                     f"%a{dim} = arith.subi %i{dim}, %i{dim + 3} : index",
                     f"%b{dim} = arith.maxsi %a{dim}, %zero : index",
                     f"%c{dim} = arith.divui %b{dim}, %stride : index",
                     f"%j{dim} = arith.minui %c{dim}, %last{dim} : index",
                     f"%d{dim} = arith.muli %j{dim}, %stride : index",
                     f"%hit{dim} = arith.cmpi eq, %d{dim}, %a{dim} : index"]
        body += [f"%p = {extract(x, ['%i0', '%j1', '%j2', '%i6'])}", self.widen("%p", "%l"), self.widen("%x0", "%r"),
                 self.arith("mul", "%l", "%r", self.wide, "%m"), self.arith("add", "%x1", "%m", self.wide, "%s"),
                 "%hit = arith.andi %hit1, %hit2 : i1", f"%y = arith.select %hit, %s, %x1 : {self.wide}"]
        return self.activate(self.generic([weights], self.accumulator(shape), [loops(7)[3:], loops(4)], body, rank=7))

    def global_pool(self, x):
        init = self.fill(0, [x.shape[0], x.shape[3]], self.wide)
        body = [self.widen("%x0", "%w"), self.arith("add", "%w", "%x1", self.wide)]
        return self.activate(self.generic([x], init, [loops(4), ["d0", "d3"]], body, rank=4))

    def dense(self, x):
        x = self.reshape(x, [x.shape[0], math.prod(x.shape[1:])])
        for width in [self.rng.randint(1, 4), self.rng.choice([7, 64, 96])]:
            weights = self.weights([x.shape[1], width], self.element)
            x = self.activate(self.named("matmul", [x, weights], self.accumulator([x.shape[0], width])))
        return x

    def define(self, visibility="", attributes="", is_input_read_only=False):
        """The network's globals and its function, whose results are numbered by `test.result`."""
        arguments = [f"{argument.name}: {argument.type}" for argument in self.arguments]
        arguments[0] += " {bufferization.writable = false}" * is_input_read_only
        results = ", ".join(f"{result.type} {{test.result = {n}}}" for n, result in enumerate(self.results))
        header = f"func.func {visibility}@network{self.seed}({', '.join(arguments)}) -> ({results}){attributes} {{"
        return "\n".join([*self.globals, header, *self.lines, f"  return {typed(self.results)}", "}"])


def define_resources(networks):
    blobs = ", ".join(blob for network in networks for blob in network.resources)
    return f"{{-# dialect_resources: {{builtin: {{{blobs}}}}} #-}}"
