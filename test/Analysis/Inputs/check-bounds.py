"""Usage: check-bounds.py PLUGIN SEED COUNT

Plans random size expressions with a 32-bit and a 64-bit index. Then evaluates each on extreme
inputs, with wrapping, and fails if a size is larger than its slot.
"""

import itertools
import json
import operator
import random
import subprocess
import sys
import tempfile


def make_expression(rng, bits):
    """Returns its lines, and for each a function of the values before it. The last is the size."""
    least, mask = -(1 << bits - 1), (1 << bits) - 1
    lines, steps = [], []

    def add(text, step):
        lines.append(f"%v{len(steps) + 2} = {text}")
        steps.append(step)
        return len(steps) + 1

    def constant(*choices):
        number = rng.choice(choices)
        return add(f"arith.constant {number} : index", lambda _: number)

    def binary(name, function, a, b):
        return add(f"arith.{name} %v{a}, %v{b} : index", lambda v: function(v[a], v[b]))

    def wrap(number):
        return (number - least & mask) + least

    def extend(a, b):
        k = rng.choice([2, 3, 4, 8])
        general = {"addi": operator.add, "subi": operator.sub, "minsi": min, "maxsi": max, "andi": operator.and_,
                   "minui": lambda x, y: min(x & mask, y & mask)}
        by_constant = {"muli": operator.mul, "floordivsi": operator.floordiv, "shli": operator.lshift,
                       "divui": lambda x, y: (x & mask) // y, "remui": lambda x, y: (x & mask) % y,
                       "shrui": lambda x, y: (x & mask) >> y, "shrsi": operator.rshift}
        affine = {f"apply (a * {k} - b)": lambda x, y: x * k - y,
                  f"apply ((a + b) floordiv {k})": lambda x, y: wrap(x + y) // k,
                  f"apply (a - (b * {k}) mod 5)": lambda x, y: x - wrap(y * k) % 5,
                  f"min ({k}, a - b)": lambda x, y: min(k, wrap(x - y)),
                  f"min (a + {k}, b)": lambda x, y: min(wrap(x + k), y),
                  f"max (a - {k}, b)": lambda x, y: max(wrap(x - k), y)}
        name = rng.choice([*general, *by_constant, *affine, "select", "subi", "subi", "minsi", "minsi"])
        if name in general:
            other = b if rng.random() < 0.6 else constant(-3, 0, 4, 8, least, -least - 1, least // 2)
            return binary(name, general[name], a, other)
        if name in by_constant:
            return binary(name, by_constant[name], a, constant(k, k, bits - 4))
        if name in affine:
            op, results = name.split(" ", 1)
            return add(f"affine.{op} affine_map<(a, b) -> {results}>(%v{a}, %v{b})", lambda v: affine[name](v[a], v[b]))
        predicate, test = rng.choice([("slt", operator.lt), ("sge", operator.ge),
                                      ("ult", lambda x, y: x & mask < y & mask)])
        limit = rng.choice([b, constant(4, 8)])
        flag = add(f"arith.cmpi {predicate}, %v{a}, %v{limit} : index", lambda v: test(v[a], v[limit]))
        return add(f"arith.select %v{flag}, %v{a}, %v{b} : index", lambda v: v[a] if v[flag] else v[b])

    values = [0, 1]
    for _ in range(rng.randint(2, 5)):
        values.append(extend(values[-1], rng.choice(values)))

    def evaluate(*inputs):
        known = list(inputs)
        for step in steps:
            known.append(wrap(step(known)))
        return known[-1]

    return lines, f"%v{values[-1]}", evaluate


def check(plugin, seeds, bits):
    expressions = [make_expression(random.Random(seed), bits) for seed in seeds]
    text = f"module attributes {{dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, {bits} : i32>>}} {{\n"
    for number, (lines, size, _) in enumerate(expressions):
        text += "\n".join([f"func.func @f{number}(%v0: index, %v1: index) {{", *lines,
                           f"%a = memref.alloc({size}) : memref<?xi8>", "return", "}\n"])
    with tempfile.NamedTemporaryFile("r") as report:
        subprocess.run(["mlir-opt", f"--load-pass-plugin={plugin}", "-o", "/dev/null", "-p",
                        f"builtin.module(arena-plan{{tail=false report={report.name}}})"],
                       input=text + "}", text=True, check=True)
        with open(report.name) as written:
            arenas = json.load(written)["arenas"]
    inputs = [base + shift for base in [0, 1 << bits - 2, -(1 << bits - 2)] for shift in [-5, -1, 0, 3, 9]]
    inputs += [sign * ((1 << bits - 1) - shift) for sign in [1, -1] for shift in [1, 6, 9]] + [-(1 << bits - 1)]
    for arena in arenas:
        lines, _, evaluate = expressions[int(arena["function"][1:])]
        worst = max(itertools.product(inputs, inputs), key=lambda pair: evaluate(*pair))
        if evaluate(*worst) > arena["size"]:
            yield "\n".join([f"{bits} bits: {worst} gives {evaluate(*worst)}, not {arena['size']}", *lines])
    print(f"{bits} bits: {len(arenas)} of {len(seeds)} are bounded")
    if len(arenas) < len(seeds) / 10:
        yield "too few are bounded"


plugin, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
sys.exit("\n".join(problem for bits in [32, 64] for problem in check(plugin, range(first, first + count), bits)) or 0)
