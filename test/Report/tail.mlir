// RUN: %arena-opt %s -o /dev/null -p 'builtin.module(arena-analyze)' 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=add-arg tail=true report=%t.json header=%t.h})' | FileCheck %s
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// RUN: FileCheck %s --check-prefix=HEADER < %t.h
// RUN: echo 'int main(void) { return 0; }' | %c99 -include %t.h -include %t.h -fsyntax-only -x c -

func.func @f(%x: memref<?x8xf32>, %n: i32, %data: memref<index>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = memref.dim %x, %c0 : memref<?x8xf32>
  %columns = arith.index_cast %n : i32 to index
  %loaded = memref.load %data[] : memref<index>
  %fixed = memref.alloc() : memref<4xf32> loc("fixed")
  %a = memref.alloc(%rows) : memref<?xf32> loc("<b>rows")
  %b = memref.alloc(%rows, %columns) : memref<?x?xf32> loc("table")
  %c = memref.alloc(%loaded) : memref<?xf32> loc("found")
  linalg.fill ins(%zero : f32) outs(%fixed : memref<4xf32>)
  linalg.fill ins(%zero : f32) outs(%a : memref<?xf32>)
  linalg.fill ins(%zero : f32) outs(%b : memref<?x?xf32>)
  linalg.fill ins(%zero : f32) outs(%c : memref<?xf32>)
  return
}

// REMARK: "fixed"): planned: arena 'arena', offset 0, size 16
// REMARK: "<b>rows"): planned: arena 'arena', in the tail, size 4 * arg0_dim0,
// REMARK: "table"): planned: arena 'arena', in the tail, size 4 * arg0_dim0 * arg1,
// REMARK: "found"): allocation stays on the heap [data-dependent-size]
// REMARK: with the 2 slots of its tail, size max(16 + 4 * arg0_dim0, 16 + 4 * arg0_dim0 * arg1)

// CHECK:      func.func @arena_size(%{{.*}}: index, %{{.*}}: index) -> index
// CHECK:      func.func @f(%[[ARENA:.*]]: memref<?xi8> {arena.storage},
// CHECK:      cf.assert %{{.*}}, "the arena is too small: it needs what arena_size returns"
// CHECK:      %[[START:.*]] = arith.constant 16 : index
// CHECK-NEXT: memref.view %[[ARENA]][%[[START]]]

// JSON:      "tail": {
// JSON-NEXT:   "offset": 16,
// JSON-NEXT:   "arena_size": "max(16 + 4 * arg0_dim0, 16 + 4 * arg0_dim0 * arg1)",
// JSON-NEXT:   "size_function": "arena_size",
// JSON:        {"name":"arg0_dim0","argument":0,"dimension":0},
// JSON-NEXT:   {"name":"arg1","argument":1}
// JSON:        "example_value": 64,
// JSON-NEXT:   "example_arena_size": 16400,
// JSON:        {"name":"<b>rows",{{.*}}"offset":16,"size":256,{{.*}}"formula":"4 * arg0_dim0"},
// JSON-NEXT:   {"name":"table",{{.*}}"offset":16,"size":16384,{{.*}}"formula":"4 * arg0_dim0 * arg1"}

// HEADER: #define ARENA_SIZE 16
// HEADER: size_t arena_size(ptrdiff_t arg0_dim0, ptrdiff_t arg1);
