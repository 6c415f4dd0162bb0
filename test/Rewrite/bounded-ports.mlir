// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=global io-in-arena header=%t.h report=%t.json})' | FileCheck %s
// RUN: FileCheck %s --check-prefix=HEADER < %t.h
// RUN: FileCheck %s --check-prefix=JSON < %t.json

// The caller passes each dynamic extent in the argument's place, and it is checked.
// CHECK-LABEL: func.func @f(
// CHECK-SAME:  %[[ROWS:[^:]*]]: index, %[[COLUMNS:[^:]*]]: index, %{{[^:]*}}: f32)
// CHECK:       memref.view %{{.*}}[%[[ROWS]], %[[COLUMNS]]] {{.*}} to memref<?x3x?xf32>
// CHECK-COUNT-2: cf.assert
// HEADER:      #define ARENA_F_ARG0_SIZE 240
// HEADER-NEXT: #define ARENA_F_ARG0_DIM0_MAX 4
// HEADER-NEXT: #define ARENA_F_ARG0_DIM2_MAX 5
// JSON:        "dynamic_dimensions":[{"dimension":0,"max":4},{"dimension":2,"max":5}]
func.func @f(%x: memref<?x3x?xf32> {arena.max_shape = array<i64: 4, 3, 5>}, %value: f32) {
  linalg.fill ins(%value : f32) outs(%x : memref<?x3x?xf32>)
  return
}
