// A bound on a tensor outlives the rewrites that copy, merge and replace it.
// RUN: %compare-tensor-runs 'builtin.module(arena-pipeline{arena-mode=global require-no-heap})' %s --no-heap-limit 0 \
// RUN:   --also 'builtin.module(arena-pipeline{arena-mode=global require-no-heap shrink=false})'
// EXPECT: no-heap

// Each is checked.
// RUN: sed 's/i64: 21/i64: 19/' %s > %t.21.mlir
// RUN: sed 's/i64: 22/i64: 19/' %s > %t.22.mlir
// RUN: sed 's/i64: 23/i64: 19/' %s > %t.23.mlir
// RUN: sed 's/i64: 24/i64: 19/' %s > %t.24.mlir
// RUN: sed 's/i64: 25/i64: 19/' %s > %t.25.mlir
// RUN: sed 's/i64: 26/i64: 19/' %s > %t.26.mlir
// RUN: not %compare-tensor-runs 'builtin.module(arena-pipeline)' %t.21.mlir %t.22.mlir %t.23.mlir %t.24.mlir %t.25.mlir %t.26.mlir | FileCheck %s
// CHECK-COUNT-6: .mlir: run-crash

// The bound of one tensor is not that of the op which takes it in.
// RUN: sed 's/tensor.empty(%%n) : tensor<?x4xi32>/tensor.empty(%%other) : tensor<?x4xi32>/' %s \
// RUN:   | not %arena-opt -p 'builtin.module(arena-pipeline{arena-mode=global require-no-heap})' 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: {{.*}}unbounded-size

// RUN: sed 's/i64: 21>/i64: 21, 4>/' %s | not %arena-opt -p 'builtin.module(arena-pipeline)' 2>&1 | FileCheck %s --check-prefix=RANK
// RANK: error: arena.max_shape has 2 entries, but 'tensor<?xi32>' needs 1

#row = affine_map<(i) -> (i)>
memref.global @lengths : memref<3xindex> = dense<[20, 1, 7]>

func.func private @print_sum(%t: tensor<?xi32>) {
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.reduce { arith.addi } ins(%t : tensor<?xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  %0 = tensor.extract %sum[] : tensor<i32>
  vector.print %0 : i32
  return
}

// The op that writes the bounded tensor is fused into one that writes another.
func.func @fused(%n: index, %other: index) {
  %bounded = tensor.empty(%n) {arena.max_shape = array<i64: 21>} : tensor<?xi32>
  %iota = linalg.generic {indexing_maps = [#row], iterator_types = ["parallel"]} outs(%bounded : tensor<?xi32>) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %v = arith.index_cast %i : index to i32
    linalg.yield %v : i32
  } -> tensor<?xi32>
  %next = tensor.empty(%n) : tensor<?xi32>
  %squares = linalg.generic {indexing_maps = [#row, #row], iterator_types = ["parallel"]} ins(%iota : tensor<?xi32>) outs(%next : tensor<?xi32>) {
  ^bb0(%v: i32, %o: i32):
    %square = arith.muli %v, %v : i32
    linalg.yield %square : i32
  } -> tensor<?xi32>
  call @print_sum(%squares) : (tensor<?xi32>) -> ()
  %plain = tensor.empty(%n) : tensor<?x4xi32>
  %wide = linalg.broadcast ins(%squares : tensor<?xi32>) outs(%plain : tensor<?x4xi32>) dimensions = [1]
  %flat = tensor.collapse_shape %wide [[0, 1]] : tensor<?x4xi32> into tensor<?xi32>
  call @print_sum(%flat) : (tensor<?xi32>) -> ()
  return
}

// The empty tensor is reshaped, and filled twice.
func.func @copied(%n: index) {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %bounded = tensor.empty(%n) {arena.max_shape = array<i64: 22, 2>} : tensor<?x2xi32>
  %flat = tensor.collapse_shape %bounded [[0, 1]] : tensor<?x2xi32> into tensor<?xi32>
  %twos = linalg.fill ins(%two : i32) outs(%flat : tensor<?xi32>) -> tensor<?xi32>
  %threes = linalg.fill ins(%three : i32) outs(%flat : tensor<?xi32>) -> tensor<?xi32>
  call @print_sum(%twos) : (tensor<?xi32>) -> ()
  call @print_sum(%threes) : (tensor<?xi32>) -> ()
  return
}

func.func @allocated(%n: index) {
  %two = arith.constant 2 : i32
  %bounded = bufferization.alloc_tensor(%n) {arena.max_shape = array<i64: 23>} : tensor<?xi32>
  %twos = linalg.fill ins(%two : i32) outs(%bounded : tensor<?xi32>) -> tensor<?xi32>
  call @print_sum(%twos) : (tensor<?xi32>) -> ()
  return
}

func.func @public(%x: tensor<?xi32> {arena.max_shape = array<i64: 24>}) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %empty = tensor.empty(%n) : tensor<?xi32>
  %0 = linalg.add ins(%x, %x : tensor<?xi32>, tensor<?xi32>) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  call @print_sum(%0) : (tensor<?xi32>) -> ()
  return
}

func.func private @private(%x: tensor<?xi32> {arena.max_shape = array<i64: 25>}) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %empty = tensor.empty(%n) : tensor<?xi32>
  %0 = linalg.mul ins(%x, %x : tensor<?xi32>, tensor<?xi32>) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

func.func @grown(%n: index) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %small = memref.alloc() : memref<1xi32>
  memref.store %two, %small[%c0] : memref<1xi32>
  %large = memref.realloc %small(%n) {arena.max_shape = array<i64: 26>} : memref<1xi32> to memref<?xi32>
  %0 = memref.load %large[%c0] : memref<?xi32>
  vector.print %0 : i32
  memref.dealloc %large : memref<?xi32>
  return
}

func.func @main() {
  %lengths = memref.get_global @lengths : memref<3xindex>
  %five = arith.constant 5 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %n = memref.load %lengths[%i] : memref<3xindex>
    func.call @fused(%n, %n) : (index, index) -> ()
    func.call @copied(%n) : (index) -> ()
    func.call @allocated(%n) : (index) -> ()
    func.call @grown(%n) : (index) -> ()
    %empty = tensor.empty(%n) {arena.max_shape = array<i64: 100>} : tensor<?xi32>
    %x = linalg.fill ins(%five : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
    %y = func.call @private(%x) : (tensor<?xi32>) -> tensor<?xi32>
    func.call @public(%y) : (tensor<?xi32>) -> ()
  }
  return
}
