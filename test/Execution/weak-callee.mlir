// The body that the linker takes writes an argument that the weak one ignores.

// RUN: %compare-runs 'builtin.module(arena-plan{arena-mode=global require-no-heap})' %s \
// RUN:   --also 'builtin.module(arena-plan{arena-mode=add-arg})'

func.func @hook(%workspace: memref<16xi32>) attributes {llvm.linkage = #llvm.linkage<weak>} {
  %own = memref.alloc() : memref<16xi32>
  memref.dealloc %own : memref<16xi32>
  return
}

func.func @hook.override(%workspace: memref<16xi32>) attributes {llvm.linkage = #llvm.linkage<weak>} {
  %ones = arith.constant -1 : i32
  linalg.fill ins(%ones : i32) outs(%workspace : memref<16xi32>)
  return
}

func.func @main() {
  %answer = arith.constant 42 : i32
  %state = memref.alloc() : memref<16xi32>
  %workspace = memref.alloc() : memref<16xi32>
  linalg.fill ins(%answer : i32) outs(%state : memref<16xi32>)
  call @hook(%workspace) : (memref<16xi32>) -> ()
  %kept = affine.load %state[5] : memref<16xi32>
  vector.print %kept : i32
  memref.dealloc %workspace : memref<16xi32>
  memref.dealloc %state : memref<16xi32>
  return
}
