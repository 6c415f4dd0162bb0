// RUN: %compare-tensor-runs 'builtin.module(arena-pipeline{arena-mode=global require-no-heap})' %s --no-heap-limit 0
// EXPECT: no-heap
// RUN: %arena-opt %s -p 'builtin.module(arena-fuse)' | FileCheck %s --check-prefix=FUSE
// RUN: %arena-opt %s -p 'builtin.module(arena-shrink)' | FileCheck %s --check-prefix=SHRINK

#id = affine_map<(i, j) -> (i, j)>
#swap = affine_map<(i, j) -> (j, i)>
!t = tensor<?x?xi32>
memref.global @lengths : memref<3xindex> = dense<[6, 1, 3]>

func.func private @print(%t: !t) {
  %zero = arith.constant dense<0> : tensor<i32>
  %0 = linalg.generic {indexing_maps = [#id, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%t : !t) outs(%zero : tensor<i32>) {
  ^bb0(%v: i32, %hash: i32):
    %c31 = arith.constant 31 : i32
    %1 = arith.muli %hash, %c31 : i32
    %2 = arith.addi %1, %v : i32
    linalg.yield %2 : i32
  } -> tensor<i32>
  %hash = tensor.extract %0[] : tensor<i32>
  vector.print %hash : i32
  return
}

// SHRINK-LABEL: func private @overwrite
// SHRINK:         %[[A:.*]] = linalg.mul
// SHRINK:         %[[NEW:.*]] = tensor.empty
// SHRINK-NEXT:    %[[B:.*]] = linalg.add ins(%[[A]], %[[A]] : {{.*}}) outs(%[[NEW]] :
// SHRINK:         %[[C:.*]] = linalg.sub ins(%[[B]], %[[A]] : {{.*}}) outs(%[[B]] :
// SHRINK:         %[[R:.*]] = tensor.reshape %[[C]]
// SHRINK:         %[[D:.*]] = linalg.mul ins(%[[R]], %[[R]] : {{.*}}) outs(%[[R]] :
// SHRINK:         %[[LAST:.*]] = tensor.empty
// SHRINK-NEXT:    linalg.generic {{.*}} outs(%[[LAST]] :
func.func private @overwrite(%x: !t, %n: index) {
  %e = tensor.empty(%n, %n) : !t
  %a = linalg.mul ins(%x, %x : !t, !t) outs(%e : !t) -> !t
  %b = linalg.add ins(%a, %a : !t, !t) outs(%e : !t) -> !t
  %c = linalg.sub ins(%b, %a : !t, !t) outs(%e : !t) -> !t
  %shape = tensor.from_elements %n, %n : tensor<2xindex>
  %r = tensor.reshape %c(%shape) : (!t, tensor<2xindex>) -> !t
  %d = linalg.mul ins(%r, %r : !t, !t) outs(%e : !t) -> !t
  %f = linalg.generic {indexing_maps = [#id, #swap, #id], iterator_types = ["parallel", "parallel"]} ins(%d, %d : !t, !t) outs(%e : !t) {
  ^bb0(%p: i32, %q: i32, %o: i32):
    %0 = arith.subi %p, %q : i32
    linalg.yield %0 : i32
  } -> !t
  call @print(%f) : (!t) -> ()
  return
}

// FUSE-LABEL: func private @pick
// FUSE-NOT:     linalg.transpose
// FUSE:         call @print
func.func private @pick(%n: index) {
  %c1 = arith.constant 1 : index
  %cube = tensor.generate %n, %n {
  ^bb0(%i: index, %j: index, %k: index):
    %0 = affine.apply affine_map<(i, j, k) -> (100 * i + 10 * j + k)>(%i, %j, %k)
    %1 = arith.index_cast %0 : index to i32
    tensor.yield %1 : i32
  } : tensor<?x?x2xi32>
  %e = tensor.empty(%n, %n) : tensor<2x?x?xi32>
  %turned = linalg.transpose ins(%cube : tensor<?x?x2xi32>) outs(%e : tensor<2x?x?xi32>) permutation = [2, 0, 1]
  %plane = tensor.empty(%n, %n) : !t
  %picked = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]} outs(%plane : !t) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = tensor.extract %turned[%c1, %i, %j] : tensor<2x?x?xi32>
    linalg.yield %v : i32
  } -> !t
  call @print(%picked) : (!t) -> ()
  return
}

// A scalar has two users, and an assertion stands between them.
// FUSE-LABEL:   func private @splat
// FUSE:           linalg.generic
// FUSE-NOT:       linalg.generic
// FUSE:           return
func.func private @splat(%x: !t, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %e = tensor.empty(%n, %n) : !t
  %all = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]} outs(%e : !t) {
  ^bb0(%o: i32):
    linalg.yield %v : i32
  } -> !t
  %square = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]} ins(%x, %all : !t, !t) outs(%e : !t) {
  ^bb0(%p: i32, %q: i32, %o: i32):
    %0 = arith.muli %p, %q : i32
    linalg.yield %0 : i32
  } -> !t
  %some = arith.cmpi ne, %n, %c0 : index
  cf.assert %some, "empty"
  %sum = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]} ins(%square, %all : !t, !t) outs(%e : !t) {
  ^bb0(%p: i32, %q: i32, %o: i32):
    %0 = arith.addi %p, %q : i32
    linalg.yield %0 : i32
  } -> !t
  call @print(%sum) : (!t) -> ()
  return
}

func.func @run(%n: index {arena.max_shape = array<i64: 6>}) {
  %seven = arith.constant 7 : i32
  %x = tensor.generate %n, %n {
  ^bb0(%i: index, %j: index):
    %0 = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    %1 = arith.index_cast %0 : index to i32
    tensor.yield %1 : i32
  } : !t
  call @overwrite(%x, %n) : (!t, index) -> ()
  call @pick(%n) : (index) -> ()
  call @splat(%x, %n, %seven) : (!t, index, i32) -> ()
  call @print(%x) : (!t) -> ()
  return
}

func.func @main() {
  %lengths = memref.get_global @lengths : memref<3xindex>
  affine.for %i = 0 to 3 {
    %n = memref.load %lengths[%i] : memref<3xindex>
    func.call @run(%n) : (index) -> ()
  }
  return
}
