// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global io-in-arena header=%t.h})' -o /dev/null
// RUN: FileCheck %s < %t.h

// The cache is its own output. The input's bytes may be reused once it is read,
// so returning it takes an output.
// CHECK:     Argument 0 of 'step': an output
// CHECK:     Argument 1 of 'step': an input
// CHECK:     Argument 2 of 'step': an output
// CHECK-NOT: Argument
func.func private @update(%cache: tensor<64xf32>, %x: tensor<8xf32>) -> (tensor<64xf32>, tensor<8xf32>) {
  %0 = tensor.insert_slice %x into %cache[16] [8] [1] : tensor<8xf32> into tensor<64xf32>
  return %0, %x : tensor<64xf32>, tensor<8xf32>
}
func.func @step(%cache: tensor<64xf32>, %x: tensor<8xf32>) -> (tensor<64xf32>, tensor<8xf32>) {
  %0:2 = call @update(%cache, %x) : (tensor<64xf32>, tensor<8xf32>) -> (tensor<64xf32>, tensor<8xf32>)
  return %0#0, %0#1 : tensor<64xf32>, tensor<8xf32>
}
