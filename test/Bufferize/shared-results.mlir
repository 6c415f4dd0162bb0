// Stock bufferization takes each result of a call for a buffer of its own, so
// the reference is inlined first.
// RUN: %compare-runs 'builtin.module(arena-pipeline{arena-mode=global require-no-heap poison})' %s \
// RUN:   --also 'builtin.module(arena-pipeline{shrink=false})' \
// RUN:   --baseline 'builtin.module(inline,%bufferize)'

// Weights that are only read are not copied to RAM.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline)' | FileCheck %s
// CHECK-LABEL: func private @weights() -> memref<64xi32>
// CHECK-NEXT:    memref.get_global
// CHECK-NEXT:    return

!t = tensor<64xi32>

func.func private @weights() -> !t {
  %0 = arith.constant dense<5> : !t
  return %0 : !t
}
func.func private @constant() -> !t {
  %0 = arith.constant dense<3> : !t
  return %0 : !t
}
func.func private @either(%flag: i1, %x: !t) -> !t {
  %0 = call @constant() : () -> !t
  %1 = arith.select %flag, %0, %x : !t
  return %1 : !t
}
func.func private @twice(%x: !t) -> (!t, !t) {
  %0 = tensor.empty() : !t
  %1 = linalg.add ins(%x, %x : !t, !t) outs(%0 : !t) -> !t
  return %1, %1 : !t, !t
}
func.func private @print(%x: !t) {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract %x[%c0] : !t
  vector.print %0 : i32
  return
}

func.func @main() {
  %true = arith.constant true
  %weights = call @weights() : () -> !t
  %constant = call @constant() : () -> !t
  %0 = linalg.add ins(%weights, %weights : !t, !t) outs(%constant : !t) -> !t
  call @print(%0) : (!t) -> ()

  %either = call @either(%true, %0) : (i1, !t) -> !t
  %1 = linalg.add ins(%either, %weights : !t, !t) outs(%either : !t) -> !t
  call @print(%1) : (!t) -> ()

  %twice:2 = call @twice(%1) : (!t) -> (!t, !t)
  %2 = linalg.add ins(%twice#0, %weights : !t, !t) outs(%twice#0 : !t) -> !t
  call @print(%2) : (!t) -> ()
  call @print(%twice#1) : (!t) -> ()

  %again = call @weights() : () -> !t
  %empty = tensor.empty() : !t
  %3 = linalg.add ins(%again, %again : !t, !t) outs(%empty : !t) -> !t
  call @print(%3) : (!t) -> ()
  return
}
