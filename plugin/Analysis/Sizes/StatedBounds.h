//===- StatedBounds.h - The bounds that a user gives ------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_STATEDBOUNDS_H
#define ARENAPLANNER_ANALYSIS_SIZES_STATEDBOUNDS_H

#include "Analysis/Program/Program.h"

namespace mlir::arena {

/// A user's promise, which the planned program has to check.
struct StatedBound {
  /// A memref, or an index parameter.
  Value value;
  SmallVector<int64_t, 4> maxShape;
};

/// Reads the `arena.max_shape` of an index or a ranked `type`. Fails with an
/// error if it is malformed.
FailureOr<SmallVector<int64_t, 4>> readMaxShape(Attribute attribute, Type type,
                                                Location loc);

class StatedBounds {
public:
  /// Reads every `arena.max_shape`. Fails with an error on a malformed one.
  LogicalResult read(const Program &program);

  ArrayRef<StatedBound> getAll() const { return bounds; }
  /// The bound on `value`, or null.
  const StatedBound *find(Value value) const;

private:
  LogicalResult add(Value value, Attribute attribute, Location loc);

  std::vector<StatedBound> bounds;
  DenseMap<Value, unsigned> indices;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_STATEDBOUNDS_H
