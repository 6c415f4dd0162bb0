// RUN: check-notes %plugin %s

// What each op of the memref dialect means for %a. The others are in
// memref-hints.mlir and alloca-scope.mlir.

// load, store, copy, prefetch and the atomics are done when they end, and so
// is an allocation that nothing frees.
// SHARED: %a %t
func.func @test(%i: index, %x: i8, %out: memref<8xi8>) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %0 = memref.load %a[%i] : memref<8xi8>
  memref.copy %a, %out : memref<8xi8> to memref<8xi8>
  memref.prefetch %a[%i], read, locality<0>, data : memref<8xi8>
  %1 = memref.atomic_rmw addi %x, %a[%i] : (i8, memref<8xi8>) -> i8
  %2 = memref.generic_atomic_rmw %a[%i] : memref<8xi8> {
  ^bb0(%old: i8):
    memref.atomic_yield %old : i8
  }
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// dim, rank, dealloc and the sizes of extract_strided_metadata need no bytes.
// SHARED: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %0 = memref.dim %a, %i : memref<8xi8>
  %1 = memref.rank %a : memref<8xi8>
  %2:4 = memref.extract_strided_metadata %a : memref<8xi8> -> memref<i8>, index, index, index
  memref.dealloc %2#0 : memref<i8>
  return
}

// -----

// prefetch is a use.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.prefetch %a[%i], read, locality<0>, data : memref<8xi8>
  return
}

// -----

// generic_atomic_rmw is a use.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %0 = memref.generic_atomic_rmw %a[%i] : memref<8xi8> {
  ^bb0(%old: i8):
    memref.atomic_yield %old : i8
  }
  return
}

// -----

// cast is a view.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %v = memref.cast %a : memref<8xi8> to memref<?xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<?xi8>
  return
}

// -----

// subview is a view.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %v = memref.subview %a[2] [4] [1] : memref<8xi8> to memref<4xi8, strided<[1], offset: 2>>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<4xi8, strided<[1], offset: 2>>
  return
}

// -----

// view is a view.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %v = memref.view %a[%i][] : memref<8xi8> to memref<1xi32>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<1xi32>
  return
}

// -----

// reinterpret_cast is a view.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %v = memref.reinterpret_cast %a to offset: [0], sizes: [4], strides: [1] : memref<8xi8> to memref<4xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<4xi8>
  return
}

// -----

// memory_space_cast is a view.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %v = memref.memory_space_cast %a : memref<8xi8> to memref<8xi8, 1>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<8xi8, 1>
  return
}

// -----

// transpose is a view.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %v = memref.transpose %a (i) -> (i) : memref<8xi8> to memref<8xi8, strided<[1]>>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<8xi8, strided<[1]>>
  return
}

// -----

// expand_shape and collapse_shape are views.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %0 = memref.expand_shape %a [[0, 1]] output_shape [2, 4] : memref<8xi8> into memref<2x4xi8>
  %v = memref.collapse_shape %0 [[0, 1]] : memref<2x4xi8> into memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<8xi8>
  return
}

// -----

// The base of extract_strided_metadata is a view.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %v:4 = memref.extract_strided_metadata %a : memref<8xi8> -> memref<i8>, index, index, index
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v#0[] : memref<i8>
  return
}

// -----

// reshape is a view of its source, and reads its shape once.
// DISJOINT: %a %t
// DISJOINT: %a %shape
// SHARED: %shape %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %shape = memref.alloc() : memref<1xindex>
  memref.store %i, %shape[%i] : memref<1xindex>
  %v = memref.reshape %a(%shape) : (memref<8xi8>, memref<1xindex>) -> memref<?xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %v[%i] : memref<?xi8>
  return
}

// -----

// realloc reads and frees its source, and fills its result at once.
// DISJOINT: %a %grown
// DISJOINT: %grown %t
// SIZE: 24
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %grown = memref.realloc %a : memref<8xi8> to memref<16xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %grown[%i] : memref<16xi8>
  return
}

// -----

// A realloc that stays on the heap keeps its source there.
// STAYS-ON-HEAP: unbounded-size %grown
// STAYS-ON-HEAP: freed-with-heap-buffer %a
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %grown = memref.realloc %a(%i) : memref<8xi8> to memref<?xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// alloca, global and get_global are left alone, and cannot be what is freed.
// SHARED: %a %t
// SIZE: 8
memref.global @table : memref<8xi8> = uninitialized
func.func @test(%i: index, %x: i8, %flag: i1) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %stack = memref.alloca() : memref<8xi8>
  %global = memref.get_global @table : memref<8xi8>
  %0 = arith.select %flag, %stack, %global : memref<8xi8>
  %1 = arith.select %flag, %a, %0 : memref<8xi8>
  memref.dealloc %1 : memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// An address that is compared has to stay distinct until then.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %p = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %same = arith.cmpi eq, %p, %i : index
  return
}

// -----

// Any other use of an address is an escape.
// STAYS-ON-HEAP: escapes %a
func.func @test(%i: index, %x: i8, %out: memref<index>) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %p = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %q = arith.addi %p, %i : index
  memref.store %q, %out[] : memref<index>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// So is storing the memref itself. Then the dealloc ends its life.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8, %box: memref<memref<8xi8>>) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  memref.store %a, %box[] : memref<memref<8xi8>>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  memref.dealloc %a : memref<8xi8>
  return
}

// -----

// A transfer is over at its dma_wait.
// SHARED: %a %t
// DISJOINT: %a %tag
func.func @test(%i: index, %x: i8, %out: memref<8xi8>) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %a[%i], %out[%i], %i, %tag[%i] : memref<8xi8>, memref<8xi8>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// With a tag from elsewhere, no wait is known to be its own.
// STAYS-ON-HEAP: escapes %a
func.func @test(%i: index, %x: i8, %out: memref<8xi8>, %tag: memref<1xi32>) {
  %a = memref.alloc() : memref<8xi8>
  memref.store %x, %a[%i] : memref<8xi8>
  memref.dma_start %a[%i], %out[%i], %i, %tag[%i] : memref<8xi8>, memref<8xi8>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}
