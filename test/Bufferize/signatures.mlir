// What callers outside the module see follows from the program as it was written.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{require-no-heap arena-mode=global})' \
// RUN:   | FileCheck %s --implicit-check-not=arena.tensor --implicit-check-not=arena.argument

#id = affine_map<(i) -> (i)>
!t = tensor<4xf32>

// CHECK-LABEL: func @in_place(
// CHECK-SAME:      %[[CACHE:[^:]*]]: memref<4xf32>) {
// CHECK-NEXT:    linalg.generic {{.*}} outs(%[[CACHE]] :
func.func @in_place(%cache: !t) -> !t {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%cache : !t) outs(%cache : !t) {
  ^bb0(%in: f32, %out: f32):
    %e = math.exp %in : f32
    linalg.yield %e : f32
  } -> !t
  return %0 : !t
}

// A copy is neither the argument, nor a licence to overwrite it.
// CHECK-LABEL: func @copies(
// CHECK-SAME:      %[[X:[^:]*]]: memref<4xf32>, %{{[^:]*}}: memref<4x4xf32>,
// CHECK-SAME:      %[[A:[^:]*]]: memref<4xf32> {bufferize.result}) {
// CHECK-NOT:     outs(%[[X]] :
// CHECK:         return
func.func @copies(%x: !t, %w: tensor<4x4xf32>) -> !t {
  %copy = tensor.concat dim(0) %x : (!t) -> !t
  %ones = arith.constant dense<1.0> : !t
  %0 = linalg.matvec ins(%w, %ones : tensor<4x4xf32>, !t) outs(%copy : !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: func private @c_interface(%{{.*}}: memref<4xf32>, %{{.*}}: memref<4xf32> {bufferize.result})
func.func private @c_interface(%x: !t) -> !t attributes {llvm.emit_c_interface} {
  %copy = tensor.concat dim(0) %x : (!t) -> !t
  return %copy : !t
}

// The function that replaces it need not return its argument.
// CHECK-LABEL: func @weak(%{{.*}}: memref<4xf32>{{.*}}, %{{.*}}: memref<4xf32> {bufferize.result})
func.func @weak(%x: !t) -> !t attributes {llvm.linkage = #llvm.linkage<weak>} {
  return %x : !t
}

// A call that only names another function is no call of it.
// CHECK-LABEL: func @names_a_function(
// CHECK-NEXT:    call @in_place(%{{.*}}) {fallback = @weak} : (memref<4xf32>) -> ()
func.func @names_a_function(%x: !t) -> !t {
  %0 = call @in_place(%x) {fallback = @weak} : (!t) -> !t
  return %0 : !t
}
