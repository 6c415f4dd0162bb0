// RUN: %arena-opt %s -p 'builtin.module(arena-fold-constants)' | FileCheck %s

// CHECK-LABEL: func @transposed_resource(
// CHECK-NEXT:    %[[W:.*]] = arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi16>
// CHECK-NEXT:    return %[[W]]
func.func @transposed_resource() -> tensor<3x2xi16> {
  %w = arith.constant dense_resource<one_to_six> : tensor<2x3xi16>
  %e = tensor.empty() : tensor<3x2xi16>
  %t = linalg.transpose ins(%w : tensor<2x3xi16>) outs(%e : tensor<3x2xi16>) permutation = [1, 0]
  return %t : tensor<3x2xi16>
}

// CHECK-LABEL: func @reversed_then_padded(
// CHECK:         %[[W:.*]] = arith.constant dense<[9, 3, 2, 1, 9, 9]>
// CHECK-NEXT:    return %[[W]]
func.func @reversed_then_padded() -> tensor<6xi8> {
  %w = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  %last = arith.constant 2 : index
  %nine = arith.constant 9 : i8
  %e = tensor.empty() : tensor<3xi8>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<3xi8>) {
  ^bb0(%old: i8):
    %i = linalg.index 0 : index
    %j = arith.subi %last, %i : index
    %x = tensor.extract %w[%j] : tensor<3xi8>
    linalg.yield %x : i8
  } -> tensor<3xi8>
  %p = tensor.pad %r low[1] high[%last] {
  ^bb0(%i: index):
    tensor.yield %nine : i8
  } : tensor<3xi8> to tensor<6xi8>
  return %p : tensor<6xi8>
}

// The slice is read in place. Its reshape would be a copy.
// CHECK-LABEL: func @views(
// CHECK:         %[[SLICE:.*]] = tensor.extract_slice
// CHECK-NEXT:    %[[FLAT:.*]] = arith.constant dense<[1, 3, 4, 6]>
// CHECK-NEXT:    %[[JOINED:.*]] = arith.constant dense<{{\[}}[1, 3, 7], [4, 6, 7]]>
// CHECK-NEXT:    return %[[SLICE]], %[[FLAT]], %[[JOINED]]
func.func @views() -> (tensor<2x2xi32>, tensor<4xi32>, tensor<2x3xi32>) {
  %w = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %sevens = arith.constant dense<7> : tensor<2x1xi32>
  %s = tensor.extract_slice %w[0, 0] [2, 2] [1, 2] : tensor<2x3xi32> to tensor<2x2xi32>
  %flat = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %joined = tensor.concat dim(1) %s, %sevens : (tensor<2x2xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  return %s, %flat, %joined : tensor<2x2xi32>, tensor<4xi32>, tensor<2x3xi32>
}

// CHECK-LABEL: func @inserted(
// CHECK:         %[[W:.*]] = arith.constant dense<[1, 2, 2, 0, 0]>
// CHECK-NEXT:    return %[[W]]
func.func @inserted() -> tensor<5xi8> {
  %zero = arith.constant 0 : i8
  %w = arith.constant dense<[1, 2]> : tensor<2xi8>
  %e = tensor.empty() : tensor<5xi8>
  %zeros = linalg.fill ins(%zero : i8) outs(%e : tensor<5xi8>) -> tensor<5xi8>
  %0 = tensor.insert_slice %w into %zeros[1] [2] [1] : tensor<2xi8> into tensor<5xi8>
  %1 = tensor.insert_slice %w into %0[0] [2] [1] : tensor<2xi8> into tensor<5xi8>
  return %1 : tensor<5xi8>
}

// Each of these would cost flash or RAM, lose a write, or read what is not there.
// CHECK-LABEL:   func @stay(
// CHECK:           linalg.broadcast
// CHECK:           tensor.pad
// CHECK-COUNT-4:   linalg.transpose
// CHECK:           tensor.extract %
func.func @stay(%out: tensor<2x2xi8>)
    -> (tensor<2x2x2xi8>, tensor<2x9xi8>, tensor<2x2xi8>, tensor<2x2xi8>, tensor<2x2xi8>, tensor<2x2xi1>, tensor<2x2xi8>) {
  %w = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : index
  %e = tensor.empty() : tensor<2x2xi8>
  %e3 = tensor.empty() : tensor<2x2x2xi8>
  %broadcast = linalg.broadcast ins(%w : tensor<2x2xi8>) outs(%e3 : tensor<2x2x2xi8>) dimensions = [0]
  %wide = tensor.pad %w low[0, 0] high[0, 19] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<2x2xi8> to tensor<2x21xi8>
  %margin = tensor.extract_slice %wide[0, 0] [2, 9] [1, 1] : tensor<2x21xi8> to tensor<2x9xi8>
  %written = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%out : tensor<2x2xi8>) permutation = [1, 0]
  %start = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  %sums = linalg.matmul ins(%w, %w : tensor<2x2xi8>, tensor<2x2xi8>) outs(%start : tensor<2x2xi8>) -> tensor<2x2xi8>
  %absent = arith.constant dense_resource<__elided__> : tensor<2x2xi8>
  %unknown = linalg.transpose ins(%absent : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  %bits = arith.constant dense<[[true, true], [false, true]]> : tensor<2x2xi1>
  %e1 = tensor.empty() : tensor<2x2xi1>
  %packed = linalg.transpose ins(%bits : tensor<2x2xi1>) outs(%e1 : tensor<2x2xi1>) permutation = [1, 0]
  %outside = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%e : tensor<2x2xi8>) {
  ^bb0(%old: i8):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %next = arith.addi %i, %one : index
    %x = tensor.extract %w[%next, %j] : tensor<2x2xi8>
    linalg.yield %x : i8
  } -> tensor<2x2xi8>
  return %broadcast, %margin, %written, %sums, %unknown, %packed, %outside
      : tensor<2x2x2xi8>, tensor<2x9xi8>, tensor<2x2xi8>, tensor<2x2xi8>, tensor<2x2xi8>, tensor<2x2xi1>, tensor<2x2xi8>
}

// RUN: %arena-opt %s -p 'builtin.module(arena-lower-globals,arena-fold-constants)' | FileCheck %s --check-prefix=GLOBAL
// GLOBAL-LABEL: func @globals(
// GLOBAL:         arith.constant dense<[1, 2, 1, 2]>
// GLOBAL:         tensor.concat
ml_program.global private @fixed(dense<[1, 2]> : tensor<2xi8>) : tensor<2xi8>
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi8>) : tensor<2xi8>
func.func @globals() -> (tensor<4xi8>, tensor<4xi8>) {
  %fixed = ml_program.global_load_const @fixed : tensor<2xi8>
  %0 = tensor.concat dim(0) %fixed, %fixed : (tensor<2xi8>, tensor<2xi8>) -> tensor<4xi8>
  %state = ml_program.global_load @state : tensor<2xi8>
  %1 = tensor.concat dim(0) %state, %state : (tensor<2xi8>, tensor<2xi8>) -> tensor<4xi8>
  return %0, %1 : tensor<4xi8>, tensor<4xi8>
}

// Two values that are unknown do not cancel.
// CHECK-LABEL: func @unknown_distance(
// CHECK:         tensor.extract
func.func @unknown_distance(%a: index, %b: index) -> tensor<2xi8> {
  %table = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %empty = tensor.empty() : tensor<2xi8>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<2xi8>) {
  ^bb0(%out: i8):
    %i = linalg.index 0 : index
    %distance = arith.subi %a, %b : index
    %j = arith.addi %i, %distance : index
    %picked = tensor.extract %table[%j] : tensor<4xi8>
    linalg.yield %picked : i8
  } -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// A constant could not be written.
// CHECK-LABEL: func @materialized_in(
// CHECK:         tensor.concat
func.func @materialized_in(%x: tensor<4xi8>) -> tensor<4xi8> {
  %half = arith.constant dense<[1, 2]> : tensor<2xi8>
  %0 = tensor.concat dim(0) %half, %half : (tensor<2xi8>, tensor<2xi8>) -> tensor<4xi8>
  %1 = bufferization.materialize_in_destination %x in %0 : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

{-# dialect_resources: {builtin: {one_to_six: "0x02000000010002000300040005000600"}} #-}
