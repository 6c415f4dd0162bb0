// RUN: %arena-opt %s -p 'builtin.module(arena-nest-reductions)' | FileCheck %s

// CHECK-LABEL: func @product
// CHECK:      linalg.generic {{.*}}iterator_types = ["parallel"]
// CHECK-NEXT: ^bb0(%[[START:.*]]: f32)
// CHECK:        %[[SUM:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[START]])
// CHECK:        linalg.yield %[[SUM]]
func.func @product(%w: tensor<4x8xf32>, %x: tensor<8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.matvec ins(%w, %x : tensor<4x8xf32>, tensor<8xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

#id = affine_map<(i) -> (i)>

// The sums of a layer are never stored.
// CHECK-LABEL: func @layer
// CHECK-NOT:     linalg.fill
// CHECK:         linalg.generic {{.*}} outs(%{{.*}} : tensor<4xi8>)
// CHECK:           %[[SUM:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %c0_i32)
// CHECK:           arith.trunci %[[SUM]]
func.func @layer(%w: tensor<4x8xi8>, %x: tensor<8xi8>, %init: tensor<4xi8>) -> tensor<4xi8> {
  %zero = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<4xi32>
  %1 = linalg.fill ins(%zero : i32) outs(%0 : tensor<4xi32>) -> tensor<4xi32>
  %2 = linalg.matvec ins(%w, %x : tensor<4x8xi8>, tensor<8xi8>) outs(%1 : tensor<4xi32>) -> tensor<4xi32>
  %3 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%2 : tensor<4xi32>) outs(%init : tensor<4xi8>) {
  ^bb0(%wide: i32, %out: i8):
    %narrow = arith.trunci %wide : i32 to i8
    linalg.yield %narrow : i8
  } -> tensor<4xi8>
  return %3 : tensor<4xi8>
}

// They are stored if the result replaces what the reduction reads.
// CHECK-LABEL: func @overwrites_its_input
// CHECK:         linalg.fill
// CHECK:         linalg.generic {{.*}} outs(%{{.*}} : tensor<8xi32>)
// CHECK:         linalg.generic {{.*}} outs(%arg1 : tensor<8xi8>)
func.func @overwrites_its_input(%w: tensor<8x8xi8>, %x: tensor<8xi8>) -> tensor<8xi8> {
  %zero = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<8xi32>
  %1 = linalg.fill ins(%zero : i32) outs(%0 : tensor<8xi32>) -> tensor<8xi32>
  %2 = linalg.matvec ins(%w, %x : tensor<8x8xi8>, tensor<8xi8>) outs(%1 : tensor<8xi32>) -> tensor<8xi32>
  %3 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%2 : tensor<8xi32>) outs(%x : tensor<8xi8>) {
  ^bb0(%wide: i32, %out: i8):
    %narrow = arith.trunci %wide : i32 to i8
    linalg.yield %narrow : i8
  } -> tensor<8xi8>
  return %3 : tensor<8xi8>
}

// Or if the reduction leaves some of them as they started.
// CHECK-LABEL: func @sums_one_row
// CHECK:         linalg.fill
// CHECK:         linalg.generic {{.*}} ins(%{{.*}} : tensor<3x4xi32>) outs(%arg1 : tensor<3x4xi32>)
func.func @sums_one_row(%x: tensor<4x8xi32>, %init: tensor<3x4xi32>, %start: i32) -> tensor<3x4xi32> {
  %0 = tensor.empty() : tensor<3x4xi32>
  %1 = linalg.fill ins(%start : i32) outs(%0 : tensor<3x4xi32>) -> tensor<3x4xi32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (0, i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x8xi32>) outs(%1 : tensor<3x4xi32>) {
  ^bb0(%term: i32, %sum: i32):
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<3x4xi32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%2 : tensor<3x4xi32>) outs(%init : tensor<3x4xi32>) {
  ^bb0(%sum: i32, %out: i32):
    linalg.yield %sum : i32
  } -> tensor<3x4xi32>
  return %3 : tensor<3x4xi32>
}

// Or if only they give the extent of one of the epilogue's loops.
// CHECK-LABEL: func @drops_unit_dimension
// CHECK:         linalg.generic {{.*}} ins(%{{.*}} : tensor<4x1xi32>) outs(%arg2 : tensor<4xi32>)
func.func @drops_unit_dimension(%w: tensor<4x8xi32>, %x: tensor<8x1xi32>, %init: tensor<4xi32>, %start: i32)
    -> tensor<4xi32> {
  %0 = tensor.empty() : tensor<4x1xi32>
  %1 = linalg.fill ins(%start : i32) outs(%0 : tensor<4x1xi32>) -> tensor<4x1xi32>
  %2 = linalg.matmul ins(%w, %x : tensor<4x8xi32>, tensor<8x1xi32>) outs(%1 : tensor<4x1xi32>) -> tensor<4x1xi32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%2 : tensor<4x1xi32>) outs(%init : tensor<4xi32>) {
  ^bb0(%sum: i32, %out: i32):
    linalg.yield %sum : i32
  } -> tensor<4xi32>
  return %3 : tensor<4xi32>
}

// Or if the sums start from the state that the epilogue updates, which it could then not do in place.
// CHECK-LABEL: func @starts_from_state
// CHECK:         %[[SUMS:.*]] = linalg.generic {{.*}}]} outs(%{{.*}} : tensor<4xi32>)
// CHECK:         linalg.generic {{.*}} ins(%[[SUMS]] : tensor<4xi32>) outs(%arg2 : tensor<4xi32>)
func.func @starts_from_state(%w: tensor<4x8xi32>, %x: tensor<8xi32>, %state: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tensor.empty() : tensor<4xi32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (0)>, #id], iterator_types = ["parallel"]}
      ins(%state : tensor<4xi32>) outs(%0 : tensor<4xi32>) {
  ^bb0(%first: i32, %out: i32):
    linalg.yield %first : i32
  } -> tensor<4xi32>
  %2 = linalg.matvec ins(%w, %x : tensor<4x8xi32>, tensor<8xi32>) outs(%1 : tensor<4xi32>) -> tensor<4xi32>
  %3 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%2 : tensor<4xi32>) outs(%state : tensor<4xi32>) {
  ^bb0(%sum: i32, %out: i32):
    linalg.yield %sum : i32
  } -> tensor<4xi32>
  return %3 : tensor<4xi32>
}
