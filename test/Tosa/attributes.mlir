// Before MLIR 21, scales and zero points were attributes.
// REQUIRES: !mlir-21-or-later
// RUN: %run | FileCheck %s --match-full-lines

func.func private @print_i32(%x: tensor<?x?x?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = tensor.dim %x, %c1 : tensor<?x?x?x?xi32>
  %width = tensor.dim %x, %c2 : tensor<?x?x?x?xi32>
  scf.for %row = %c0 to %height step %c1 {
    scf.for %column = %c0 to %width step %c1 {
      %pixel = tensor.extract %x[%c0, %row, %column, %c0] : tensor<?x?x?x?xi32>
      vector.print %pixel : i32 punctuation <comma>
    }
    vector.print punctuation <newline>
  }
  return
}

func.func @test() {
  // Half-pixel centres put the first row and column before the image. The
  // weights add up to 4 * 4.
  // CHECK:      0, 64, 192, 256,
  // CHECK-NEXT: -128, -48, 112, 192,
  // CHECK-NEXT: -384, -272, -48, 64,
  // CHECK-NEXT: -512, -384, -128, 0,
  %image = arith.constant dense<[[[[0], [16]], [[-32], [0]]]]> : tensor<1x2x2x1xi8>
  %sums = tosa.resize %image
      {mode = "BILINEAR", scale = array<i64: 4, 2, 4, 2>, offset = array<i64: -1, -1>, border = array<i64: 1, 1>}
      : (tensor<1x2x2x1xi8>) -> tensor<1x4x4x1xi32>
  %sums_image = tensor.cast %sums : tensor<1x4x4x1xi32> to tensor<?x?x?x?xi32>
  call @print_i32(%sums_image) : (tensor<?x?x?x?xi32>) -> ()

  // Less their zero points, the input is 10, 100 and the weights are 0, 1, 2.
  // The padding is a row of the bias above, and cuts off the first column.
  // CHECK-NEXT: 5, 5, 5, 5,
  // CHECK-NEXT: 15, 25, 105, 205,
  %weights = arith.constant dense<[[[[1], [2], [3]]]]> : tensor<1x1x3x1xi8>
  %bytes = arith.constant dense<[[[[11], [101]]]]> : tensor<1x1x2x1xi8>
  %bias = arith.constant dense<5> : tensor<1xi32>
  %padded = tosa.transpose_conv2d %bytes, %weights, %bias
      {acc_type = i32, out_pad = array<i64: 1, 0, -1, 0>, out_shape = array<i64: 1, 2, 4, 1>,
       stride = array<i64: 1, 2>, quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = 1>}
      : (tensor<1x1x2x1xi8>, tensor<1x1x3x1xi8>, tensor<1xi32>) -> tensor<1x2x4x1xi32>
  %padded_image = tensor.cast %padded : tensor<1x2x4x1xi32> to tensor<?x?x?x?xi32>
  call @print_i32(%padded_image) : (tensor<?x?x?x?xi32>) -> ()

  // Negation saturates.
  // CHECK-NEXT: 127,
  %least = arith.constant dense<-128> : tensor<1x1x1x1xi8>
  %negated = tosa.negate %least : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  %wide = tosa.cast %negated : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi32>
  %wide_image = tensor.cast %wide : tensor<1x1x1x1xi32> to tensor<?x?x?x?xi32>
  call @print_i32(%wide_image) : (tensor<?x?x?x?xi32>) -> ()
  return
}
