// Slots are told apart by their offsets, and from arguments by the mark on the arena.
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=global},arena-outline)' | FileCheck %s
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=add-arg},arena-outline)' | FileCheck %s
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=stack},arena-outline)' | FileCheck %s

// CHECK-NOT: @arena_nest2
// CHECK: func private @arena_nest0{{[^%]*}}%arg0: memref<8xf32> {llvm.noalias}, %arg1: memref<8xf32> {llvm.noalias})
// CHECK: func private @arena_nest1{{[^%]*}}%arg0: memref<f32> {llvm.noalias}, {{[^{]*}}{llvm.noalias}
func.func @slots(%x: memref<8xf32>, %n: index {arena.max_shape = array<i64: 8>}) {
  %a = memref.alloc() : memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%a : memref<8xf32>)
  %b = memref.alloc(%n) : memref<?xf32>
  %c = memref.alloc(%n) : memref<?xf32>
  linalg.exp ins(%b : memref<?xf32>) outs(%c : memref<?xf32>)
  return
}

// Views that overlap get no promise.
func.func @overlapping(%bytes: memref<64xi8>) {
  %c0 = arith.constant 0 : index
  %c28 = arith.constant 28 : index
  %low = memref.view %bytes[%c0][] : memref<64xi8> to memref<8xf32>
  %high = memref.view %bytes[%c28][] : memref<64xi8> to memref<8xf32>
  linalg.exp ins(%low : memref<8xf32>) outs(%high : memref<8xf32>)
  return
}
