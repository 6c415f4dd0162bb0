// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-shrink)' | FileCheck %s

#id = affine_map<(i, j) -> (i, j)>

// The i32 accumulator exists one row at a time.
// CHECK-LABEL: func @accumulator
// CHECK-NOT:     tensor<64x32xi32>
// CHECK:         scf.for %[[ROW:.*]] = %c0 to %c64
// CHECK:           tensor.extract_slice %arg0[%[[ROW]], 0] [1, 16]
// CHECK:           linalg.fill {{.*}} -> tensor<1x32xi32>
// CHECK:           linalg.matmul {{.*}} -> tensor<1x32xi32>
// CHECK:           arith.trunci
// CHECK:           tensor.insert_slice {{.*}}[%[[ROW]], 0] [1, 32]
// CHECK-NOT:     tensor<64x32xi32>
// CHECK:         return
func.func @accumulator(%x: tensor<64x16xi8>, %w: tensor<16x32xi8>) -> tensor<64x32xi8> {
  %zero = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<64x32xi32>
  %1 = linalg.fill ins(%zero : i32) outs(%0 : tensor<64x32xi32>) -> tensor<64x32xi32>
  %2 = linalg.matmul ins(%x, %w : tensor<64x16xi8>, tensor<16x32xi8>) outs(%1 : tensor<64x32xi32>) -> tensor<64x32xi32>
  %3 = tensor.empty() : tensor<64x32xi8>
  %4 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%2 : tensor<64x32xi32>) outs(%3 : tensor<64x32xi8>) {
  ^bb0(%wide: i32, %out: i8):
    %narrow = arith.trunci %wide : i32 to i8
    linalg.yield %narrow : i8
  } -> tensor<64x32xi8>
  return %4 : tensor<64x32xi8>
}

// -----

// A 3x3 window is a ring of three padded rows, which move up after each read.
// The second layer starts when the third of them, row 1 of the first, is there.
// CHECK-LABEL: func @ring
// CHECK:         %[[RING:.*]] = tensor.empty() : tensor<3x34xf32>
// CHECK:         scf.for %[[TICK:.*]] = %c0 to %c66 {{.*}} iter_args(%[[OLD:.*]] = %[[RING]],
// CHECK:           tensor.extract_slice %[[OLD]][1, 0] [1, 34]
// CHECK:           tensor.insert_slice {{.*}} into %[[OLD]][0, 0] [1, 34]
// CHECK:           linalg.fill {{.*}} -> tensor<1x34xf32>
// CHECK:           linalg.exp {{.*}} -> tensor<1x32xf32>
// CHECK:           arith.cmpi sge, %[[TICK]], %c2
// CHECK-NOT:       tensor.empty
// CHECK:           linalg.conv_2d {{.*}} -> tensor<1x32xf32>
// CHECK-NOT:     tensor.pad
func.func @ring(%x: tensor<64x32xf32>, %w: tensor<3x3xf32>, %init: tensor<64x32xf32>) -> tensor<64x32xf32> {
  %0 = tensor.empty() : tensor<64x32xf32>
  %1 = linalg.exp ins(%x : tensor<64x32xf32>) outs(%0 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %2 = tensor.pad %1 low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    %zero = arith.constant 0.0 : f32
    tensor.yield %zero : f32
  } : tensor<64x32xf32> to tensor<66x34xf32>
  %3 = linalg.conv_2d ins(%2, %w : tensor<66x34xf32>, tensor<3x3xf32>) outs(%init : tensor<64x32xf32>) -> tensor<64x32xf32>
  return %3 : tensor<64x32xf32>
}

// -----

// A dense layer consumes a flattened tensor a row at a time, in its own order.
// CHECK-LABEL: func @flatten
// CHECK:         scf.for {{.*}} -> (tensor<4xf32>)
// CHECK:           linalg.exp {{.*}} -> tensor<1x24xf32>
// CHECK:           tensor.collapse_shape {{.*}} into tensor<24xf32>
// CHECK:           linalg.matvec ins({{.*}} : tensor<4x24xf32>, tensor<24xf32>)
func.func @flatten(%x: tensor<37x24xf32>, %w: tensor<4x888xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<37x24xf32>
  %1 = linalg.exp ins(%x : tensor<37x24xf32>) outs(%0 : tensor<37x24xf32>) -> tensor<37x24xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<37x24xf32> into tensor<888xf32>
  %3 = linalg.matvec ins(%w, %2 : tensor<4x888xf32>, tensor<888xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func @concat
// CHECK:         scf.for
// CHECK:           tensor.concat dim(1) {{.*}} -> tensor<1x64xf32>
func.func @concat(%x: tensor<64x32xf32>) -> tensor<64x64xf32> {
  %0 = tensor.empty() : tensor<64x32xf32>
  %1 = linalg.exp ins(%x : tensor<64x32xf32>) outs(%0 : tensor<64x32xf32>) -> tensor<64x32xf32>
  %2 = tensor.concat dim(1) %x, %1 : (tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x64xf32>
  %3 = tensor.empty() : tensor<64x64xf32>
  %4 = linalg.abs ins(%2 : tensor<64x64xf32>) outs(%3 : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %4 : tensor<64x64xf32>
}

// -----

// Only the pair that sets the peak is fused, also inside a loop.
// CHECK-LABEL: func @only_the_peak
// CHECK:         scf.for
// CHECK:           linalg.exp {{.*}} -> tensor<2x16xf32>
// CHECK:           linalg.abs {{.*}} -> tensor<2x16xf32>
// CHECK:           call @use_small
// CHECK:           scf.for
// CHECK:             linalg.exp {{.*}} -> tensor<1x128xf32>
// CHECK:             linalg.add {{.*}} -> tensor<1x128xf32>
func.func private @use_small(tensor<2x16xf32>)
func.func @only_the_peak(%small: tensor<2x16xf32>, %large: tensor<64x128xf32>, %n: index) -> tensor<64x128xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %result = scf.for %i = %c0 to %n step %c1 iter_args(%state = %large) -> tensor<64x128xf32> {
    %0 = tensor.empty() : tensor<2x16xf32>
    %1 = linalg.exp ins(%small : tensor<2x16xf32>) outs(%0 : tensor<2x16xf32>) -> tensor<2x16xf32>
    %2 = linalg.abs ins(%1 : tensor<2x16xf32>) outs(%0 : tensor<2x16xf32>) -> tensor<2x16xf32>
    func.call @use_small(%2) : (tensor<2x16xf32>) -> ()
    %3 = tensor.empty() : tensor<64x128xf32>
    %4 = linalg.exp ins(%large : tensor<64x128xf32>) outs(%3 : tensor<64x128xf32>) -> tensor<64x128xf32>
    %5 = linalg.add ins(%4, %4 : tensor<64x128xf32>, tensor<64x128xf32>) outs(%state : tensor<64x128xf32>) -> tensor<64x128xf32>
    scf.yield %5 : tensor<64x128xf32>
  }
  return %result : tensor<64x128xf32>
}

// -----

#id = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: func @two_results
// CHECK:         scf.for
// CHECK:           linalg.generic {{.*}} outs({{.*}} : tensor<1x32xf32>, tensor<1x32xf32>)
// CHECK:           linalg.mul {{.*}} -> tensor<1x32xf32>
func.func @two_results(%x: tensor<64x32xf32>, %init: tensor<64x32xf32>) -> tensor<64x32xf32> {
  %0 = tensor.empty() : tensor<64x32xf32>
  %1:2 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<64x32xf32>) outs(%0, %0 : tensor<64x32xf32>, tensor<64x32xf32>) {
  ^bb0(%in: f32, %first: f32, %second: f32):
    %sin = math.sin %in : f32
    %cos = math.cos %in : f32
    linalg.yield %sin, %cos : f32, f32
  } -> (tensor<64x32xf32>, tensor<64x32xf32>)
  %2 = linalg.mul ins(%1#0, %1#1 : tensor<64x32xf32>, tensor<64x32xf32>) outs(%init : tensor<64x32xf32>) -> tensor<64x32xf32>
  return %2 : tensor<64x32xf32>
}

// -----

// A pad whose amounts are constant operands, as TOSA's lowering writes it.
// CHECK-LABEL: func @constant_amounts
// CHECK-NOT:     tensor.pad
// CHECK:         scf.for
// CHECK:           linalg.fill {{.*}} -> tensor<1x32xf32>
func.func @constant_amounts(%x: tensor<64x16xf32>, %init: tensor<64x32xf32>) -> tensor<64x32xf32> {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[%c0, %c0] high[%c0, %c16] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<64x16xf32> to tensor<64x32xf32>
  %1 = linalg.exp ins(%0 : tensor<64x32xf32>) outs(%init : tensor<64x32xf32>) -> tensor<64x32xf32>
  return %1 : tensor<64x32xf32>
}

// -----

// The rows of %0#0 are computed by themselves, from those of %b. So %b cannot become the result.
// CHECK-LABEL: func @overwrites_other_result
// CHECK:         scf.for
// CHECK:           %[[ROW:.*]] = tensor.extract_slice %arg1
// CHECK:           linalg.generic {{.*}} outs(%{{.*}}, %[[ROW]] : tensor<1x32xf32>, tensor<1x32xf32>)
#id = affine_map<(i, j) -> (i, j)>
!t = tensor<64x32xf32>
func.func @overwrites_other_result(%x: !t, %b: !t) -> !t {
  %empty = tensor.empty() : !t
  %0:2 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x : !t) outs(%empty, %b : !t, !t) {
  ^bb0(%in: f32, %unused: f32, %old: f32):
    %sum = arith.addf %in, %old : f32
    linalg.yield %sum, %in : f32, f32
  } -> (!t, !t)
  %1 = linalg.exp ins(%0#0 : !t) outs(%0#1 : !t) -> !t
  return %1 : !t
}
