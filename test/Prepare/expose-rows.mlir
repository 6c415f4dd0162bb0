// RUN: %arena-opt %s -p 'builtin.module(arena-expose-rows)' | FileCheck %s

// The quotient goes where the program wants it.
// CHECK-LABEL: func @softmax(
// CHECK-NOT:     linalg.softmax
// CHECK:         math.exp
// CHECK:         %[[Y:.*]] = linalg.generic {{.*}} outs(%arg1 : tensor<?x8xf32>)
// CHECK-NEXT:    ^bb0
// CHECK-NEXT:      arith.divf
// CHECK:         return %[[Y]]
func.func @softmax(%x: tensor<?x8xf32>, %out: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x8xf32>) outs(%out : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// CHECK-LABEL:   func @no_decomposition(
// CHECK-COUNT-3:   linalg.softmax
func.func @no_decomposition(%m: memref<8xf32>, %i: tensor<8xi32>, %x: tensor<?xf32>, %out: tensor<8xf32>)
    -> (tensor<8xi32>, tensor<8xf32>) {
  linalg.softmax dimension(0) ins(%m : memref<8xf32>) outs(%m : memref<8xf32>)
  %0 = linalg.softmax dimension(0) ins(%i : tensor<8xi32>) outs(%i : tensor<8xi32>) -> tensor<8xi32>
  %1 = linalg.softmax dimension(0) ins(%x : tensor<?xf32>) outs(%out : tensor<8xf32>) -> tensor<8xf32>
  return %0, %1 : tensor<8xi32>, tensor<8xf32>
}

// Both halves need both halves of the input, so only one loop over both can overwrite that.
// RUN: sed -n '/^func.func @rotate/,$p' %s \
// RUN:   | %arena-opt -p 'builtin.module(arena-pipeline{arena-mode=global io-in-arena budget=36KiB})' \
// RUN:   | FileCheck %s --check-prefix=STREAMED --implicit-check-not=linalg.copy
// STREAMED: scf.for

// A result outside the arena takes no room.
// CHECK-LABEL: func @rotate(
// CHECK-NOT:     linalg.copy
func.func @rotate(%x: tensor<32x64x4xf32>) -> tensor<32x64x4xf32> {
  %a = tensor.extract_slice %x[0, 0, 0] [32, 64, 2] [1, 1, 1] : tensor<32x64x4xf32> to tensor<32x64x2xf32>
  %b = tensor.extract_slice %x[0, 0, 2] [32, 64, 2] [1, 1, 1] : tensor<32x64x4xf32> to tensor<32x64x2xf32>
  %e = tensor.empty() : tensor<32x64x2xf32>
  %difference = linalg.sub ins(%a, %b : tensor<32x64x2xf32>, tensor<32x64x2xf32>) outs(%e : tensor<32x64x2xf32>)
      -> tensor<32x64x2xf32>
  %sum = linalg.add ins(%a, %b : tensor<32x64x2xf32>, tensor<32x64x2xf32>) outs(%e : tensor<32x64x2xf32>)
      -> tensor<32x64x2xf32>
  %y = tensor.concat dim(2) %difference, %sum : (tensor<32x64x2xf32>, tensor<32x64x2xf32>) -> tensor<32x64x4xf32>
  return %y : tensor<32x64x4xf32>
}
