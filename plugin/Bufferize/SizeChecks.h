//===- SizeChecks.h - Stated bounds as assertions ---------------*- C++ -*-===//

#ifndef ARENAPLANNER_BUFFERIZE_SIZECHECKS_H
#define ARENAPLANNER_BUFFERIZE_SIZECHECKS_H

#include "mlir/IR/Builders.h"

namespace mlir::arena {

/// Stops the program unless `size` is from zero to `max`.
Operation *checkSize(OpBuilder &builder, Location loc, Value size, int64_t max,
                     const Twine &message);

/// Replaces the `arena.max_shape` of each new tensor with assertions. Fails,
/// with an error, on one that is malformed.
LogicalResult assertStatedBounds(Operation *root);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_SIZECHECKS_H
