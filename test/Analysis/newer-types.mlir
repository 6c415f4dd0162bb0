// REQUIRES: mlir-22-or-later
// RUN: check-notes %plugin %s

// BYTES: %table 32 8
// BYTES: %tile 1024 64
func.func @alignment(%i: index) {
  %table = memref.alloc() : memref<4x!ptr.ptr<#ptr.generic_space>>
  %tile = memref.alloc() : memref<16x64xi8>
  %0 = amx.tile_load %tile[%i, %i] : memref<16x64xi8> into !amx.tile<16x64xi8>
  memref.dealloc %tile : memref<16x64xi8>
  return
}

// -----

// A barrier of the workgroup does not stop the rest of its cluster.
// OPTIONS: arena-mode=stack
// DISJOINT: %a %b
// SHARED: %b %c
// STAYS-ON-HEAP: workgroup-memory %cluster
!small = memref<4xi8, #nvvm.memory_space<shared>>
!large = memref<8xi8, #nvvm.memory_space<shared>>
gpu.module @kernels {
  gpu.func @shared(%i: index, %x: i8) kernel {
    %a = memref.alloc() : !small
    memref.store %x, %a[%i] : !small
    %b = memref.alloc() : !large
    memref.store %x, %b[%i] : !large
    gpu.barrier
    %c = memref.alloc() : !large
    memref.store %x, %c[%i] : !large
    %cluster = memref.alloc() : memref<8xi8, #nvvm.memory_space<shared_cluster>>
    gpu.return
  }
}
