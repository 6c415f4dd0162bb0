// RUN: %arena-opt %s -o /dev/null -p 'builtin.module(arena-plan{arena-mode=stack report=-})' | FileCheck %s
// RUN: %arena-opt %s -o /dev/null -p 'builtin.module(arena-analyze)' 2>&1 | FileCheck %s --check-prefix=SUMMARY

// SUMMARY: remark: arena 'arena': {{.*}}; allocas take 104 bytes in 'sizes', 64 bytes in 'loop' (repeated in a loop),
// SUMMARY-SAME: 32 bytes in 'dynamic' plus a dynamic size, 16 bytes in 'scoped', and more in 1 other function{{$}}

// CHECK: "allocas": [

// As in LLVM, an i24 takes 4 bytes, a vector<3xf32> takes 16, and a layout adds its gaps. The arena is not counted.
// CHECK-NEXT: {"function":"sizes","location":"{{.*}}allocas.mlir:[[#@LINE+1]]:1","count":3,"size":104,"dynamic":false,"repeats":false},
func.func @sizes(%x: i8, %if: i1) {
  %a = memref.alloca() : memref<16xi24>
  %b = memref.alloca() : memref<2xvector<3xf32>>
  scf.if %if {
    %c = memref.alloca() : memref<4xi8, strided<[2], offset: 1>>
  }
  %planned = memref.alloc() : memref<1000xi8>
  linalg.fill ins(%x : i8) outs(%planned : memref<1000xi8>)
  return
}

// CHECK-NEXT: {"function":"dynamic",{{.*}},"count":2,"size":32,"dynamic":true,"repeats":false},
func.func @dynamic(%n: index) {
  %a = memref.alloca(%n) : memref<?xi8>
  %b = memref.alloca() : memref<32xi8>
  return
}

// CHECK-NEXT: {"function":"loop",{{.*}},"count":1,"size":64,"dynamic":false,"repeats":true},
func.func @loop(%n: index, %if: i1) {
  scf.for %i = %n to %n step %n {
    scf.if %if {
      %a = memref.alloca() : memref<64xi8>
    }
  }
  return
}

// The scope gives the bytes back in each iteration.
// CHECK-NEXT: {"function":"scoped",{{.*}},"count":1,"size":16,"dynamic":false,"repeats":false},
func.func @scoped(%n: index) {
  scf.for %i = %n to %n step %n {
    memref.alloca_scope {
      %a = memref.alloca() : memref<16xi8>
    }
  }
  return
}

func.func @none() {
  return
}

// CHECK-NEXT: {"function":"blocks",{{.*}},"count":1,"size":8,"dynamic":false,"repeats":true}
// CHECK-NEXT: ]
func.func @blocks(%again: i1) {
  cf.br ^body
^body:
  %a = memref.alloca() : memref<8xi8>
  cf.cond_br %again, ^body, ^exit
^exit:
  return
}
