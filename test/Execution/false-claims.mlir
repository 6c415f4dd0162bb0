// LLVM would drop the second store of 7 if @lookup still claimed to touch no memory.

// RUN: %compare-runs 'builtin.module(arena-plan{arena-mode=global})' %s --optimize \
// RUN:   --also 'builtin.module(arena-plan)' --also 'builtin.module(arena-plan{arena-mode=add-arg})'

func.func private @lookup(%k: index) -> i32 attributes {llvm.readnone} {
  %table = memref.alloc() : memref<8xi32>
  %base = arith.constant 100 : i32
  affine.for %i = 0 to 8 {
    %n = arith.index_cast %i : index to i32
    %entry = arith.addi %base, %n : i32
    affine.store %entry, %table[%i] : memref<8xi32>
  }
  %found = memref.load %table[%k] : memref<8xi32>
  memref.dealloc %table : memref<8xi32>
  return %found : i32
}

func.func private @read(%from: memref<8xi32>, %k: index) -> i32 {
  %value = memref.load %from[%k] : memref<8xi32>
  return %value : i32
}

// All three buffers get the same bytes, and LLVM believes that the first 7 is still there.
func.func private @run(%k: index) -> i32 {
  %seven = arith.constant 7 : i32
  %before = memref.alloc() : memref<8xi32>
  affine.store %seven, %before[3] : memref<8xi32>
  %x = call @read(%before, %k) : (memref<8xi32>, index) -> i32
  memref.dealloc %before : memref<8xi32>
  %y = call @lookup(%k) : (index) -> i32
  %after = memref.alloc() : memref<8xi32>
  affine.store %seven, %after[3] : memref<8xi32>
  %z = call @read(%after, %k) : (memref<8xi32>, index) -> i32
  memref.dealloc %after : memref<8xi32>
  %xy = arith.addi %x, %y : i32
  %xyz = arith.addi %xy, %z : i32
  return %xyz : i32
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %sum = call @run(%c3) : (index) -> i32
  vector.print %sum : i32
  return
}
