// DEFINE: %{plan} = %arena-opt %s -split-input-file -p 'builtin.module(arena-pipeline{shrink=false arena-mode=global})'
// RUN: %{plan} | FileCheck %s --implicit-check-not=linalg.copy

// Nested concatenations along two dimensions, into a result, with a reshaped part.
// CHECK-NOT:   memref.global
// CHECK-LABEL: func @nested(
// CHECK:         linalg.exp ins(%arg0 {{.*}} outs({{.*}} : memref<4x3xf32, strided<[6, 1]>>)
// CHECK:         linalg.log ins(%arg0 {{.*}} outs({{.*}} : memref<4x3xf32, strided<[6, 1], offset: 3>>)
// CHECK:         linalg.abs ins(%arg0 {{.*}} outs({{.*}} : memref<4x3xf32, strided<[3, 1], offset: 24>>)
func.func @nested(%x: tensor<4x3xf32>) -> tensor<6x6xf32> {
  %e = tensor.empty() : tensor<4x3xf32>
  %a = linalg.exp ins(%x : tensor<4x3xf32>) outs(%e : tensor<4x3xf32>) -> tensor<4x3xf32>
  %b = linalg.log ins(%x : tensor<4x3xf32>) outs(%e : tensor<4x3xf32>) -> tensor<4x3xf32>
  %top = tensor.concat dim(1) %a, %b : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x6xf32>
  %c = linalg.abs ins(%x : tensor<4x3xf32>) outs(%e : tensor<4x3xf32>) -> tensor<4x3xf32>
  %flat = tensor.collapse_shape %c [[0, 1]] : tensor<4x3xf32> into tensor<12xf32>
  %bottom = tensor.expand_shape %flat [[0, 1]] output_shape [2, 6] : tensor<12xf32> into tensor<2x6xf32>
  %y = tensor.concat dim(0) %top, %bottom : (tensor<4x6xf32>, tensor<2x6xf32>) -> tensor<6x6xf32>
  return %y : tensor<6x6xf32>
}

// -----

// The first part is live beside a large temporary. The whole would be too.
// CHECK:       memref.global @arena : memref<4128xi8>
// CHECK-LABEL: func @would_raise_the_peak(
// CHECK:         linalg.exp {{.*}} outs(%[[A:.*]] : memref<8xf32>)
// CHECK:         linalg.log {{.*}} outs({{.*}} : memref<64xf32, strided<[1], offset: 8>>)
// CHECK:         linalg.copy ins(%[[A]]
func.func @would_raise_the_peak(%x: tensor<8xf32>, %y: tensor<64xf32>, %z: tensor<1024xf32>, %i: index) -> (f32, f32) {
  %e8 = tensor.empty() : tensor<8xf32>
  %a = linalg.exp ins(%x : tensor<8xf32>) outs(%e8 : tensor<8xf32>) -> tensor<8xf32>
  %e1024 = tensor.empty() : tensor<1024xf32>
  %large = linalg.abs ins(%z : tensor<1024xf32>) outs(%e1024 : tensor<1024xf32>) -> tensor<1024xf32>
  %p = tensor.extract %large[%i] : tensor<1024xf32>
  %e64 = tensor.empty() : tensor<64xf32>
  %b = linalg.log ins(%y : tensor<64xf32>) outs(%e64 : tensor<64xf32>) -> tensor<64xf32>
  %whole = tensor.concat dim(0) %a, %b : (tensor<8xf32>, tensor<64xf32>) -> tensor<72xf32>
  %q = tensor.extract %whole[%i] : tensor<72xf32>
  return %p, %q : f32, f32
}

// -----

// A cache in a global takes no second buffer: only the new row is copied.
// CHECK-NOT:   memref.global @arena
// CHECK-LABEL: func @insert(
// CHECK:         linalg.copy ins(%arg0
// CHECK-LABEL: func @shift(
// CHECK:         memref.load %{{.*}} : memref<7x4xf32, strided<[4, 1], offset: 4>>
// CHECK-NEXT:    memref.store %{{.*}} : memref<7x4xf32, strided<[4, 1]>>
// CHECK:         linalg.copy ins(%arg0
ml_program.global private mutable @cache(dense<1.0> : tensor<8x4xf32>) : tensor<8x4xf32>

func.func @insert(%row: tensor<1x4xf32>, %at: index, %i: index) -> f32 {
  %old = ml_program.global_load @cache : tensor<8x4xf32>
  %new = tensor.insert_slice %row into %old[%at, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<8x4xf32>
  ml_program.global_store @cache = %new : tensor<8x4xf32>
  %x = tensor.extract %new[%i, %i] : tensor<8x4xf32>
  return %x : f32
}

func.func @shift(%row: tensor<1x4xf32>, %i: index) -> f32 {
  %old = ml_program.global_load @cache : tensor<8x4xf32>
  %kept = tensor.extract_slice %old[1, 0] [7, 4] [1, 1] : tensor<8x4xf32> to tensor<7x4xf32>
  %new = tensor.concat dim(0) %kept, %row : (tensor<7x4xf32>, tensor<1x4xf32>) -> tensor<8x4xf32>
  %x = tensor.extract %new[%i, %i] : tensor<8x4xf32>
  ml_program.global_store @cache = %new : tensor<8x4xf32>
  return %x : f32
}
