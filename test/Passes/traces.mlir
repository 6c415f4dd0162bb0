// REQUIRES: assertions
// RUN: env ARENA_PLANNER_DEBUG=arena-plan %arena-opt %s -p 'builtin.module(arena-plan)' -o /dev/null 2>&1 \
// RUN:   | FileCheck %s
// RUN: %arena-opt %s -p 'builtin.module(arena-plan)' -o /dev/null 2>&1 | count 0

// CHECK: frame of loc("main"): root
// CHECK: lifetimes in loc("main")
// CHECK-NEXT: node 0, loc("kept"): [3, 4)
// CHECK-NEXT: node 1, loc("lost"): [3, 5), escapes at loc("call")
// CHECK-NEXT: node 1 is skipped: escapes
// CHECK: analysing all procedures
// CHECK: pool 0: 8 bytes, at least 8
// CHECK-NEXT: bytes [0, 8): loc("kept")
func.func @main() {
  %kept = memref.alloc() : memref<8xi8> loc("kept")
  %lost = memref.alloc() : memref<8xi8> loc("lost")
  memref.copy %kept, %lost : memref<8xi8> to memref<8xi8>
  call @keep(%lost) : (memref<8xi8>) -> () loc("call")
  return
} loc("main")

func.func private @keep(memref<8xi8>)
