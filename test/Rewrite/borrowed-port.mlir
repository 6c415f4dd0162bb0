// A callee that only borrows a port may still write it, so the port is state.
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=global io-in-arena report=-})' -o /dev/null | FileCheck %s

// CHECK: "size": 32,
// CHECK: "argument":0,"output":true
func.func private @count(%state: memref<16xi8>) attributes {arena.borrows} {
  %pointer = builtin.unrealized_conversion_cast %state : memref<16xi8> to !llvm.ptr
  %one = arith.constant 1 : i8
  llvm.store %one, %pointer : i8, !llvm.ptr
  return
}

func.func @step(%state: memref<16xi8>, %x: i8) {
  call @count(%state) : (memref<16xi8>) -> ()
  %t = memref.alloc() : memref<16xi8>
  linalg.fill ins(%x : i8) outs(%t : memref<16xi8>)
  return
}
