// RUN: %arena-opt %s -split-input-file -verify-diagnostics -o /dev/null \
// RUN:   -p 'builtin.module(arena-analyze{arena-mode=global})'

module {
  // expected-remark @below {{arena 'arena': 2 allocations planned in 2 slots, 1 skipped; size 256 bytes, alignment 64, lower bound 256 (optimal); reuse saves 64 of 320 bytes}}
  func.func @one_each(%n: index, %x: f32) {
    // expected-remark-re @below {{planned: arena 'arena', offset 0, size 256, alignment 64, lifetime [{{[0-9]+}}, {{[0-9]+}})}}
    %a = memref.alloc() {alignment = 64} : memref<64xf32>
    linalg.fill ins(%x : f32) outs(%a : memref<64xf32>)
    // expected-remark @below {{planned: arena 'arena', offset 0, size 64,}}
    %b = memref.alloc() : memref<16xf32>
    linalg.fill ins(%x : f32) outs(%b : memref<16xf32>)
    // expected-remark-re @below {{stays on the heap [unbounded-size]: {{.*}}no known upper bound; {{.*}}arena.max_shape}}
    %c = memref.alloc(%n) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%c : memref<?xf32>)
    return
  }
}

// -----

// A callee's buffer has a slot for each call, and still one remark.
module {
  func.func private @callee(%x: f32) {
    // expected-remark-re @below {{planned in 6 slots: arena {{.*}}; and 2 more}}
    %a = memref.alloc() : memref<4xf32>
    linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
    return
  }
  // expected-remark @below {{1 allocation planned in 6 slots}}
  func.func @caller(%x: f32) {
    call @callee(%x) : (f32) -> ()
    call @callee(%x) : (f32) -> ()
    call @callee(%x) : (f32) -> ()
    call @callee(%x) : (f32) -> ()
    call @callee(%x) : (f32) -> ()
    call @callee(%x) : (f32) -> ()
    return
  }
}

// -----

// expected-remark @below {{0 allocations planned in 0 slots, 0 skipped; size 0 bytes}}
module {}
