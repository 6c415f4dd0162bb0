// A tensor that escapes is planned once it has a dealloc, also under require-no-heap.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global require-no-heap})' \
// RUN:   | FileCheck %s --implicit-check-not=alloc
// CHECK: memref.global @arena : memref<128xi8>

func.func private @send(tensor<32xf32> {bufferization.access = "read"})

func.func @report(%x: tensor<32xf32>) {
  %empty = tensor.empty() : tensor<32xf32>
  %squares = linalg.mul ins(%x, %x : tensor<32xf32>, tensor<32xf32>) outs(%empty : tensor<32xf32>) -> tensor<32xf32>
  call @send(%squares) : (tensor<32xf32>) -> ()
  return
}
