//===- Guards.h - The comparisons that hold at an op ------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_GUARDS_H
#define ARENAPLANNER_ANALYSIS_SIZES_GUARDS_H

#include "Analysis/Program/Program.h"
#include "Interfaces/Conditions.h"
#include "Interfaces/Shapes.h"

namespace mlir::arena {

/// What a guard is about: the dimension that an integer measures, or else the
/// integer and zero.
using Subject = Dimension;

/// A guard is a comparison that a branch or an assertion has tested on every
/// way to an op.
class Guards {
public:
  explicit Guards(const Program &program) : program(program) {}

  /// Whether `value` is an index, or an i64 on a target where that is the same.
  bool isIndexWide(Value value) const;
  /// Looks through loads, and casts that keep all 64 bits of a range.
  Value getOriginal(Value value) const;
  Subject getSubject(Value value) const;

  /// The guards of `user` that are about `subject`, with those from `given`.
  SmallVector<Comparison> find(Subject subject, Operation *user,
                               std::optional<Condition> given = std::nullopt);
  /// Whether an assertion that stands for an `arena.max_shape` is a guard of
  /// `user` that is about `size`.
  bool isStated(Value size, Operation *user);
  /// Ops for which this is the same have the same guards.
  const void *getStretch(Operation *user);

private:
  struct Assertion {
    Operation *op;
    Comparison test;
    bool hasConstant;
  };

  void collectAssertions();

  const Program &program;
  DominanceInfo dominance;
  bool isCollected = false;
  DenseMap<Subject, SmallVector<Assertion, 1>> bySubject;
  DenseMap<Block *, SmallVector<Operation *, 1>> byBlock;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_GUARDS_H
