"""Usage: at-limit.py SHAPE N. Prints a program that has N of something."""

import sys

T = "memref<8xi8>"


def nesting(n):
    return ["func.func @f(%c: i1) {", *["scf.if %c {"] * n, f"%a = memref.alloc() : {T}", *["}"] * n, "return }"]


def instances(n):
    old = [f"%old{k}" for k in range(n - 1)]
    types = ", ".join([T] * len(old))
    return [
        f"func.func @f(%x: {T}) {{",
        f"%r:{len(old)} = affine.for %i = 0 to 99 iter_args({', '.join(f'{v} = %x' for v in old)}) -> ({types}) {{",
        f"%new = memref.alloc() : {T}",
        f"memref.copy %old0, %new : {T} to {T}",
        f"affine.yield {', '.join([*old[1:], '%new'])} : {types}",
        "} return }",
    ]


def results(n):
    return [
        f"func.func private @f(%c: i1) -> {T} {{",
        *(f"%a{k} = memref.alloc() : {T}" for k in range(n)),
        *(f"%a{n + k} = arith.select %c, %a{k}, %a{n + k - 1} : {T}" for k in range(n - 1)),
        f"return %a{2 * n - 2} : {T} }}",
        f"func.func @main(%c: i1) {{ %r = call @f(%c) : (i1) -> {T} return }}",
    ]


def tree(n):
    lines = [f"func.func private @f{n}(%x: {T}) {{ return }}"]
    for k in range(n):
        call = f"call @f{k + 1}(%a) : ({T}) -> ()"
        lines += [f"func.func {'private' if k else ''} @f{k}(%x: {T}) {{", f"%a = bufferization.clone %x : {T} to {T}"]
        lines += [call, call, f"memref.copy %a, %x : {T} to {T}", "return }"]
    return lines


def callers(n):
    rows, row = "memref<2048x8xi8>", "memref<8xi8, strided<[1], offset: ?>>"

    def calls(callee):
        return [f"func.call @{callee}(%from, %to) : ({row}, {row}) -> ()"] * n

    return [
        f"func.func private @kernel(%from: {row}, %to: {row}) {{",
        f"linalg.copy ins(%from : {row}) outs(%to : {row}) return }}",
        f"func.func private @layer(%from: {row}, %to: {row}) {{",
        *calls("kernel"),
        f"return }} func.func @main(%a: {rows}) {{ affine.for %i = 0 to 2047 {{",
        "%next = affine.apply affine_map<(i) -> (i + 1)>(%i)",
        f"%from = memref.subview %a[%next, 0] [1, 8] [1, 1] : {rows} to {row}",
        f"%to = memref.subview %a[%i, 0] [1, 8] [1, 1] : {rows} to {row}",
        *calls("layer"),
        "} return }",
    ]


shapes = {shape.__name__: shape for shape in [nesting, instances, results, tree, callers]}
print("\n".join(shapes[sys.argv[1]](int(sys.argv[2]))))
