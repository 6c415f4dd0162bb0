// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=add-arg io-in-arena})' | FileCheck %s

// The ports alone do not say that the second result is argument 1.
// CHECK-LABEL: func.func @updated(
// CHECK-SAME:    arena.results = array<i64: 2, 1>
func.func @updated(%x: tensor<1xf32>, %cache: tensor<4xf32>) -> (tensor<1xf32>, tensor<4xf32>) {
  %updated = tensor.insert_slice %x into %cache[2] [1] [1] : tensor<1xf32> into tensor<4xf32>
  return %x, %updated : tensor<1xf32>, tensor<4xf32>
}

// CHECK-LABEL: func.func @copied(
// CHECK-NOT:     arena.results
func.func @copied(%x: tensor<1xf32>) -> tensor<1xf32> {
  return %x : tensor<1xf32>
}
