// The loop hints reach LLVM, and a hinted program computes what it did before.

// REQUIRES: mlir-21-or-later
// RUN: %arena-opt %s -p 'builtin.module(convert-linalg-to-loops,arena-outline,arena-plan, \
// RUN:     convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-translate --mlir-to-llvmir | FileCheck %s
// RUN: %python %S/Inputs/run-optimized.py %plugin %s \
// RUN:   'convert-linalg-to-loops,arena-outline,arena-plan{arena-mode=global}'

// CHECK:     br label {{.*}}, !llvm.loop
// CHECK-DAG: !{!"llvm.loop.vectorize.enable", i1 false}
// CHECK-DAG: !{!"llvm.licm.disable"}

func.func private @print(i32)

func.func @main() {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  %c40 = arith.constant 40 : index
  %weights = memref.alloc() : memref<24x40xi8>
  %x = memref.alloc() : memref<40xi8>
  scf.for %i = %c0 to %c24 step %c1 {
    scf.for %j = %c0 to %c40 step %c1 {
      %product = arith.muli %i, %j : index
      %byte = arith.index_cast %product : index to i8
      memref.store %byte, %weights[%i, %j] : memref<24x40xi8>
      memref.store %byte, %x[%j] : memref<40xi8>
    }
  }
  %y = memref.alloc() : memref<24xi32>
  linalg.fill ins(%zero : i32) outs(%y : memref<24xi32>)
  linalg.matvec ins(%weights, %x : memref<24x40xi8>, memref<40xi8>) outs(%y : memref<24xi32>)
  scf.for %i = %c0 to %c24 step %c1 {
    %sum = memref.load %y[%i] : memref<24xi32>
    func.call @print(%sum) : (i32) -> ()
  }
  return
}
