// RUN: check-notes %plugin %s
// RUN: %python %S/Inputs/check-bounds.py %plugin 0 150

// A minimum has no lower limit, so what follows it may wrap to any size: %tile
// is 14 if %n is 5 above the least index, and %i is 8 below the greatest.
// STAYS-ON-HEAP: unbounded-size %product %affine %shifted %tile
// BYTES: %clamped 16 1
// BYTES: %promised 16 1
func.func @wraps(%n: index, %i: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %few = arith.minsi %n, %c4 : index
  %0 = arith.muli %few, %c4 : index
  %product = memref.alloc(%0) : memref<?xi8>
  %1 = affine.apply affine_map<()[n] -> (n * 4)>()[%few]
  %affine = memref.alloc(%1) : memref<?xi8>
  %2 = arith.shli %few, %c2 : index
  %shifted = memref.alloc(%2) : memref<?xi8>
  %next = arith.addi %i, %c8 : index
  %end = arith.minsi %next, %n : index
  %3 = arith.subi %end, %i : index
  %tile = memref.alloc(%3) : memref<?xi8>
  %some = arith.maxsi %few, %c0 : index
  %4 = arith.muli %some, %c4 : index
  %clamped = memref.alloc(%4) : memref<?xi8>
  %5 = arith.muli %few, %c4 overflow<nsw> : index
  %promised = memref.alloc(%5) : memref<?xi8>
  return
}

// -----

// In a loop, or behind a comparison, the counter is below the end.
// BYTES: %bytes 32 1
// BYTES: %inner 3 1
// BYTES: %halo 10 1
// BYTES: %affine 32 1
// BYTES: %measured 8 1
// BYTES: %lowered 32 1
func.func @tiles(%n: index, %x: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %n step %c8 {
    %size = affine.min affine_map<(i)[n] -> (8, n - i)>(%i)[%n]
    %0 = arith.muli %size, %c4 : index
    %bytes = memref.alloc(%0) : memref<?xi8>
    %1 = affine.apply affine_map<(size) -> (size + 2)>(%size)
    %halo = memref.alloc(%1) : memref<?xi8>
    scf.for %j = %c0 to %size step %c3 {
      %end = affine.min affine_map<(j, size) -> (j + 3, size)>(%j, %size)
      %2 = arith.subi %end, %j : index
      %inner = memref.alloc(%2) : memref<?xi8>
    }
  }
  affine.for %i = 0 to %n step 8 {
    %size = affine.min affine_map<(i)[n] -> (8, n - i)>(%i)[%n]
    %0 = arith.muli %size, %c4 : index
    %affine = memref.alloc(%0) : memref<?xi8>
  }
  %length = memref.dim %x, %c0 : memref<?xi8>
  scf.for %i = %c0 to %length step %c8 {
    %again = memref.dim %x, %c0 : memref<?xi8>
    %next = arith.addi %i, %c8 : index
    %end = arith.minsi %next, %again : index
    %0 = arith.subi %end, %i : index
    %measured = memref.alloc(%0) : memref<?xi8>
  }
  cf.br ^head(%c0 : index)
^head(%i: index):
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^body, ^exit
^body:
  %next = arith.addi %i, %c8 : index
  %end = arith.minsi %next, %n : index
  %size = arith.subi %end, %i : index
  %3 = arith.muli %size, %c4 : index
  %lowered = memref.alloc(%3) : memref<?xi8>
  cf.br ^head(%next : index)
^exit:
  return
}

// -----

// The cases of the outer loops do not use up the search.
// BYTES: %a 12 1
func.func @three_levels(%n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %n step %c64 {
    %0 = arith.addi %i, %c64 : index
    %outer = arith.minsi %0, %n : index
    scf.for %j = %i to %outer step %c8 {
      %1 = arith.addi %j, %c8 : index
      %middle = arith.minsi %1, %outer : index
      scf.for %k = %j to %middle step %c3 {
        %2 = arith.addi %k, %c3 : index
        %inner = arith.minsi %2, %middle : index
        %length = arith.subi %inner, %k : index
        %bytes = arith.muli %length, %c4 : index
        %a = memref.alloc(%bytes) : memref<?xi8>
      }
    }
  }
  return
}

// -----

// With 32 bits, four times an i32 can wrap, and -1 as unsigned has 32 ones.
// STAYS-ON-HEAP: unbounded-size %wrapped
// BYTES: %top 15 1
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  func.func @narrow(%x: i32) {
    %c4 = arith.constant 4 : index
    %c28 = arith.constant 28 : index
    %n = arith.index_cast %x : i32 to index
    %few = arith.minsi %n, %c4 : index
    %0 = arith.muli %few, %c4 : index
    %wrapped = memref.alloc(%0) : memref<?xi8>
    %1 = arith.shrui %n, %c28 : index
    %top = memref.alloc(%1) : memref<?xi8>
    return
  }
}

// -----

// Eliminating these quotients one by one would take all memory.
// BYTES: %grown 15644 1
#grow = affine_map<()[n] -> (n + n floordiv 4 + n mod 3)>
func.func @divisions(%n0: index {arena.max_shape = 4096}) {
  %n1 = affine.apply #grow()[%n0]
  %n2 = affine.apply #grow()[%n1]
  %n3 = affine.apply #grow()[%n2]
  %n4 = affine.apply #grow()[%n3]
  %n5 = affine.apply #grow()[%n4]
  %n6 = affine.apply #grow()[%n5]
  %grown = memref.alloc(%n6) : memref<?xi8>
  return
}

// -----

// Other dialects state their own bounds.
// BYTES: %slice 8 1
// BYTES: %digit 9 1
func.func @others(%t: tensor<?xi8>, %n: index) {
  %c0 = arith.constant 0 : index
  %size = affine.min affine_map<()[n] -> (8, n)>()[%n]
  %part = tensor.extract_slice %t[0] [%size] [1] : tensor<?xi8> to tensor<?xi8>
  %0 = tensor.dim %part, %c0 : tensor<?xi8>
  %slice = memref.alloc(%0) : memref<?xi8>
  %1 = affine.apply affine_map<()[n] -> (n mod 10)>()[%n]
  %digit = memref.alloc(%1) : memref<?xi8>
  return
}
