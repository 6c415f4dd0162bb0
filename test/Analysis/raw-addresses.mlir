// RUN: check-notes %plugin %s

// A kernel that borrows an address has finished with the buffer on return.
// SHARED: %a %t
// BYTES: %a 8 16
llvm.func @kernel(!llvm.ptr {llvm.nocapture, llvm.nofree})
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  llvm.call @kernel(%p) : (!llvm.ptr) -> ()
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  return
}

// -----

// Until then the buffer lives, although no op names it.
// DISJOINT: %a %t
llvm.func @kernel(!llvm.ptr {llvm.nocapture, llvm.nofree})
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  llvm.call @kernel(%p) : (!llvm.ptr) -> ()
  return
}

// -----

// In a loop, that is until the last iteration.
// DISJOINT: %a %t
llvm.func @kernel(!llvm.ptr {llvm.nocapture, llvm.nofree})
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  scf.for %k = %i to %i step %i {
    llvm.call @kernel(%p) : (!llvm.ptr) -> ()
    %t = memref.alloc() : memref<8xi8>
    memref.store %x, %t[%i] : memref<8xi8>
  }
  return
}

// -----

// Offsets, loads and stores are followed, and so is a stated alignment.
// DISJOINT: %a %t
// BYTES: %a 8 64
llvm.func @kernel(!llvm.ptr {llvm.align = 64 : i64}) attributes {arena.borrows}
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  llvm.call @kernel(%p) : (!llvm.ptr) -> ()
  %q = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  llvm.store %x, %q : i8, !llvm.ptr
  return
}

// -----

// `free` captures nothing either.
// STAYS-ON-HEAP: escapes %a
llvm.func @kernel(!llvm.ptr {llvm.nocapture})
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  llvm.call @kernel(%p) : (!llvm.ptr) -> ()
  return
}

// -----

// Each argument that it reaches has to borrow it.
// STAYS-ON-HEAP: escapes %a
llvm.func @kernel(!llvm.ptr {llvm.nocapture, llvm.nofree}, !llvm.ptr)
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  llvm.call @kernel(%p, %p) : (!llvm.ptr, !llvm.ptr) -> ()
  return
}

// -----

// Storing the address is no access.
// STAYS-ON-HEAP: escapes %a
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  llvm.store %p, %box : !llvm.ptr, !llvm.ptr
  return
}

// -----

// Nor is it known when a task that is never awaited makes its call.
// STAYS-ON-HEAP: escapes %a
llvm.func @kernel(!llvm.ptr {llvm.nocapture, llvm.nofree})
func.func @test(%i: index, %x: i8, %box: !llvm.ptr) {
  %a = memref.alloc() : memref<8xi8>
  %p_index = memref.extract_aligned_pointer_as_index %a : memref<8xi8> -> index
  %p_bits = arith.index_cast %p_index : index to i64
  %p = llvm.inttoptr %p_bits : i64 to !llvm.ptr
  %token = async.execute {
    llvm.call @kernel(%p) : (!llvm.ptr) -> ()
    async.yield
  }
  return
}
