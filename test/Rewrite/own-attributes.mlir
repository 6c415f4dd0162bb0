// RUN: %arena-opt %s -p 'builtin.module(arena-plan)' -mlir-print-debuginfo -mlir-print-local-scope | FileCheck %s
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{addressing=typed})' -mlir-print-debuginfo -mlir-print-local-scope \
// RUN:   | FileCheck %s

// An allocation's attributes and location go to its slot, unless their dialect
// allows them only on an allocation.
// CHECK: {npu.layout = "rows"} : {{.*}} loc("input")
// CHECK-NOT: manual_deallocation
// CHECK: {bank = 2 : i32} : {{.*}} loc("output")
func.func @f() {
  %a = memref.alloc() {npu.layout = "rows"} : memref<2x4xi8> loc("input")
  %b = memref.alloc() {bank = 2 : i32, bufferization.manual_deallocation} : memref<2x4xi8> loc("output")
  memref.copy %a, %b : memref<2x4xi8> to memref<2x4xi8>
  return
}

// That holds too for one that fills its arena.
// CHECK: {npu.layout = "flat"} : {{.*}} loc("whole")
func.func @g(%in: memref<8xi8>) {
  %a = memref.alloc() {npu.layout = "flat"} : memref<8xi8> loc("whole")
  memref.copy %in, %a : memref<8xi8> to memref<8xi8>
  return
}
