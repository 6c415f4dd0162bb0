// 20,000 copies of the callee's arena would overflow the stack.

// RUN: %compare-runs 'builtin.module(arena-plan{arena-mode=stack require-no-heap}, inline)' %s \
// RUN:   --also 'builtin.module(func.func(arena-plan{arena-mode=stack}), inline)'

func.func @filter(%x: i32) -> i32 {
  %c7 = arith.constant 7 : index
  %window = memref.alloc() : memref<1024xi32>
  linalg.fill ins(%x : i32) outs(%window : memref<1024xi32>)
  %y = memref.load %window[%c7] : memref<1024xi32>
  memref.dealloc %window : memref<1024xi32>
  return %y : i32
}

func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %frames = arith.constant 20000 : i32
  %sum = scf.for %i = %zero to %frames step %one iter_args(%s = %zero) -> i32 : i32 {
    %y = func.call @filter(%i) : (i32) -> i32
    %t = arith.addi %s, %y : i32
    scf.yield %t : i32
  }
  vector.print %sum : i32
  return
}
