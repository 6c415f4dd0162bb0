// Fused into the broadcast, the counter would be called 32 times, and not 4.
// RUN: %compare-runs 'builtin.module(arena-pipeline{poison})' %s \
// RUN:   --baseline 'builtin.module(convert-elementwise-to-linalg,%bufferize)'

memref.global "private" @count : memref<i32> = dense<0>
func.func private @next() -> i32 {
  %one = arith.constant 1 : i32
  %count = memref.get_global @count : memref<i32>
  %old = memref.load %count[] : memref<i32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %count[] : memref<i32>
  return %new : i32
}
func.func @main() {
  %c3 = arith.constant 3 : index
  %e = tensor.empty() : tensor<4xi32>
  %noise = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<4xi32>) {
  ^bb0(%o: i32):
    %r = func.call @next() : () -> i32
    linalg.yield %r : i32
  } -> tensor<4xi32>
  %f = tensor.empty() : tensor<4x8xi32>
  %b = linalg.generic {indexing_maps = [affine_map<(i,j) -> (i)>, affine_map<(i,j) -> (i,j)>], iterator_types = ["parallel","parallel"]} ins(%noise : tensor<4xi32>) outs(%f : tensor<4x8xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<4x8xi32>
  %v = tensor.extract %b[%c3, %c3] : tensor<4x8xi32>
  vector.print %v : i32
  return
}
