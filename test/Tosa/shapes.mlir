// Results that are less static than they could be.
// RUN: %run | FileCheck %s --match-full-lines

func.func private @column_sums(%rows: tensor<?x2xi32>) -> tensor<?x2xi32> {
  %sums = tosa.reduce_sum %rows {axis = 0 : i32} : (tensor<?x2xi32>) -> tensor<?x2xi32>
  return %sums : tensor<?x2xi32>
}

func.func @test() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fixed = arith.constant dense<[[1, 2], [3, 4], [5, -6]]> : tensor<3x2xi32>

  // CHECK: 9
  %rows = tensor.cast %fixed : tensor<3x2xi32> to tensor<?x2xi32>
  %sums = call @column_sums(%rows) : (tensor<?x2xi32>) -> tensor<?x2xi32>
  %first = tensor.extract %sums[%c0, %c0] : tensor<?x2xi32>
  vector.print %first : i32

  // CHECK-NEXT: 12
  %unranked = tosa.abs %fixed : (tensor<3x2xi32>) -> tensor<*xi32>
  %totals = tosa.reduce_sum %unranked {axis = 0 : i32} : (tensor<*xi32>) -> tensor<?x?xi32>
  %second = tensor.extract %totals[%c0, %c1] : tensor<?x?xi32>
  vector.print %second : i32
  return
}
