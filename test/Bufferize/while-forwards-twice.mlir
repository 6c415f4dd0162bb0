// MLIR's canonicalize gives the second argument of the body the else value.
// RUN: %compare-runs 'builtin.module(arena-pipeline{poison})' %s \
// RUN:   --baseline 'builtin.module(convert-elementwise-to-linalg,%bufferize)'

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %none = arith.constant -1 : i32
  %samples = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %end:4 = scf.while (%i = %c0, %energy = %zero) : (index, i32) -> (index, i32, i32, i32) {
    %more = arith.cmpi ult, %i, %c4 : index
    %sample = scf.if %more -> i32 {
      %read = tensor.extract %samples[%i] : tensor<4xi32>
      scf.yield %read : i32
    } else {
      scf.yield %none : i32
    }
    scf.condition(%more) %i, %energy, %sample, %sample : index, i32, i32, i32
  } do {
  ^bb0(%i: index, %energy: i32, %left: i32, %right: i32):
    %square = arith.muli %left, %right : i32
    %total = arith.addi %energy, %square : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %total : index, i32
  }
  vector.print %end#1 : i32
  return
}
