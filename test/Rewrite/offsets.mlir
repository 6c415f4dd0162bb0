// RUN: %arena-opt %s -split-input-file -allow-unregistered-dialect -verify-diagnostics \
// RUN:   -p 'builtin.module(arena-plan{addressing=offsets require-no-heap reserve=0-64,default:64-80})' \
// RUN:   | FileCheck %s --implicit-check-not=memref.view --implicit-check-not=memref.global

// Each memory space counts by itself, and has its own reserved bytes.
// CHECK-LABEL: @spaces
// CHECK: memref.alloc() {arena.offset = 80 : i64, npu.layout = "rows"} : memref<32xi8>
// CHECK: memref.alloc() {arena.offset = 64 : i64} : memref<32xi8, 1>
// CHECK-COUNT-2: memref.dealloc
func.func @spaces() {
  %a = memref.alloc() {npu.layout = "rows"} : memref<32xi8>
  %b = memref.alloc() : memref<32xi8, 1>
  "npu.load"(%a, %b) {arena.borrows} : (memref<32xi8>, memref<32xi8, 1>) -> ()
  memref.dealloc %a : memref<32xi8>
  memref.dealloc %b : memref<32xi8, 1>
  return
}

// -----

// A function with several callers has one offset that suits them all.
// CHECK-LABEL: @leaf()
// CHECK: arena.offset = 80 :
func.func private @leaf() {
  %t = memref.alloc() : memref<32xi8>
  "npu.use"(%t) {arena.borrows} : (memref<32xi8>) -> ()
  return
}
// CHECK-LABEL: @first()
// CHECK: arena.offset = 112 :
func.func @first() {
  %a = memref.alloc() : memref<32xi8>
  "npu.use"(%a) {arena.borrows} : (memref<32xi8>) -> ()
  call @leaf() : () -> ()
  "npu.use"(%a) {arena.borrows} : (memref<32xi8>) -> ()
  return
}
func.func @second() {
  call @leaf() : () -> ()
  return
}

// -----

func.func @carried(%n: index, %first: memref<8xi8>) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> memref<8xi8> {
    // expected-error @below {{[several-slots]}}
    %new = memref.alloc() : memref<8xi8>
    memref.copy %old, %new : memref<8xi8> to memref<8xi8>
    scf.yield %new : memref<8xi8>
  }
  scf.forall (%i) in (2) {
    // expected-error @below {{[several-slots]}}
    %own = memref.alloc() : memref<8xi8>
    memref.copy %first, %own : memref<8xi8> to memref<8xi8>
  }
  return
}

// -----

func.func @recursive(%in: memref<8xi8>) {
  // expected-error @below {{[no-fixed-offset]}}
  %t = memref.alloc() : memref<8xi8>
  memref.copy %in, %t : memref<8xi8> to memref<8xi8>
  call @recursive(%in) : (memref<8xi8>) -> ()
  return
}
