// MLIR's own bufferization gets each of these wrong, so the program checks itself.
// RUN: %compare-runs 'builtin.module(arena-pipeline{arena-mode=global require-no-heap poison})' %s \
// RUN:   --baseline 'builtin.module(arena-pipeline{shrink=false})'

// RUN: %arena-opt %s -p 'builtin.module(arena-lower-globals)' | FileCheck %s --implicit-check-not=ml_program
// CHECK: memref.global "private" @state : memref<4xi32> = dense<1>

!t = tensor<4xi32>
ml_program.global private mutable @state(dense<1> : !t) : !t

func.func private @expect(%x: !t, %wanted: i32) {
  %c3 = arith.constant 3 : index
  %last = tensor.extract %x[%c3] : !t
  %same = arith.cmpi eq, %last, %wanted : i32
  cf.assert %same, "wrong value"
  return
}

func.func private @read() -> !t {
  %0 = ml_program.global_load @state : !t
  return %0 : !t
}

func.func private @write(%x: !t) {
  ml_program.global_store @state = %x : !t
  return
}

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %four = arith.constant 4 : i32

  // A loaded tensor keeps its value after a store.
  %ones = ml_program.global_load @state : !t
  %twos = arith.addi %ones, %ones : !t
  // A tensor that is yet to be stored is not overwritten.
  %fours = linalg.add ins(%twos, %twos : !t, !t) outs(%twos : !t) -> !t
  ml_program.global_store @state = %twos : !t
  call @expect(%ones, %one) : (!t, i32) -> ()

  // Nor does it matter which functions load and store.
  %read = call @read() : () -> !t
  call @write(%fours) : (!t) -> ()
  call @expect(%read, %two) : (!t, i32) -> ()
  %last = call @read() : () -> !t
  call @expect(%last, %four) : (!t, i32) -> ()
  return
}
