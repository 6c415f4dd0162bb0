// Fused into the product, the addition would be repeated for each column.
// RUN: %compare-runs 'builtin.module(arena-pipeline{poison})' %s \
// RUN:   --baseline 'builtin.module(convert-elementwise-to-linalg,%bufferize)'

#id = affine_map<(i, j) -> (i, j)>
#matmul = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
           affine_map<(i, j, k) -> (i, j)>]
!t = tensor<4x32xi32>
!w = tensor<32x8xi32>
!r = tensor<4x8xi32>

func.func private @layer(%x: !t, %w: !w, %bias: i32) -> !r {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : !t
  %start = linalg.fill ins(%bias : i32) outs(%empty : !t) -> !t
  %sum = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x : !t) outs(%start : !t) {
  ^bb0(%in: i32, %out: i32):
    %s = arith.addi %out, %in : i32
    linalg.yield %s : i32
  } -> !t
  %room = tensor.empty() : !r
  %zeros = linalg.fill ins(%zero : i32) outs(%room : !r) -> !r
  %y = linalg.generic {indexing_maps = #matmul, iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%sum, %w : !t, !w) outs(%zeros : !r) {
  ^bb0(%a: i32, %b: i32, %out: i32):
    %p = arith.muli %a, %b : i32
    %s = arith.addi %out, %p : i32
    linalg.yield %s : i32
  } -> !r
  return %y : !r
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %bias = arith.constant 2 : i32
  %x = arith.constant dense<1> : !t
  %w = arith.constant dense<1> : !w
  %y = call @layer(%x, %w, %bias) : (!t, !w, i32) -> !r
  %v = tensor.extract %y[%c3, %c3] : !r
  vector.print %v : i32
  return
}
