//===- Tosa.h - The steps of arena-lower-tosa -------------------*- C++ -*-===//
//
// TOSA's ops change their operands and attributes with every release, so these
// steps read them by name, through `Operation`.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_BUFFERIZE_TOSA_H
#define ARENAPLANNER_BUFFERIZE_TOSA_H

#include "mlir/IR/Operation.h"

namespace mlir::arena {

/// The name of `op` within TOSA, or nothing if it is of another dialect.
inline StringRef getTosaName(Operation *op) {
  return op->getName().getDialectNamespace() == "tosa"
             ? op->getName().stripDialect()
             : "";
}

/// The integers that `op` has in the attribute `name`, or else in the constant
/// that later releases put at `operand`. Empty if there is neither.
SmallVector<int64_t> getTosaIntegers(Operation *op, StringRef name,
                                     unsigned operand);

/// Emits an error unless `op` is one that is lowered correctly.
LogicalResult checkTosaOp(Operation *op);

/// Each replaces an op that `checkTosaOp` accepted with a `linalg.generic`.
void lowerTosaResize(Operation *op);
void lowerTosaTransposeConv(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_TOSA_H
