"""Usage: random-aliases.py SEED COUNT

Prints COUNT programs that shuffle buffers through views, selects, branches, loops and calls, and
run loop nests whose results depend on which of their operands are the same buffer.
"""

import itertools
import random
import sys

PRELUDE = """!T = memref<4xi32>
memref.global "private" @g0 : !T = dense<1>
memref.global "private" @g1 : !T = dense<2>
func.func private @rand() -> i32
func.func private @print(i32)"""
PAIR = "!T, !T"
numbers = itertools.count()


def name():
    return f"%v{next(numbers)}"


def define(text):
    print(f"{(result := name())} = {text}")
    return result


def define_pair(text):
    print(f"{(result := name())}:2 = {text}")
    return [f"{result}#0", f"{result}#1"]


def pick(scope):
    """Mostly recent values, so that the results of one op meet each other."""
    return rng.choice(scope[-3:] if rng.random() < 0.6 else scope)


def pick_pair(scope):
    return f"{pick(scope)}, {pick(scope)}"


def unknown():
    return define("func.call @rand() : () -> i32")


def condition():
    return define(f"arith.trunci {unknown()} : i32 to i1")


def allocate():
    buffer = define("memref.alloc() : !T")
    print(f"linalg.fill ins({unknown()} : i32) outs({buffer} : !T)")
    return buffer


def nest(scope):
    first, second, third = pick(scope), pick(scope), pick(scope)
    index, total, value = name(), name(), unknown()
    result = define(
        f"scf.for {index} = %c0 to %c4 step %c1 iter_args({total} = {value}) -> i32 {{"
    )
    before = define(f"memref.load {third}[%c0] : !T")
    print(f"memref.store {total}, {first}[{index}] : !T")
    print(f"memref.store {define(f'arith.addi {before}, {value} : i32')}, {second}[%c0] : !T")
    after = define(f"memref.load {first}[%c0] : !T")
    mixed = define(f"arith.xori {define(f'arith.addi {total}, {after} : i32')}, {before} : i32")
    print(f"scf.yield {mixed} : i32\n}}\nfunc.call @print({result}) : (i32) -> ()")


def block(scope, callees, depth, terminator):
    scope = list(scope)
    for _ in range(rng.randint(1, 3 if depth else 6)):
        scope += statement(scope, callees, depth)
        if rng.random() < 0.6:
            nest(scope)
    print(f"{terminator} {pick_pair(scope)} : {PAIR}\n}}")


def statement(scope, callees, depth):
    kinds = ["alloc"] * 3 + ["view", "select", "global"] + ["call"] * 2 * bool(callees)
    kind = rng.choice(kinds + ["if", "for", "while"] * (depth < 2))
    inner = [name(), name()]
    carried = f"{inner[0]} = {pick(scope)}, {inner[1]} = {pick(scope)}"
    if kind == "alloc":
        return [allocate()]
    if kind == "view":
        layout = "offset: [0], sizes: [4], strides: [1]"
        return [define(f"memref.reinterpret_cast {pick(scope)} to {layout} : !T to !T")]
    if kind == "select":
        return [define(f"arith.select {condition()}, {pick_pair(scope)} : !T")]
    if kind == "global":
        return [define(f"memref.get_global @g{rng.randrange(2)} : !T")]
    if kind == "call":
        callee = rng.choice(callees)
        return define_pair(f"func.call {callee}({pick_pair(scope)}) : ({PAIR}) -> ({PAIR})")
    if kind == "if":
        results = define_pair(f"scf.if {condition()} -> ({PAIR}) {{")
        block(scope, callees, depth + 1, "scf.yield")
        print("else {")
        block(scope, callees, depth + 1, "scf.yield")
    elif kind == "for":
        head = f"scf.for {name()} = %c0 to %c{rng.choice([0, 1, 4, 4])} step %c1"
        results = define_pair(f"{head} iter_args({carried}) -> ({PAIR}) {{")
        block(scope + inner, callees, depth + 1, "scf.yield")
    else:
        results = define_pair(f"scf.while ({carried}) : ({PAIR}) -> ({PAIR}) {{")
        block(scope + inner, callees, depth + 1, f"scf.condition({condition()})")
        inner = [name(), name()]
        print(f"do {{\n^body({inner[0]}: !T, {inner[1]}: !T):")
        block(scope + inner, callees, depth + 1, "scf.yield")
    return results


seed, count = map(int, sys.argv[1:])
print(PRELUDE)
for program in range(seed, seed + count):
    rng = random.Random(program)
    functions = [f"@f{program}_{level}" for level in range(2)]
    for level, function in enumerate(functions):
        print(f"func.func private {function}(%a: !T, %b: !T) -> ({PAIR}) {{")
        for constant in (0, 1, 4):
            print(f"%c{constant} = arith.constant {constant} : index")
        block(["%a", "%b"], functions[:level], 0, "return")
print("func.func @main() {")
for program in range(seed, seed + count):
    define_pair(f"call @f{program}_1({allocate()}, {allocate()}) : ({PAIR}) -> ({PAIR})")
print("return\n}")
