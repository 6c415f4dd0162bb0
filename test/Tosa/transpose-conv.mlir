// REQUIRES: mlir-21-or-later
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

func.func private @print_i48(%x: tensor<?x?x?x?xi48>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = tensor.dim %x, %c1 : tensor<?x?x?x?xi48>
  %width = tensor.dim %x, %c2 : tensor<?x?x?x?xi48>
  scf.for %row = %c0 to %height step %c1 {
    scf.for %column = %c0 to %width step %c1 {
      %pixel = tensor.extract %x[%c0, %row, %column, %c0] : tensor<?x?x?x?xi48>
      vector.print %pixel : i48 punctuation <comma>
    }
    vector.print punctuation <newline>
  }
  return
}

func.func @test() {
  %weights = arith.constant dense<[[[[1], [2], [3]]]]> : tensor<1x1x3x1xi8>

  // A stride that does not divide the kernel, on 16-bit inputs.
  // CHECK: 1005, 2005, -26995, -59995, -89995,
  %shorts = arith.constant dense<[[[[1000], [-30000]]]]> : tensor<1x1x2x1xi16>
  %bias48 = arith.constant dense<5> : tensor<1xi48>
  %zero16 = arith.constant dense<0> : tensor<1xi16>
  %zero8 = arith.constant dense<0> : tensor<1xi8>
  %wide = tosa.transpose_conv2d %shorts, %weights, %bias48, %zero16, %zero8
      {acc_type = i48, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>}
      : (tensor<1x1x2x1xi16>, tensor<1x1x3x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x5x1xi48>
  %wide_image = tensor.cast %wide : tensor<1x1x5x1xi48> to tensor<?x?x?x?xi48>
  call @print_i48(%wide_image) : (tensor<?x?x?x?xi48>) -> ()

  // Less their zero points, the input is 10, 100 and the weights are 0, 1, 2.
  // The padding is a row of the bias above, and cuts off the first column.
  // CHECK-NEXT: 5, 5, 5, 5,
  // CHECK-NEXT: 15, 25, 105, 205,
  %bytes = arith.constant dense<[[[[11], [101]]]]> : tensor<1x1x2x1xi8>
  %bias = arith.constant dense<5> : tensor<1xi32>
  %one = arith.constant dense<1> : tensor<1xi8>
  %padded = tosa.transpose_conv2d %bytes, %weights, %bias, %one, %one
      {acc_type = i32, out_pad = array<i64: 1, 0, -1, 0>, stride = array<i64: 1, 2>}
      : (tensor<1x1x2x1xi8>, tensor<1x1x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x4x1xi32>
  %padded_image = tensor.cast %padded : tensor<1x2x4x1xi32> to tensor<?x?x?x?xi32>
  call @print_i32(%padded_image) : (tensor<?x?x?x?xi32>) -> ()
  return
}
