// RUN: %arena-opt %s -verify-diagnostics -p 'builtin.module(arena-pipeline)'

// expected-error @below {{this function returns a memref whose owner is unknown}}
func.func @identity(%buffer: memref<4xf32>) -> memref<4xf32> {
  return %buffer : memref<4xf32>
}

func.func @needs_heap(%n: index, %value: f32) -> tensor<?xf32> {
  %0 = tensor.empty(%n) : tensor<?xf32>
  %1 = linalg.fill ins(%value : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
