// RUN: %arena-opt %s -split-input-file -verify-diagnostics \
// RUN:   -p 'builtin.module(arena-plan{arena-mode=global reserve=0x400-0x500})' | FileCheck %s

// Others use the bytes below a pin, and its own while it is dead.
// CHECK: @arena : memref<96xi8>
// CHECK-LABEL: @around
// CHECK: memref.view {{.*}}[%c64][] {arena.offset = 64 : i64, npu.role = "mailbox"}
func.func @around(%in: memref<32xi8>, %x: i8) {
  %pinned = memref.alloc() {arena.offset = 64 : i64, npu.role = "mailbox"} : memref<32xi8>
  %below = memref.alloc() : memref<32xi8>
  memref.copy %pinned, %below : memref<32xi8> to memref<32xi8>
  %later = memref.alloc() : memref<96xi8>
  linalg.fill ins(%x : i8) outs(%later : memref<96xi8>)
  return
}

// -----

// A pin counts from the start of the arena, wherever its function's frame goes.
// CHECK: @arena : memref<64xi8>
// CHECK-LABEL: @twice
// CHECK: %[[ARENA:.*]] = memref.get_global @arena
// CHECK: memref.view %[[ARENA]][%c0][] {arena.offset = 0 : i64}
func.func private @twice(%in: memref<32xi8>) {
  %pinned = memref.alloc() {arena.offset = 0 : i64} : memref<32xi8>
  memref.copy %in, %pinned : memref<32xi8> to memref<32xi8>
  return
}
// CHECK-LABEL: @main
// CHECK: memref.view {{.*}}[%c32][]
func.func @main() {
  %a = memref.alloc() : memref<32xi8>
  call @twice(%a) : (memref<32xi8>) -> ()
  call @twice(%a) : (memref<32xi8>) -> ()
  return
}

// -----

func.func @collide() {
  // expected-note @below {{the other buffer}}
  %a = memref.alloc() {arena.offset = 0 : i64} : memref<64xi8>
  // expected-error @below {{'memref<64xi8>' at bytes 32-96 is live together with 'memref<64xi8>' at bytes 0-64}}
  %b = memref.alloc() {arena.offset = 32 : i64} : memref<64xi8>
  memref.copy %a, %b : memref<64xi8> to memref<64xi8>
  return
}

// -----

func.func @callee(%in: memref<8xi8>) {
  // expected-note @below {{the other buffer}}
  %inner = memref.alloc() {arena.offset = 4 : i64} : memref<8xi8>
  memref.copy %in, %inner : memref<8xi8> to memref<8xi8>
  return
}
func.func @caller() {
  // expected-error @below {{at bytes 0-8 is live together with 'memref<8xi8>' at bytes 4-12}}
  %outer = memref.alloc() {arena.offset = 0 : i64} : memref<8xi8>
  call @callee(%outer) : (memref<8xi8>) -> ()
  return
}
func.func @another(%in: memref<8xi8>) {
  call @callee(%in) : (memref<8xi8>) -> ()
  return
}

// -----

func.func @misaligned() {
  // expected-error @below {{at bytes 2-6 needs an alignment of 4}}
  %a = memref.alloc() {arena.offset = 2 : i64} : memref<f32>
  return
}

// -----

func.func @reserved() {
  // expected-error @below {{at bytes 1020-1028 touches the reserved bytes 1024-1280}}
  %a = memref.alloc() {arena.offset = 1020 : i64} : memref<8xi8>
  return
}

// -----

func.func @skipped() -> memref<8xi8> {
  // expected-error @below {{arena.offset = 8 cannot hold, since the buffer gets no slot [returned]}}
  %a = memref.alloc() {arena.offset = 8 : i64} : memref<8xi8>
  return %a : memref<8xi8>
}

// -----

func.func @malformed() {
  // expected-error @below {{arena.offset must be a number of bytes}}
  %a = memref.alloc() {arena.offset = -8 : i64} : memref<8xi8>
  // expected-error @below {{arena.offset must be a number of bytes}}
  %b = memref.alloc() {arena.offset = "8"} : memref<8xi8>
  return
}

// -----

// expected-error @below {{overflows the target's 64-bit index}}
func.func @too_high() {
  %a = memref.alloc() {arena.offset = 0x7FFFFFFFFFFFFFFF : i64} : memref<8xi8>
  return
}
