// Summing the convolution's terms in a loop would spare the pad, but only by a
// copy of the destination, which the loop still reads.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{overlap=false})' > %t
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{overlap=false shrink=false})' | diff - %t

func.func @model(%in: tensor<32x16xi32>, %w: tensor<2x1xi32>) -> tensor<16x32xi32> {
  %z = arith.constant 0 : i32
  %e = tensor.empty() : tensor<16x32xi32>
  %x = tensor.concat dim(0) %in, %in : (tensor<32x16xi32>, tensor<32x16xi32>) -> tensor<64x16xi32>
  %p = tensor.pad %x low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %z : i32
  } : tensor<64x16xi32> to tensor<65x16xi32>
  %y = linalg.conv_2d ins(%p, %w : tensor<65x16xi32>, tensor<2x1xi32>) outs(%x : tensor<64x16xi32>) -> tensor<64x16xi32>
  %s = tensor.extract_slice %y[0, 0] [32, 16] [2, 1] : tensor<64x16xi32> to tensor<32x16xi32>
  %t = linalg.transpose ins(%s : tensor<32x16xi32>) outs(%e : tensor<16x32xi32>) permutation = [1, 0]
  return %t : tensor<16x32xi32>
}
