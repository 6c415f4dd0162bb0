// Whole, each upsampled tensor would take 32 KiB or more. The random networks run these spellings.
// RUN: %arena-opt %s -split-input-file -p 'builtin.module(arena-pipeline{require-no-heap budget=6KiB})' -o /dev/null

!small = tensor<1x16x16x8xf32>
!weights = tensor<1x3x3x8xf32>
func.func @dividing_map(%x: !small, %w: !weights, %out: tensor<1x30x30x1xf32>) -> tensor<1x30x30x1xf32> {
  %e = tensor.empty() : tensor<1x32x32x8xf32>
  %up = linalg.generic {indexing_maps = [affine_map<(n, h, w, c) -> (n, h floordiv 2, w floordiv 2, c)>,
                                         affine_map<(n, h, w, c) -> (n, h, w, c)>],
                        iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x : !small) outs(%e : tensor<1x32x32x8xf32>) {
  ^bb0(%pixel: f32, %old: f32):
    linalg.yield %pixel : f32
  } -> tensor<1x32x32x8xf32>
  %y = linalg.conv_2d_nhwc_fhwc ins(%up, %w : tensor<1x32x32x8xf32>, !weights) outs(%out : tensor<1x30x30x1xf32>)
      -> tensor<1x30x30x1xf32>
  return %y : tensor<1x30x30x1xf32>
}

// -----

!small = tensor<1x16x16x8xf32>
!weights = tensor<1x3x3x8xf32>
func.func @zeros_between(%x: !small, %w: !weights, %out: tensor<1x33x33x1xf32>) -> tensor<1x33x33x1xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<1x35x35x8xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%e : tensor<1x35x35x8xf32>) -> tensor<1x35x35x8xf32>
  %up = tensor.insert_slice %x into %zeros[0, 2, 2, 0] [1, 16, 16, 8] [1, 2, 2, 1] : !small into tensor<1x35x35x8xf32>
  %y = linalg.conv_2d_nhwc_fhwc ins(%up, %w : tensor<1x35x35x8xf32>, !weights) outs(%out : tensor<1x33x33x1xf32>)
      -> tensor<1x33x33x1xf32>
  return %y : tensor<1x33x33x1xf32>
}

// -----

!small = tensor<1x16x16x8xf32>
!row = tensor<1x16x1x16x8xf32>
!weights = tensor<1x3x3x8xf32>
func.func @stacked(%x: !small, %w: !weights, %out: tensor<1x62x14x1xf32>) -> tensor<1x62x14x1xf32> {
  %row = tensor.expand_shape %x [[0], [1, 2], [3], [4]] output_shape [1, 16, 1, 16, 8] : !small into !row
  %rows = tensor.concat dim(2) %row, %row, %row, %row : (!row, !row, !row, !row) -> tensor<1x16x4x16x8xf32>
  %up = tensor.collapse_shape %rows [[0], [1, 2], [3], [4]] : tensor<1x16x4x16x8xf32> into tensor<1x64x16x8xf32>
  %y = linalg.conv_2d_nhwc_fhwc ins(%up, %w : tensor<1x64x16x8xf32>, !weights) outs(%out : tensor<1x62x14x1xf32>)
      -> tensor<1x62x14x1xf32>
  return %y : tensor<1x62x14x1xf32>
}
