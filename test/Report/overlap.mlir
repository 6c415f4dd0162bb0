// What each report says of an output that overwrites its input.
// DEFINE: %{plan} = %arena-opt %s -o /dev/null -p 'builtin.module(arena-analyze{arena-mode=global io-in-arena
// RUN: %{plan} report=-})' 2> %t | FileCheck %s --check-prefix=JSON
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: %{plan} header=-})' 2> /dev/null | FileCheck %s --check-prefix=HEADER
// RUN: not %{plan} budget=1300})' 2>&1 | FileCheck %s --check-prefix=ERROR

// The sanitizer needs gaps.
// RUN: %arena-opt %s -o /dev/null -p 'builtin.module(arena-plan{arena-mode=global io-in-arena sanitize report=-})' | not grep overlaps

// The peak is 1,024 + 1,024 + 256 bytes, less the 896 that two of them share.
// JSON:      "size": 1408
// JSON:      "lower_bound": 1408
// JSON:      "peak": {
// JSON-NEXT:   "size": 1408
// JSON:      "buffers": [
// JSON:      {"name":"input"
// JSON-NEXT: {"name":"bias"
// JSON-NEXT: {"name":"output"
// JSON:      "overlaps": [
// JSON-NEXT: {"producer":2,"consumed":0,"lead":128,"shared":896}
// JSON-NEXT: ]

// REMARK: size 1408 bytes, {{.*}} (optimal); reuse saves 896 of 2304 bytes, with 1 overlap

// HEADER: Argument 0 of 'add': an input.
// HEADER-NEXT: An output overwrites it.
// HEADER: Argument 1 of 'add': an input. */

// ERROR: needs 1408 bytes, {{.*}} the lower bound of 1408 proves
// ERROR: live at the peak: 1024 bytes for 'output' {{.*}}, which shares 896 with 'input'

!rows = memref<8x32xf32>
!row = memref<32xf32, strided<[1], offset: ?>>
func.func @add(%input: !rows loc("input"), %bias: memref<64xf32> loc("bias"),
               %output: !rows {bufferize.result} loc("output")) {
  %half = memref.subview %bias[0] [32] [1] : memref<64xf32> to memref<32xf32, strided<[1]>>
  affine.for %i = 0 to 8 {
    %from = memref.subview %input[%i, 0] [1, 32] [1, 1] : !rows to !row
    %to = memref.subview %output[%i, 0] [1, 32] [1, 1] : !rows to !row
    linalg.add ins(%from, %half : !row, memref<32xf32, strided<[1]>>) outs(%to : !row)
  }
  return
}
