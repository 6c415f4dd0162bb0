// MLIR's own bufferization gets each of these wrong, so the program checks itself.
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

// Each iteration starts from the same tensor.
func.func private @affine_loop(%one: i32, %two: i32) {
  %ones = call @fill(%one) : (i32) -> !t
  affine.for %i = 0 to 2 {
    %sum = linalg.add ins(%ones, %ones : !t, !t) outs(%ones : !t) -> !t
    func.call @expect(%sum, %i, %two) : (!t, index, i32) -> ()
  }
  return
}

// The result of a switch may be a constant.
func.func private @switch(%i: index, %one: i32, %two: i32) {
  %ones = arith.constant dense<1> : !t
  %chosen = scf.index_switch %i -> !t
  case 7 {
    %twos = func.call @fill(%two) : (i32) -> !t
    scf.yield %twos : !t
  }
  case 1 {
    scf.yield %ones : !t
  }
  default {
    %threes = arith.constant dense<3> : !t
    scf.yield %threes : !t
  }
  %updated = tensor.insert %two into %chosen[%i] : !t
  %c0 = arith.constant 0 : index
  call @expect(%updated, %c0, %one) : (!t, index, i32) -> ()
  call @expect(%updated, %i, %two) : (!t, index, i32) -> ()
  call @expect(%ones, %i, %one) : (!t, index, i32) -> ()
  return
}

// An argument is updated in one block, and read again in the next.
func.func private @branches(%x: !t, %i: index, %one: i32, %two: i32) {
  %skips = arith.cmpi eq, %one, %two : i32
  cf.cond_br %skips, ^exit, ^update
^update:
  %updated = tensor.insert %two into %x[%i] : !t
  call @expect(%updated, %i, %two) : (!t, index, i32) -> ()
  cf.br ^exit
^exit:
  call @expect(%x, %i, %one) : (!t, index, i32) -> ()
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  call @affine_loop(%one, %two) : (i32, i32) -> ()
  call @switch(%c1, %one, %two) : (index, i32, i32) -> ()
  %ones = call @fill(%one) : (i32) -> !t
  call @branches(%ones, %c1, %one, %two) : (!t, index, i32, i32) -> ()
  return
}
