// RUN: %arena-opt %s -split-input-file -verify-diagnostics -p 'builtin.module(arena-check-tensors)' | FileCheck %s
// RUN: %arena-opt %s -split-input-file -verify-diagnostics -p 'builtin.module(arena-pipeline)' -o /dev/null

// CHECK-LABEL: func @encoded(%{{.*}}: tensor<4xf32>) -> tensor<4xf32>
// CHECK:         arith.constant dense<{{.*}}> : tensor<4xf32>{{$}}
func.func @encoded(%x: tensor<4xf32, "tag">) -> tensor<4xf32, "tag"> {
  %w = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32, "tag">
  %0 = arith.addf %x, %w : tensor<4xf32, "tag">
  return %0 : tensor<4xf32, "tag">
}

// -----

#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
// expected-error @below {{does not handle sparse tensors}}
func.func @sparse(%x: tensor<4xf32, #sparse>) {
  return
}

// -----

module {
  module @inner {
    // expected-error @below {{does not handle tensors in a nested module}}
    func.func @f(%x: tensor<4xf32>) {
      return
    }
  }
}
