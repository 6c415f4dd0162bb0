// RUN: %arena-opt %s -p 'builtin.module(arena-reorder)' | FileCheck %s

!wide = tensor<64x64xf32>
!narrow = tensor<64xf32>
#diagonal = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>],
             iterator_types = ["parallel", "reduction"]}

// Each product is needed whole. They share their fill, as after `cse`.
// CHECK-LABEL: func private @branches(
// CHECK:         linalg.fill
// CHECK-NEXT:    linalg.matmul ins(%arg0, %arg0
// CHECK-NOT:     linalg.matmul
// CHECK:         linalg.generic
// CHECK:         linalg.matmul ins(%arg1, %arg1
// CHECK:         linalg.generic
func.func private @branches(%x: !wide, %y: !wide) -> (!narrow, !narrow) {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : !wide
  %zeros = linalg.fill ins(%zero : f32) outs(%e : !wide) -> !wide
  %start = arith.constant dense<1.0> : !narrow
  %a = linalg.matmul ins(%x, %x : !wide, !wide) outs(%zeros : !wide) -> !wide
  %b = linalg.matmul ins(%y, %y : !wide, !wide) outs(%zeros : !wide) -> !wide
  %p = linalg.generic #diagonal ins(%a, %a : !wide, !wide) outs(%start : !narrow) {
  ^bb0(%u: f32, %v: f32, %sum: f32):
    %next = math.fma %u, %v, %sum : f32
    linalg.yield %next : f32
  } -> !narrow
  %q = linalg.generic #diagonal ins(%b, %b : !wide, !wide) outs(%start : !narrow) {
  ^bb0(%u: f32, %v: f32, %sum: f32):
    %next = math.fma %u, %v, %sum : f32
    linalg.yield %next : f32
  } -> !narrow
  return %p, %q : !narrow, !narrow
}

func.func private @effect()

// CHECK-LABEL:   func private @side_effect(
// CHECK-COUNT-2:   tensor.splat
// CHECK-NEXT:      call @effect
// CHECK-COUNT-2:   tensor.extract
func.func private @side_effect(%x: f32, %i: index) -> (f32, f32) {
  %a = tensor.splat %x : !wide
  %b = tensor.splat %x : !wide
  call @effect() : () -> ()
  %p = tensor.extract %a[%i, %i] : !wide
  %q = tensor.extract %b[%i, %i] : !wide
  return %p, %q : f32, f32
}

// With the read first, the insertion would overwrite the caller's buffer.
// CHECK-LABEL: func private @old_value_is_read(
// CHECK:         tensor.insert
// CHECK-NEXT:    tensor.extract %arg0
func.func private @old_value_is_read(%cache: !wide, %x: f32, %i: index) -> (f32, !wide) {
  %new = tensor.insert %x into %cache[%i, %i] : !wide
  %old = tensor.extract %cache[%i, %i] : !wide
  return %old, %new : f32, !wide
}
