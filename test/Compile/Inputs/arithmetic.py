"""Runs MLIR's scalar ops on every pair of awkward numbers, as C and as an object file."""

import itertools
import math
import struct

import backends

CODES = {"i8": "B", "i16": "H", "i32": "I", "i64": "Q", "f16": "e", "f32": "f", "f64": "d"}
# Ties, and the ends of the ranges of halves and of integers.
FLOATS = [0.0, -0.0, 0.5, -1.5, 2.5, 1e-7, 2**-25, 2049.0, 65519.0, 65520.0, -129.0, 2.0**31, -1e19,
          math.inf, -math.inf, math.nan]
INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf"]
ROUNDINGS = ["absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"]
FUNCTIONS = ["exp", "expm1", "exp2", "log", "log1p", "log2", "log10", "sin", "cos", "tanh", "erf", "rsqrt"]


def get_values(type):
    if type == "f16":
        return [math.copysign(math.inf, x) if abs(x) > 65519 else x for x in FLOATS]
    if type[0] == "f":
        return FLOATS
    top = 1 << int(type[1:]) - 1
    return [x % (2 * top) for x in (0, 1, 2, 3, 7, 31, 32, 64, 100, 4097, -1, -2, -77, top - 1, top, top + 1)]


def on_integers(t):
    """Bodies that compute %r from %a and %b, each with the type of %r. A select drops what would be poison."""
    bits = int(t[1:])
    yield from ((f"%r = arith.{op} %a, %b : {t}", t) for op in INTEGER_OPS)
    yield from ((f"%r = math.{op} %a : {t}", t) for op in ["absi", "ctlz", "cttz", "ctpop"])
    for op in ["shli", "shrsi", "shrui"]:
        yield (f"%n = arith.constant {bits} : {t} %fits = arith.cmpi ult, %b, %n : {t} %x = arith.{op} %a, %b : {t} "
               f"%r = arith.select %fits, %x, %a : {t}", t)
    for op in ["divsi", "divui", "remsi", "remui", "floordivsi"]:
        yield (f"%two = arith.constant 2 : {t} %m = arith.constant -2 : {t} %even = arith.andi %b, %m : {t} "
               f"%d = arith.ori %even, %two : {t} %r = arith.{op} %a, %d : {t}", t)
    for predicate in ["eq", "slt", "sge", "ule", "ugt"]:
        yield f"%c = arith.cmpi {predicate}, %a, %b : {t} %r = arith.extsi %c : i1 to i8", "i8"
    yield from ((f"%r = arith.{op} %a : {t} to {to}", to) for op in ["sitofp", "uitofp"] for to in ["f16", "f32"])
    odd = f"i{bits * 3 // 4}"
    yield (f"%x = arith.trunci %a : {t} to {odd} %y = arith.muli %x, %x : {odd} %z = arith.subi %x, %y : {odd} "
           f"%r = arith.extsi %z : {odd} to {t}", t)


def on_floats(t):
    yield from ((f"%r = arith.{op} %a, %b : {t}", t) for op in FLOAT_OPS)
    yield from ((f"%r = math.{op} %a, %b : {t}", t) for op in ["copysign", *["powf", "atan2"] * (t == "f32")])
    yield from ((f"%r = math.{op} %a : {t}", t) for op in ROUNDINGS + FUNCTIONS * (t == "f32"))
    yield f"%k = arith.constant -0.1 : {t} %n = arith.negf %a : {t} %r = arith.mulf %n, %k : {t}", t
    for predicate in ["oeq", "olt", "one", "ord", "ueq", "uge", "une", "uno"]:
        yield f"%c = arith.cmpf {predicate}, %a, %b : {t} %r = arith.extui %c : i1 to i8", "i8"
    for other in [other for other in ["f16", "f32", "f64"] if other != t]:
        yield f"%r = arith.{'extf' if other > t else 'truncf'} %a : {t} to {other}", other
    for to in ["i8", "i32", "i64"]:
        yield (f"%n = arith.constant 127.0 : {t} %m = math.absf %a : {t} %fits = arith.cmpf olt, %m, %n : {t} "
               f"%z = arith.constant 0 : {to} %x = arith.fptosi %a : {t} to {to} "
               f"%r = arith.select %fits, %x, %z : {to}", to)


def make_module(types):
    """One loop for each type, with a result for each body. Also gives the bodies."""
    arguments, lines, results, cases = [], [], [], []
    for t in types:
        bodies = list(on_floats(t) if t[0] == "f" else on_integers(t))
        arguments += [f"%{name}{t}: tensor<256x{t}>" for name in "ab"]
        tensors = ", ".join(f"tensor<256x{to}>" for _, to in bodies)
        numbers = range(len(cases), len(cases) + len(bodies))
        lines += [f"%empty{n} = tensor.empty() : tensor<256x{to}>" for n, (_, to) in zip(numbers, bodies)]
        maps = ", ".join(["affine_map<(i) -> (i)>"] * (len(bodies) + 2))
        lines.append(f'{", ".join(f"%out{n}" for n in numbers)} = linalg.generic {{indexing_maps = [{maps}], '
                     f'iterator_types = ["parallel"]}} ins(%a{t}, %b{t} : tensor<256x{t}>, tensor<256x{t}>) '
                     f'outs({", ".join(f"%empty{n}" for n in numbers)} : {tensors}) {{ ^bb0(%a: {t}, %b: {t}, '
                     f'{", ".join(f"%old{n}: {to}" for n, (_, to) in zip(numbers, bodies))}):')
        lines += [body.replace("%", f"%v{n}").replace(f"%v{n}a", "%a").replace(f"%v{n}b", "%b")
                  for n, (body, _) in zip(numbers, bodies)]
        lines.append(f"linalg.yield {', '.join(f'%v{n}r' for n in numbers)} : {', '.join(to for _, to in bodies)} "
                     f"}} -> ({tensors})")
        results.append(tensors)
        cases += bodies
    outputs = ", ".join(f"%out{n}" for n in range(len(cases)))
    return "\n".join([f"func.func @model_invoke({', '.join(arguments)}) -> ({', '.join(results)}) {{", *lines,
                      f"return {outputs} : {', '.join(results)} }}"]).encode(), cases


def main():
    mlir, cases = make_module(CODES)
    inputs = [struct.pack(f"256{CODES[type]}", *column)
              for type in CODES for column in zip(*itertools.product(get_values(type), repeat=2))]
    faults = 0
    for (body, type), *outputs in zip(cases, *backends.run_object_and_c(mlir, inputs), strict=True):
        # As text, the zeros differ and all NaNs are alike.
        wanted, got = (list(map(repr, struct.unpack(f"256{CODES[type]}", output))) for output in outputs)
        if wanted != got:
            faults += 1
            print(body, next((index, a, b) for index, (a, b) in enumerate(zip(wanted, got)) if a != b))
    print(f"{len(cases)} ops, {faults} faults")
    backends.link_objects(make_module(["i64", "f16", "f32", "f64"])[0])
    backends.link(backends.compile_with(mlir, emit="c"), "cortex-m0plus")


if __name__ == "__main__":
    main()
