//===- Conditions.h - What branches tell about i1 values --------*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_CONDITIONS_H
#define ARENAPLANNER_INTERFACES_CONDITIONS_H

#include "mlir/IR/Dominance.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::arena {

/// An i1 value, and what it is known to be.
struct Condition {
  Value value;
  bool holds;
};

/// A relation that holds between two integers.
struct Comparison {
  enum Kind : uint8_t { Equal, NotEqual, Less, LessOrEqual };

  Kind kind;
  bool isUnsigned;
  Value left;
  Value right;
};

/// Conditions that are all met.
using Conjunction = SmallVector<Condition, 2>;

/// If logic or a constant defines `condition`: the ways in which it can be met.
std::optional<SmallVector<Conjunction, 2>> splitCondition(Condition condition);

/// Whether `op`, which may be null, picks one of two operands.
bool isSelect(Operation *op);

/// If the condition compares two integers: the relation that it states.
std::optional<Comparison> getComparison(Condition condition);

/// Whether the two can never be met at once.
bool contradict(Condition a, Condition b);

/// What holds after `op`, if it stops the program otherwise.
std::optional<Condition> getAssertedCondition(Operation *op);

/// What the branch that leads to `block` has tested.
std::optional<Condition> getEntryCondition(Block *block);

/// A test that an op makes by itself, with no i1 value: `left == right`, or
/// else `left < right` as signed.
struct EntryTest {
  OpFoldResult left;
  OpFoldResult right;
  bool isEquality;
  bool holds;
};

/// What a loop or a switch has tested before it runs `region` at all.
SmallVector<EntryTest> getEntryTests(Region &region);

/// The nearest condition that is met when `edge` passes its value to a merge.
/// Naming the `merge` may give a nearer one.
std::optional<Condition> getEdgeCondition(OpOperand &edge, Value merge = {});

/// The nearest of the conditions that are met whenever control is in `block`.
SmallVector<Condition> getDominatingConditions(Block *block,
                                               DominanceInfo &dominance);

/// The comparisons that follow from `conditions`.
SmallVector<Comparison> getComparisons(SmallVector<Condition> conditions);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_CONDITIONS_H
