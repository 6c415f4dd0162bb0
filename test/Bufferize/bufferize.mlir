// RUN: %arena-opt %s -p 'builtin.module(arena-bufferize,arena-canonicalize)' \
// RUN:   | FileCheck %s --implicit-check-not=alignment

#column = affine_map<(i) -> (i, 0)>
!t = tensor<4x4xf32>

// The other columns come from the destination, which is a constant.
// CHECK-LABEL: func @writes_one_column
// CHECK:         %[[NEW:.*]] = memref.alloc
// CHECK-NEXT:    memref.copy %{{.*}}, %[[NEW]]
// CHECK-NEXT:    linalg.generic {{.*}} outs(%[[NEW]] :
func.func @writes_one_column(%x: !t) -> !t {
  %ones = arith.constant dense<1.0> : !t
  %0 = linalg.generic {indexing_maps = [#column, #column], iterator_types = ["parallel"]} ins(%x : !t) outs(%ones : !t) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !t
  return %0 : !t
}

// CHECK-LABEL: func @update_was_folded_away(
// CHECK-SAME:      %[[CACHE:[^:]*]]: {{[^%]*}}%[[X:[^:]*]]:
// CHECK:         linalg.copy ins(%[[X]] : {{.*}}) outs(%[[CACHE]] :
// CHECK-NEXT:    return %[[CACHE]]
func.func @update_was_folded_away(%cache: !t, %x: !t) -> (!t {arena.argument = 0, arena.in_place}) {
  return %x : !t
}

// CHECK-LABEL: func @writes_one_row
// CHECK:         %[[NEW:.*]] = memref.alloc
// CHECK-NEXT:    memref.copy %{{.*}}, %[[NEW]]
// CHECK-NEXT:    vector.transfer_write %{{.*}}, %[[NEW]]
func.func @writes_one_row(%row: vector<4xf32>) -> !t {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1.0> : !t
  %0 = vector.transfer_write %row, %ones[%c0, %c0] : vector<4xf32>, !t
  return %0 : !t
}
