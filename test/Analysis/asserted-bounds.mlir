// `expand-realloc` drops attributes, and leaves an assertion where it is.
// RUN: %arena-opt %s -p 'builtin.module(expand-realloc,arena-pipeline{arena-mode=global require-no-heap})' | FileCheck %s
// CHECK: memref.global @arena : memref<1073741824xi8>

// A bound that large is taken only if it is stated.
// RUN: sed 's/tensor.empty(%%n) {.*}/tensor.empty(%%wide)/' %s \
// RUN:   | not %arena-opt -p 'builtin.module(arena-pipeline{arena-mode=global require-no-heap})' 2>&1 | FileCheck %s --check-prefix=LOOSE
// LOOSE: error: {{.*}}loose-bound

func.func @grow(%n: index, %i: index) -> i8 {
  %c64 = arith.constant 64 : index
  %one = arith.constant 1 : i8
  %fits = arith.cmpi ule, %n, %c64 : index
  cf.assert %fits, "too long"
  %small = memref.alloc() : memref<4xi8>
  memref.store %one, %small[%i] : memref<4xi8>
  %large = memref.realloc %small(%n) : memref<4xi8> to memref<?xi8>
  %0 = memref.load %large[%i] : memref<?xi8>
  memref.dealloc %large : memref<?xi8>
  return %0 : i8
}

func.func @large(%n: index, %int: i30, %i: index, %j: index) -> i8 {
  %one = arith.constant 1 : i8
  %wide = arith.index_castui %int : i30 to index
  %empty = tensor.empty(%n) {arena.max_shape = array<i64: 1073741824>} : tensor<?xi8>
  %set = tensor.insert %one into %empty[%i] : tensor<?xi8>
  %0 = tensor.extract %set[%j] : tensor<?xi8>
  return %0 : i8
}
