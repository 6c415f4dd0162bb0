// Outlining leaves the plan as it is, also where the planner has to see through
// dealloc_helper.

// RUN: mlir-opt %s --buffer-deallocation-pipeline -o %t.mlir
// RUN: grep -q dealloc_helper %t.mlir
// RUN: %python %S/Inputs/same-plan.py %plugin %t.mlir %S/hazards.mlir

!T = memref<64xf32>
func.func @main(%x: !T, %from: index, %to: index, %step: index) {
  %a = memref.alloc() : !T
  %b = memref.alloc() : !T
  linalg.copy ins(%x : !T) outs(%a : !T)
  linalg.copy ins(%x : !T) outs(%b : !T)
  %last:2 = scf.for %i = %from to %to step %step iter_args(%p = %a, %q = %b) -> (!T, !T) {
    %sum = memref.alloc() : !T
    linalg.add ins(%p, %q : !T, !T) outs(%sum : !T)
    scf.yield %q, %sum : !T, !T
  }
  linalg.copy ins(%last#1 : !T) outs(%x : !T)
  return
}
