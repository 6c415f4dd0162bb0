// All 32 bits of a rescaled value, which a layer would clamp to eight. The
// inputs are noise, and the least and the greatest number.
// RUN: %arena-opt %s -p 'builtin.module(arena-select-kernels{target-features=+v6m})' \
// RUN:   | FileCheck %s --implicit-check-not='to i64'
// RUN: %if unsanitized %{ %python %S/Inputs/same-on-host.py %plugin %s %}

// CHECK-LABEL: func @test
// CHECK:       call @arena_kernel

memref.global "private" constant @multipliers : memref<7xi32> =
    dense<[1073741824, 2147483647, 0, 1518500250, 77, 2147483647, 1073741824]>
memref.global "private" constant @shifts : memref<7xi32> = dense<[1, 0, 0, 7, 2, 31, 31]>

#each = affine_map<(row, channel) -> (row, channel)>
#channel = affine_map<(row, channel) -> (channel)>

func.func @test(%memory: memref<65536xi8>) {
  %c0 = arith.constant 0 : index
  %c28 = arith.constant 28 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %half = arith.constant 1073741824 : i64
  %bits = arith.constant 31 : i64
  %least = arith.constant -2147483648 : i32
  %greatest = arith.constant 2147483647 : i32
  %first = memref.view %memory[%c0][] : memref<65536xi8> to memref<7xi32>
  %second = memref.view %memory[%c28][] : memref<65536xi8> to memref<7xi32>
  linalg.fill ins(%least : i32) outs(%first : memref<7xi32>)
  linalg.fill ins(%greatest : i32) outs(%second : memref<7xi32>)

  %values = memref.view %memory[%c0][] : memref<65536xi8> to memref<2000x7xi32>
  %multipliers = memref.get_global @multipliers : memref<7xi32>
  %shifts = memref.get_global @shifts : memref<7xi32>
  linalg.generic {indexing_maps = [#channel, #channel, #each], iterator_types = ["parallel", "parallel"]}
      ins(%multipliers, %shifts : memref<7xi32>, memref<7xi32>) outs(%values : memref<2000x7xi32>) {
  ^bb0(%multiplier: i32, %shift: i32, %value: i32):
    %wide = arith.extsi %value : i32 to i64
    %factor = arith.extsi %multiplier : i32 to i64
    %product = arith.muli %wide, %factor : i64
    %rounded = arith.addi %product, %half : i64
    %high = arith.shrsi %rounded, %bits : i64
    %x = arith.trunci %high : i64 to i32
    %power = arith.shli %one, %shift : i32
    %mask = arith.subi %power, %one : i32
    %quotient = arith.shrsi %x, %shift : i32
    %remainder = arith.andi %x, %mask : i32
    %is_negative = arith.cmpi slt, %x, %zero : i32
    %sign = arith.extui %is_negative : i1 to i32
    %middle = arith.shrsi %mask, %one : i32
    %threshold = arith.addi %sign, %middle : i32
    %is_above = arith.cmpi sgt, %remainder, %threshold : i32
    %carry = arith.extui %is_above : i1 to i32
    %result = arith.addi %quotient, %carry : i32
    linalg.yield %result : i32
  }
  return
}
