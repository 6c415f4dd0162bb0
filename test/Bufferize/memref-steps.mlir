// The steps after bufferization, one at a time.
// RUN: %arena-opt %s -p 'builtin.module(arena-copy-shared-results)' | FileCheck %s --check-prefix=SHARED
// RUN: %arena-opt %s -p 'builtin.module(arena-deliver-results)' | FileCheck %s --check-prefix=DELIVER
// RUN: %arena-opt %s -p 'builtin.module(arena-deallocate)' | FileCheck %s --check-prefix=FREE
// RUN: %arena-opt %s -p 'builtin.module(arena-lower-copies)' | FileCheck %s --check-prefix=COPY

!m = memref<4xf32>

// DELIVER: func private @twice(%{{.*}}: memref<4xf32>) {
func.func private @twice(%x: !m) -> (!m {arena.tensor}, !m {arena.tensor}) {
  return %x, %x : !m, !m
}

// SHARED:      %[[RESULTS:.*]]:2 = call @twice
// SHARED-NEXT: %[[OWN:.*]] = memref.alloc
// SHARED-NEXT: memref.copy %[[RESULTS]]#0, %[[OWN]]
// SHARED-NEXT: memref.copy %[[RESULTS]]#1, %[[OWN]]
// COPY:        linalg.copy
func.func @writes_one(%x: !m) {
  %0:2 = call @twice(%x) : (!m) -> (!m, !m)
  memref.copy %0#1, %0#0 : !m to !m
  return
}

func.func private @use(memref<?xf32>)

// FREE-LABEL: func @unbounded
// FREE:         %[[MADE:.*]] = memref.alloc(%{{.*}}) : memref
// FREE:         memref.alloc(%{{.*}}) : memref
// FREE:         memref.dealloc %[[MADE]]
// FREE-NEXT:    return
func.func @unbounded(%n: index) {
  %made = memref.alloc(%n) : memref<?xf32>
  %own = memref.alloc(%n) {bufferization.manual_deallocation} : memref<?xf32>
  call @use(%made) : (memref<?xf32>) -> ()
  call @use(%own) : (memref<?xf32>) -> ()
  return
}
