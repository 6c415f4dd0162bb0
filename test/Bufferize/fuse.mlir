// RUN: %arena-opt %s -p 'builtin.module(arena-fuse)' | FileCheck %s

#id = affine_map<(i) -> (i)>
!t = tensor<8xf32>
!m = tensor<8x8xf32>

// No operand becomes a destination.
// CHECK-LABEL: func @chain
// CHECK:         %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT:    linalg.generic {{.*}} outs(%[[EMPTY]] :
// CHECK:           math.exp
// CHECK-NEXT:      arith.addf
func.func @chain(%x: !t) -> !t {
  %0 = math.exp %x : !t
  %1 = arith.addf %0, %x : !t
  return %1 : !t
}

// CHECK-LABEL: func @read_repeatedly
// CHECK:           math.erf
// CHECK-NEXT:      linalg.yield
func.func @read_repeatedly(%x: !t, %w: !m, %init: !t) -> !t {
  %0 = math.erf %x : !t
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%0, %w : !t, !m) outs(%init : !t) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> !t
  return %1 : !t
}

// CHECK-LABEL: func @user_in_loop
// CHECK:         math.exp
// CHECK:         scf.for
func.func @user_in_loop(%x: !t, %n: index, %step: index) -> !t {
  %0 = math.exp %x : !t
  %1 = scf.for %i = %step to %n step %step iter_args(%sum = %x) -> !t {
    %next = arith.addf %sum, %0 : !t
    scf.yield %next : !t
  }
  return %1 : !t
}

// The old cache is read before its update, which can then be in place.
// CHECK-LABEL: func @past_an_update
// CHECK:         math.exp
// CHECK:         tensor.insert
// CHECK:         math.sin
func.func @past_an_update(%cache: !t, %value: f32, %i: index) -> (!t, !t) {
  %0 = math.exp %cache : !t
  %updated = tensor.insert %value into %cache[%i] : !t
  %1 = math.sin %0 : !t
  return %updated, %1 : !t, !t
}

// CHECK-LABEL: func @destinations(
// CHECK-SAME:      %[[X:.*]]: tensor
// CHECK:         %[[FAST:.*]] = bufferization.alloc_tensor
// CHECK:         linalg.generic {{.*}} outs(%[[FAST]] :
// CHECK:         linalg.generic {{.*}} outs(%[[X]] :
func.func @destinations(%x: !t) -> !t {
  %fast = bufferization.alloc_tensor() {memory_space = 1 : i64} : !t
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%x : !t) outs(%fast : !t) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !t
  %1 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%0 : !t) outs(%x : !t) {
  ^bb0(%in: f32, %out: f32):
    %e = math.exp %in : f32
    linalg.yield %e : f32
  } -> !t
  return %1 : !t
}
