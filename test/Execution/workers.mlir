// Parallel loops run as real tasks here, so two iterations in one slot would show.
// RUN: %compare-runs 'builtin.module(arena-plan{arena-mode=global workers=3 require-no-heap budget=4KiB})' \
// RUN:   --also 'builtin.module(arena-plan{workers=1 require-no-heap poison})' \
// RUN:   --also 'builtin.module(arena-plan{arena-mode=stack workers=16 require-no-heap})' %s
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{workers=3},canonicalize)' | FileCheck %s

// Long enough for tasks to overlap.
func.func private @work(%seed: index) -> i64 {
  %zero = arith.constant 0 : i64
  %value = arith.index_cast %seed : index to i64
  %scratch = memref.alloc() : memref<16xi64>
  linalg.fill ins(%value : i64) outs(%scratch : memref<16xi64>)
  %sum = affine.for %i = 0 to 20000 iter_args(%sum = %zero) -> i64 {
    %term = affine.load %scratch[%i mod 16] : memref<16xi64>
    %next = arith.addi %sum, %term : i64
    affine.yield %next : i64
  }
  memref.dealloc %scratch : memref<16xi64>
  return %sum : i64
}

memref.global "private" @results : memref<8x8xi64> = dense<0>
// No bound is known for what is loaded from here.
memref.global "private" @counts : memref<5xindex> = dense<[0, 1, 2, 7, -4]>

func.func private @add(%i: index, %j: index, %value: i64) {
  %results = memref.get_global @results : memref<8x8xi64>
  %old = memref.load %results[%i, %j] : memref<8x8xi64>
  %new = arith.addi %old, %value : i64
  memref.store %new, %results[%i, %j] : memref<8x8xi64>
  return
}

// CHECK-LABEL: @forall
// CHECK: scf.forall ({{%[a-z0-9]+}}) in (3)
// CHECK: scf.for
func.func private @forall(%n: index) {
  scf.forall (%i, %j) = (1, 0) to (%n, 8) step (2, 3) {
    %seed = arith.addi %i, %j : index
    %value = func.call @work(%seed) : (index) -> i64
    func.call @add(%i, %j, %value) : (index, index, i64) -> ()
  }
  return
}

// A loop that is short enough stays as it is.
// CHECK-LABEL: @nested
// CHECK: scf.parallel ({{.*}}) = (%c0{{.*}}) to (%c3)
// CHECK: scf.for
// CHECK: scf.parallel ({{.*}}) = (%c0{{.*}}) to (%c2)
func.func private @nested(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %own = memref.alloc() : memref<i64>
    %first = func.call @work(%i) : (index) -> i64
    memref.store %first, %own[] : memref<i64>
    %sum = scf.parallel (%j) = (%c0) to (%c2) step (%c1) init (%first) -> i64 {
      %value = func.call @work(%j) : (index) -> i64
      %outer = memref.load %own[] : memref<i64>
      %both = arith.addi %value, %outer : i64
      scf.reduce(%both : i64) {
      ^bb0(%a: i64, %b: i64):
        %c = arith.addi %a, %b : i64
        scf.reduce.return %c : i64
      }
    }
    func.call @add(%i, %c1, %sum) : (index, index, i64) -> ()
    memref.dealloc %own : memref<i64>
  }
  return
}

// CHECK-LABEL: @affine
// CHECK: affine.parallel ({{.*}}) = (0) to (3)
// CHECK: affine.for {{.*}} = 0 to 2 {
// CHECK: affine.for {{.*}} step 6 {
func.func private @affine(%n: index) {
  affine.parallel (%i, %j) = (0, 1) to (2, symbol(%n)) step (1, 2) {
    %seed = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
    %value = func.call @work(%seed) : (index) -> i64
    func.call @add(%i, %j, %value) : (index, index, i64) -> ()
  }
  return
}

// Its terms keep their order, so the sum of floats keeps its bits.
// CHECK-LABEL: @reduce
// CHECK: scf.for {{.*}} step %c3 iter_args
// CHECK: scf.parallel
// CHECK: scf.reduce
func.func private @reduce(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %start = arith.constant 0.1 : f32
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c2) step (%c1, %c1) init (%start) -> f32 {
    %seed = arith.addi %i, %j : index
    %value = func.call @work(%seed) : (index) -> i64
    %whole = arith.sitofp %value : i64 to f32
    %term = arith.divf %whole, %start : f32
    scf.reduce(%term : f32) {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }
  }
  return %sum : f32
}

// Each iteration may give its allocas back.
// CHECK-LABEL: @stack
// CHECK: scf.for
// CHECK: scf.parallel
// CHECK: memref.alloca
func.func private @stack() {
  %c5 = arith.constant 5 : index
  %n = arith.constant 7 : index
  scf.forall (%i) in (%n) {
    %cell = memref.alloca() : memref<i64>
    %value = func.call @work(%i) : (index) -> i64
    memref.store %value, %cell[] : memref<i64>
    %again = memref.load %cell[] : memref<i64>
    func.call @add(%i, %c5, %again) : (index, index, i64) -> ()
  }
  return
}

// A loop that needs no slot keeps all its parallelism.
// CHECK-LABEL: @plain
// CHECK: scf.forall ({{.*}}) in (8)
func.func private @plain() {
  %one = arith.constant 1 : i64
  scf.forall (%i) in (8) {
    func.call @add(%i, %i, %one) : (index, index, i64) -> ()
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %counts = memref.get_global @counts : memref<5xindex>
  affine.for %k = 0 to 4 {
    %n = affine.load %counts[%k] : memref<5xindex>
    func.call @forall(%n) : (index) -> ()
    func.call @nested(%n) : (index) -> ()
    func.call @affine(%n) : (index) -> ()
    %sum = func.call @reduce(%n) : (index) -> f32
    vector.print %sum : f32
  }
  %negative = affine.load %counts[4] : memref<5xindex>
  %none = call @reduce(%negative) : (index) -> f32
  vector.print %none : f32
  call @stack() : () -> ()
  call @plain() : () -> ()
  %results = memref.get_global @results : memref<8x8xi64>
  affine.for %i = 0 to 8 {
    %row = vector.load %results[%i, %c0] : memref<8x8xi64>, vector<8xi64>
    vector.print %row : vector<8xi64>
  }
  return
}
