//===- Bounds.h - Constant bounds on sizes and trip counts ------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_BOUNDS_H
#define ARENAPLANNER_ANALYSIS_SIZES_BOUNDS_H

#include "Analysis/Sizes/StatedBounds.h"
#include "Interfaces/Conditions.h"
#include "Interfaces/Integers.h"
#include "Interfaces/Shapes.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace mlir::arena {

/// One dimension of a loop. `(variable - first) / step` is below `count`, and
/// differs between any two iterations.
struct LoopCounter {
  Value variable;
  OpFoldResult first;
  int64_t step = 1;
  uint64_t count = 0;
};

/// Answers on demand, so that programs of static shapes pay nothing. It joins
/// MLIR's integer ranges and value bounds with the shapes that flow through
/// merges and calls.
class Bounds {
public:
  Bounds(const Program &program, const StatedBounds &stated)
      : program(program), stated(stated) {}

  bool hasStatedBound(Value value) const { return stated.find(value); }

  /// The most that dimension `dim` of `buffer` can be.
  std::optional<int64_t> getMaxExtent(Value buffer, unsigned dim);

  /// A counter for each dimension of `loop`, if all of them are bounded.
  std::optional<SmallVector<LoopCounter>> getCounters(Operation *loop);

private:
  /// A value that takes a deeper search counts as unbounded.
  static constexpr unsigned kMaxExpressionDepth = 128;

  struct LoopRange : LoopDimension {
    /// The variable is always in [min, end).
    int64_t min;
    int64_t end;
    int64_t minStep;
  };

  class ExtentSearch;
  class Relations;

  std::optional<int64_t> getMaximum(OpFoldResult size, Operation *user);
  /// A bound below `limit` on `to - from`, or on `to` if `from` is null,
  /// wherever `user` runs. It is at least zero.
  std::optional<int64_t> solveDistance(Value from, Value to, Operation *user,
                                       int64_t limit);
  /// A bound on the result of an op, or on one of its dimensions.
  std::optional<int64_t> askValueBounds(Value value,
                                        std::optional<int64_t> dim);
  /// The range of an index is that of its sign extension to 64 bits.
  ConstantIntRanges getRange(OpFoldResult operand);
  /// Narrowed by the comparisons that guard `user`, and by `given`.
  ConstantIntRanges getRange(OpFoldResult operand, Operation *user,
                             std::optional<Condition> given = std::nullopt);
  std::optional<ConstantIntRanges> inferFromSources(Value value);
  ConstantIntRanges inferRange(Value value);
  ConstantIntRanges inferFromOperands(OpResult result);
  ConstantIntRanges getRange(Extremum extremum, Operation *user);
  std::vector<LoopRange> getLoopRanges(Operation *loop);
  int64_t getMaxIndex(Region *region) const {
    return program.getSizes(region).getMaxSize();
  }

  const Program &program;
  const StatedBounds &stated;
  DominanceInfo dominance;
  DenseMap<Value, ConstantIntRanges> ranges;
  DenseMap<Dimension, std::optional<int64_t>> extents;
  DenseMap<std::pair<Value, Block *>, std::optional<int64_t>> maxima;
  DenseSet<Dimension> searching;
  unsigned depth = 0;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_BOUNDS_H
