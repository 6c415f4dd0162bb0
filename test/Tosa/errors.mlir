// REQUIRES: mlir-22-or-later
// RUN: %arena-opt %s -split-input-file -verify-diagnostics -p 'builtin.module(arena-pipeline)'

!q8 = !quant.uniform<i8:f32, 0.25:-3>
!q32 = !quant.uniform<i32:f32, 0.0625>

func.func @quantized(%x: tensor<1x4x3x!q8>, %w: tensor<1x3x2x!q8>) -> tensor<1x4x2x!q32> {
  %zero_point = arith.constant dense<-3> : tensor<1xi8>
  // expected-error @below {{it needs signless integers or floats, not '!quant.uniform<i8:f32, 2.500000e-01:-3>'}}
  %y = tosa.matmul %x, %w, %zero_point, %zero_point
      : (tensor<1x4x3x!q8>, tensor<1x3x2x!q8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x2x!q32>
  return %y : tensor<1x4x2x!q32>
}

func.func @unsigned(%x: tensor<4xui8>) -> tensor<1xui8> {
  // expected-error @below {{it needs signless integers or floats, not 'ui8'}}
  %y = tosa.reduce_max %x {axis = 0 : i32} : (tensor<4xui8>) -> tensor<1xui8>
  return %y : tensor<1xui8>
}

func.func @unranked(%x: tensor<*xi8>) -> tensor<*xi8> {
  // expected-error @below {{the rank of 'tensor<*xi8>' is unknown}}
  %y = tosa.clamp %x {min_val = 0 : i8, max_val = 6 : i8} : (tensor<*xi8>) -> tensor<*xi8>
  return %y : tensor<*xi8>
}

func.func @variable_zero_point(%x: tensor<4xi8>, %zero_point: tensor<1xi8>) -> tensor<4xi8> {
  // expected-error @below {{operand 1 must be constant}}
  %y = tosa.negate %x, %zero_point, %zero_point : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

func.func @dynamic_height(%x: tensor<1x?x2x1xf32>) -> tensor<1x?x2x1xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zeros = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{only the batch may be dynamic}}
  %y = tosa.resize %x, %scale, %zeros, %zeros {mode = BILINEAR}
      : (tensor<1x?x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x?x2x1xf32>
  return %y : tensor<1x?x2x1xf32>
}

// -----

func.func @custom(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{'tosa.custom'}}
  %y = tosa.custom %x {operator_name = "f", domain_name = "", implementation_attrs = ""}
      : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// The conversions look only inside `func.func`.
// expected-error @below {{'tosa.custom' op has no lowering to linalg}}
tosa.custom {operator_name = "f", domain_name = "", implementation_attrs = ""} : () -> ()

func.func @identity(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
