// DEFINE: %{options} = arena-mode=add-arg
// DEFINE: %{plan} = %arena-opt %s -p 'builtin.module(arena-plan{io-in-arena %{options}})'
// RUN: %{plan} | FileCheck %s
// REDEFINE: %{options} = arena-mode=add-arg tiers=fast:32,slow:1K
// RUN: %{plan} | FileCheck %s --check-prefix=TIERS
// REDEFINE: %{options} = arena-mode=global
// RUN: not %{plan} 2>&1 | FileCheck %s --check-prefix=SHARED

// The state's bytes are not reused, although this function never touches them.
// CHECK: func.func @other(%{{.*}}: memref<96xi8> {arena.storage})
// TIERS: func.func @other(%{{.*}}: memref<32xi8> {arena.storage}, %{{.*}}: memref<64xi8> {arena.storage})
// SHARED: error: io-in-arena cannot keep argument 0 between calls
func.func @other(%state: memref<64xi8> {arena.state, arena.offset = 0 : i64}) {
  %zero = arith.constant 0 : i8
  %scratch = memref.alloc() : memref<32xi8>
  linalg.fill ins(%zero : i8) outs(%scratch : memref<32xi8>)
  return
}

// CHECK: func.func @read(%{{.*}}: memref<64xi8> {arena.storage})
// TIERS: func.func @read(%{{.*}}: memref<64xi8> {arena.storage})
func.func @read(%state: memref<64xi8> {arena.state, arena.offset = 0 : i64}) -> i8 {
  %c0 = arith.constant 0 : index
  %first = memref.load %state[%c0] : memref<64xi8>
  return %first : i8
}
