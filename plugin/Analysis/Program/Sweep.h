//===- Sweep.h - Where views lie as a loop goes on --------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_PROGRAM_SWEEP_H
#define ARENAPLANNER_ANALYSIS_PROGRAM_SWEEP_H

#include "Interfaces/Integers.h"
#include "Interfaces/Shapes.h"

namespace mlir::arena {

/// Goes through a loop in ticks. A tick is one iteration, or several in a row
/// if the loop is very long. Each answer holds for all of the current tick.
class Sweep {
public:
  /// Both ends are included.
  struct Interval {
    int64_t min = 0;
    int64_t max = 0;
  };

  /// Nothing unless `loop` is sequential, and counts between constant bounds.
  static std::optional<Sweep> get(Operation *loop, const TargetSizes &sizes);

  unsigned getNumTicks() const { return numTicks; }
  void moveTo(unsigned tick);

  /// False if a branch in the loop rules out `block`.
  bool mayRun(Block *block);
  /// The bytes that hold the elements of `view`, counted from the start of
  /// `stripViews(view)`. Nothing if they may be any.
  std::optional<Interval> getBytes(Value view) { return locate(view).bytes; }
  /// How many values have been evaluated so far.
  uint64_t getSteps() const { return steps; }

private:
  struct Position {
    /// Where the pointer of the memref points.
    std::optional<int64_t> base;
    /// Where the element with all indices zero starts.
    std::optional<Interval> first;
    std::optional<Interval> bytes;
  };

  Sweep(Operation *loop, const TargetSizes &sizes)
      : loop(loop), sizes(&sizes) {}

  ConstantIntRanges getRange(OpFoldResult operand);
  ConstantIntRanges getRange(const LoopBound &bound);
  std::optional<ConstantIntRanges> inferRange(Value value);
  std::optional<ConstantIntRanges> inferCounter(const LoopDimension &counter);
  std::optional<ConstantIntRanges> inferOffset(Value view);
  std::optional<Interval> addTerms(std::optional<Interval> sum,
                                   ArrayRef<ViewGeometry::Term> terms,
                                   bool areExtents);
  Position locate(Value view);
  Position computePosition(Value view);
  std::optional<int64_t> getElementSize(Value buffer) const;

  Operation *loop;
  const TargetSizes *sizes;
  Value variable;
  int64_t lower = 0, step = 1, numIterations = 0, iterationsPerTick = 1;
  unsigned numTicks = 0;
  uint64_t steps = 0;
  unsigned depth = 0;
  DenseMap<Value, ConstantIntRanges> ranges;
  DenseMap<Value, Position> positions;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_PROGRAM_SWEEP_H
