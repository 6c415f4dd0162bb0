"""Usage: long-chains.py COUNT SHAPE... Prints a module for each shape, in which each step depends on the last."""

import sys

KIND = "memref<16xf32>"
ARGUMENTS = "(%c: i1, %i: index {arena.max_shape = 64}, %x: f32)"
CALL = "(%c, %i, %x) : (i1, index, f32) -> ()"


def fresh(name, kind=KIND, size=""):
    return f"{name} = memref.alloc({size}) : {kind} memref.store %x, {name}[%i] : {kind}"


def function(name, lines, results=""):
    return "\n".join([f"func.func {name}{ARGUMENTS} {results} {{", *lines, "}" if results else "return }"])


def branches(count):
    """Each branch keeps the last buffer, or replaces it."""
    yield function("@f", [fresh("%b0"), *(
        f"%b{n + 1} = scf.if %c -> {KIND} {{ {fresh('%new')} memref.copy %b{n}, %new : {KIND} to {KIND} "
        f"scf.yield %new : {KIND} }} else {{ scf.yield %b{n} : {KIND} }}" for n in range(count)),
        f"memref.store %x, %b{count}[%i] : {KIND}"])


def owners(count):
    """The same, from an argument, with a flag that says whether the buffer is ours to free."""
    def free(n):
        return f"scf.if %own{n} {{ memref.dealloc %b{n} : {KIND} }}"

    yield "\n".join([f"func.func @f(%b0: {KIND}, %c: i1, %i: index, %x: f32) {{",
                     "%own0 = arith.constant false %true = arith.constant true", *(
        f"%b{n + 1}, %own{n + 1} = scf.if %c -> ({KIND}, i1) {{ {fresh('%new')} "
        f"memref.copy %b{n}, %new : {KIND} to {KIND} {free(n)} scf.yield %new, %true : {KIND}, i1 }} "
        f"else {{ scf.yield %b{n}, %own{n} : {KIND}, i1 }}" for n in range(count)), free(count), "return }"])


def sizes(count):
    """Each branch keeps the last size, or limits it."""
    yield function("@f", ["%s0 = arith.constant 64 : index", *(
        f"%s{n + 1} = scf.if %c -> index {{ %less = arith.minsi %s{n}, %i : index scf.yield %less : index }} "
        f"else {{ scf.yield %s{n} : index }} {fresh(f'%b{n}', 'memref<?xf32>', f'%s{n + 1}')}" for n in range(count))])


def layers(count):
    """Each private function returns a buffer, from which the next takes its size."""
    kind = "memref<?xf32>"
    for n in range(count):
        yield (f"func.func private @f{n}(%in: {kind}) -> {kind} {{ %c0 = arith.constant 0 : index "
               f"%n = memref.dim %in, %c0 : {kind} %out = memref.alloc(%n) : {kind} "
               f"memref.copy %in, %out : {kind} to {kind} return %out : {kind} }}")
    yield function("@f", [fresh("%b0", kind, "%i"), *(
        f"%b{n + 1} = call @f{n}(%b{n}) : ({kind}) -> {kind} memref.dealloc %b{n} : {kind}" for n in range(count))])


def entries(count):
    """Each public function calls the next."""
    for n in range(count):
        yield function(f"@f{n}", [fresh("%b"), f"call @f{n + 1}{CALL}" * (n + 1 < count),
                                  f"memref.store %x, %b[%i] : {KIND}"])


def barriers(count):
    kind = "memref<16xf32, #gpu.address_space<workgroup>>"
    yield "\n".join(["gpu.module @m { gpu.func @k(%c: i1, %i: index, %x: f32) kernel {", *(
        f"scf.if %c {{ {fresh(f'%b{n}', kind)} }} gpu.barrier" for n in range(count)), "gpu.return } }"])


for shape in sys.argv[2:]:
    print("module {", *globals()[shape](int(sys.argv[1])), "}", sep="\n")
