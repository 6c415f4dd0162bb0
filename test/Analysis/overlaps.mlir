// Loops that produce one buffer as they consume another. A row is 16 bytes.
// REQUIRES: slow
// RUN: check-notes %plugin %s

// Row i of %b is written as row i of %a is read, so %b starts one row below %a.
// OFFSETS: %b 0 %a 16
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @rows() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// Row i - 1 is still read as row i is written: two rows. The guard keeps row -1 out.
// OFFSETS: %b 0 %a 32
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @halo() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to 8 {
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    affine.for %k = 0 to 3 {
      %j = affine.apply affine_map<(i, k) -> (i + k - 1)>(%i, %k)
      %inside = arith.cmpi ult, %j, %c8 : index
      scf.if %inside {
        %from = memref.subview %a[%j, 0] [1, 16] [1, 1] : !rows to !row
        memref.copy %from, %to : !row to !row
      }
    }
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// An output that grows twice as fast is furthest ahead at the end: 8 rows written, with row 3 being read.
// OFFSETS: %b 0 %a 80
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @upsample() {
  %a = memref.alloc() : memref<4x16xi8>
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (memref<4x16xi8>) -> ()
  affine.for %i = 0 to 8 {
    %j = affine.apply affine_map<(i) -> (i floordiv 2)>(%i)
    %from = memref.subview %a[%j, 0] [1, 16] [1, 1] : memref<4x16xi8> to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// %late is first touched when row 3 is read, so it fits in the rows before that, and takes no room.
// SHARED: %late %a
// SIZE: 128
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @late() {
  %c3 = arith.constant 3 : index
  %a = memref.alloc() : !rows
  %late = memref.alloc() : memref<48xi8>
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    "test.use"(%from) {arena.borrows} : (!row) -> ()
    %started = arith.cmpi sge, %i, %c3 : index
    scf.if %started {
      "test.use"(%late) {arena.borrows} : (memref<48xi8>) -> ()
    }
  }
  return
}

// -----

// A chain descends by a row at each step.
// OFFSETS: %c 0 %b 16 %a 32
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @chain() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  %c = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  affine.for %i = 0 to 8 {
    %from = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %c[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%c) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// Of a long loop, two iterations count as one.
// OFFSETS: %b 0 %a 32
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @long() {
  %a = memref.alloc() : memref<4096x16xi8>
  %b = memref.alloc() : memref<4096x16xi8>
  "test.use"(%a) {arena.borrows} : (memref<4096x16xi8>) -> ()
  affine.for %i = 0 to 4096 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : memref<4096x16xi8> to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : memref<4096x16xi8> to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (memref<4096x16xi8>) -> ()
  return
}

// -----

// An output overwrites an input.
// OPTIONS: arena-mode=global io-in-arena
// SIZE: 144
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @ports(%a: !rows, %b: !rows {bufferize.result}) {
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  return
}

// -----

// Unless the input has to stay intact.
// OPTIONS: arena-mode=global io-in-arena
// SIZE: 256
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @read_only(%a: !rows {bufferization.writable = false}, %b: !rows {bufferize.result}) {
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  return
}

// -----

// Or is state, which the next call needs.
// OPTIONS: arena-mode=global io-in-arena
// SIZE: 256
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @state(%a: !rows {arena.state}, %b: !rows {bufferize.result}) {
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  return
}

// -----

// A callee touches the views that it is given.
// OFFSETS: %b 0 %a 16
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func private @kernel(%from: !row, %to: !row) {
  memref.copy %from, %to : !row to !row
  return
}
func.func @call() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    func.call @kernel(%from, %to) : (!row, !row) -> ()
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// The offset of a view carries over to a cast of its base.
// OFFSETS: %b 0 %a 16
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @cast() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %row = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %base, %offset, %size, %stride = memref.extract_strided_metadata %row : !row -> memref<i8>, index, index, index
    %from = memref.reinterpret_cast %base to offset: [%offset], sizes: [16], strides: [1] : memref<i8> to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// Typed pools count leads in elements.
// OPTIONS: addressing=typed
// OFFSETS: %b 0 %a 64
!rows = memref<8x16xi32>
!row = memref<16xi32, strided<[1], offset: ?>>
func.func @typed() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%a : !rows)
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  return
}

// -----

// Reserved bytes stay free.
// OPTIONS: arena-mode=global reserve=0-64
// OFFSETS: %b 64 %a 80
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @reserved() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// From here on, nothing may overlap.
// OPTIONS: overlap=false
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @off() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// %a is needed after the loop.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @later() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// %b is needed before it.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @earlier() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// %a is needed in the next round.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @again() {
  %a = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %round = 0 to 2 {
    %b = memref.alloc() : !rows
    affine.for %i = 0 to 8 {
      %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
      %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
      memref.copy %from, %to : !row to !row
    }
  }
  return
}

// -----

// The last rows go first.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @backwards() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %k = 0 to 8 {
    %i = affine.apply affine_map<(k) -> (7 - k)>(%k)
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// A load from the whole buffer counts as touching all of it.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @scalar() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i, 0] : !rows
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    linalg.fill ins(%x : i8) outs(%to : !row)
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// The number of iterations is unknown.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @unknown(%n: index) {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to %n {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// The iterations may run in any order.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @parallel() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  scf.forall (%i) in (8) {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// A carried index is that of an earlier iteration.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @carried() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  %c0 = arith.constant 0 : index
  %last = affine.for %i = 0 to 8 iter_args(%j = %c0) -> index {
    %from = memref.subview %a[%j, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
    affine.yield %i : index
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// The loop also reaches %a under another name.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @merged(%flag: i1, %other: !rows) {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  %either = arith.select %flag, %a, %other : !rows
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
    "test.use"(%either) {arena.borrows} : (!rows) -> ()
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// Whatever %a escaped to may read it until the dealloc.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @escaped() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  "test.keep"(%a) : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  memref.dealloc %a : !rows
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// A transfer may read a row long after its iteration has started it.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @in_flight(%far: memref<16xi8, 1>) {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %tag = memref.alloca() : memref<1xi32>
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
    memref.dma_start %from[%c0], %far[%c0], %c16, %tag[%c0] : !row, memref<16xi8, 1>, memref<1xi32>
  }
  memref.dealloc %a : !rows
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// A callee that casts its view may look anywhere in the buffer.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func private @kernel(%from: !row, %to: !row) {
  %first = memref.reinterpret_cast %from to offset: [0], sizes: [16], strides: [1] : !row to memref<16xi8>
  memref.copy %first, %to : memref<16xi8> to !row
  return
}
func.func @stray() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    func.call @kernel(%from, %to) : (!row, !row) -> ()
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// The addresses of two buffers have to differ.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @compared() {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  %p = memref.extract_aligned_pointer_as_index %a : !rows -> index
  %q = memref.extract_aligned_pointer_as_index %b : !rows -> index
  %same = arith.cmpi eq, %p, %q : index
  "test.use"(%same) : (i1) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  "test.use"(%b) {arena.borrows} : (!rows) -> ()
  return
}

// -----

// A clone writes all of its result.
// DISJOINT: %a %b
!rows = memref<8x16xi8>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @cloned(%other: !rows) {
  %a = memref.alloc() : !rows
  "test.use"(%a) {arena.borrows} : (!rows) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %b = bufferization.clone %other : !rows to !rows
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    memref.copy %from, %to : !row to !row
  }
  return
}

// -----

// A lowering may narrow an index, and the rows of %a would then lie lower than it seems here.
// DISJOINT: %a %b
!indices = memref<8x16xindex>
!row = memref<16xi8, strided<[1], offset: ?>>
func.func @narrowed() {
  %a = memref.alloc() : !indices
  %b = memref.alloc() : memref<8x16xi8>
  "test.use"(%a) {arena.borrows} : (!indices) -> ()
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !indices to memref<16xindex, strided<[1], offset: ?>>
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : memref<8x16xi8> to !row
    "test.use"(%from, %to) {arena.borrows} : (memref<16xindex, strided<[1], offset: ?>>, !row) -> ()
  }
  "test.use"(%b) {arena.borrows} : (memref<8x16xi8>) -> ()
  return
}
