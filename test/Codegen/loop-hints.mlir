// RUN: %arena-opt %s -split-input-file --mlir-print-local-scope \
// RUN:   -p 'builtin.module(convert-linalg-to-loops,arena-outline)' \
// RUN:   | FileCheck %s --implicit-check-not=loop_annotation

// The hint skips the kernel's two loops, which run once, for the filters' loop.
// CHECK-LABEL: func @pointwise
//       CHECK: func private @arena_nest
//       CHECK: scf.for {{.*}} to %c24
//       CHECK:   memref.store
//  CHECK-NEXT:       }
//  CHECK-NEXT:     }
//  CHECK-NEXT:   }
//  CHECK-NEXT: } {loop_annotation = #llvm.loop_annotation<vectorize = <disable = true>, licm = <disable = true>>}
func.func @pointwise(%x: memref<1x5x5x17xi8>, %w: memref<24x1x1x17xi8>) {
  %y = memref.alloc() : memref<1x5x5x24xi32>
  linalg.conv_2d_nhwc_fhwc ins(%x, %w : memref<1x5x5x17xi8>, memref<24x1x1x17xi8>)
                           outs(%y : memref<1x5x5x24xi32>)
  return
}

// -----

// In each of these, the loop around the product is the one to vectorize, or
// LLVM cannot unroll the product.
// CHECK-LABEL: func @left_alone
// CHECK-COUNT-6: call @arena_nest
func.func @left_alone(%short: memref<8x16xi8>, %floats: memref<8x32xf32>,
                      %spaced: memref<8x32xi8, strided<[64, 2]>>,
                      %square: memref<32x32xi8>, %dynamic: memref<8x?xi8>, %n: index) {
  %y = memref.alloc() : memref<8xi32>
  %v16 = memref.alloc() : memref<16xi8>
  linalg.matvec ins(%short, %v16 : memref<8x16xi8>, memref<16xi8>) outs(%y : memref<8xi32>)

  %v32 = memref.alloc() : memref<32xi8>
  %sums = memref.alloc() : memref<8xf32>
  linalg.matvec ins(%floats, %v32 : memref<8x32xf32>, memref<32xi8>) outs(%sums : memref<8xf32>)
  linalg.matvec ins(%spaced, %v32 : memref<8x32xi8, strided<[64, 2]>>, memref<32xi8>)
                outs(%y : memref<8xi32>)

  %vn = memref.alloc(%n) : memref<?xi8>
  linalg.matvec ins(%dynamic, %vn : memref<8x?xi8>, memref<?xi8>) outs(%y : memref<8xi32>)

  // The right operand is read down a column.
  %z = memref.alloc() : memref<32x32xi32>
  linalg.matmul ins(%square, %square : memref<32x32xi8>, memref<32x32xi8>)
                outs(%z : memref<32x32xi32>)

  // Nothing is summed.
  %copy = memref.alloc() : memref<32x32xi8>
  linalg.copy ins(%square : memref<32x32xi8>) outs(%copy : memref<32x32xi8>)
  return
}

// -----

// A product with no loop around it needs no hint.
// CHECK-LABEL: func @single
//       CHECK:   call @arena_nest
func.func @single(%x: memref<64xi8>) {
  %y = memref.alloc() : memref<i32>
  linalg.dot ins(%x, %x : memref<64xi8>, memref<64xi8>) outs(%y : memref<i32>)
  return
}

// -----

// A sum may be carried by its loop, and the user's annotation stays.
// CHECK-LABEL: func @carried
//       CHECK: } {loop_annotation = #llvm.loop_annotation<vectorize = <disable = true>, licm = <disable = true>>}
//       CHECK: } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
func.func @carried(%x: memref<32x32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %y = memref.alloc() : memref<32xi32>
  scf.for %i = %c0 to %c32 step %c1 {
    %sum = scf.for %j = %c0 to %c32 step %c1 iter_args(%partial = %zero) -> i32 {
      %term = memref.load %x[%i, %j] : memref<32x32xi32>
      %next = arith.addi %partial, %term : i32
      scf.yield %next : i32
    }
    memref.store %sum, %y[%i] : memref<32xi32>
  }
  scf.for %i = %c0 to %c32 step %c1 {
    %sum = scf.for %j = %c0 to %c32 step %c1 iter_args(%partial = %zero) -> i32 {
      %term = memref.load %x[%i, %j] : memref<32x32xi32>
      %next = arith.addi %partial, %term : i32
      scf.yield %next : i32
    }
    memref.store %sum, %y[%i] : memref<32xi32>
  } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
  return
}
