// RUN: %arena-opt %s -split-input-file -verify-diagnostics \
// RUN:   -p 'builtin.module(arena-plan{arena-mode=global io-in-arena})' | FileCheck %s

// The result takes the input's bytes; the state is kept throughout.
// CHECK:       memref.global @arena : memref<20xi8>
// CHECK-LABEL: func.func @layers(%arg0: index) {
// CHECK:         %[[IN:.*]] = memref.view %0[%[[AT:.*]]][] : memref<20xi8> to memref<8xi8>
// CHECK:         %[[OUT:.*]] = memref.view %0[%[[AT]]][] : memref<20xi8> to memref<8xi8>
// CHECK:         memref.copy %[[IN]], %[[MIDDLE:[a-z_0-9]+]] :
// CHECK:         memref.copy %[[MIDDLE]], %[[OUT]]
func.func @layers(%in: memref<8xi8>, %i: index, %out: memref<8xi8> {bufferize.result}, %state: memref<4xi8>) {
  %x = memref.load %in[%i] : memref<8xi8>
  memref.store %x, %state[%i] : memref<4xi8>
  %middle = memref.alloc() : memref<8xi8>
  memref.copy %in, %middle : memref<8xi8> to memref<8xi8>
  memref.copy %middle, %out : memref<8xi8> to memref<8xi8>
  return
}

// -----

// expected-error @below {{io-in-arena cannot place argument 0: it needs the identity layout, and a static shape or an arena.max_shape}}
func.func @dynamic(%in: memref<?xi8>) {
  return
}

// -----

// expected-error @below {{io-in-arena cannot place argument 0: its function may free it}}
func.func @frees(%in: memref<8xi8>) {
  memref.dealloc %in : memref<8xi8>
  return
}

// -----

// expected-error @below {{io-in-arena cannot place argument 0: its function is also called}}
func.func @callee(%in: memref<8xi8>) {
  return
}
func.func @caller(%in: memref<8xi8>) {
  call @callee(%in) : (memref<8xi8>) -> ()
  return
}

// -----

// expected-error @below {{io-in-arena cannot keep argument 0 between calls}}
func.func @update(%state: memref<8xi8>, %i: index, %x: i8) {
  memref.store %x, %state[%i] : memref<8xi8>
  return
}
func.func @other(%in: memref<8xi8>) {
  return
}
