// In unreachable blocks, values may be defined in a cycle.
// RUN: %arena-opt %s -p 'builtin.module(arena-shrink)' | FileCheck %s
// CHECK-COUNT-2: tensor.cast

func.func @f(%x: tensor<64x32xf32>) -> tensor<64x32xf32> {
  return %x : tensor<64x32xf32>
^first:
  %a = tensor.cast %b : tensor<?x32xf32> to tensor<64x32xf32>
  cf.br ^second
^second:
  %b = tensor.cast %a : tensor<64x32xf32> to tensor<?x32xf32>
  cf.br ^first
}
