// The square must not overwrite its input, which is the state.
// RUN: %compare-tensor-runs 'builtin.module(arena-shrink,%bufferize,arena-plan)' %s
// REQUIRES: mlir-20-or-later
// RUN: %compare-runs 'builtin.module(arena-pipeline{poison})' %s \
// RUN:   --baseline 'builtin.module(convert-elementwise-to-linalg,%bufferize)'

!t = tensor<64xi32>
!m = memref<64xi32>
memref.global "private" @state : !m = dense<1>

func.func private @step(%x: !t) -> i32 {
  %buffer = memref.get_global @state : !m
  %old = bufferization.to_tensor %buffer restrict writable : !m to !t
  %new = linalg.add ins(%old, %x : !t, !t) outs(%old : !t) -> !t
  bufferization.materialize_in_destination %new in writable %buffer : (!t, !m) -> ()
  %empty = tensor.empty() : !t
  %square = linalg.mul ins(%new, %new : !t, !t) outs(%empty : !t) -> !t
  %c0 = arith.constant 0 : index
  %v = tensor.extract %square[%c0] : !t
  return %v : i32
}

func.func @main() {
  %x = arith.constant dense<2> : !t
  %first = call @step(%x) : (!t) -> i32
  %second = call @step(%x) : (!t) -> i32
  vector.print %second : i32
  return
}
