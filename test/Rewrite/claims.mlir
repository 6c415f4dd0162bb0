// REQUIRES: mlir-22-or-later
// RUN: %arena-opt %s -p 'builtin.module(arena-plan{arena-mode=arg})' \
// RUN:   | FileCheck %s --implicit-check-not=llvm.read --implicit-check-not=memory \
// RUN:     --implicit-check-not=noalias --implicit-check-not=speculatable --implicit-check-not=allockind

#none = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>

// CHECK-LABEL: @untouched(
// CHECK-SAME: llvm.noalias
// CHECK-SAME: llvm.readonly
// CHECK-SAME: llvm.readnone
func.func private @untouched(%x: memref<8xi8> {llvm.noalias, llvm.readonly}) attributes {llvm.readnone} {
  return
}

// CHECK-LABEL: @allocates(
// CHECK-SAME: llvm.nonnull
// CHECK-SAME: llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]
func.func private @allocates() -> (memref<8xi8> {llvm.noalias, llvm.nonnull}) attributes {
    llvm.linkage = #llvm.linkage<linkonce_odr>,
    passthrough = ["noinline", "speculatable", ["memory", "0"], ["allockind", "9"]]} {
  %a = memref.alloc() : memref<8xi8>
  return %a : memref<8xi8>
}

// CHECK-LABEL: @frees(
func.func private @frees(%x: memref<8xi8>) attributes {passthrough = [["allockind", "4"]]} {
  memref.dealloc %x : memref<8xi8>
  return
}

// CHECK-LABEL: @between(
func.func private @between() attributes {memory_effects = #none} {
  %a = call @allocates() {memory_effects = #none, res_attrs = [{llvm.noalias}]} : () -> memref<8xi8>
  call @untouched(%a) : (memref<8xi8>) -> ()
  call @frees(%a) : (memref<8xi8>) -> ()
  return
}

// CHECK-LABEL: @entry(
func.func @entry(%arena: memref<64xi8> {llvm.readnone}) attributes {llvm.readnone} {
  call @between() : () -> ()
  return
}

// CHECK-LABEL: @above(
func.func @above(%arena: memref<64xi8> {llvm.readonly}) attributes {llvm.readnone} {
  call @entry(%arena) {arg_attrs = [{llvm.readonly}]} : (memref<64xi8>) -> ()
  return
}
