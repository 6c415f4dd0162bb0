// Each public function makes one allocation for each of its four calls, whatever it needs.
// RUN: %compare-runs 'builtin.module(arena-plan{poison require-no-heap})' %s --no-heap-limit 32 \
// RUN:   --also 'builtin.module(arena-plan{workers=2 poison})' --also 'builtin.module(arena-plan, arena-plan)'
// RUN: %compare-runs 'builtin.module(arena-plan, arena-outline)' %s --optimize
// EXPECT: no-heap

// With 40 elements: one square, one row and 4 bytes to align them. All five buffers would take 13,280.
// RUN: grep -v 'call @only_\|call @in_' %s > %t.mlir
// RUN: %compare-runs 'builtin.module(arena-plan)' %t.mlir --peak-limit 6564

memref.global "private" @lengths : memref<4xindex> = dense<[0, 1, 3, 40]>

func.func private @fill(%x: memref<?xi32>, %seed: i32) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : memref<?xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %narrow = arith.index_cast %i : index to i32
    %new = arith.addi %narrow, %seed : i32
    linalg.yield %new : i32
  }
  return
}

func.func private @hash(%x: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %odd = arith.constant 31 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%old = %odd) -> i32 {
    %element = memref.load %x[%i] : memref<?xi32>
    %moved = arith.muli %old, %odd : i32
    %new = arith.addi %moved, %element : i32
    scf.yield %new : i32
  }
  return %hash : i32
}

func.func private @show(%x: memref<?xi32>) -> i32 {
  %hash = call @hash(%x) : (memref<?xi32>) -> i32
  vector.print %hash : i32
  return %hash : i32
}

func.func @different_expressions(%n: index, %seed: i32) {
  %area = arith.muli %n, %n : index
  %a = memref.alloc(%n) : memref<?xi32>
  %b = memref.alloc(%n, %n) : memref<?x?xi32>
  %c = memref.alloc(%n) : memref<?xi32>
  %d = memref.alloc(%area) : memref<?xi32>
  %e = memref.alloc(%n) : memref<?xi32>
  %flat = memref.collapse_shape %b [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  call @fill(%a, %seed) : (memref<?xi32>, i32) -> ()
  call @fill(%flat, %seed) : (memref<?xi32>, i32) -> ()
  %0 = call @show(%a) : (memref<?xi32>) -> i32
  call @fill(%c, %0) : (memref<?xi32>, i32) -> ()
  %1 = call @show(%flat) : (memref<?xi32>) -> i32
  call @fill(%d, %1) : (memref<?xi32>, i32) -> ()
  %2 = call @show(%c) : (memref<?xi32>) -> i32
  call @fill(%e, %2) : (memref<?xi32>, i32) -> ()
  call @show(%d) : (memref<?xi32>) -> i32
  call @show(%e) : (memref<?xi32>) -> i32
  return
}

func.func private @scratch(%n: index, %seed: i32) -> i32 {
  %a = memref.alloc(%n) : memref<?xi32>
  call @fill(%a, %seed) : (memref<?xi32>, i32) -> ()
  %hash = call @hash(%a) : (memref<?xi32>) -> i32
  memref.dealloc %a : memref<?xi32>
  return %hash : i32
}

func.func private @make(%n: index, %seed: i32) -> memref<?xi32> {
  %a = memref.alloc(%n) : memref<?xi32>
  call @fill(%a, %seed) : (memref<?xi32>, i32) -> ()
  return %a : memref<?xi32>
}

func.func @in_callees(%n: index, %seed: i32) {
  %twice = arith.addi %n, %n : index
  %a = call @make(%n, %seed) : (index, i32) -> memref<?xi32>
  %0 = call @scratch(%twice, %seed) : (index, i32) -> i32
  %b = call @make(%twice, %0) : (index, i32) -> memref<?xi32>
  %1 = call @scratch(%n, %0) : (index, i32) -> i32
  vector.print %1 : i32
  call @show(%a) : (memref<?xi32>) -> i32
  call @show(%b) : (memref<?xi32>) -> i32
  memref.dealloc %a : memref<?xi32>
  memref.dealloc %b : memref<?xi32>
  return
}

// The buffer grows with the loop's variable, and the last one is still read.
func.func @in_a_loop(%n: index, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloc(%n) : memref<?xi32>
  call @fill(%first, %seed) : (memref<?xi32>, i32) -> ()
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<?xi32> {
    %new = memref.alloc(%i) : memref<?xi32>
    %narrow = arith.index_cast %i : index to i32
    func.call @fill(%new, %narrow) : (memref<?xi32>, i32) -> ()
    func.call @show(%old) : (memref<?xi32>) -> i32
    memref.dealloc %old : memref<?xi32>
    scf.yield %new : memref<?xi32>
  }
  call @show(%last) : (memref<?xi32>) -> i32
  memref.dealloc %last : memref<?xi32>
  return
}

func.func @in_parallel(%n: index, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %hashes = memref.alloc(%c3) : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %narrow = arith.index_cast %i : index to i32
    %hash = func.call @scratch(%n, %narrow) : (index, i32) -> i32
    memref.store %hash, %hashes[%i] : memref<?xi32>
  }
  call @show(%hashes) : (memref<?xi32>) -> i32
  return
}

// On entry, the division must not trap, and 0 - 1 must not count as a size.
func.func @only_if_positive(%n: index, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %positive = arith.cmpi sgt, %n, %c0 : index
  scf.if %positive {
    %quotient = arith.divui %c100, %n : index
    %less = arith.subi %n, %c1 : index
    %0 = func.call @scratch(%quotient, %seed) : (index, i32) -> i32
    %1 = func.call @scratch(%less, %0) : (index, i32) -> i32
    vector.print %1 : i32
  }
  return
}

func.func @only_if_small(%n: index, %seed: i32) {
  %c1 = arith.constant 1 : index
  %shifted = arith.shli %c1, %n : index
  %limit = arith.constant 1000 : index
  %small = arith.cmpi ult, %shifted, %limit : index
  scf.if %small {
    %size = arith.muli %shifted, %n : index
    %a = memref.alloc(%size) : memref<?xi32>
    func.call @fill(%a, %seed) : (memref<?xi32>, i32) -> ()
    func.call @show(%a) : (memref<?xi32>) -> i32
  }
  return
}

// What the arguments rule out takes no bytes, though it would be far too many.
func.func @only_if_reached(%n: index, %seed: i32) {
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %far = arith.constant 0x7000000000000000 : index
  %huge = arith.addi %n, %far : index
  %less = arith.cmpi slt, %n, %huge : index
  %least = scf.if %less -> index {
    scf.yield %n : index
  } else {
    scf.yield %huge : index
  }
  %a = memref.alloc(%least) : memref<?xi32>
  call @fill(%a, %seed) : (memref<?xi32>, i32) -> ()
  %hash = call @show(%a) : (memref<?xi32>) -> i32
  scf.for %i = %c100 to %n step %c1 {
    func.call @scratch(%huge, %seed) : (index, i32) -> i32
  }
  %hundreds = arith.divui %n, %c100 : index
  scf.index_switch %hundreds
  case 0 {
    func.call @show(%a) : (memref<?xi32>) -> i32
    scf.yield
  }
  case 1 {
    func.call @scratch(%huge, %seed) : (index, i32) -> i32
    scf.yield
  }
  default {
    func.call @scratch(%huge, %seed) : (index, i32) -> i32
  }
  %many = arith.cmpi sgt, %n, %c100 : index
  %odd = arith.trunci %hash : i32 to i1
  %both = arith.andi %many, %odd : i1
  scf.if %both {
    func.call @scratch(%huge, %seed) : (index, i32) -> i32
  }
  return
}

// Exporters keep shapes in small buffers.
func.func @in_a_shape(%n: index, %seed: i32) {
  %c0 = arith.constant 0 : index
  %shape = memref.alloc() : memref<1xindex>
  memref.store %n, %shape[%c0] : memref<1xindex>
  %loaded = memref.load %shape[%c0] : memref<1xindex>
  %a = memref.alloc(%loaded) : memref<?xi32>
  call @fill(%a, %seed) : (memref<?xi32>, i32) -> ()
  call @show(%a) : (memref<?xi32>) -> i32
  return
}

func.func @main() {
  %seed = arith.constant 7 : i32
  %lengths = memref.get_global @lengths : memref<4xindex>
  affine.for %i = 0 to 4 {
    %n = affine.load %lengths[%i] : memref<4xindex>
    func.call @different_expressions(%n, %seed) : (index, i32) -> ()
    func.call @in_callees(%n, %seed) : (index, i32) -> ()
    func.call @in_a_loop(%n, %seed) : (index, i32) -> ()
    func.call @in_parallel(%n, %seed) : (index, i32) -> ()
    func.call @only_if_positive(%n, %seed) : (index, i32) -> ()
    func.call @only_if_small(%n, %seed) : (index, i32) -> ()
    func.call @only_if_reached(%n, %seed) : (index, i32) -> ()
    func.call @in_a_shape(%n, %seed) : (index, i32) -> ()
  }
  return
}
