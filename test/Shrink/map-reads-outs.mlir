// A streamed linalg.map gets the rows of the destination that its body reads.
// REQUIRES: mlir-22-or-later
// RUN: %compare-runs 'builtin.module(arena-pipeline{poison})' %s \
// RUN:   --baseline 'builtin.module(convert-elementwise-to-linalg,%bufferize)'

!t = tensor<64x32xi32>
!r = tensor<64xi32>

func.func private @f(%x: !t, %bias: i32) -> !r {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : !t
  %square = linalg.mul ins(%x, %x : !t, !t) outs(%empty : !t) -> !t
  %start = linalg.fill ins(%bias : i32) outs(%empty : !t) -> !t
  %shifted = linalg.map ins(%square : !t) outs(%start : !t) (%in: i32, %init: i32) {
    %s = arith.addi %in, %init : i32
    linalg.yield %s : i32
  }
  %room = tensor.empty() : !r
  %zeros = linalg.fill ins(%zero : i32) outs(%room : !r) -> !r
  %sums = linalg.reduce {arith.addi} ins(%shifted : !t) outs(%zeros : !r) dimensions = [1]
  return %sums : !r
}

func.func @main() {
  %c5 = arith.constant 5 : index
  %bias = arith.constant 100 : i32
  %x = arith.constant dense<2> : !t
  %y = call @f(%x, %bias) : (!t, i32) -> !r
  %v = tensor.extract %y[%c5] : !r
  vector.print %v : i32
  return
}
