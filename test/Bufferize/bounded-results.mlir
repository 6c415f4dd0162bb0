// RUN: split-file %s %t
// RUN: %arena-opt %t/model.mlir -p 'builtin.module(arena-pipeline{arena-mode=add-arg io-in-arena require-no-heap name=m header=%t/m.h},arena-to-llvm{bare-pointers})' \
// RUN:   | mlir-translate --mlir-to-llvmir | llc --relocation-model=pic --filetype=obj -o %t/model.o
// RUN: cc %t/main.c %t/model.o -o %t/main
// RUN: %t/main 5 1 0 | FileCheck %s --match-full-lines --check-prefix=OUT
// OUT:      5x2: 0 1 10 11 20 21 30 31 40 41
// OUT-NEXT: 10: 0 1 10 11 20 21 30 31 40 41
// OUT-NEXT: 5x1: 1 11 21 31 41
// OUT-NEXT: 1x2: 0 1
// OUT-NEXT: 2: 0 1
// OUT-NEXT: 1x1: 1
// OUT-NEXT: 0x2:
// OUT-NEXT: 0:
// OUT-NEXT: 0x1:
// RUN: not --crash %t/main 6

// RUN: %arena-opt %t/forms.mlir -p 'builtin.module(arena-mark-ownership,arena-bufferize,arena-canonicalize,arena-deliver-results{io-in-arena})' \
// RUN:   | FileCheck %t/forms.mlir

//--- model.mlir
func.func @run(%n: index {arena.max_shape = array<i64: 5>}) -> (tensor<?x2xi32>, tensor<?xi32>, tensor<?x1xi32>) {
  %one = arith.constant 1 : i32
  %t = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    %v = arith.index_cast %k : index to i32
    tensor.yield %v : i32
  } : tensor<?x2xi32>
  %ones = tensor.splat %one[%n] : tensor<?x2xi32>
  %copy = linalg.mul ins(%t, %ones : tensor<?x2xi32>, tensor<?x2xi32>) outs(%ones : tensor<?x2xi32>) -> tensor<?x2xi32>
  %flat = tensor.collapse_shape %copy [[0, 1]] : tensor<?x2xi32> into tensor<?xi32>
  %column = tensor.extract_slice %t[0, 1] [%n, 1] [1, 1] : tensor<?x2xi32> to tensor<?x1xi32>
  return %t, %flat, %column : tensor<?x2xi32>, tensor<?xi32>, tensor<?x1xi32>
}

//--- main.c
#include "m.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void run(void *arena, intptr_t n);
static _Alignas(M_ALIGNMENT) char arena[M_SIZE];

static void print(int elements, int shape, int rank) {
  int64_t count = 1;
  for (int dim = 0; dim < rank; ++dim) {
    int64_t extent = ((int64_t *)(arena + shape))[dim];
    printf(dim + 1 < rank ? "%dx" : "%d:", (int)extent);
    count *= extent;
  }
  for (int i = 0; i < count; ++i)
    printf(" %d", ((int32_t *)(arena + elements))[i]);
  puts("");
}

int main(int argc, char **argv) {
  _Static_assert(M_RUN_ARG1_SIZE == 40 && M_RUN_ARG5_SIZE == 20, "at the bound");
  for (int i = 1; i < argc; ++i) {
    memset(arena, 0xA5, sizeof arena);
    run(arena, atoi(argv[i]));
    print(M_RUN_ARG1_OFFSET, M_RUN_ARG2_OFFSET, 2);
    print(M_RUN_ARG3_OFFSET, M_RUN_ARG4_OFFSET, 1);
    print(M_RUN_ARG5_OFFSET, M_RUN_ARG6_OFFSET, 2);
  }
}

//--- forms.mlir
// CHECK-LABEL: @stated
// CHECK-SAME:    %[[FLAT:[^:]*]]: memref<24xf32> {bufferize.result}, %{{.*}}: memref<2xi64> {arena.shape_of = 2 : i64, bufferize.result}) {
// CHECK-NOT:     memref.alloc
// CHECK:         cf.assert {{.*}} "dimension 0 of a result is over its arena.max_shape of 8"
// CHECK:         %[[VIEW:.*]] = memref.reinterpret_cast %[[FLAT]]
// CHECK:         linalg.fill {{.*}} outs(%[[VIEW]]
// CHECK-NOT:     copy
func.func @stated(%n: index, %v: f32) -> (tensor<?x3xf32> {arena.max_shape = array<i64: 8, 3>}) {
  %empty = tensor.empty(%n) : tensor<?x3xf32>
  %0 = linalg.fill ins(%v : f32) outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @unbounded
// CHECK-SAME:    -> (memref<?xf32>
func.func @unbounded(%n: index, %v: f32) -> tensor<?xf32> {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %0 = linalg.fill ins(%v : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @loose
// CHECK-SAME:    -> (memref<?xf32>
func.func @loose(%int: i32, %v: f32) -> tensor<?xf32> {
  %n = arith.index_castui %int : i32 to index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %0 = linalg.fill ins(%v : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
