// RUN: check-notes %plugin %s

// An assertion bounds what comes after it, on the paths that pass it.
// BYTES: %after 9 1
// BYTES: %equal 9 1
// BYTES: %twiceEqual 9 1
// BYTES: %longer 12 1
// BYTES: %inside 5 1
// BYTES: %measured 9 1
// STAYS-ON-HEAP: unbounded-size %before %outside %differs %either
func.func @assertions(%n: index, %m: index, %k: index, %j: index, %flag: i1, %x: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %nine = arith.constant 9 : i64
  %before = memref.alloc(%n) : memref<?xi8>
  %sum = arith.addi %n, %c3 : index
  %wide = arith.index_cast %n : index to i64
  %0 = arith.cmpi ule, %wide, %nine : i64
  cf.assert %0, "too long"
  %after = memref.alloc(%n) : memref<?xi8>
  %longer = memref.alloc(%sum) : memref<?xi8>
  %1 = arith.cmpi eq, %m, %n : index
  cf.assert %1, "differs"
  %equal = memref.alloc(%m) : memref<?xi8>
  %2 = arith.cmpi eq, %m, %k : index
  cf.assert %2, "differs"
  %twiceEqual = memref.alloc(%k) : memref<?xi8>
  %3 = arith.cmpi ult, %j, %c5 : index
  scf.if %flag {
    %4 = arith.cmpi ule, %j, %c5 : index
    cf.assert %4, "too long"
    %inside = memref.alloc(%j) : memref<?xi8>
  }
  %outside = memref.alloc(%j) : memref<?xi8>
  %5 = arith.cmpi ne, %j, %n : index
  cf.assert %5, "the same"
  %differs = memref.alloc(%j) : memref<?xi8>
  %6 = arith.ori %3, %flag : i1
  cf.assert %6, "neither"
  %either = memref.alloc(%j) : memref<?xi8>
  %d0 = memref.dim %x, %c0 : memref<?xi8>
  %7 = arith.cmpi eq, %d0, %n : index
  cf.assert %7, "differs"
  %d1 = memref.dim %x, %c0 : memref<?xi8>
  %measured = memref.alloc(%d1) : memref<?xi8>
  return
}

// -----

// An assertion in a caller holds in its callee.
// BYTES: %like 6 1
// BYTES: %sized 6 1
func.func private @callee(%x: memref<?xi8>, %n: index) {
  %like = bufferization.clone %x : memref<?xi8> to memref<?xi8>
  %sized = memref.alloc(%n) : memref<?xi8>
  return
}
func.func @caller(%x: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %0 = arith.cmpi sle, %n, %c6 : index
  cf.assert %0, "too long"
  call @callee(%x, %n) : (memref<?xi8>, index) -> ()
  return
}

// -----

// BYTES: %decided 32 1
// STAYS-ON-HEAP: unbounded-size %open
func.func @selects(%n: index {arena.max_shape = [32]}, %any: i64) {
  %infer = arith.constant -1 : i64
  %last = arith.constant 32 : i64
  %length = arith.index_cast %n : index to i64
  %never = arith.cmpi eq, %length, %infer : i64
  %0 = arith.select %never, %any, %length : i64
  %1 = arith.index_cast %0 : i64 to index
  %decided = memref.alloc(%1) : memref<?xi8>
  %once = arith.cmpi eq, %length, %last : i64
  %2 = arith.select %once, %any, %length : i64
  %3 = arith.index_cast %2 : i64 to index
  %open = memref.alloc(%3) : memref<?xi8>
  return
}

// -----

// BYTES: %cancelled 3 1
// BYTES: %unrelated 96 1
// BYTES: %roundedUp 4 1
// BYTES: %wrapped 255 1
// STAYS-ON-HEAP: unbounded-size %negative
func.func @quotients(%n: index {arena.max_shape = [32]}, %m: index {arena.max_shape = [32]}, %any: index) {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c24 = arith.constant 24 : index
  %total = arith.muli %n, %c24 : index
  %known = arith.muli %c8, %n : index
  %0 = arith.divsi %total, %known : index
  %cancelled = memref.alloc(%0) : memref<?xi8>
  %other = arith.muli %m, %c8 : index
  %1 = arith.divsi %total, %other : index
  %unrelated = memref.alloc(%1) : memref<?xi8>
  %sevens = arith.muli %n, %c7 : index
  %2 = arith.ceildivui %total, %sevens : index
  %roundedUp = memref.alloc(%2) : memref<?xi8>
  %product = arith.muli %any, %c24 : index
  %3 = arith.divsi %product, %any : index
  %negative = memref.alloc(%3) : memref<?xi8>
  // For 16, this is 144 / 16.
  %seventeen = arith.constant 17 : i8
  %nine = arith.constant 9 : i8
  %byte = arith.index_cast %n : index to i8
  %4 = arith.muli %byte, %nine : i8
  %5 = arith.muli %byte, %seventeen : i8
  %6 = arith.divui %4, %5 : i8
  %7 = arith.index_castui %6 : i8 to index
  %wrapped = memref.alloc(%7) : memref<?xi8>
  return
}

// -----

// BYTES: %reshaped 40 1
// BYTES: %loaded 10 1
// BYTES: %replaced 20 1
// STAYS-ON-HEAP: unbounded-size %early %branched %anywhere %lent %truncated
func.func private @fill(memref<1xindex>)
func.func @shape_buffers(%x: memref<?xi8>, %n: index {arena.max_shape = [10]}, %any: index, %int: i8, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %four = arith.constant 4 : i64
  %length = arith.index_cast %n : index to i64
  %shape = memref.alloca() : memref<2xi64>
  memref.store %length, %shape[%c0] : memref<2xi64>
  memref.store %four, %shape[%c1] : memref<2xi64>
  %view = memref.reshape %x(%shape) : (memref<?xi8>, memref<2xi64>) -> memref<?x?xi8>
  %reshaped = bufferization.clone %view : memref<?x?xi8> to memref<?x?xi8>

  %cell = memref.alloca() : memref<index>
  memref.store %any, %cell[] : memref<index>
  %0 = memref.load %cell[] : memref<index>
  memref.store %n, %cell[] : memref<index>
  %1 = memref.load %cell[] : memref<index>
  memref.store %c20, %cell[] : memref<index>
  %2 = memref.load %cell[] : memref<index>
  %early = memref.alloc(%0) : memref<?xi8>
  %loaded = memref.alloc(%1) : memref<?xi8>
  %replaced = memref.alloc(%2) : memref<?xi8>

  %a = memref.alloca() : memref<index>
  memref.store %n, %a[] : memref<index>
  scf.if %flag {
    memref.store %any, %a[] : memref<index>
  }
  %3 = memref.load %a[] : memref<index>
  %branched = memref.alloc(%3) : memref<?xi8>

  %b = memref.alloca() : memref<2xindex>
  memref.store %n, %b[%c0] : memref<2xindex>
  memref.store %any, %b[%any] : memref<2xindex>
  %4 = memref.load %b[%c0] : memref<2xindex>
  %anywhere = memref.alloc(%4) : memref<?xi8>

  %c = memref.alloca() : memref<1xindex>
  memref.store %n, %c[%c0] : memref<1xindex>
  call @fill(%c) : (memref<1xindex>) -> ()
  %5 = memref.load %c[%c0] : memref<1xindex>
  %lent = memref.alloc(%5) : memref<?xi8>

  // Whether it is extended with its sign is the lowering's choice.
  %d = memref.alloca() : memref<1xi8>
  memref.store %int, %d[%c0] : memref<1xi8>
  %flat = memref.reshape %x(%d) : (memref<?xi8>, memref<1xi8>) -> memref<?xi8>
  %truncated = bufferization.clone %flat : memref<?xi8> to memref<?xi8>
  return
}

// -----

// BYTES: %steps 22 1
// BYTES: %rounded 16777220 1
// STAYS-ON-HEAP: unbounded-size %pole %fast %below
func.func @floats(%n: index {arena.max_shape = [64]}, %big: index {arena.max_shape = [16777219]}) {
  %three = arith.constant 3.0 : f64
  %length = arith.index_cast %n : index to i64
  %end = arith.sitofp %length : i64 to f64
  %0 = arith.divf %end, %three : f64
  %1 = math.ceil %0 : f64
  %2 = arith.fptoui %1 : f64 to i64
  %3 = arith.index_cast %2 : i64 to index
  %steps = memref.alloc(%3) : memref<?xi8>

  %4 = arith.index_cast %big : index to i64
  %5 = arith.sitofp %4 : i64 to f32
  %6 = arith.fptosi %5 : f32 to i64
  %7 = arith.index_cast %6 : i64 to index
  %rounded = memref.alloc(%7) : memref<?xi8>

  %shifted = arith.subf %end, %three : f64
  %8 = arith.divf %three, %shifted : f64
  %9 = arith.fptosi %8 : f64 to i64
  %10 = arith.index_cast %9 : i64 to index
  %pole = memref.alloc(%10) : memref<?xi8>

  %11 = arith.divf %end, %three fastmath<arcp> : f64
  %12 = arith.fptosi %11 : f64 to i64
  %13 = arith.index_cast %12 : i64 to index
  %fast = memref.alloc(%13) : memref<?xi8>

  %14 = arith.fptoui %shifted : f64 to i64
  %15 = arith.index_cast %14 : i64 to index
  %below = memref.alloc(%15) : memref<?xi8>
  return
}

// -----

// Each call is sized by itself, through callers and results too.
// BYTES: %padded 153 1
// BYTES: %like 153 1
// BYTES: %row 50 1
// BYTES: %column 50 1
// BYTES: %flat 50 1
func.func private @pad(%x: memref<?x?xi8> {arena.max_shape = [64, 64]}) -> memref<?x?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %h = memref.dim %x, %c0 : memref<?x?xi8>
  %w = memref.dim %x, %c1 : memref<?x?xi8>
  %area = arith.muli %h, %w : index
  %flat = memref.alloc(%area) : memref<?xi8>
  %0 = arith.addi %h, %c1 : index
  %1 = arith.addi %w, %c2 : index
  %padded = memref.alloc(%0, %1) : memref<?x?xi8>
  return %padded : memref<?x?xi8>
}
func.func private @layer(%x: memref<?x?xi8>) {
  %0 = call @pad(%x) : (memref<?x?xi8>) -> memref<?x?xi8>
  %like = bufferization.clone %0 : memref<?x?xi8> to memref<?x?xi8>
  return
}
func.func @both(%n: index {arena.max_shape = [50]}) {
  %c1 = arith.constant 1 : index
  %row = memref.alloc(%c1, %n) : memref<?x?xi8>
  call @layer(%row) : (memref<?x?xi8>) -> ()
  %column = memref.alloc(%n, %c1) : memref<?x?xi8>
  call @layer(%column) : (memref<?x?xi8>) -> ()
  return
}

// -----

// A call whose operands come from other calls of the same function has both.
// BYTES: %square 2500 1
func.func private @make(%h: index, %w: index) -> index {
  %square = memref.alloc(%h, %w) : memref<?x?xi8>
  return %w : index
}
func.func @chained(%n: index {arena.max_shape = [50]}) {
  %c1 = arith.constant 1 : index
  %0 = call @make(%c1, %n) : (index, index) -> index
  %1 = call @make(%0, %n) : (index, index) -> index
  return
}
