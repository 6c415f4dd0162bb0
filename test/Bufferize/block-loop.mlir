// MLIR's own bufferization gets this wrong, so the program checks itself.
// REQUIRES: mlir-20-or-later
// RUN: %compare-runs 'builtin.module(arena-pipeline{arena-mode=global require-no-heap poison})' %s \
// RUN:   --baseline 'builtin.module(arena-pipeline{arena-mode=stack shrink=false})'

!t = tensor<4xi32>

func.func private @expect(%x: !t, %i: index, %wanted: i32) {
  %found = tensor.extract %x[%i] : !t
  %same = arith.cmpi eq, %found, %wanted : i32
  cf.assert %same, "wrong value"
  return
}

func.func private @fill(%value: i32) -> !t {
  %0 = tensor.splat %value : !t
  return %0 : !t
}

// A loop of blocks carries the old tensor beside the new one.
func.func private @blocks(%end: index, %one: i32, %two: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = call @fill(%two) : (i32) -> !t
  %second = call @fill(%one) : (i32) -> !t
  cf.br ^head(%c0, %first, %second : index, !t, !t)
^head(%i: index, %old: !t, %new: !t):
  %more = arith.cmpi ult, %i, %end : index
  cf.cond_br %more, ^body, ^exit
^body:
  %updated = tensor.insert %two into %new[%i] : !t
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next, %new, %updated : index, !t, !t)
^exit:
  call @expect(%old, %c0, %one) : (!t, index, i32) -> ()
  call @expect(%new, %c0, %two) : (!t, index, i32) -> ()
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  call @blocks(%c1, %one, %two) : (index, i32, i32) -> ()
  return
}
