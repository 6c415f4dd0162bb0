// RUN: %arena-opt %s -split-input-file -allow-unregistered-dialect \
// RUN:   -p 'builtin.module(arena-outline)' | FileCheck %s
// Running twice changes nothing.
// RUN: %arena-opt %s -split-input-file -allow-unregistered-dialect \
// RUN:   -p 'builtin.module(arena-outline,arena-outline)' | FileCheck %s

// The caller may pass one buffer as %x and %y, but not the fresh one.
// CHECK-LABEL: func @arguments
//  CHECK-NEXT:   memref.alloc
//  CHECK-NEXT:   call @[[NEST:arena_nest0_[0-9a-f]+]](%arg0, %arg1, %alloc)
//  CHECK-NEXT:   linalg.copy
//       CHECK: func private @[[NEST]](%arg0: memref<4xf32>, %arg1: memref<4xf32>, %arg2: memref<4xf32> {llvm.noalias})
//  CHECK-SAME:   llvm.bareptr, llvm.linkage = #llvm.linkage<linkonce_odr>, passthrough = ["alwaysinline"]
//  CHECK-NEXT:   linalg.add
!T = memref<4xf32>
func.func @arguments(%x: !T, %y: !T) {
  %a = memref.alloc() : !T
  linalg.add ins(%x, %y : !T, !T) outs(%a : !T)
  linalg.copy ins(%x : !T) outs(%y : !T)
  return
}

// -----

// Views of one buffer share a parameter, constants move along, and the result
// comes back.
// CHECK-LABEL: func @views
//       CHECK:   %[[SUM:.*]] = call @arena_nest{{.*}}(%alloc, %arg0, %arg1)
//  CHECK-NEXT:   return %[[SUM]]
//       CHECK: func private @arena_nest{{.*}}(%arg0: memref<8xf32> {llvm.noalias}, %arg1: memref<4xf32> {llvm.noalias}, %arg2: index) -> f32
//   CHECK-DAG:   arith.constant
//   CHECK-DAG:   memref.subview %arg0[0]
//   CHECK-DAG:   memref.subview %arg0[%arg2]
//       CHECK:   affine.for
func.func @views(%x: memref<4xf32>, %at: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %a = memref.alloc() : memref<8xf32>
  %low = memref.subview %a[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  %high = memref.subview %a[%at] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  %sum = affine.for %i = 0 to 4 iter_args(%total = %zero) -> f32 {
    affine.store %total, %low[%i] : memref<4xf32, strided<[1]>>
    affine.store %total, %high[%i] : memref<4xf32, strided<[1], offset: ?>>
    %value = affine.load %x[%i] : memref<4xf32>
    affine.yield %value : f32
  }
  return %sum : f32
}

// -----

// Arguments are distinct if every call can be seen, and passes distinct ones.
// CHECK-LABEL: func private @always_distinct
//  CHECK-NEXT:   call @arena_nest
// CHECK-LABEL: func private @once_the_same
//  CHECK-NEXT:   linalg.copy
// CHECK-LABEL: func private @address_taken
//  CHECK-NEXT:   linalg.copy
// CHECK-LABEL: func @public
//  CHECK-NEXT:   linalg.copy
!T = memref<4xf32>
func.func private @always_distinct(%x: !T, %y: !T) {
  linalg.copy ins(%x : !T) outs(%y : !T)
  return
}
func.func private @once_the_same(%x: !T, %y: !T) {
  linalg.copy ins(%x : !T) outs(%y : !T)
  return
}
func.func private @address_taken(%x: !T, %y: !T) {
  linalg.copy ins(%x : !T) outs(%y : !T)
  return
}
func.func @public(%x: !T, %y: !T) {
  linalg.copy ins(%x : !T) outs(%y : !T)
  return
}
func.func @caller(%x: !T) {
  %a = memref.alloc() : !T
  call @always_distinct(%x, %a) : (!T, !T) -> ()
  call @always_distinct(%a, %x) : (!T, !T) -> ()
  call @once_the_same(%x, %a) : (!T, !T) -> ()
  call @once_the_same(%a, %a) : (!T, !T) -> ()
  call @address_taken(%x, %a) : (!T, !T) -> ()
  call @public(%x, %a) : (!T, !T) -> ()
  %pointer = func.constant @address_taken : (!T, !T) -> ()
  return
}

// -----

// CHECK-LABEL: func @results
//       CHECK:   call @external
//  CHECK-NEXT:   call @arena_nest
//  CHECK-NEXT:   linalg.add
//  CHECK-NEXT:   linalg.mul
!T = memref<4xf32>
func.func private @external() -> !T
func.func private @fresh_and_same(%x: !T) -> (!T, !T) {
  %a = memref.alloc() : !T
  return %a, %x : !T, !T
}
func.func @results(%x: !T) {
  %fresh, %same = call @fresh_and_same(%x) : (!T) -> (!T, !T)
  %unknown = call @external() : () -> !T
  linalg.copy ins(%x : !T) outs(%fresh : !T)
  linalg.add ins(%x, %x : !T, !T) outs(%same : !T)
  linalg.mul ins(%x, %x : !T, !T) outs(%unknown : !T)
  return
}

// -----

// Swapped buffers stay distinct. The loop yields memrefs, so it stays.
// CHECK-LABEL: func @swap
//       CHECK:   scf.for
//  CHECK-NEXT:     call @arena_nest
!T = memref<4xf32>
func.func @swap(%from: index, %to: index, %step: index) {
  %a = memref.alloc() : !T
  %b = memref.alloc() : !T
  scf.for %i = %from to %to step %step iter_args(%p = %a, %q = %b) -> (!T, !T) {
    linalg.copy ins(%p : !T) outs(%q : !T)
    scf.yield %q, %p : !T, !T
  }
  return
}

// -----

// These loops stay, and only the copy inside each is outlined.
// CHECK-LABEL: func @inner_only
//       CHECK:   affine.for
//  CHECK-NEXT:     memref.alloc
//  CHECK-NEXT:     call @arena_nest
//       CHECK:   affine.for
//  CHECK-NEXT:     call @opaque
//  CHECK-NEXT:     call @arena_nest
//       CHECK:   affine.for
//  CHECK-NEXT:     memref.atomic_rmw
//  CHECK-NEXT:     call @arena_nest
//       CHECK:   affine.for
//  CHECK-NEXT:     memref.get_global
//  CHECK-NEXT:     call @arena_nest
//       CHECK:   affine.for
//  CHECK-NEXT:     memref.load
//  CHECK-NEXT:     call @arena_nest
!T = memref<4xf32>
memref.global @global : !T
func.func private @opaque()
func.func @inner_only(%x: !T, %list: memref<4x!T>, %value: f32) {
  %a = memref.alloc() : !T
  affine.for %i = 0 to 4 {
    %b = memref.alloc() : !T
    linalg.copy ins(%a : !T) outs(%b : !T)
  }
  affine.for %i = 0 to 4 {
    func.call @opaque() : () -> ()
    linalg.copy ins(%x : !T) outs(%a : !T)
  }
  affine.for %i = 0 to 4 {
    memref.atomic_rmw addf %value, %x[%i] : (f32, !T) -> f32
    linalg.copy ins(%x : !T) outs(%a : !T)
  }
  affine.for %i = 0 to 4 {
    %global = memref.get_global @global : !T
    linalg.copy ins(%global : !T) outs(%a : !T)
  }
  affine.for %i = 0 to 4 {
    %loaded = memref.load %list[%i] : memref<4x!T>
    linalg.copy ins(%x : !T) outs(%a : !T)
  }
  return
}

// -----

// CHECK-LABEL: func @untouched
//   CHECK-NOT:   arena_nest
!T = memref<4xf32>
!Tiled = memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
func.func @untouched(%x: !T, %list: memref<!T>, %tensor: tensor<4xf32>) {
  %a = memref.alloc() : !T
  %tiled = memref.alloc() : !Tiled
  linalg.add ins(%a, %a : !T, !T) outs(%a : !T)
  linalg.copy ins(%a : !T) outs(%tiled : !Tiled)
  %loaded = memref.load %list[] : memref<!T>
  linalg.copy ins(%loaded : !T) outs(%a : !T)
  %sum = linalg.add ins(%tensor, %tensor : tensor<4xf32>, tensor<4xf32>)
                    outs(%tensor : tensor<4xf32>) -> tensor<4xf32>
  "unknown.region"() ({
    linalg.copy ins(%x : !T) outs(%a : !T)
    "unknown.end"() : () -> ()
  }) : () -> ()
  return
}
