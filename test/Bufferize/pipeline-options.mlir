// One row of the product is 128 bytes, and all of it is 8192.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global name=net header=%t.h})' \
// RUN:   | FileCheck %s -DSIZE=128
// RUN: grep 'NET_SIZE 128$' %t.h
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global name=net shrink=false})' \
// RUN:   | FileCheck %s -DSIZE=8192
// The arguments add 1024 + 512 + 256 bytes.
// RUN: %arena-opt %s -p 'builtin.module(arena-pipeline{arena-mode=global name=net io-in-arena overlap=false})' \
// RUN:   | FileCheck %s -DSIZE=1920
// CHECK: memref.global {{.*}}@net : memref<[[SIZE]]xi8>

// After an error in the last step, the tensors are still there.
// RUN: not %arena-opt %s -p 'builtin.module(arena-pipeline{budget=100})' \
// RUN:   -mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR:      error: {{.*}}128
// ERROR:      IR Dump After ArenaPipeline{{.*}} Failed
// ERROR:      func.func @layer({{.*}}) -> tensor<64xi32>
// ERROR:      linalg.matmul {{.*}} -> tensor<64x32xi32>

func.func @layer(%x: tensor<64x16xi8>, %w: tensor<16x32xi8>) -> tensor<64xi32> {
  %zero = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<64x32xi32>
  %1 = linalg.fill ins(%zero : i32) outs(%0 : tensor<64x32xi32>) -> tensor<64x32xi32>
  %2 = linalg.matmul ins(%x, %w : tensor<64x16xi8>, tensor<16x32xi8>) outs(%1 : tensor<64x32xi32>) -> tensor<64x32xi32>
  %3 = tensor.empty() : tensor<64xi32>
  %4 = linalg.fill ins(%zero : i32) outs(%3 : tensor<64xi32>) -> tensor<64xi32>
  %5 = linalg.reduce {arith.maxsi} ins(%2 : tensor<64x32xi32>) outs(%4 : tensor<64xi32>) dimensions = [1]
  return %5 : tensor<64xi32>
}
