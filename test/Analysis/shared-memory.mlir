// RUN: check-notes %plugin %s

// With no sign of a GPU, these are memories like any other.
// SHARED: %a %b
func.func @microcontroller() {
  %a = memref.alloc() : memref<8xi8, 3>
  %b = memref.alloc() : memref<8xi8, 3>
  %named = memref.alloc() : memref<8xi8, "shared">
  return
}

// -----

// STAYS-ON-HEAP: workgroup-memory %number %named %cluster %helper
func.func private @helper() {
  %helper = memref.alloc() : memref<8xi8, 3 : i32>
  return
}
func.func @kernel() attributes {gpu.kernel} {
  %number = memref.alloc() : memref<8xi8, 3>
  %named = memref.alloc() : memref<8xi8, "Shared">
  %cluster = memref.alloc() : memref<8xi8, 7>
  %private = memref.alloc() : memref<8xi8, 5>
  call @helper() : () -> ()
  return
}

// -----

// STAYS-ON-HEAP: workgroup-memory %a
func.func @by_its_ops() {
  %a = memref.alloc() : memref<8xi8, 3>
  rocdl.barrier
  return
}

// -----

// STAYS-ON-HEAP: workgroup-memory %a
func.func @by_an_intrinsic() {
  %a = memref.alloc() : memref<8xi8, 3>
  llvm.call_intrinsic "llvm.amdgcn.s.barrier"() : () -> ()
  return
}

// -----

// STAYS-ON-HEAP: workgroup-memory %a
module attributes {llvm.target_triple = "nvptx64-nvidia-cuda"} {
  func.func @by_its_target() {
    %a = memref.alloc() : memref<8xi8, 3>
    return
  }
}

// -----

// STAYS-ON-HEAP: workgroup-memory %a
func.func @by_its_mapping() {
  %a = memref.alloc() : memref<8xi8, 3>
  scf.forall (%i) in (8) {
  } {mapping = [#gpu.thread<x>]}
  return
}

// -----

// All the threads of a kernel would get the same global, or the same argument.
// OPTIONS: arena-mode=global
// STAYS-ON-HEAP: concurrent-function %a
func.func @kernel() attributes {gpu.kernel} {
  %a = memref.alloc() : memref<8xi8>
  return
}

// -----

// OPTIONS: arena-mode=add-arg
// STAYS-ON-HEAP: no-arena-argument %a
func.func @kernel() attributes {gpu.kernel} {
  %a = memref.alloc() : memref<8xi8>
  return
}
