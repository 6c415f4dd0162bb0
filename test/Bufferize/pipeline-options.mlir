// One row of the product is 128 bytes, and all of it is 8192.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global name=net header=%t.h})' \
// RUN:   | FileCheck %s -DSIZE=128
// RUN: grep 'NET_SIZE 128$' %t.h
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global name=net shrink=false})' \
// RUN:   | FileCheck %s -DSIZE=8192
// The arguments add 1024 + 512 + 2048 bytes.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global name=net io-in-arena})' \
// RUN:   | FileCheck %s -DSIZE=3712
// CHECK: memref.global {{.*}}@net : memref<[[SIZE]]xi8>

// After an error in the last step, the tensors are still there.
// RUN: not %arena-opt %s -p 'builtin.module(arena-pipeline{budget=100})' \
// RUN:   -mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR:      error: {{.*}}128
// ERROR:      IR Dump After ArenaPipeline{{.*}} Failed
// ERROR:      func.func @layer({{.*}}) -> tensor<64x32xi8>
// ERROR:      linalg.matmul {{.*}} -> tensor<64x32xi32>

#id = affine_map<(i, j) -> (i, j)>
func.func @layer(%x: tensor<64x16xi8>, %w: tensor<16x32xi8>) -> tensor<64x32xi8> {
  %zero = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<64x32xi32>
  %1 = linalg.fill ins(%zero : i32) outs(%0 : tensor<64x32xi32>) -> tensor<64x32xi32>
  %2 = linalg.matmul ins(%x, %w : tensor<64x16xi8>, tensor<16x32xi8>) outs(%1 : tensor<64x32xi32>) -> tensor<64x32xi32>
  %3 = tensor.empty() : tensor<64x32xi8>
  %4 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%2 : tensor<64x32xi32>) outs(%3 : tensor<64x32xi8>) {
  ^bb0(%wide: i32, %out: i8):
    %narrow = arith.trunci %wide : i32 to i8
    linalg.yield %narrow : i8
  } -> tensor<64x32xi8>
  return %4 : tensor<64x32xi8>
}
