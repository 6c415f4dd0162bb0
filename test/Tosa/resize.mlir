// REQUIRES: mlir-22-or-later
// RUN: %run | FileCheck %s --match-full-lines

func.func private @print_i32(%x: tensor<?x?x?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = tensor.dim %x, %c1 : tensor<?x?x?x?xi32>
  %width = tensor.dim %x, %c2 : tensor<?x?x?x?xi32>
  scf.for %row = %c0 to %height step %c1 {
    scf.for %column = %c0 to %width step %c1 {
      %pixel = tensor.extract %x[%c0, %row, %column, %c0] : tensor<?x?x?x?xi32>
      vector.print %pixel : i32 punctuation <comma>
    }
    vector.print punctuation <newline>
  }
  return
}

func.func private @print_f32(%x: tensor<?x?x?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = tensor.dim %x, %c1 : tensor<?x?x?x?xf32>
  %width = tensor.dim %x, %c2 : tensor<?x?x?x?xf32>
  scf.for %row = %c0 to %height step %c1 {
    scf.for %column = %c0 to %width step %c1 {
      %pixel = tensor.extract %x[%c0, %row, %column, %c0] : tensor<?x?x?x?xf32>
      vector.print %pixel : f32 punctuation <comma>
    }
    vector.print punctuation <newline>
  }
  return
}

func.func @test() {
  %bytes = arith.constant dense<[[[[0], [16]], [[-32], [0]]]]> : tensor<1x2x2x1xi8>
  %floats = arith.constant dense<[[[[0.0], [16.0]], [[-32.0], [0.0]]]]> : tensor<1x2x2x1xf32>
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>

  // Half-pixel centres put the first row and column before the image. The
  // weights add up to 4 * 4.
  // CHECK:      0, 64, 192, 256,
  // CHECK-NEXT: -128, -48, 112, 192,
  // CHECK-NEXT: -384, -272, -48, 64,
  // CHECK-NEXT: -512, -384, -128, 0,
  %sums = tosa.resize %bytes, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x1xi32>
  %sums_image = tensor.cast %sums : tensor<1x4x4x1xi32> to tensor<?x?x?x?xi32>
  call @print_i32(%sums_image) : (tensor<?x?x?x?xi32>) -> ()

  // CHECK-NEXT: 0, 4, 12, 16,
  // CHECK-NEXT: -8, -3, 7, 12,
  // CHECK-NEXT: -24, -17, -3, 4,
  // CHECK-NEXT: -32, -24, -8, 0,
  %means = tosa.resize %floats, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x1xf32>
  %means_image = tensor.cast %means : tensor<1x4x4x1xf32> to tensor<?x?x?x?xf32>
  call @print_f32(%means_image) : (tensor<?x?x?x?xf32>) -> ()

  // The positions are -1/2, 0, 1/2, 1 and 3/2, and a tie goes up.
  // CHECK-NEXT: 0, 0, 16, 16, 16,
  // CHECK-NEXT: -32, -32, 0, 0, 0,
  %wider = tosa.const_shape {values = dense<[1, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %before = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %after = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %nearest = tosa.resize %bytes, %wider, %before, %after {mode = NEAREST_NEIGHBOR}
      : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x5x1xi8>
  %wide = tosa.cast %nearest : (tensor<1x2x5x1xi8>) -> tensor<1x2x5x1xi32>
  %wide_image = tensor.cast %wide : tensor<1x2x5x1xi32> to tensor<?x?x?x?xi32>
  call @print_i32(%wide_image) : (tensor<?x?x?x?xi32>) -> ()
  return
}
