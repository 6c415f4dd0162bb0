// RUN: %arena-opt %s -p 'builtin.module(arena-shrink)' | FileCheck %s

!t = tensor<32x32xf32>
func.func private @make() -> !t
func.func private @use(!t)

// CHECK-LABEL: func @elementwise
// CHECK:         %[[X:.*]] = linalg.abs
// CHECK:         linalg.exp ins(%[[X]] : {{.*}}) outs(%[[X]] :
func.func @elementwise() {
  %made = arith.constant dense<1.0> : !t
  %own = tensor.empty() : !t
  %x = linalg.abs ins(%made : !t) outs(%own : !t) -> !t
  call @use(%x) : (!t) -> ()
  %0 = tensor.empty() : !t
  %1 = linalg.exp ins(%x : !t) outs(%0 : !t) -> !t
  call @use(%1) : (!t) -> ()
  return
}

// CHECK-LABEL: func @read_again
// CHECK:         call @use
// CHECK:         %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEW]] :
func.func @read_again() {
  %made = arith.constant dense<1.0> : !t
  %own = tensor.empty() : !t
  %x = linalg.abs ins(%made : !t) outs(%own : !t) -> !t
  call @use(%x) : (!t) -> ()
  %0 = tensor.empty() : !t
  %1 = linalg.exp ins(%x : !t) outs(%0 : !t) -> !t
  call @use(%1) : (!t) -> ()
  call @use(%x) : (!t) -> ()
  return
}

// CHECK-LABEL: func @transpose
// CHECK:         call @use
// CHECK:         %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEW]] :
func.func @transpose() {
  %made = arith.constant dense<1.0> : !t
  %own = tensor.empty() : !t
  %x = linalg.abs ins(%made : !t) outs(%own : !t) -> !t
  call @use(%x) : (!t) -> ()
  %0 = tensor.empty() : !t
  %1 = linalg.transpose ins(%x : !t) outs(%0 : !t) permutation = [1, 0]
  call @use(%1) : (!t) -> ()
  return
}

// CHECK-LABEL: func @also_read_through_a_view
// CHECK:         call @use
// CHECK:         %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEW]] :
func.func @also_read_through_a_view() {
  %made = arith.constant dense<1.0> : !t
  %own = tensor.empty() : !t
  %x = linalg.abs ins(%made : !t) outs(%own : !t) -> !t
  call @use(%x) : (!t) -> ()
  %row = tensor.extract_slice %x[0, 0] [1, 32] [1, 1] : !t to tensor<32xf32>
  %0 = tensor.empty() : !t
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%x, %row : !t, tensor<32xf32>) outs(%0 : !t) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> !t
  call @use(%1) : (!t) -> ()
  return
}

// Other iterations read the same tensor, perhaps at the same time.
// CHECK-LABEL: func @parallel_loop
// CHECK:         call @use
// CHECK:         %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEW]] :
func.func @parallel_loop() {
  %made = arith.constant dense<1.0> : !t
  %own = tensor.empty() : !t
  %x = linalg.abs ins(%made : !t) outs(%own : !t) -> !t
  call @use(%x) : (!t) -> ()
  scf.forall (%i) in (4) {
    %0 = tensor.empty() : !t
    %1 = linalg.exp ins(%x : !t) outs(%0 : !t) -> !t
    func.call @use(%1) : (!t) -> ()
  }
  return
}

// CHECK-LABEL: func @argument
// CHECK:         %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEW]] :
func.func @argument(%x: !t) {
  %0 = tensor.empty() : !t
  %1 = linalg.exp ins(%x : !t) outs(%0 : !t) -> !t
  call @use(%1) : (!t) -> ()
  return
}

// A call may return a constant, and a reshape may stand for an argument.
// CHECK-LABEL: func @not_computed_here
// CHECK:         %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEW]] :
// CHECK:         %[[NEXT:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEXT]] :
func.func @not_computed_here(%flat: tensor<1024xf32>, %shape: tensor<2xindex>) {
  %x = call @make() : () -> !t
  %0 = tensor.empty() : !t
  %1 = linalg.exp ins(%x : !t) outs(%0 : !t) -> !t
  call @use(%1) : (!t) -> ()
  %y = tensor.reshape %flat(%shape) : (tensor<1024xf32>, tensor<2xindex>) -> !t
  %2 = tensor.empty() : !t
  %3 = linalg.exp ins(%y : !t) outs(%2 : !t) -> !t
  call @use(%3) : (!t) -> ()
  return
}

// The result of a call may be state, also once it has been updated in place.
// CHECK-LABEL: func @updated_in_place
// CHECK:         %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:    outs(%[[NEW]] :
func.func @updated_in_place() {
  %made = call @make() : () -> !t
  %x = linalg.abs ins(%made : !t) outs(%made : !t) -> !t
  call @use(%x) : (!t) -> ()
  %0 = tensor.empty() : !t
  %1 = linalg.exp ins(%x : !t) outs(%0 : !t) -> !t
  call @use(%1) : (!t) -> ()
  return
}

// CHECK-LABEL: func @other_memory_space
// CHECK:         %[[FAST:.*]] = bufferization.alloc_tensor
// CHECK-NEXT:    outs(%[[FAST]] :
func.func @other_memory_space(%in: !t) {
  %own = tensor.empty() : !t
  %x = linalg.abs ins(%in : !t) outs(%own : !t) -> !t
  call @use(%x) : (!t) -> ()
  %0 = bufferization.alloc_tensor() {memory_space = 1 : i64} : !t
  %1 = linalg.exp ins(%x : !t) outs(%0 : !t) -> !t
  call @use(%1) : (!t) -> ()
  return
}
