// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-shrink)' | FileCheck %s

// One row of %1 gives two of %4, which wait in a ring for the window.
// CHECK-LABEL: func @repeat
// CHECK:         scf.for
// CHECK:           linalg.exp {{.*}} -> tensor<1x32xf32>
// CHECK:           linalg.broadcast {{.*}} outs({{.*}} : tensor<1x2x32xf32>)
// CHECK:           tensor.insert_slice {{.*}} into tensor<4x32xf32>
// CHECK:           linalg.conv_2d {{.*}}tensor<3x32xf32>
func.func @repeat(%x: tensor<64x32xf32>, %w: tensor<3x3xf32>, %init: tensor<126x30xf32>) -> tensor<126x30xf32> {
  %0 = tensor.empty() : tensor<64x32xf32>
  %1 = linalg.exp ins(%x : tensor<64x32xf32>) outs(%0 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %2 = tensor.empty() : tensor<64x2x32xf32>
  %3 = linalg.broadcast ins(%1 : tensor<64x32xf32>) outs(%2 : tensor<64x2x32xf32>) dimensions = [1]
  %4 = tensor.collapse_shape %3 [[0, 1], [2]] : tensor<64x2x32xf32> into tensor<128x32xf32>
  %5 = linalg.conv_2d ins(%4, %w : tensor<128x32xf32>, tensor<3x3xf32>) outs(%init : tensor<126x30xf32>) -> tensor<126x30xf32>
  return %5 : tensor<126x30xf32>
}

// -----

#id = affine_map<(i, j) -> (i, j)>

// Row i reads rows i / 2 and the next, so a ring of two is enough.
// CHECK-LABEL: func @interpolate
// CHECK:         tensor.empty() : tensor<2x32xf32>
// CHECK:         scf.for
// CHECK:           linalg.exp {{.*}} -> tensor<1x32xf32>
// CHECK:           %[[ROW:.*]] = arith.remui
// CHECK:           tensor.extract %{{.*}}[%[[ROW]], %{{.*}}] : tensor<2x32xf32>
func.func @interpolate(%x: tensor<64x32xf32>, %init: tensor<128x32xf32>) -> tensor<128x32xf32> {
  %0 = tensor.empty() : tensor<64x32xf32>
  %1 = linalg.exp ins(%x : tensor<64x32xf32>) outs(%0 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %2 = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]}
      outs(%init : tensor<128x32xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %above = affine.apply affine_map<(i) -> (i floordiv 2)>(%i)
    %below = affine.min affine_map<(i) -> (i floordiv 2 + 1, 63)>(%i)
    %a = tensor.extract %1[%above, %j] : tensor<64x32xf32>
    %b = tensor.extract %1[%below, %j] : tensor<64x32xf32>
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> tensor<128x32xf32>
  return %2 : tensor<128x32xf32>
}

// -----

#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// Which rows are read depends on data, so all are kept. Columns are too few.
// CHECK-LABEL: func @rows_from_data
// CHECK-NOT:     scf.for
// CHECK:         return
func.func @rows_from_data(%x: tensor<64x8xf32>, %rows: tensor<128xindex>,
                          %init: tensor<128x8xf32>) -> tensor<128x8xf32> {
  %0 = tensor.empty() : tensor<64x8xf32>
  %1 = linalg.exp ins(%x : tensor<64x8xf32>) outs(%0 : tensor<64x8xf32>) -> tensor<64x8xf32>
  %2 = linalg.generic {indexing_maps = [#row, #id], iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<128xindex>) outs(%init : tensor<128x8xf32>) {
  ^bb0(%row: index, %out: f32):
    %j = linalg.index 1 : index
    %a = tensor.extract %1[%row, %j] : tensor<64x8xf32>
    linalg.yield %a : f32
  } -> tensor<128x8xf32>
  return %2 : tensor<128x8xf32>
}

// -----

// A pad that is gathered from keeps its rows in a ring, though it is no window.
// CHECK-LABEL: func @gather_from_pad
// CHECK:         scf.for
// CHECK:           tensor.extract %{{.*}} : tensor<1x34xf32>
func.func @gather_from_pad(%x: tensor<64x32xf32>, %margin: f32, %init: tensor<132x34xf32>) -> tensor<132x34xf32> {
  %0 = tensor.empty() : tensor<64x32xf32>
  %1 = linalg.exp ins(%x : tensor<64x32xf32>) outs(%0 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %2 = tensor.pad %1 low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %margin : f32
  } : tensor<64x32xf32> to tensor<66x34xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%init : tensor<132x34xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %row = affine.apply affine_map<(i) -> (i floordiv 2)>(%i)
    %picked = tensor.extract %2[%row, %j] : tensor<66x34xf32>
    linalg.yield %picked : f32
  } -> tensor<132x34xf32>
  return %3 : tensor<132x34xf32>
}

// -----

#id = affine_map<(i, j) -> (i, j)>

// Nor is a row known that fast math may round otherwise.
// CHECK-LABEL: func @fast_math
// CHECK-NOT:     arith.remui
// CHECK:         return
func.func @fast_math(%x: tensor<64x32xf32>, %init: tensor<192x32xf32>) -> tensor<192x32xf32> {
  %three = arith.constant 3.0 : f32
  %0 = tensor.empty() : tensor<64x32xf32>
  %1 = linalg.exp ins(%x : tensor<64x32xf32>) outs(%0 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %2 = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]}
      outs(%init : tensor<192x32xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f32
    %third = arith.divf %real, %three fastmath<arcp> : f32
    %cut = arith.fptosi %third : f32 to i32
    %row = arith.index_cast %cut : i32 to index
    %first = arith.constant 0 : index
    %a = tensor.extract %1[%row, %first] : tensor<64x32xf32>
    linalg.yield %a : f32
  } -> tensor<192x32xf32>
  return %2 : tensor<192x32xf32>
}
