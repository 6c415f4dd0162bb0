// The output could take the bytes of the input, unless that is marked read-only.
// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-pipeline{arena-mode=global io-in-arena shrink=false})' \
// RUN:   | FileCheck %s

!t = tensor<16x16xf32>
// CHECK: memref.global @arena : memref<2048xi8>
func.func @model(%x: !t) -> !t {
  %empty = tensor.empty() : !t
  %0 = linalg.transpose ins(%x : !t) outs(%empty : !t) permutation = [1, 0]
  %1 = linalg.add ins(%0, %0 : !t, !t) outs(%0 : !t) -> !t
  %2 = linalg.transpose ins(%1 : !t) outs(%empty : !t) permutation = [1, 0]
  return %2 : !t
}

// -----

!t = tensor<16x16xf32>
// CHECK: memref.global @arena : memref<3072xi8>
func.func @model(%x: !t {bufferization.writable = false}) -> !t {
  %empty = tensor.empty() : !t
  %0 = linalg.transpose ins(%x : !t) outs(%empty : !t) permutation = [1, 0]
  %1 = linalg.add ins(%0, %0 : !t, !t) outs(%0 : !t) -> !t
  %2 = linalg.transpose ins(%1 : !t) outs(%empty : !t) permutation = [1, 0]
  return %2 : !t
}
