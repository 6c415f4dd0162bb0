// What is not planned stays exactly as it was, and arena-analyze changes nothing.

// RUN: %arena-opt %s > %t.before
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{tail=false})' | diff %t.before -
// RUN: %arena-opt %S/arena-modes.mlir > %t.before
// RUN: %arena-opt %S/arena-modes.mlir -p 'builtin.module(arena-analyze{poison})' 2>/dev/null | diff %t.before -

func.func @f(%n: index, %flag: i1) -> memref<4xf32> {
  %unused = arith.addi %n, %n : index
  %dynamic = memref.alloc(%n) : memref<?xf32>
  %result = memref.alloc() : memref<4xf32>
  %owned = bufferization.dealloc (%dynamic : memref<?xf32>) if (%flag) retain (%result : memref<4xf32>)
  scf.if %owned {
    memref.dealloc %dynamic : memref<?xf32>
  }
  return %result : memref<4xf32>
}
