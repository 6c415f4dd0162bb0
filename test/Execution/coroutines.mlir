// A coroutine returns to its caller at each suspension, with its buffers in use.

// RUN: rm -rf %t && split-file %s %t
// RUN: %compare-runs 'builtin.module(async-to-async-runtime, arena-plan)' %t/instances.mlir %t/outlives.mlir \
// RUN:   --also 'builtin.module(async-to-async-runtime, arena-plan{arena-mode=global})' \
// RUN:   --also 'builtin.module(async-to-async-runtime, arena-plan{arena-mode=stack})'

//--- instances.mlir
// Tokens fix the order, so the result does not depend on timing: all three tasks fill, then all read.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %seen = memref.alloca() : memref<3xindex>
  %gate = async.runtime.create : !async.token
  %tasks = async.create_group %c3 : !async.group
  scf.for %i = %c0 to %c3 step %c1 {
    %filled = async.runtime.create : !async.token
    %task = async.execute {
      %own = memref.alloc() : memref<4xindex>
      memref.store %i, %own[%c1] : memref<4xindex>
      async.runtime.set_available %filled : !async.token
      async.await %gate : !async.token
      %back = memref.load %own[%c1] : memref<4xindex>
      memref.store %back, %seen[%i] : memref<3xindex>
      memref.dealloc %own : memref<4xindex>
      async.yield
    }
    %rank = async.add_to_group %task, %tasks : !async.token
    async.await %filled : !async.token
  }
  async.runtime.set_available %gate : !async.token
  async.await_all %tasks
  scf.for %i = %c0 to %c3 step %c1 {
    %value = memref.load %seen[%i] : memref<3xindex>
    vector.print %value : index
  }
  return
}

//--- outlives.mlir
// Tokens fix the order: the task fills, the caller fills, the task reads.
func.func @main() {
  %c0 = arith.constant 0 : index
  %v11 = arith.constant 11 : i32
  %v22 = arith.constant 22 : i32
  %filled = async.runtime.create : !async.token
  %gate = async.runtime.create : !async.token
  %task, %result = async.execute -> !async.value<i32> {
    %early = memref.alloc() : memref<16xi32>
    memref.store %v11, %early[%c0] : memref<16xi32>
    async.runtime.set_available %filled : !async.token
    async.await %gate : !async.token
    %back = memref.load %early[%c0] : memref<16xi32>
    memref.dealloc %early : memref<16xi32>
    async.yield %back : i32
  }
  async.await %filled : !async.token
  %late = memref.alloc() : memref<16xi32>
  memref.store %v22, %late[%c0] : memref<16xi32>
  async.runtime.set_available %gate : !async.token
  %theirs = async.await %result : !async.value<i32>
  %ours = memref.load %late[%c0] : memref<16xi32>
  memref.dealloc %late : memref<16xi32>
  vector.print %theirs : i32
  vector.print %ours : i32
  return
}
