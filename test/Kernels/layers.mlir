// RUN: %arena-opt %s -p 'builtin.module(arena-select-kernels{target-features=+dsp})' | FileCheck %s
// RUN: %if unsanitized %{ %python %S/Inputs/same-on-host.py %plugin %s %}

// With every release, the intrinsics are ones that LLVM compiles.
// DEFINE: %{features} =
// DEFINE: %{compile} = %arena-opt %s -p 'builtin.module(arena-select-kernels{target-features=%{features}}, \
// DEFINE:     arena-to-llvm{bare-pointers index-bitwidth=32})' | mlir-translate --mlir-to-llvmir \
// DEFINE:   | llc -mtriple=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55
// REDEFINE: %{features} = +dsp
// RUN: %{compile} | FileCheck %s --check-prefix=DSP
// DSP: smlad
// REDEFINE: %{features} = +dsp,+mve
// RUN: %{compile} | FileCheck %s --check-prefix=HELIUM
// HELIUM: vmlav

// RUN: %arena-opt %s -p 'builtin.module(arena-select-kernels{target-features=+sse2})' \
// RUN:   | FileCheck %s --check-prefix=HOST --implicit-check-not=arena_kernel
// HOST: func @test

// Weights go once they are laid out again. Of the
// sparse filters one is left, and the others' results are constants.
// CHECK-NOT: @weights
// CHECK:     memref.global "private" @variable
// CHECK-NOT: @sparse
memref.global "private" constant @weights : memref<6x4xi8> =
    dense<[[1, -2, 3, 4], [127, 6, -7, 8], [-127, 90, 0, 1], [2, -30, 44, 5], [9, 8, 7, 6], [-5, -4, -3, 100]]>
memref.global "private" @variable : memref<6x4xi8> = dense<3>
memref.global "private" constant @sparse : memref<3x12xi8> =
    dense<[[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]]>

#rows = affine_map<(row, channel) -> (row, channel)>
#layer = {indexing_maps = [#rows], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: func @test
func.func @test(%memory: memref<65536xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %weights = memref.get_global @weights : memref<6x4xi8>
  %x = memref.view %memory[%c1][] : memref<65536xi8> to memref<5x4xi8>

  // The output is transposed and a float, and needs a scalar from outside.
  // CHECK: call @arena_kernel
  %at0 = arith.constant 256 : index
  %floats = memref.view %memory[%at0][] : memref<65536xi8> to memref<6x5xf32>
  %byte = memref.load %memory[%c0] : memref<65536xi8>
  %scale = arith.sitofp %byte : i8 to f32
  linalg.generic {indexing_maps = [affine_map<(row, channel) -> (channel, row)>], iterator_types = ["parallel", "parallel"]}
      outs(%floats : memref<6x5xf32>) {
  ^bb0(%old: f32):
    %row = linalg.index 0 : index
    %channel = linalg.index 1 : index
    %total = scf.for %k = %c0 to %c4 step %c1 iter_args(%sum = %seven) -> i32 {
      %a = memref.load %x[%row, %k] : memref<5x4xi8>
      %b = memref.load %weights[%channel, %k] : memref<6x4xi8>
      %wide_a = arith.extsi %a : i8 to i32
      %wide_b = arith.extsi %b : i8 to i32
      %product = arith.muli %wide_a, %wide_b : i32
      %next = arith.addi %sum, %product : i32
      scf.yield %next : i32
    }
    %real = arith.sitofp %total : i32 to f32
    %scaled = arith.mulf %real, %scale : f32
    linalg.yield %scaled : f32
  }

  // A loop picks a tile of the weights, and the sums start at the output.
  // CHECK: scf.for
  // CHECK:   call @arena_kernel
  %at1 = arith.constant 512 : index
  %sums = memref.view %memory[%at1][] : memref<65536xi8> to memref<5x2xi32>
  scf.for %tile = %c0 to %c3 step %c1 {
    %first = affine.apply affine_map<(tile) -> (tile * 2)>(%tile)
    %part = memref.subview %weights[%first, 0] [2, 4] [1, 1] : memref<6x4xi8> to memref<2x4xi8, strided<[4, 1], offset: ?>>
    linalg.generic #layer outs(%sums : memref<5x2xi32>) {
    ^bb0(%old: i32):
      %row = linalg.index 0 : index
      %channel = linalg.index 1 : index
      %total = scf.for %k = %c0 to %c4 step %c1 iter_args(%sum = %old) -> i32 {
        %a = memref.load %x[%row, %k] : memref<5x4xi8>
        %b = memref.load %part[%channel, %k] : memref<2x4xi8, strided<[4, 1], offset: ?>>
        %wide_a = arith.extsi %a : i8 to i32
        %wide_b = arith.extsi %b : i8 to i32
        %product = arith.muli %wide_a, %wide_b : i32
        %next = arith.addi %sum, %product : i32
        scf.yield %next : i32
      }
      linalg.yield %total : i32
    }
  }

  // CHECK-COUNT-2: call @arena_kernel
  %at2 = arith.constant 768 : index
  %some = memref.view %memory[%at2][] : memref<65536xi8> to memref<5x3xi32>
  %long = memref.view %memory[%c3][] : memref<65536xi8> to memref<5x12xi8>
  %sparse = memref.get_global @sparse : memref<3x12xi8>
  linalg.generic #layer outs(%some : memref<5x3xi32>) {
  ^bb0(%old: i32):
    %row = linalg.index 0 : index
    %channel = linalg.index 1 : index
    %total = scf.for %k = %c0 to %c12 step %c1 iter_args(%sum = %seven) -> i32 {
      %a = memref.load %long[%row, %k] : memref<5x12xi8>
      %b = memref.load %sparse[%channel, %k] : memref<3x12xi8>
      %wide_a = arith.extsi %a : i8 to i32
      %wide_b = arith.extsi %b : i8 to i32
      %product = arith.muli %wide_a, %wide_b : i32
      %next = arith.addi %sum, %product : i32
      scf.yield %next : i32
    }
    linalg.yield %total : i32
  }

  // Weights that may change are not laid out.
  // CHECK-NOT: call
  // CHECK:     linalg.generic
  %at3 = arith.constant 1024 : index
  %plain = memref.view %memory[%at3][] : memref<65536xi8> to memref<5x6xi32>
  %variable = memref.get_global @variable : memref<6x4xi8>
  linalg.generic #layer outs(%plain : memref<5x6xi32>) {
  ^bb0(%old: i32):
    %row = linalg.index 0 : index
    %channel = linalg.index 1 : index
    %total = scf.for %k = %c0 to %c4 step %c1 iter_args(%sum = %zero) -> i32 {
      %a = memref.load %x[%row, %k] : memref<5x4xi8>
      %b = memref.load %variable[%channel, %k] : memref<6x4xi8>
      %wide_a = arith.extsi %a : i8 to i32
      %wide_b = arith.extsi %b : i8 to i32
      %product = arith.muli %wide_a, %wide_b : i32
      %next = arith.addi %sum, %product : i32
      scf.yield %next : i32
    }
    linalg.yield %total : i32
  }

  // Equal ops share a kernel.
  // CHECK: call @[[COPY:arena_kernel[_0-9]*]](
  // CHECK: call @[[COPY]](
  %at4 = arith.constant 2049 : index
  %at5 = arith.constant 3002 : index
  %once = memref.view %memory[%at4][] : memref<65536xi8> to memref<5x12xi8>
  %twice = memref.view %memory[%at5][] : memref<65536xi8> to memref<5x12xi8>
  linalg.copy ins(%long : memref<5x12xi8>) outs(%once : memref<5x12xi8>)
  linalg.copy ins(%once : memref<5x12xi8>) outs(%twice : memref<5x12xi8>)
  return
}

// The slices overlap, so they are not tiles. Nor are weights read past their end.
// CHECK-LABEL: func @not_tiles
// CHECK-NOT:   call
// CHECK:       return
memref.global "private" constant @short : memref<3x4xi8> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 8, 7, 6]]>
func.func @not_tiles(%x: memref<5x4xi8>, %y: memref<5x2xi32>, %z: memref<5x9xi32>, %first: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %short = memref.get_global @short : memref<3x4xi8>
  %part = memref.subview %short[%first, 0] [2, 4] [1, 1] : memref<3x4xi8> to memref<2x4xi8, strided<[4, 1], offset: ?>>
  linalg.generic #layer outs(%y : memref<5x2xi32>) {
  ^bb0(%old: i32):
    %row = linalg.index 0 : index
    %channel = linalg.index 1 : index
    %total = scf.for %k = %c0 to %c4 step %c1 iter_args(%sum = %old) -> i32 {
      %a = memref.load %x[%row, %k] : memref<5x4xi8>
      %b = memref.load %part[%channel, %k] : memref<2x4xi8, strided<[4, 1], offset: ?>>
      %wide_a = arith.extsi %a : i8 to i32
      %wide_b = arith.extsi %b : i8 to i32
      %product = arith.muli %wide_a, %wide_b : i32
      %next = arith.addi %sum, %product : i32
      scf.yield %next : i32
    }
    linalg.yield %total : i32
  }
  linalg.generic #layer outs(%z : memref<5x9xi32>) {
  ^bb0(%old: i32):
    %row = linalg.index 0 : index
    %channel = linalg.index 1 : index
    %total = scf.for %k = %c0 to %c4 step %c1 iter_args(%sum = %old) -> i32 {
      %a = memref.load %x[%row, %k] : memref<5x4xi8>
      %b = memref.load %short[%channel, %k] : memref<3x4xi8>
      %wide_a = arith.extsi %a : i8 to i32
      %wide_b = arith.extsi %b : i8 to i32
      %product = arith.muli %wide_a, %wide_b : i32
      %next = arith.addi %sum, %product : i32
      scf.yield %next : i32
    }
    linalg.yield %total : i32
  }
  return
}

// CHECK: memref.global "private" constant @arena_table{{.*}} : memref<3xi32> = dense<7>
// CHECK: memref.global "private" constant @arena_table{{.*}} = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]>
