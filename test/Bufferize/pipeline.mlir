// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-pipeline{require-no-heap arena-mode=global})' \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy --implicit-check-not=tensor

// A result is computed in its out-parameter, even if it is reshaped last.
// CHECK-LABEL: func @reshaped(
// CHECK-SAME:      %[[IN:.*]]: memref<2x3xf32>, %[[OUT:.*]]: memref<6xf32> {bufferize.result}) {
// CHECK-NEXT:    %[[VIEW:.*]] = memref.expand_shape %[[OUT]]
// CHECK-NEXT:    linalg.exp ins(%[[IN]] : {{.*}}) outs(%[[VIEW]] :
// CHECK-NEXT:    return
func.func @reshaped(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.exp ins(%x : tensor<2x3xf32>) outs(%0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %2 : tensor<6xf32>
}

// -----

// An argument that is updated in place is not returned, here or by a caller.
// CHECK-LABEL: func private @update(%{{.*}}: memref<1024xf32>, %{{.*}}: f32) {
// CHECK:       func @step(%{{.*}}: memref<1024xf32>, %{{.*}}: f32) -> f32 {
// CHECK-NEXT:    call @update
// CHECK-NEXT:    return
func.func private @update(%cache: tensor<1024xf32>, %value: f32) -> tensor<1024xf32> {
  %c7 = arith.constant 7 : index
  %0 = tensor.insert %value into %cache[%c7] : tensor<1024xf32>
  return %0 : tensor<1024xf32>
}
func.func @step(%cache: tensor<1024xf32>, %value: f32) -> (tensor<1024xf32>, f32) {
  %0 = call @update(%cache, %value) : (tensor<1024xf32>, f32) -> tensor<1024xf32>
  return %0, %value : tensor<1024xf32>, f32
}

// -----

// A result that is returned twice fills two out-parameters.
// CHECK-LABEL: func @twice(
// CHECK-SAME:      %[[A:[^:]*]]: memref<4xf32> {bufferize.result}, %[[B:.*]]: memref<4xf32> {bufferize.result}) {
// CHECK:         linalg.exp {{.*}} outs(%[[A]] :
// CHECK-NEXT:    linalg.copy ins(%[[A]] : {{.*}}) outs(%[[B]] :
func.func @twice(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.exp ins(%x : tensor<4xf32>) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  return %1, %1 : tensor<4xf32>, tensor<4xf32>
}

// -----

// Transposed weights are read where they are, and the sum stays in a register.
// CHECK:       memref.global "private" constant @{{.*}} : memref<2x3xf32> = dense_resource<weights>{{$}}
// CHECK-LABEL: func @dense
// CHECK-NOT:     memref.view
// CHECK:         scf.for {{.*}} -> (f32)
// CHECK:           memref.load {{.*}} : memref<2x3xf32>
func.func @dense(%x: tensor<1x3xf32>, %init: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense_resource<weights> : tensor<2x3xf32>
  %0 = tensor.empty() : tensor<3x2xf32>
  %1 = linalg.transpose ins(%w : tensor<2x3xf32>) outs(%0 : tensor<3x2xf32>) permutation = [1, 0]
  %2 = linalg.matmul ins(%x, %1 : tensor<1x3xf32>, tensor<3x2xf32>) outs(%init : tensor<1x2xf32>) -> tensor<1x2xf32>
  return %2 : tensor<1x2xf32>
}
{-# dialect_resources: {builtin: {weights: "0x04000000000080400000A0400000C0400000803F0000004000004040"}} #-}

// -----

// CHECK-LABEL: func @tosa(%{{.*}}: memref<4xf32>, %{{.*}}: memref<4xf32> {bufferize.result}) {
// CHECK:         math.exp
// CHECK-NEXT:    arith.addf
func.func @tosa(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.add %0, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
