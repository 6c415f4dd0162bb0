// What could make a tail too small, or far too large, stays on the heap.
// RUN: %arena-opt %s -o /dev/null -p 'builtin.module(arena-analyze)' 2>&1 | FileCheck %s

// A second computation need not give the same bits.
// CHECK: "fast"): allocation stays on the heap [data-dependent-size]
// CHECK: "power"): allocation stays on the heap [data-dependent-size]
// CHECK: "exact"): planned
func.func @floats(%n: i32, %m: i32) {
  %x = arith.sitofp %n : i32 to f32
  %y = arith.sitofp %m : i32 to f32
  %fast = arith.divf %x, %y fastmath<fast> : f32
  %fast_integer = arith.fptosi %fast : f32 to i64
  %fast_size = arith.index_cast %fast_integer : i64 to index
  %fast_buffer = memref.alloc(%fast_size) : memref<?xf32> loc("fast")
  linalg.fill ins(%x : f32) outs(%fast_buffer : memref<?xf32>)
  %power = math.powf %x, %y : f32
  %power_integer = arith.fptosi %power : f32 to i64
  %power_size = arith.index_cast %power_integer : i64 to index
  %power_buffer = memref.alloc(%power_size) : memref<?xf32> loc("power")
  linalg.fill ins(%x : f32) outs(%power_buffer : memref<?xf32>)
  %exact = arith.divf %x, %y : f32
  %exact_integer = arith.fptosi %exact : f32 to i64
  %exact_size = arith.index_cast %exact_integer : i64 to index
  %exact_buffer = memref.alloc(%exact_size) : memref<?xf32> loc("exact")
  linalg.fill ins(%x : f32) outs(%exact_buffer : memref<?xf32>)
  return
}

// CHECK: "limited"): allocation stays on the heap [data-dependent-size]
// CHECK: "turned"): allocation stays on the heap [data-dependent-size]
func.func @data(%n: index, %m: index, %data: memref<index>, %x: f32) {
  %loaded = memref.load %data[] : memref<index>
  %least = arith.minsi %loaded, %n : index
  %a = memref.alloc(%least) : memref<?xf32> loc("limited")
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  %turn = arith.cmpi eq, %loaded, %n : index
  %rows = arith.select %turn, %n, %m : index
  %columns = arith.select %turn, %m, %n : index
  %b = memref.alloc(%rows, %columns) : memref<?x?xf32> loc("turned")
  linalg.fill ins(%x : f32) outs(%b : memref<?x?xf32>)
  return
}

// Each level would hold the bytes that only one needs at a time.
// CHECK: "recursive"): allocation stays on the heap [unbounded-size]
func.func @recursive(%n: index, %again: i1, %x: f32) {
  scf.if %again {
    %stop = arith.constant false
    func.call @recursive(%n, %stop, %x) : (index, i1, f32) -> ()
  }
  %a = memref.alloc(%n) : memref<?xf32> loc("recursive")
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  return
}

// But a bound that is only inferred does not keep a buffer out of a tail over the same variable.
// CHECK: "before"): planned: {{.*}} in the tail, size 4 * arg0,
// CHECK: "after"): planned: {{.*}} in the tail, size 4 * arg0 * arg0,
// CHECK: "other"): planned: {{.*}} offset 0, size 2048,
func.func @asserted(%n: index, %m: index, %x: f32) {
  %limit = arith.constant 512 : index
  %a = memref.alloc(%n) : memref<?xf32> loc("before")
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  %fits = arith.cmpi ule, %n, %limit : index
  cf.assert %fits, "too long"
  %b = memref.alloc(%n, %n) : memref<?x?xf32> loc("after")
  linalg.fill ins(%x : f32) outs(%b : memref<?x?xf32>)
  %least = arith.minui %m, %limit : index
  %c = memref.alloc(%least) : memref<?xf32> loc("other")
  linalg.fill ins(%x : f32) outs(%c : memref<?xf32>)
  return
}
