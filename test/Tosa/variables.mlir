// Before MLIR 21, the names of the accesses had a dot.
// RUN: sed 's/tosa\.variable_/tosa.variable%if mlir-21-or-later %{_%} %else %{.%}/' %s > %t.mlir
// RUN: bash %S/Inputs/run.sh %plugin %t.mlir %t | FileCheck %s --match-full-lines

tosa.variable @older = dense<[1, 10]> : tensor<2xi32>
// Without a value, it starts at zero.
tosa.variable @newer : tensor<2xi32>

func.func private @print(%x: tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = tensor.extract %x[%c0] : tensor<2xi32>
  %second = tensor.extract %x[%c1] : tensor<2xi32>
  vector.print %first : i32 punctuation <comma>
  vector.print %second : i32
  return
}

// What was read keeps its value when the variable is written.
func.func private @step() -> tensor<2xi32> {
  %older = tosa.variable_read @older : tensor<2xi32>
  %newer = tosa.variable_read @newer : tensor<2xi32>
  tosa.variable_write @older, %newer : tensor<2xi32>
  %sum = tosa.add %older, %newer : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  tosa.variable_write @newer, %sum : tensor<2xi32>
  return %older : tensor<2xi32>
}

func.func private @clear_if(%condition: tensor<i1>) -> tensor<2xi32> {
  %before = tosa.variable_read @newer : tensor<2xi32>
  %bit = tensor.extract %condition[] : tensor<i1>
  scf.if %bit {
    %zeros = arith.constant dense<0> : tensor<2xi32>
    tosa.variable_write @newer, %zeros : tensor<2xi32>
  }
  return %before : tensor<2xi32>
}

func.func @test() {
  // CHECK:      1, 10
  // CHECK-NEXT: 0, 0
  // CHECK-NEXT: 1, 10
  // CHECK-NEXT: 1, 10
  // CHECK-NEXT: 2, 20
  // CHECK-NEXT: 3, 30
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %call = %c0 to %c6 step %c1 {
    %result = func.call @step() : () -> tensor<2xi32>
    func.call @print(%result) : (tensor<2xi32>) -> ()
  }

  // CHECK-NEXT: 8, 80
  // CHECK-NEXT: 0, 0
  %true = arith.constant dense<true> : tensor<i1>
  %before = func.call @clear_if(%true) : (tensor<i1>) -> tensor<2xi32>
  func.call @print(%before) : (tensor<2xi32>) -> ()
  %after = tosa.variable_read @newer : tensor<2xi32>
  func.call @print(%after) : (tensor<2xi32>) -> ()
  return
}
