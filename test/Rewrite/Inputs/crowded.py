"""Print a program with five buffers of 50,000 bytes live at once, and as many unused ones as the argument says."""

import sys

KIND = "memref<50000xi8>"

print("func.func private @printI64(i64)")
print("func.func private @printNewline()")
print("func.func @main() {")
print("  %zero = arith.constant 0 : i64")
for n in range(int(sys.argv[1])):
    print(f"  %unused{n} = memref.alloc() : memref<1xi8>")
for n in range(5):
    print(f"""  %b{n} = memref.alloc() : {KIND}
  %mark{n} = arith.constant {n + 1} : i8
  linalg.fill ins(%mark{n} : i8) outs(%b{n} : {KIND})""")
for n in range(5):
    print(f"""  %sum{n} = affine.for %i = 0 to 50000 iter_args(%sum = %zero) -> i64 {{
    %byte = affine.load %b{n}[%i] : {KIND}
    %term = arith.extui %byte : i8 to i64
    %next = arith.addi %sum, %term : i64
    affine.yield %next : i64
  }}
  call @printI64(%sum{n}) : (i64) -> ()
  call @printNewline() : () -> ()
  memref.dealloc %b{n} : {KIND}""")
print("  return\n}")
