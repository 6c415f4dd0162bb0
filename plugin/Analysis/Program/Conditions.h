//===- Conditions.h - What branches tell about i1 values --------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_PROGRAM_CONDITIONS_H
#define ARENAPLANNER_ANALYSIS_PROGRAM_CONDITIONS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"

namespace mlir::arena {

/// An i1 value, and what it is known to be.
struct Condition {
  Value value;
  bool holds;
};

/// A relation that holds between two integers. It is never "greater".
struct Comparison {
  arith::CmpIPredicate predicate;
  Value left;
  Value right;
};

Condition stripNegation(Condition condition);

/// Whether the two can never be met at once.
bool contradict(Condition a, Condition b);

/// What the branch that leads to `block` has tested.
std::optional<Condition> getEntryCondition(Block *block);

/// The nearest condition that is met when `edge` passes its value to a merge.
std::optional<Condition> getEdgeCondition(OpOperand &edge);

/// The nearest of the conditions that are met whenever control is in `block`.
SmallVector<Condition> getDominatingConditions(Block *block,
                                               DominanceInfo &dominance);

/// The comparisons that follow from `conditions`.
SmallVector<Comparison> getComparisons(SmallVector<Condition> conditions);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_PROGRAM_CONDITIONS_H
