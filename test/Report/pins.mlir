// An overrun names the pin and the reserved bytes, and does not blame alignment.
// RUN: not %arena-opt %s -p 'builtin.module(arena-plan{reserve=0-16,srma:0-8 budget=64 report=%t.json})' 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=alignments
// RUN: FileCheck %s --check-prefix=JSON < %t.json

// CHECK: warning: reserve names 'srma', which is no tier
// CHECK: error: arena 'arena' needs 108 bytes
// CHECK: to fit, move or remove the pins: that of 'mailbox' ends at byte 108
// CHECK: to fit, reserve fewer bytes

// JSON: "offset":100,{{.*}}"pinned":true
// JSON: "reserved": [
func.func @f(%in: memref<8xi8>) {
  %a = memref.alloc() {arena.offset = 100 : i64} : memref<8xi8> loc("mailbox")
  memref.copy %in, %a : memref<8xi8> to memref<8xi8>
  return
}
