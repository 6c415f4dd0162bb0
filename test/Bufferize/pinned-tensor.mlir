// RUN: %arena-opt %s -verify-diagnostics -p 'builtin.module(arena-pipeline)'

func.func @f(%x: f32) -> tensor<4xf32> {
  // expected-error @below {{arena.offset needs a buffer: put it on a memref.alloc}}
  %empty = bufferization.alloc_tensor() {arena.offset = 512} : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %full : tensor<4xf32>
}
