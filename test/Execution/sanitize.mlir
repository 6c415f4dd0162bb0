// REQUIRES: asan
// RUN: rm -rf %t && split-file %s %t

// An overrun is reported in each mode, and each other kind of fault in one.
// RUN: not %compare-runs 'builtin.module(arena-plan{sanitize})' %t/overrun.mlir \
// RUN:   --also 'builtin.module(arena-plan{sanitize arena-mode=global})' --optimize \
// RUN:   --also 'builtin.module(arena-plan{sanitize arena-mode=stack addressing=typed})' \
// RUN:   --also 'builtin.module(arena-plan{sanitize arena-mode=add-arg})' | FileCheck %s --check-prefix=MODES
// MODES-COUNT-4: AddressSanitizer: use-after-poison
// RUN: not %compare-runs 'builtin.module(arena-plan{sanitize arena-mode=global})' \
// RUN:   %t/dynamic.mlir %t/freed.mlir %t/escaped.mlir | FileCheck %s --check-prefix=KINDS
// KINDS-COUNT-3: AddressSanitizer: use-after-poison

// RUN: not %arena-opt %t/taken.mlir -p 'builtin.module(arena-plan{sanitize})' 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: taken.mlir:1:1: error: sanitize needs '__asan_poison_memory_region' to be a func.func of type
// RUN: not %arena-opt %t/freed.mlir -p 'builtin.module(func.func(arena-plan{sanitize}))' 2>&1 | FileCheck %s --check-prefix=NESTED
// NESTED: error: invalid option 'sanitize': it adds a symbol

//--- overrun.mlir
func.func @main() {
  %c5 = arith.constant 5 : index
  %a = memref.alloc() : memref<5xi8>
  %x = memref.load %a[%c5] : memref<5xi8>
  vector.print %x : i8
  return
}

//--- dynamic.mlir
func.func @main() {
  %c5 = arith.constant 5 : index
  %a = memref.alloc(%c5) {arena.max_shape = 100} : memref<?xi8>
  %x = memref.load %a[%c5] : memref<?xi8>
  vector.print %x : i8
  return
}

//--- freed.mlir
func.func @main() {
  %x = arith.constant 1 : i8
  %a = memref.alloc() : memref<i8>
  memref.store %x, %a[] : memref<i8>
  memref.dealloc %a : memref<i8>
  %late = memref.load %a[] : memref<i8>
  vector.print %late : i8
  return
}

//--- escaped.mlir
func.func private @lend(%box: memref<memref<i8>>) {
  %a = memref.alloc() : memref<i8>
  memref.store %a, %box[] : memref<memref<i8>>
  memref.dealloc %a : memref<i8>
  return
}
func.func @main() {
  %x = arith.constant 1 : i8
  %box = memref.alloca() : memref<memref<i8>>
  call @lend(%box) : (memref<memref<i8>>) -> ()
  %b = memref.alloc() : memref<i8>
  memref.store %x, %b[] : memref<i8>
  %stale = memref.load %box[] : memref<memref<i8>>
  %late = memref.load %stale[] : memref<i8>
  memref.store %late, %b[] : memref<i8>
  vector.print %late : i8
  return
}

//--- taken.mlir
llvm.func @__asan_poison_memory_region(!llvm.ptr, i64)
