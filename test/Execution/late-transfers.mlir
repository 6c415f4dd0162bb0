// Tiles go out through transfers that are awaited an iteration later. To
// run, each transfer is carried out as late as it may be: at its wait.
// REQUIRES: mlir-20-or-later

// DEFINE: %{run} = sed -E -f %S/Inputs/late-transfers.sed \
// DEFINE:   | %arena-opt -p 'builtin.module(arena-to-llvm)' \
// DEFINE:   | mlir-runner --entry-point-result=i32 | FileCheck %s
// RUN: mlir-opt %s | %{run}
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=global require-no-heap poison})' | %{run}
// RUN: %arena-opt %s -p 'builtin.module(convert-scf-to-cf,arena-plan{require-no-heap poison})' | %{run}

// A transfer adds to its target here, so the total is twice the sum of 1 to 6.
// CHECK: {{^}}42{{$}}

!tile = memref<4xi32>
!tag = memref<1xi32>

memref.global "private" @sources : memref<16x!tile> = uninitialized
memref.global "private" @targets : memref<16x!tile> = uninitialized
memref.global "private" @started : memref<i32> = dense<0>

func.func @start(%from: !tile, %to: !tile, %tag: !tag) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %started = memref.get_global @started : memref<i32>
  %sources = memref.get_global @sources : memref<16x!tile>
  %targets = memref.get_global @targets : memref<16x!tile>
  %number = memref.load %started[] : memref<i32>
  %next = arith.addi %number, %one : i32
  memref.store %next, %started[] : memref<i32>
  memref.store %number, %tag[%c0] : !tag
  %entry = arith.index_cast %number : i32 to index
  memref.store %from, %sources[%entry] : memref<16x!tile>
  memref.store %to, %targets[%entry] : memref<16x!tile>
  return
}

func.func @wait(%tag: !tag) {
  %c0 = arith.constant 0 : index
  %sources = memref.get_global @sources : memref<16x!tile>
  %targets = memref.get_global @targets : memref<16x!tile>
  %number = memref.load %tag[%c0] : !tag
  %entry = arith.index_cast %number : i32 to index
  %from = memref.load %sources[%entry] : memref<16x!tile>
  %to = memref.load %targets[%entry] : memref<16x!tile>
  linalg.add ins(%from, %to : !tile, !tile) outs(%to : !tile)
  return
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i32
  %total = memref.alloc() : !tile
  %first = memref.alloc() : !tile
  %firstTag = memref.alloc() : !tag
  linalg.fill ins(%zero : i32) outs(%total : !tile)
  linalg.fill ins(%zero : i32) outs(%first : !tile)
  memref.dma_start %first[%c0], %total[%c0], %c4, %firstTag[%c0] : !tile, !tile, !tag
  %last:2 = scf.for %i = %c1 to %c7 step %c1 iter_args(%old = %first, %oldTag = %firstTag) -> (!tile, !tag) {
    %value = arith.index_cast %i : index to i32
    %scratch = memref.alloc() : !tile
    linalg.fill ins(%value : i32) outs(%scratch : !tile)
    %new = memref.alloc() : !tile
    %newTag = memref.alloc() : !tag
    linalg.add ins(%scratch, %scratch : !tile, !tile) outs(%new : !tile)
    memref.dma_start %new[%c0], %total[%c0], %c4, %newTag[%c0] : !tile, !tile, !tag
    memref.dma_wait %oldTag[%c0], %c4 : !tag
    scf.yield %new, %newTag : !tile, !tag
  }
  %late = memref.alloc() : !tile
  linalg.fill ins(%zero : i32) outs(%late : !tile)
  memref.dma_wait %last#1[%c0], %c4 : !tag
  %sum = memref.load %total[%c1] : !tile
  return %sum : i32
}
