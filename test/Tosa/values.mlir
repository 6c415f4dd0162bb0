// Values that MLIR's folds and conversions get wrong.
// REQUIRES: mlir-21-or-later
// RUN: %run | FileCheck %s --match-full-lines

func.func private @print(%x: tensor<1xf32>) {
  %c0 = arith.constant 0 : index
  %value = tensor.extract %x[%c0] : tensor<1xf32>
  vector.print %value : f32
  return
}

func.func @test() {
  %zero8 = arith.constant dense<0> : tensor<1xi8>

  // CHECK: 1
  %quarter = arith.constant dense<0.25> : tensor<1xf32>
  %true = tosa.cast %quarter : (tensor<1xf32>) -> tensor<1xi1>
  %one = tosa.cast %true : (tensor<1xi1>) -> tensor<1xf32>
  call @print(%one) : (tensor<1xf32>) -> ()

  // Negation saturates.
  // CHECK-NEXT: -127
  %least = arith.constant dense<-128> : tensor<1xi8>
  %once = tosa.negate %least, %zero8, %zero8 : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %twice = tosa.negate %once, %zero8, %zero8 : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %negated = tosa.cast %twice : (tensor<1xi8>) -> tensor<1xf32>
  call @print(%negated) : (tensor<1xf32>) -> ()

  // CHECK-NEXT: -inf
  %masked = arith.constant dense<0xFF800000> : tensor<2xf32>
  %largest = tosa.reduce_max %masked {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  call @print(%largest) : (tensor<1xf32>) -> ()

  // CHECK-NEXT: {{-?}}nan
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %product = tosa.mul %largest, %zero, %zero8 : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  call @print(%product) : (tensor<1xf32>) -> ()

  // A constant that is reshaped with a -1.
  // CHECK-NEXT: 3
  %matrix = arith.constant dense<[[1.0], [2.0]]> : tensor<2x1xf32>
  %any = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %flat = tosa.reshape %matrix, %any : (tensor<2x1xf32>, !tosa.shape<1>) -> tensor<2xf32>
  %sum = tosa.reduce_sum %flat {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  call @print(%sum) : (tensor<1xf32>) -> ()
  return
}
