// RUN: %arena-opt %s -p 'builtin.module(arena-instrument)' 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: not %arena-opt %s -p 'builtin.module(arena-instrument,arena-instrument)' 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: arena-instrument needs the name 'arena_step'

memref.global "private" constant @table : memref<2x4xi16> = dense<1>
func.func private @other()

// CHECK-LABEL: func @steps
// CHECK:       %[[FIRST:.*]] = arith.constant 0 : i32
// CHECK-NEXT:  call @arena_step(%[[FIRST]])
// CHECK-NEXT:  linalg.copy
// CHECK-NEXT:  %[[SECOND:.*]] = arith.constant 1 : i32
// CHECK-NEXT:  call @arena_step(%[[SECOND]])
// CHECK-NEXT:  call @other
func.func @steps(%y: memref<8xi16>) {
  %table = memref.get_global @table : memref<2x4xi16>
  %flat = memref.collapse_shape %table [[0, 1]] : memref<2x4xi16> into memref<8xi16>
  // REMARK: remark: {"globals":{"table":16},"places":[{{.*}}"a \"copy\""],"step":0}
  linalg.copy ins(%flat : memref<8xi16>) outs(%y : memref<8xi16>) loc("a \"copy\"")
  // REMARK: remark: {"callee":"other","globals":{},"places":{{.}}[[@LINE+1]]],"step":1}
  func.call @other() : () -> ()
  return
}
