//===- SizeChecks.h - Stated bounds as assertions ---------------*- C++ -*-===//

#ifndef ARENAPLANNER_BUFFERIZE_SIZECHECKS_H
#define ARENAPLANNER_BUFFERIZE_SIZECHECKS_H

#include "mlir/IR/Operation.h"

namespace mlir::arena {

/// Replaces the `arena.max_shape` of a `tensor.empty` or an `alloc_tensor`, if
/// it has one, with assertions. Fails, with an error, if it is malformed.
LogicalResult assertStatedShape(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_SIZECHECKS_H
