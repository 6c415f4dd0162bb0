//===- Layers.h - Reductions that need no accumulator -----------*- C++ -*-===//
//
// A layer is three linalg ops in a row: one that repeats a start value, a
// reduction onto that, and an elementwise *epilogue*, such as a rescale, that
// alone reads the sums. `arena-nest-reductions` makes them one op, which
// finishes each sum in a register.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SHRINK_LAYERS_H
#define ARENAPLANNER_SHRINK_LAYERS_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

#include <optional>

namespace mlir::arena::shrink {

struct Layer {
  Operation *start;
  Operation *reduction;
  /// The operand of the epilogue.
  OpOperand *sums;
};

/// The layer of which `op` is the epilogue.
std::optional<Layer> findLayer(Operation *op);

/// If so, the epilogue could not overwrite `tensor` with the reduction in it.
bool isReadByReduction(const Layer &layer, Value tensor);

/// If the outer loops of a linalg op index its result and all others reduce,
/// returns the result's indices in terms of the outer loops. In any other order
/// the innermost loop has no running value to keep.
AffineMap getOuterLoopsMap(Operation *op);

/// Whether `op` has no effect, and no result that takes room. An empty tensor
/// takes it only once it is written, as another op's result.
bool needsNoBuffer(Operation *op);

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_LAYERS_H
