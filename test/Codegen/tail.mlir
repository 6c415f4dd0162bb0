// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-plan, arena-outline)' | FileCheck %s

// Slots that are live together share no byte.
// CHECK-LABEL: func.func @together
// CHECK:       func.func private @arena_nest{{.*}} {llvm.noalias}{{.*}} {llvm.noalias}
func.func @together(%n: index, %x: f32) {
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  linalg.exp ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}

// -----

// These two take turns in the same bytes, though one loop is given both.
// CHECK-LABEL: func.func @in_turn
// CHECK-NOT:   llvm.noalias
// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-plan, loop-invariant-code-motion, arena-outline)' | FileCheck %s
func.func @in_turn(%n: index, %m: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %x) -> f32 {
    %a = memref.alloc(%n) : memref<?xf32>
    linalg.fill ins(%old : f32) outs(%a : memref<?xf32>)
    %y = memref.load %a[%i] : memref<?xf32>
    %b = memref.alloc(%m) : memref<?xf32>
    linalg.fill ins(%y : f32) outs(%b : memref<?xf32>)
    %new = memref.load %b[%i] : memref<?xf32>
    scf.yield %new : f32
  }
  return %last : f32
}
