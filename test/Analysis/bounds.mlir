// RUN: check-notes %plugin %s

// BYTES: %tile 8 1
// BYTES: %relative 8 1
// BYTES: %remainder 12 1
// BYTES: %narrow 255 1
// BYTES: %triangle 9 1
// BYTES: %either 20 1
// STAYS-ON-HEAP: unbounded-size %free %atLeast %grows
// STAYS-ON-HEAP: loose-bound %word
func.func @sizes(%n: index, %byte: i8, %int: i32, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c12 = arith.constant 12 : index
  %c20 = arith.constant 20 : index
  %free = memref.alloc(%n) : memref<?xi8>
  %max = affine.max affine_map<()[n] -> (8, n)>()[%n]
  %atLeast = memref.alloc(%max) : memref<?xi8>
  %0 = arith.index_castui %int : i32 to index
  %word = memref.alloc(%0) : memref<?xi8>
  %1 = arith.index_castui %byte : i8 to index
  %narrow = memref.alloc(%1) : memref<?xi8>
  %2 = arith.remui %n, %c12 : index
  %3 = arith.addi %2, %c1 : index
  %remainder = memref.alloc(%3) : memref<?xi8>
  %4 = arith.select %flag, %c20, %3 : index
  %either = memref.alloc(%4) : memref<?xi8>
  scf.for %i = %c0 to %n step %c1 {
    %size = affine.min affine_map<(i)[n] -> (8, n - i)>(%i)[%n]
    %tile = memref.alloc(%size) : memref<?xi8>
    %end = affine.min affine_map<(i)[n] -> (i + 8, n)>(%i)[%n]
    %length = arith.subi %end, %i : index
    %relative = memref.alloc(%length) : memref<?xi8>
  }
  %5 = scf.for %i = %c0 to %c10 step %c1 iter_args(%size = %c1) -> index {
    %triangle = memref.alloc(%i) : memref<?xi8>
    %grows = memref.alloc(%size) : memref<?xi8>
    %next = arith.addi %size, %n : index
    scf.yield %next : index
  }
  return
}

// -----

// Shapes and sizes are followed through calls, casts and loops.
// BYTES: %copy 40 4
// BYTES: %counted 7 1
// BYTES: %next 40 4
// STAYS-ON-HEAP: unbounded-size %anyone
memref.global @small : memref<4xf32> = uninitialized
memref.global @large : memref<10xf32> = uninitialized
func.func private @callee(%x: memref<?xf32>, %n: index, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %copy = bufferization.clone %x : memref<?xf32> to memref<?xf32>
  %counted = memref.alloc(%n) : memref<?xi8>
  %0 = scf.for %i = %c0 to %trips step %c1 iter_args(%last = %x) -> memref<?xf32> {
    %size = memref.dim %last, %c0 : memref<?xf32>
    %next = memref.alloc(%size) : memref<?xf32>
    scf.yield %next : memref<?xf32>
  }
  return
}
func.func @public(%n: index) {
  %anyone = memref.alloc(%n) : memref<?xi8>
  return
}
func.func @caller(%trips: index) {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %0 = memref.get_global @small : memref<4xf32>
  %1 = memref.cast %0 : memref<4xf32> to memref<?xf32>
  %2 = memref.get_global @large : memref<10xf32>
  %3 = memref.cast %2 : memref<10xf32> to memref<?xf32>
  call @callee(%1, %c7, %trips) : (memref<?xf32>, index, index) -> ()
  call @callee(%3, %c3, %trips) : (memref<?xf32>, index, index) -> ()
  call @public(%c3) : (index) -> ()
  return
}

// -----

// BYTES: %like 512 4
// BYTES: %double 256 1
// BYTES: %flat 128 1
// BYTES: %stated 100 1
// BYTES: %counted 50 1
func.func @stated(%x: memref<?x4xf32> {arena.max_shape = array<i64: 32, 4>},
                  %n: index, %m: index {arena.max_shape = [50]}) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %x, %c0 : memref<?x4xf32>
  %like = memref.alloc(%rows) : memref<?x4xf32>
  %0 = affine.apply affine_map<()[n] -> (8 * n)>()[%rows]
  %double = memref.alloc(%0) : memref<?xi8>
  %1 = memref.collapse_shape %x [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  %2 = memref.dim %1, %c0 : memref<?xf32>
  %flat = memref.alloc(%2) : memref<?xi8>
  %stated = memref.alloc(%n) {arena.max_shape = array<i64: 100>} : memref<?xi8>
  %counted = memref.alloc(%m) : memref<?xi8>
  return
}

// -----

// Each extent is that of its own result, and of its own dimension.
// STAYS-ON-HEAP: unbounded-size %second
// BYTES: %rows 64 1
func.func private @external() -> (memref<2xi8>, memref<?xi8>)
func.func @positions(%x: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %0:2 = call @external() : () -> (memref<2xi8>, memref<?xi8>)
  %second = bufferization.clone %0#1 : memref<?xi8> to memref<?xi8>
  %1 = memref.expand_shape %x [[0, 1]] output_shape [%c64, 2] : memref<?xi8> into memref<?x2xi8>
  %2 = memref.dim %1, %c0 : memref<?x2xi8>
  %rows = memref.alloc(%2) : memref<?xi8>
  return
}

// -----

// A loop's bounds say nothing outside it, since it may not have run.
// STAYS-ON-HEAP: unbounded-size %a
func.func @zero_trips(%start: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = scf.for %i = %start to %c4 step %c1 iter_args(%k = %start) -> index {
    %same = affine.apply affine_map<(i, k) -> (k + i - i)>(%i, %k)
    scf.yield %same : index
  }
  %a = memref.alloc(%n) : memref<?xi8>
  return
}

// -----

// BYTES: %a 5 1
func.func @metadata(%x: memref<?x?xi8> {arena.max_shape = [3, 5]}) {
  %0 = memref.transpose %x (i, j) -> (j, i) : memref<?x?xi8> to memref<?x?xi8, strided<[1, ?]>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %0
      : memref<?x?xi8, strided<[1, ?]>> -> memref<i8>, index, index, index, index, index
  %a = memref.alloc(%sizes#0) : memref<?xi8>
  return
}

// -----

// A size in a branch says nothing about the path that skips the branch.
// BYTES: %stated 72 1
// STAYS-ON-HEAP: unbounded-size %padded
func.func @untaken(%n: index, %m: index {arena.max_shape = 64}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %short = arith.cmpi slt, %n, %c8 : index
  %0:2 = scf.if %short -> (index, index) {
    %missing = arith.subi %c8, %n : index
    %lacking = arith.subi %c8, %m : index
    %pad = memref.alloca(%missing, %lacking) : memref<?x?xi8>
    %c1 = arith.constant 1 : index
    %rows = memref.dim %pad, %c0 : memref<?x?xi8>
    %columns = memref.dim %pad, %c1 : memref<?x?xi8>
    scf.yield %rows, %columns : index, index
  } else {
    scf.yield %c0, %c0 : index, index
  }
  %1 = arith.addi %n, %0#0 : index
  %padded = memref.alloc(%1) : memref<?xi8>
  %2 = arith.addi %m, %0#1 : index
  %stated = memref.alloc(%2) : memref<?xi8>
  return
}

// -----

// A bound of more than 64 bits is no bound.
// STAYS-ON-HEAP: unbounded-size %affine %lowered
func.func @no_limit(%n: index) {
  %c8 = arith.constant 8 : index
  %huge = arith.constant 0x4000000000000000 : index
  %0 = affine.min affine_map<()[n] -> (n, 4611686018427387904)>()[%n]
  %1 = arith.muli %0, %c8 : index
  %affine = memref.alloc(%1) : memref<?xi8>
  %2 = arith.minsi %n, %huge : index
  %3 = arith.muli %2, %c8 : index
  %lowered = memref.alloc(%3) : memref<?xi8>
  return
}

// -----

// What lower-affine makes of affine.min, and the same as a select. Nothing is
// known of %n and %i, so the ops have to promise that they do not wrap.
// BYTES: %tile 8 1
// BYTES: %scaled 64 1
// BYTES: %least 8 1
// STAYS-ON-HEAP: unbounded-size %greatest
func.func @minimum(%n: index, %i: index) {
  %c8 = arith.constant 8 : index
  %next = arith.addi %i, %c8 : index
  %end = arith.minsi %next, %n : index
  %length = arith.subi %end, %i overflow<nsw> : index
  %tile = memref.alloc(%length) : memref<?xi8>
  %bytes = arith.muli %length, %c8 overflow<nsw> : index
  %scaled = memref.alloc(%bytes) : memref<?xi8>
  %over = arith.cmpi slt, %c8, %n : index
  %0 = arith.select %over, %c8, %n : index
  %least = memref.alloc(%0) : memref<?xi8>
  %1 = arith.select %over, %n, %c8 : index
  %greatest = memref.alloc(%1) : memref<?xi8>
  return
}

// -----

// A comparison bounds a size only where it is known to hold.
// BYTES: %guarded 16 1
// BYTES: %counted 9 1
// BYTES: %inBlock 10 1
// STAYS-ON-HEAP: unbounded-size %otherwise %after %last %past
func.func @guards(%n: index, %flag: i1) {
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c16 = arith.constant 16 : index
  %fits = arith.cmpi ule, %n, %c16 : index
  %both = arith.andi %fits, %flag : i1
  scf.if %both {
    %guarded = memref.alloc(%n) : memref<?xi8>
  } else {
    %otherwise = memref.alloc(%n) : memref<?xi8>
  }
  %after = memref.alloc(%n) : memref<?xi8>
  %0 = scf.while (%i = %n) : (index) -> index {
    %more = arith.cmpi slt, %i, %c10 : index
    scf.condition(%more) %i : index
  } do {
  ^body(%i: index):
    %counted = memref.alloc(%i) : memref<?xi8>
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  %last = memref.alloc(%0) : memref<?xi8>
  cf.br ^head(%n : index)
^head(%j: index):
  %done = arith.cmpi sge, %j, %c10 : index
  cf.cond_br %done, ^exit, ^body
^body:
  %step = arith.addi %j, %c1 : index
  %inBlock = memref.alloc(%step) : memref<?xi8>
  cf.br ^head(%step : index)
^exit:
  %past = memref.alloc(%j) : memref<?xi8>
  return
}

// -----

// A bound that the caller breaks leaves no value to divide by.
// BYTES: %share 4 1
func.func private @divide(%n: index {arena.max_shape = 0}) {
  %c40 = arith.constant 40 : index
  %0 = arith.divui %c40, %n : index
  %share = memref.alloc(%0) : memref<?xi8>
  return
}
func.func @broken() {
  %c10 = arith.constant 10 : index
  call @divide(%c10) : (index) -> ()
  return
}
