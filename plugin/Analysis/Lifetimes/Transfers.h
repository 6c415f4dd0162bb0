//===- Transfers.h - Until when work in flight holds a buffer ---*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_TRANSFERS_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_TRANSFERS_H

#include "Analysis/Program/Program.h"

namespace mlir::arena {

/// Restates each held operand as plain uses of the buffer at later ops.
struct Transfers {
  static Transfers find(const Program &program);

  /// The held operands whose token is awaited on every path. Any other escapes.
  DenseSet<OpOperand *> awaited;
  /// By op: the buffers that are held until it has run, under the names that
  /// they have there.
  DenseMap<Operation *, SmallVector<Value, 2>> heldUntil;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_TRANSFERS_H
