// Uncommon layers get kernels that take little flash and stack.
// RUN: %python -c "print(open(r'%s').read().replace('LONG' + '-FORMULA', ''.join( \
// RUN:     f'\n%%x{i + 1} = arith.xori %%x{i}, %%position : i32' for i in range(301))))" > %t.mlir
// RUN: %arena-opt %t.mlir -p 'builtin.module(arena-select-kernels{target-features=+dsp})' | FileCheck %s
// RUN: %if unsanitized %{ %python %S/Inputs/same-on-host.py %plugin %t.mlir %}

// LLVM's vectorizer would gather the taps, and spill a vector of offsets for each.
// RUN: %arena-opt %t.mlir -p 'builtin.module(arena-select-kernels{target-features=+mve}, \
// RUN:     arena-to-llvm{bare-pointers index-bitwidth=32})' | mlir-translate --mlir-to-llvmir \
// RUN:   | opt -O2 -S -mtriple=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 \
// RUN:   | FileCheck %s --check-prefix=HELIUM --implicit-check-not=gather
// HELIUM: define {{.*}} @arena_kernel

// A loop picks rows of a constant that is added. The weights are there once, and not for each row.
// CHECK: memref.global "private" constant @positions
// CHECK: scf.for
// CHECK:   call @arena_kernel
// CHECK: memref.global "private" constant @arena_table{{.*}} : memref<90xi8>
memref.global "private" constant @weights : memref<2x45xi8> = dense<3>
memref.global "private" constant @positions : memref<3x2xi32> = dense<[[1, 2], [30, 40], [500, 600]]>

#each = affine_map<(pixel, channel) -> (pixel, channel)>
#channel = affine_map<(pixel, channel) -> (channel)>

func.func @test(%memory: memref<65536xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c45 = arith.constant 45 : index
  %c512 = arith.constant 512 : index
  %weights = memref.get_global @weights : memref<2x45xi8>
  %positions = memref.get_global @positions : memref<3x2xi32>
  %x = memref.view %memory[%c0][] : memref<65536xi8> to memref<45x4xi8>
  %y = memref.view %memory[%c512][] : memref<65536xi8> to memref<4x2xi32>
  scf.for %row = %c0 to %c3 step %c1 {
    %part = memref.subview %positions[%row, 0] [1, 2] [1, 1] : memref<3x2xi32> to memref<2xi32, strided<[1], offset: ?>>
    linalg.generic {indexing_maps = [#channel, #each], iterator_types = ["parallel", "parallel"]}
        ins(%part : memref<2xi32, strided<[1], offset: ?>>) outs(%y : memref<4x2xi32>) {
    ^bb0(%position: i32, %old: i32):
      %pixel = linalg.index 0 : index
      %channel = linalg.index 1 : index
      %x0 = scf.for %k = %c0 to %c45 step %c1 iter_args(%sum = %old) -> i32 {
        %a = memref.load %x[%k, %pixel] : memref<45x4xi8>
        %b = memref.load %weights[%channel, %k] : memref<2x45xi8>
        %wide_a = arith.extsi %a : i8 to i32
        %wide_b = arith.extsi %b : i8 to i32
        %product = arith.muli %wide_a, %wide_b : i32
        %next = arith.addi %sum, %product : i32
        scf.yield %next : i32
      }
      // As many ops as four fused additions have: LONG-FORMULA
      linalg.yield %x301 : i32
    }
  }
  return
}
