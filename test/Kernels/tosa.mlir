// Layers that come from TOSA get kernels, and keep their bits.
// REQUIRES: mlir-22-or-later, unsanitized
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=add-arg io-in-arena})' -o %t.mlir
// RUN: %python %S/Inputs/same-on-host.py %plugin %t.mlir
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{target-features=+dsp,+mve})' \
// RUN:   | FileCheck %s --implicit-check-not='memref<3x1x2x4xi8>' --implicit-check-not='memref<2x1x3x1xi8>'

// Both layers are rescaled by Helium, and only the first is a dot product.
// CHECK-LABEL: func @test
// CHECK:       call @llvm.arm.mve.vmldava
// CHECK:       call @llvm.arm.mve.vqrdmulh
// CHECK:       func private @arena_kernel
// CHECK-NOT:   call @llvm.arm.mve.vmldava
// CHECK:       call @llvm.arm.mve.vqrdmulh
func.func @test(%x: tensor<1x6x5x4xi8>) -> (tensor<1x5x5x3xi8>, tensor<1x6x5x2xi8>) {
  %zero = arith.constant dense<0> : tensor<1xi8>
  %zero32 = arith.constant dense<0> : tensor<1xi32>
  %offset = arith.constant dense<-7> : tensor<1xi8>
  %bias = arith.constant dense<[100, -2000, 2147483000]> : tensor<3xi32>
  %multipliers = arith.constant dense<[1073741824, 1518500250, 900000]> : tensor<3xi32>
  %shifts = arith.constant dense<[37, 39, 45]> : tensor<3xi8>

  %filters = arith.constant dense<[[[[1, -2, 3, 4], [127, 6, -7, 8]]], [[[-128, 90, 0, 1], [2, -30, 44, 5]]],
                                   [[[9, 8, 7, 6], [-5, -4, -3, 100]]]]> : tensor<3x1x2x4xi8>
  %sums = tosa.conv2d %x, %filters, %bias, %offset, %zero
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x6x5x4xi8>, tensor<3x1x2x4xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x5x3xi32>
  %y = tosa.rescale %sums, %multipliers, %shifts, %zero32, %offset
      {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true}
      : (tensor<1x6x5x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x5x3xi8>

  %taps = arith.constant dense<[[[[50], [-60], [70]]], [[[-1], [127], [3]]]]> : tensor<2x1x3x1xi8>
  %depthwise = tosa.depthwise_conv2d %y, %taps, %bias, %offset, %zero
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x6x5x3xi8>, tensor<2x1x3x1xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x5x3xi32>
  %z = tosa.rescale %depthwise, %multipliers, %shifts, %zero32, %zero
      {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true}
      : (tensor<1x5x5x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x5x5x3xi8>

  // This rounding is not the one that kernels know, so its ops are kept.
  %two = arith.constant dense<[[[[1, 0, 0, 0]]], [[[0, 2, 0, -1]]]]> : tensor<2x1x1x4xi8>
  %no_bias = arith.constant dense<0> : tensor<2xi32>
  %halves = arith.constant dense<1073741824> : tensor<2xi32>
  %few = arith.constant dense<[32, 30]> : tensor<2xi8>
  %picked = tosa.conv2d %x, %two, %no_bias, %zero, %zero
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x6x5x4xi8>, tensor<2x1x1x4xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x5x2xi32>
  %once = tosa.rescale %picked, %halves, %few, %zero32, %zero
      {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true}
      : (tensor<1x6x5x2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x5x2xi8>
  return %z, %once : tensor<1x5x5x3xi8>, tensor<1x6x5x2xi8>
}
