// RUN: check-notes %plugin %s

// An unknown op may keep its operands.
// STAYS-ON-HEAP: escapes %a
func.func @test() {
  %a = memref.alloc() : memref<8xi8>
  "npu.conv"(%a) : (memref<8xi8>) -> ()
  return
}

// -----

// One that borrows them is a use, and may rely on the alignment of malloc.
// DISJOINT: %a %b
// SHARED: %a %c
// BYTES: %a 8 16
func.func @test() {
  %a = memref.alloc() : memref<8xi8>
  %b = memref.alloc() : memref<8xi8>
  %c = memref.alloc() : memref<8xi8>
  "npu.conv"(%a, %b) {arena.borrows} : (memref<8xi8>, memref<8xi8>) -> ()
  "npu.conv"(%b, %c) {arena.borrows} : (memref<8xi8>, memref<8xi8>) -> ()
  return
}

// -----

// STAYS-ON-HEAP: escapes %a
func.func @test() {
  %a = memref.alloc() : memref<8xi8>
  "npu.conv"(%a) {arena.borrows = false} : (memref<8xi8>) -> ()
  return
}

// -----

// What it returns may be what it borrowed.
// DISJOINT: %a %t
func.func @test(%i: index, %x: i8) -> i8 {
  %a = memref.alloc() : memref<8xi8>
  %same = "npu.fill"(%a) {arena.borrows} : (memref<8xi8>) -> memref<8xi8>
  %t = memref.alloc() : memref<8xi8>
  memref.store %x, %t[%i] : memref<8xi8>
  %y = memref.load %same[%i] : memref<8xi8>
  return %y : i8
}

// -----

// So it may be freed under that name.
// STAYS-ON-HEAP: freed-with-foreign-buffer %a
func.func @test() {
  %a = memref.alloc() : memref<8xi8>
  %same = "npu.fill"(%a) {arena.borrows} : (memref<8xi8>) -> memref<8xi8>
  memref.dealloc %same : memref<8xi8>
  return
}

// -----

// The mark says nothing of when a region runs.
// STAYS-ON-HEAP: escapes %captured
// STAYS-ON-HEAP: concurrent-region %inner
func.func @test(%i: index, %x: i8) {
  %passed = memref.alloc() : memref<8xi8>
  %captured = memref.alloc() : memref<8xi8>
  "npu.launch"(%passed) ({
    %inner = memref.alloc() : memref<8xi8>
    memref.copy %inner, %captured : memref<8xi8> to memref<8xi8>
    "npu.end"() : () -> ()
  }) {arena.borrows} : (memref<8xi8>) -> ()
  return
}

// -----

// It holds on a declaration, on a call, and on a body that hides its uses.
// SHARED: %a %b
// SHARED: %a %c
// STAYS-ON-HEAP: escapes %d
func.func private @declared(memref<8xi8>) attributes {arena.borrows}
func.func private @unknown(memref<8xi8>)
func.func private @defined(%x: memref<8xi8>) attributes {arena.borrows} {
  "npu.conv"(%x) : (memref<8xi8>) -> ()
  return
}
func.func @test() {
  %a = memref.alloc() : memref<8xi8>
  call @declared(%a) : (memref<8xi8>) -> ()
  %b = memref.alloc() : memref<8xi8>
  call @unknown(%b) {arena.borrows} : (memref<8xi8>) -> ()
  %c = memref.alloc() : memref<8xi8>
  call @defined(%c) : (memref<8xi8>) -> ()
  %d = memref.alloc() : memref<8xi8>
  call @unknown(%d) : (memref<8xi8>) -> ()
  return
}

// -----

// It does not overrule what an op is known to do.
// STAYS-ON-HEAP: escapes %a %tag
func.func @test(%out: memref<8xi8>, %i: index) {
  %a = memref.alloc() : memref<8xi8>
  %tag = memref.alloc() : memref<1xi32>
  "memref.dma_start"(%a, %i, %out, %i, %i, %tag, %i) {arena.borrows}
    : (memref<8xi8>, index, memref<8xi8>, index, index, memref<1xi32>, index) -> ()
  return
}

// -----

// Declared effects count only in a dialect that is trusted.
// STAYS-ON-HEAP: escapes %a %b
func.func @test(%i: i32, %x: f32) -> f32 {
  %a = memref.alloc() : memref<8xf32>
  amdgpu.raw_buffer_store %x -> %a[%i] : f32 -> memref<8xf32>, i32
  %y = amdgpu.raw_buffer_load %a[%i] : memref<8xf32>, i32 -> f32
  %b = memref.alloc() : memref<8xf32>
  amdgpu.raw_buffer_store %y -> %b[%i] : f32 -> memref<8xf32>, i32
  return %y : f32
}

// -----

// OPTIONS: trust-effects=amdgpu
// SHARED: %a %b
func.func @test(%i: i32, %x: f32) -> f32 {
  %a = memref.alloc() : memref<8xf32>
  amdgpu.raw_buffer_store %x -> %a[%i] : f32 -> memref<8xf32>, i32
  %y = amdgpu.raw_buffer_load %a[%i] : memref<8xf32>, i32 -> f32
  %b = memref.alloc() : memref<8xf32>
  amdgpu.raw_buffer_store %y -> %b[%i] : f32 -> memref<8xf32>, i32
  return %y : f32
}

// -----

// Even there, an op that returns a token may still be at work.
// OPTIONS: trust-effects=gpu
// STAYS-ON-HEAP: escapes %a
func.func @test(%out: memref<8xi8>) {
  %a = memref.alloc() : memref<8xi8>
  %token = gpu.memcpy async %out, %a : memref<8xi8>, memref<8xi8>
  return
}

// -----

// A trusted allocation is planned if its memory space says where it lies.
// OPTIONS: trust-effects=gpu
// SHARED: %a %b
// STAYS-ON-HEAP: other-allocator %c
func.func @test(%i: index, %x: i8) {
  %a = gpu.alloc() : memref<8xi8, 1>
  memref.store %x, %a[%i] : memref<8xi8, 1>
  gpu.dealloc %a : memref<8xi8, 1>
  %b = gpu.alloc() : memref<8xi8, 1>
  memref.store %x, %b[%i] : memref<8xi8, 1>
  %c = gpu.alloc() : memref<8xi8>
  memref.store %x, %c[%i] : memref<8xi8>
  gpu.dealloc %c : memref<8xi8>
  return
}
