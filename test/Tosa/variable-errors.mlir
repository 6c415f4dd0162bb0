// RUN: %arena-opt %s -split-input-file -verify-diagnostics -p 'builtin.module(arena-lower-globals)'

// expected-error @below {{cannot be lowered: it needs a static shape, and integers or floats}}
tosa.variable @dynamic : tensor<?xf32>

// -----

// expected-error @below {{cannot be lowered: it needs a static shape, and integers or floats}}
tosa.variable @quantized : tensor<4x!quant.uniform<i8:f32, 0.25>>
