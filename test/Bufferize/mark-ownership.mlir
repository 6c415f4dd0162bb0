// REQUIRES: mlir-21-or-later
// RUN: %arena-opt %s -p 'builtin.module(arena-mark-ownership)' | FileCheck %s

!t = tensor<4xf32>
!m = memref<4xf32>

// CHECK-LABEL: func @arguments(
// CHECK-SAME:      %{{[^:]*}}: tensor<4xf32>, %{{[^:]*}}: tensor<4xf32> {bufferization.writable = false})
// CHECK-SAME:      -> (tensor<4xf32> {arena.argument = 0 : i64, arena.in_place, arena.tensor}, tensor<4xf32> {arena.tensor})
func.func @arguments(%updated: !t, %read: !t) -> (!t, !t) {
  %0 = linalg.exp ins(%read : !t) outs(%updated : !t) -> !t
  %empty = tensor.empty() : !t
  %1 = linalg.copy ins(%read : !t) outs(%empty : !t) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: func @weak(%{{.*}} {bufferization.access = "read-write"}) -> (tensor<4xf32> {arena.tensor})
func.func @weak(%x: !t) -> !t attributes {llvm.linkage = #llvm.linkage<weak>} {
  return %x : !t
}

// Only the second tensor is read after the memref is written.
// CHECK-LABEL: func @views
// CHECK:         to_tensor %{{.*}} restrict {arena.snapshot} :
// CHECK:         to_tensor %{{.*}} restrict :
func.func @views(%buffer: !m, %i: index) -> f32 {
  %first = bufferization.to_tensor %buffer restrict writable : !m to !t
  %0 = tensor.extract %first[%i] : !t
  %second = bufferization.to_tensor %buffer restrict : !m to !t
  memref.store %0, %buffer[%i] : !m
  %1 = tensor.extract %second[%i] : !t
  return %1 : f32
}

// CHECK-LABEL: func @frees
// CHECK:         %[[OWN:.*]] = memref.alloc() {bufferization.manual_deallocation}
// CHECK:         materialize_in_destination %{{.*}} in writable %[[OWN]]
// CHECK:         memref.dealloc %[[OWN]] {bufferization.manual_deallocation}
func.func @frees(%x: !t) {
  %0 = math.exp %x : !t
  %buffer = bufferization.to_buffer %0 : !t to !m
  memref.dealloc %buffer : !m
  return
}
