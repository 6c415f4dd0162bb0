// REQUIRES: mlir-20-or-later
// RUN: %arena-opt %s -split-input-file -verify-diagnostics -p 'builtin.module(arena-pipeline)' | FileCheck %s

// The caller frees both results.
// CHECK-LABEL: func @twice
// CHECK:         return %[[FIRST:[^,]*]],
// CHECK-NOT:     %[[FIRST]] :
// CHECK:       }
func.func @twice(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = math.exp %x : tensor<?xf32>
  return %0, %0 : tensor<?xf32>, tensor<?xf32>
}

// -----

// The two ranges overlap, so the elements go through a temporary.
// CHECK-LABEL:   func @shift
// CHECK-COUNT-2:   linalg.copy
func.func @shift(%buffer: memref<4xi32>) {
  %low = memref.subview %buffer[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
  %high = memref.subview %buffer[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  %0 = bufferization.to_tensor %low restrict : memref<3xi32, strided<[1]>> to tensor<3xi32>
  bufferization.materialize_in_destination %0 in writable %high : (tensor<3xi32>, memref<3xi32, strided<[1], offset: 1>>) -> ()
  return
}

// -----

// CHECK-LABEL: func @empty_part
// CHECK:         linalg.copy
func.func @empty_part(%x: tensor<4xf32>, %none: tensor<0xf32>) -> tensor<8xf32> {
  %0 = tensor.concat dim(0) %x, %x, %none : (tensor<4xf32>, tensor<4xf32>, tensor<0xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

func.func private @constant() -> tensor<*xi32> {
  %0 = arith.constant dense<5> : tensor<4xi32>
  %1 = tensor.cast %0 : tensor<4xi32> to tensor<*xi32>
  return %1 : tensor<*xi32>
}
func.func @updates_unranked(%i: index, %value: i32) -> tensor<4xi32> {
  // expected-error @below {{this result needs a copy, and is unranked}}
  %0 = call @constant() : () -> tensor<*xi32>
  %1 = tensor.cast %0 : tensor<*xi32> to tensor<4xi32>
  %2 = tensor.insert %value into %1[%i] : tensor<4xi32>
  return %2 : tensor<4xi32>
}
