// The square stays before the update of the state that it reads, which would otherwise be made on a copy.
// REQUIRES: mlir-20-or-later
// RUN: %compare-tensor-runs 'builtin.module(arena-shrink,%bufferize,arena-plan)' \
// RUN:   --also 'builtin.module(arena-pipeline{poison})' %s

!t = tensor<64x32xi32>
!m = memref<64x32xi32>
!sums = tensor<62x1xi32>
memref.global "private" @state : !m = dense<1>

func.func private @step(%x: !t) -> i32 {
  %buffer = memref.get_global @state : !m
  %old = bufferization.to_tensor %buffer restrict writable : !m to !t
  %empty = tensor.empty() : !t
  %square = linalg.mul ins(%old, %old : !t, !t) outs(%empty : !t) -> !t
  %new = linalg.add ins(%old, %x : !t, !t) outs(%old : !t) -> !t
  %zero = arith.constant 0 : i32
  %weights = arith.constant dense<2> : tensor<3x32xi32>
  %0 = tensor.empty() : !sums
  %1 = linalg.fill ins(%zero : i32) outs(%0 : !sums) -> !sums
  %sums = linalg.conv_2d ins(%square, %weights : !t, tensor<3x32xi32>) outs(%1 : !sums) -> !sums
  %c0 = arith.constant 0 : index
  %sum = tensor.extract %sums[%c0, %c0] : !sums
  %first = tensor.extract %new[%c0, %c0] : !t
  %result = arith.addi %sum, %first : i32
  return %result : i32
}

func.func @main() {
  %x = arith.constant dense<2> : !t
  affine.for %i = 0 to 3 {
    %result = func.call @step(%x) : (!t) -> i32
    vector.print %result : i32
  }
  return
}
