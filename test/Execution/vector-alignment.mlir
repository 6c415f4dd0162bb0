// A tight packing would misalign one of these two buffers of 68 bytes.

// RUN: %compare-runs 'builtin.module(arena-plan)' %s --align-vectors \
// RUN:   --also 'builtin.module(arena-plan{addressing=typed require-no-heap})'

func.func @main() {
  %c0 = arith.constant 0 : index
  %twos = arith.constant dense<2.0> : vector<16xf32>
  %fives = arith.constant dense<5.0> : vector<16xf32>
  %a = memref.alloc() : memref<17xf32>
  %b = memref.alloc() : memref<17xf32>
  vector.store %twos, %a[%c0] : memref<17xf32>, vector<16xf32>
  vector.store %fives, %b[%c0] : memref<17xf32>, vector<16xf32>
  %va = vector.load %a[%c0] : memref<17xf32>, vector<16xf32>
  %vb = vector.load %b[%c0] : memref<17xf32>, vector<16xf32>
  %sum = arith.addf %va, %vb : vector<16xf32>
  vector.print %sum : vector<16xf32>
  memref.dealloc %a : memref<17xf32>
  memref.dealloc %b : memref<17xf32>
  return
}
