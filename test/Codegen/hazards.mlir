// Each function computes something else if two of its memrefs are wrongly
// called distinct, or if a promise outlasts the reuse of a slot.

// RUN: %python %S/Inputs/run-optimized.py %plugin %s arena-outline \
// RUN:   'arena-outline,arena-plan' \
// RUN:   'arena-outline,arena-plan{arena-mode=global}' \
// RUN:   'arena-outline,arena-plan{arena-mode=stack poison},canonicalize,cse'

// The harness notices a false promise.
// RUN: sed 's/@twice(%%x: !T,/@arena_nest_x(%%x: !T {llvm.noalias},/; s/@twice/@arena_nest_x/' %s > %t.mlir
// RUN: not %python %S/Inputs/run-optimized.py %plugin %t.mlir arena-outline 2>&1 | FileCheck %s
// CHECK: a noalias parameter has an alias

!T = memref<16xi32>
!Part = memref<15xi32, strided<[1], offset: ?>>
#each = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
         iterator_types = ["parallel"]}
#reversed = {indexing_maps = [affine_map<(i) -> (15 - i)>, affine_map<(i) -> (i)>],
             iterator_types = ["parallel"]}

func.func private @rand() -> i32
func.func private @print(i32)

func.func private @make() -> !T {
  %x = memref.alloc() : !T
  affine.for %i = 0 to 16 {
    %value = func.call @rand() : () -> i32
    affine.store %value, %x[%i] : !T
  }
  return %x : !T
}

func.func private @show(%x: !T) {
  affine.for %i = 0 to 16 {
    %value = affine.load %x[%i] : !T
    func.call @print(%value) : (i32) -> ()
  }
  return
}

// An index of 0 that the optimizer cannot know.
func.func private @zero() -> index {
  %value = call @rand() : () -> i32
  %c31 = arith.constant 31 : i32
  %sign = arith.shrui %value, %c31 : i32
  %index = arith.index_cast %sign : i32 to index
  return %index : index
}

// %c takes the slot of %a, and %d that of %b, on every iteration.
func.func @reused_slots() {
  affine.for %round = 0 to 3 {
    %a = func.call @make() : () -> !T
    %b = memref.alloc() : !T
    linalg.add ins(%a, %a : !T, !T) outs(%b : !T)
    %c = memref.alloc() : !T
    linalg.generic #reversed ins(%b : !T) outs(%c : !T) {
    ^bb0(%in: i32, %out: i32):
      linalg.yield %in : i32
    }
    %d = memref.alloc() : !T
    linalg.mul ins(%c, %c : !T, !T) outs(%d : !T)
    func.call @show(%d) : (!T) -> ()
  }
  return
}

// Each element is read through one view just after it is written through the
// other.
func.func @views_of_one_buffer() {
  %x = call @make() : () -> !T
  %y = call @make() : () -> !T
  %zero = call @zero() : () -> index
  %one = affine.apply affine_map<(i) -> (i + 1)>(%zero)
  %low = memref.subview %x[%zero] [15] [1] : !T to !Part
  %high = memref.subview %x[%one] [15] [1] : !T to !Part
  %other = memref.subview %y[%zero] [15] [1] : !T to !Part
  linalg.add ins(%low, %other : !Part, !Part) outs(%high : !Part)
  call @show(%x) : (!T) -> ()
  return
}

// Two indices into one buffer must still be allowed to meet.
func.func @indices_of_one_buffer() {
  %x = call @make() : () -> !T
  %y = call @make() : () -> !T
  %zero = call @zero() : () -> index
  affine.for %i = 0 to 16 {
    %value = affine.load %y[%i] : !T
    %square = arith.muli %value, %value : i32
    affine.store %value, %x[0] : !T
    memref.store %square, %x[%zero] : !T
    %again = affine.load %x[0] : !T
    affine.store %again, %y[%i] : !T
  }
  call @show(%y) : (!T) -> ()
  return
}

func.func @select() {
  %x = call @make() : () -> !T
  %y = call @make() : () -> !T
  %zero = call @zero() : () -> index
  %false = arith.index_cast %zero : index to i1
  %either = arith.select %false, %y, %x : !T
  %z = call @make() : () -> !T
  affine.for %i = 0 to 16 {
    %value = affine.load %either[15 - %i] : !T
    %more = affine.load %z[%i] : !T
    %sum = arith.addi %value, %more : i32
    affine.store %sum, %x[%i] : !T
  }
  call @show(%x) : (!T) -> ()
  return
}

func.func private @twice(%x: !T, %y: !T) attributes {llvm.bareptr} {
  linalg.generic #reversed ins(%x : !T) outs(%y : !T) {
  ^bb0(%in: i32, %out: i32):
    %sum = arith.addi %in, %out : i32
    linalg.yield %sum : i32
  }
  return
}

func.func @same_buffer_twice() {
  %x = call @make() : () -> !T
  %y = call @make() : () -> !T
  call @twice(%x, %y) : (!T, !T) -> ()
  call @twice(%y, %y) : (!T, !T) -> ()
  call @show(%y) : (!T) -> ()
  return
}

// %p and %q swap, while %r becomes the same buffer as %q.
func.func @loop_carried() {
  %x = call @make() : () -> !T
  %y = call @make() : () -> !T
  %z = call @make() : () -> !T
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %last:3 = scf.for %i = %c0 to %c5 step %c1
      iter_args(%p = %x, %q = %y, %r = %z) -> (!T, !T, !T) {
    linalg.add ins(%p, %p : !T, !T) outs(%q : !T)
    linalg.generic #reversed ins(%r : !T) outs(%q : !T) {
    ^bb0(%in: i32, %out: i32):
      %sum = arith.addi %in, %out : i32
      linalg.yield %sum : i32
    }
    %fresh = memref.alloc() : !T
    linalg.sub ins(%q, %p : !T, !T) outs(%fresh : !T)
    scf.yield %fresh, %p, %p : !T, !T, !T
  }
  call @show(%last#0) : (!T) -> ()
  return
}

// The size, offset and stride of %part reach the nest apart from its pointer.
func.func @dynamic_layout() {
  %x = call @make() : () -> !T
  %y = call @make() : () -> !T
  %zero = call @zero() : () -> index
  %false = arith.index_cast %zero : index to i1
  %even = memref.subview %x[2] [5] [2] : !T to memref<5xi32, strided<[2], offset: 2>>
  %odd = memref.subview %y[1] [4] [3] : !T to memref<4xi32, strided<[3], offset: 1>>
  %left = memref.cast %even : memref<5xi32, strided<[2], offset: 2>> to memref<?xi32, strided<[?], offset: ?>>
  %right = memref.cast %odd : memref<4xi32, strided<[3], offset: 1>> to memref<?xi32, strided<[?], offset: ?>>
  %part = arith.select %false, %left, %right : memref<?xi32, strided<[?], offset: ?>>
  %size = memref.dim %part, %zero : memref<?xi32, strided<[?], offset: ?>>
  %copy = memref.alloc(%size) : memref<?xi32>
  linalg.copy ins(%part : memref<?xi32, strided<[?], offset: ?>>) outs(%copy : memref<?xi32>)
  linalg.generic #each ins(%copy : memref<?xi32>) outs(%part : memref<?xi32, strided<[?], offset: ?>>) {
  ^bb0(%in: i32, %out: i32):
    %product = arith.muli %in, %out : i32
    linalg.yield %product : i32
  }
  call @show(%y) : (!T) -> ()
  return
}

func.func @main() {
  call @reused_slots() : () -> ()
  call @views_of_one_buffer() : () -> ()
  call @indices_of_one_buffer() : () -> ()
  call @select() : () -> ()
  call @same_buffer_twice() : () -> ()
  call @loop_carried() : () -> ()
  call @dynamic_layout() : () -> ()
  return
}
