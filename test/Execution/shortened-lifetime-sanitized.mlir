// REQUIRES: asan

// With one buffer, nothing reuses the bytes of a lifetime that ends too early.
// Only the sanitizer notices.

// RUN: not compare-runs %test-plugin 'builtin.module(test-shorten-lifetime)' %s \
// RUN:   --also 'builtin.module(test-shorten-lifetime{sanitize})' | FileCheck %s
// CHECK: : ok
// CHECK: {sanitize}): AddressSanitizer: use-after-poison

func.func @main() {
  %x = arith.constant 11 : i32
  %a = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  %first = memref.load %a[] : memref<i32>
  %last = memref.load %a[] : memref<i32>
  vector.print %last : i32
  return
}
