// Two slots that overlap are not distinct, but the rows that one iteration takes of them are.
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=global},arena-outline)' | FileCheck %s

// Allocations that stay seem distinct to every later pass, so they have to be.
// RUN: %arena-opt %s -o /dev/null -p 'builtin.module(arena-plan{addressing=offsets report=-})' | grep '"size": 1024'

!rows = memref<8x16xf32>
!row = memref<16xf32, strided<[1], offset: ?>>

// CHECK: memref.global {{.*}} memref<576xi8>

// CHECK-LABEL: func private @kernel
// CHECK: call @[[KERNEL:arena_nest0_[0-9a-f]+]](
func.func private @kernel(%from: !row, %to: !row) {
  linalg.exp ins(%from : !row) outs(%to : !row)
  return
}

func.func @through_a_call(%x: !rows) {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  memref.copy %x, %a : !rows to !rows
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    func.call @kernel(%from, %to) : (!row, !row) -> ()
  }
  return
}

// CHECK-LABEL: func @in_the_loop
// CHECK: call @[[LOOP:arena_nest2_[0-9a-f]+]](
func.func @in_the_loop(%x: !rows, %bias: memref<16xf32>) {
  %a = memref.alloc() : !rows
  %b = memref.alloc() : !rows
  memref.copy %x, %a : !rows to !rows
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    linalg.add ins(%from, %bias : !row, memref<16xf32>) outs(%to : !row)
  }
  return
}

// These rows have one element in common.
// CHECK-LABEL: func @too_close
// CHECK-NOT: call
// CHECK: return
func.func @too_close(%bytes: memref<576xi8>) {
  %c0 = arith.constant 0 : index
  %c60 = arith.constant 60 : index
  %a = memref.view %bytes[%c60][] : memref<576xi8> to !rows
  %b = memref.view %bytes[%c0][] : memref<576xi8> to !rows
  affine.for %i = 0 to 8 {
    %from = memref.subview %a[%i, 0] [1, 16] [1, 1] : !rows to !row
    %to = memref.subview %b[%i, 0] [1, 16] [1, 1] : !rows to !row
    linalg.exp ins(%from : !row) outs(%to : !row)
  }
  return
}

// CHECK: func private @[[KERNEL]](%arg0: memref<f32> {llvm.noalias}, %arg1: index, %arg2: memref<f32> {llvm.noalias},
// CHECK: func private @[[ADD:arena_nest1_[0-9a-f]+]](%arg0: memref<8x16xf32> {llvm.noalias}, %arg1: memref<16xf32> {llvm.noalias}, %arg2: memref<8x16xf32> {llvm.noalias},
// CHECK: func private @[[LOOP]](%arg0: memref<8x16xf32>, %arg1: memref<8x16xf32>, %arg2: memref<16xf32> {llvm.noalias})
// CHECK: call @[[ADD]](
