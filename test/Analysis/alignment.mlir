// RUN: check-notes %plugin %s

// BYTES: %scalar 20 4
// BYTES: %pair 20 8
// BYTES: %wide 68 16
// BYTES: %transfer 20 16
// BYTES: %carried 20 16
// BYTES: %hinted 20 32
// BYTES: %library 20 16
func.func @accesses(%i: index, %x: f32) {
  %scalar = memref.alloc() : memref<5xf32>
  memref.store %x, %scalar[%i] : memref<5xf32>
  %pair = memref.alloc() : memref<5xf32>
  %0 = affine.vector_load %pair[0] : memref<5xf32>, vector<2xf32>
  // The heap gave no more than 16.
  %wide = memref.alloc() : memref<17xf32>
  %1 = vector.load %wide[%i] : memref<17xf32>, vector<16xf32>
  %transfer = memref.alloc() : memref<5xf32>
  %view = memref.cast %transfer : memref<5xf32> to memref<?xf32>
  %2 = vector.transfer_read %view[%i], %x : memref<?xf32>, vector<4xf32>
  %carried = memref.alloc() : memref<5xf32>
  %last = scf.for %k = %i to %i step %i iter_args(%same = %carried) -> memref<5xf32> {
    scf.yield %same : memref<5xf32>
  }
  vector.store %2, %last[%i] : memref<5xf32>, vector<4xf32>
  %hinted = memref.alloc() : memref<5xf32>
  "other.region"() ({
    memref.store %x, %hinted[%i] {alignment = 32} : memref<5xf32>
  }) : () -> ()
  memref.dealloc %hinted : memref<5xf32>
  %library = memref.alloc() : memref<5xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], library_call = "fill"}
      outs(%library : memref<5xf32>) {
  ^body(%old: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

// BYTES: %defined 3 32
// BYTES: %declared 3 64
// BYTES: %atCall 3 128
// BYTES: %returned 3 256
// BYTES: %received 3 512
func.func private @defined(%x: memref<3xi8> {llvm.align = 32}) { return }
func.func private @declared(memref<3xi8> {llvm.align = 64})
func.func private @forward(%x: memref<3xi8>) -> memref<3xi8> {
  return %x : memref<3xi8>
}
func.func private @through(%x: memref<3xi8>) {
  call @defined(%x) : (memref<3xi8>) -> ()
  return
}
func.func private @make() -> (memref<3xi8> {llvm.align = 256}) {
  %returned = memref.alloc() : memref<3xi8>
  return %returned : memref<3xi8>
}
func.func @calls() {
  %defined = memref.alloc() : memref<3xi8>
  call @through(%defined) : (memref<3xi8>) -> ()
  %declared = memref.alloc() : memref<3xi8>
  call @declared(%declared) : (memref<3xi8>) -> ()
  memref.dealloc %declared : memref<3xi8>
  %atCall = memref.alloc() : memref<3xi8>
  call @through(%atCall) {arg_attrs = [{llvm.align = 128}]} : (memref<3xi8>) -> ()
  %0 = call @make() : () -> memref<3xi8>
  %received = memref.alloc() : memref<3xi8>
  %1 = call @forward(%received) {res_attrs = [{llvm.align = 512}]} : (memref<3xi8>) -> memref<3xi8>
  return
}

// -----

// OPTIONS: addressing=typed
// BYTES: %unseen 68 4
// BYTES: %seen 68 64
func.func @typed(%i: index, %x: f32) {
  %unseen = memref.alloc() {alignment = 64} : memref<17xf32>
  memref.store %x, %unseen[%i] : memref<17xf32>
  %seen = memref.alloc() {alignment = 64} : memref<17xf32>
  %view = memref.cast %seen : memref<17xf32> to memref<?xf32>
  %0 = vector.load %view[%i] : memref<?xf32>, vector<16xf32>
  return
}

// -----

// OPTIONS: arena-mode=stack
// BYTES: %tile 512 32
// BYTES: %swizzled 8192 1024
!tile = memref<16x16xf16, #gpu.address_space<workgroup>>
!rows = memref<64x64xf16, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !rows, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
gpu.module @kernels {
  gpu.func @matrices(%i: index, %map: !map) kernel {
    %tile = memref.alloc() : !tile
    %0 = gpu.subgroup_mma_load_matrix %tile[%i, %i] {leadDimension = 16 : index}
        : !tile -> !gpu.mma_matrix<16x16xf16, "COp">
    %swizzled = memref.alloc() : !rows
    nvgpu.tma.async.store %swizzled to %map[%i, %i] : !rows -> !map
    memref.dealloc %swizzled : !rows
    gpu.return
  }
}
