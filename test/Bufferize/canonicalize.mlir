// RUN: %arena-opt %s -p 'builtin.module(arena-canonicalize)' | FileCheck %s

// CHECK-LABEL: func @folds
// CHECK-NEXT:    return
func.func @folds(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %zero : i32
  return %0 : i32
}

// CHECK-LABEL: func @load_stays_before_store
// CHECK:         memref.load
// CHECK:         memref.store
func.func @load_stays_before_store(%buffer: memref<4xf32>, %i: index, %value: f32) -> f32 {
  %0 = tensor.generate {
  ^bb0(%j: index):
    %old = memref.load %buffer[%j] : memref<4xf32>
    tensor.yield %old : f32
  } : tensor<4xf32>
  memref.store %value, %buffer[%i] : memref<4xf32>
  %1 = tensor.extract %0[%i] : tensor<4xf32>
  return %1 : f32
}

// CHECK-LABEL: func @keeps_attributes
// CHECK:         alloc_tensor{{.*}}memory_space = 1
// CHECK:         memref.alloc{{.*}}manual_deallocation
func.func @keeps_attributes() -> (tensor<?xf32>, memref<?xf32>) {
  %c4 = arith.constant 4 : index
  %0 = bufferization.alloc_tensor(%c4) {memory_space = 1 : i64} : tensor<?xf32>
  %1 = memref.alloc(%c4) {bufferization.manual_deallocation} : memref<?xf32>
  return %0, %1 : tensor<?xf32>, memref<?xf32>
}
