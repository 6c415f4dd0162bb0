// RUN: %arena-opt %s -p 'builtin.module(arena-nest-reductions)' | FileCheck %s

// CHECK:      linalg.generic {{.*}}iterator_types = ["parallel"]
// CHECK-NEXT: ^bb0(%[[START:.*]]: f32)
// CHECK:        %[[SUM:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[START]])
// CHECK:        linalg.yield %[[SUM]]
func.func @product(%w: tensor<4x8xf32>, %x: tensor<8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.matvec ins(%w, %x : tensor<4x8xf32>, tensor<8xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
