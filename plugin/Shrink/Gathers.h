//===- Gathers.h - The rows that an op picks elements from ------*- C++ -*-===//
//
// A resize or a transposed convolution computes its own indices, and reads with
// `tensor.extract` in its body. If they follow from its loops and constants,
// they can be worked out beforehand.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SHRINK_GATHERS_H
#define ARENAPLANNER_SHRINK_GATHERS_H

#include "mlir/IR/Operation.h"

namespace mlir::arena::shrink {

/// Iteration `i` of `loop` reads, along `dim` of `tensor`, only the rows from
/// `(i * scale + shift) / divisor` to `(i * scale + shift + halo) / divisor`,
/// both rounded down.
struct Gather {
  /// The `tensor.extract`.
  Operation *op = nullptr;
  unsigned loop = 0;
  unsigned dim = 0;
  int64_t scale = 1;
  int64_t divisor = 1;
  int64_t shift = 0;
  int64_t halo = 0;
};

/// For a linalg op with static shapes. Gives at most one for each extract and
/// loop, and none for a constant tensor.
SmallVector<Gather, 0> findGathers(Operation *op);

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_GATHERS_H
