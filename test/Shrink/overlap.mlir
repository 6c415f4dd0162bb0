// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-pipeline{io-in-arena arena-mode=global})' \
// RUN:   | FileCheck %s

#id = affine_map<(i) -> (i)>

// The output starts one piece of 16 bytes below the input.
// CHECK: memref.global {{.*}} memref<4112xi8>
func.func @narrows(%x: tensor<1024xf32>) -> tensor<1024xi8> {
  %0 = tensor.empty() : tensor<1024xi8>
  %1 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<1024xf32>) outs(%0 : tensor<1024xi8>) {
  ^bb0(%in: f32, %out: i8):
    %narrow = arith.fptosi %in : f32 to i8
    linalg.yield %narrow : i8
  } -> tensor<1024xi8>
  return %1 : tensor<1024xi8>
}

// -----

// No loop is made where it could save nothing.
// CHECK:     memref.global {{.*}} memref<8192xi8>
// CHECK-NOT: scf.for
// CHECK:     return
func.func @read_only(%x: tensor<1024xf32> {bufferization.writable = false}) -> tensor<1024xf32> {
  %0 = tensor.empty() : tensor<1024xf32>
  %1 = linalg.exp ins(%x : tensor<1024xf32>) outs(%0 : tensor<1024xf32>) -> tensor<1024xf32>
  return %1 : tensor<1024xf32>
}

// -----

// A loop for each product would have the lowest peak, but the second result
// would start 6 KiB below the input. One loop needs the input, and a row each of
// the other two: 16,384 + 128 + 224 bytes.
// CHECK: memref.global {{.*}} memref<16736xi8>
func.func @drift(%x: tensor<64x64xf32>) -> tensor<64x56xf32> {
  %zero = arith.constant 0.0 : f32
  %v = arith.constant dense<2.0> : tensor<64x32xf32>
  %w = arith.constant dense<3.0> : tensor<32x56xf32>
  %0 = tensor.empty() : tensor<64x32xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %2 = linalg.matmul ins(%x, %v : tensor<64x64xf32>, tensor<64x32xf32>) outs(%1 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %3 = tensor.empty() : tensor<64x56xf32>
  %4 = linalg.fill ins(%zero : f32) outs(%3 : tensor<64x56xf32>) -> tensor<64x56xf32>
  %5 = linalg.matmul ins(%2, %w : tensor<64x32xf32>, tensor<32x56xf32>) outs(%4 : tensor<64x56xf32>) -> tensor<64x56xf32>
  return %5 : tensor<64x56xf32>
}
