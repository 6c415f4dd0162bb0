// Slots of indices are sized for the data layout, so the lowering has to follow it.
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=global},arena-to-llvm)' | FileCheck %s
// CHECK:     llvm.mlir.global {{.*}}@arena{{.*}}!llvm.array<64 x i8>
// CHECK-NOT: llvm.store {{.*}} : i64
// CHECK:     llvm.store {{.*}} : i32
// CHECK-NOT: llvm.store {{.*}} : i64

// RUN: not %arena-opt %s -p 'builtin.module(arena-to-llvm{index-bitwidth=64})' 2>&1 | FileCheck %s --check-prefix=WIDER
// WIDER: index-width.mlir:{{.*}}: error: index-bitwidth=64 is wider than the 32 bits of the data layout

module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %rows = memref.alloc() : memref<8xindex>
    %columns = memref.alloc() : memref<8xindex>
    affine.for %i = 0 to 8 {
      affine.store %c1, %rows[%i] : memref<8xindex>
      affine.store %c2, %columns[%i] : memref<8xindex>
    }
    %total = affine.for %i = 0 to 8 iter_args(%sum = %c0) -> index {
      %row = affine.load %rows[%i] : memref<8xindex>
      %column = affine.load %columns[%i] : memref<8xindex>
      %both = arith.addi %row, %column : index
      %next = arith.addi %sum, %both : index
      affine.yield %next : index
    }
    memref.dealloc %rows : memref<8xindex>
    memref.dealloc %columns : memref<8xindex>
    %result = arith.index_cast %total : index to i32
    return %result : i32
  }
}
