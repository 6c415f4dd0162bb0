// RUN: %arena-opt %s -p 'builtin.module(arena-bufferize,arena-lower-copies)' | FileCheck %s

// CHECK-LABEL: func @apart
// CHECK-NOT:     memref.alloc
// CHECK:         linalg.copy
// CHECK-NOT:     linalg.copy
func.func @apart(%x: tensor<3x8xf32>) -> tensor<3x8xf32> {
  %row = tensor.extract_slice %x[1, 0] [1, 8] [1, 1] : tensor<3x8xf32> to tensor<1x8xf32>
  %moved = tensor.insert_slice %row into %x[0, 0] [1, 8] [1, 1] : tensor<1x8xf32> into tensor<3x8xf32>
  return %moved : tensor<3x8xf32>
}

// CHECK-LABEL: func @overlapping
// CHECK:         memref.alloc
// CHECK-COUNT-2: linalg.copy
func.func @overlapping(%x: tensor<3x8xf32>) -> tensor<3x8xf32> {
  %rows = tensor.extract_slice %x[0, 0] [2, 8] [1, 1] : tensor<3x8xf32> to tensor<2x8xf32>
  %moved = tensor.insert_slice %rows into %x[1, 0] [2, 8] [1, 1] : tensor<2x8xf32> into tensor<3x8xf32>
  return %moved : tensor<3x8xf32>
}
