//===- Repeatable.h - Arithmetic that can be done earlier -------*- C++ -*-===//
//-*-===//

#ifndef ARENAPLANNER_INTERFACES_REPEATABLE_H
#define ARENAPLANNER_INTERFACES_REPEATABLE_H

#include "mlir/IR/Builders.h"

namespace mlir::arena {

/// Whether `op` computes one scalar from scalars alone, and `repeat` can do so
/// even where the op would not have run.
bool isRepeatable(Operation *op);

/// The result of `op` for other operands. Where the op would trap or overflow,
/// this is some value.
Value repeat(Operation *op, OpBuilder &builder, Location loc,
             ValueRange operands);

/// For people, as in "(a + b)".
std::string describeComputation(Operation *op, ArrayRef<std::string> operands);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_REPEATABLE_H
