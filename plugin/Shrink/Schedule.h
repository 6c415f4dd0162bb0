//===- Schedule.h - When rows are made, and how long they stay --*- C++ -*-===//
//
// The arithmetic of a stream's clocks. Knows no ops.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SHRINK_SCHEDULE_H
#define ARENAPLANNER_SHRINK_SCHEDULE_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <optional>

namespace mlir::arena::shrink {

/// Each stride divides the period of the ops before it, so the root's has many
/// factors. A stream ends where they run out.
constexpr int64_t kRootPeriod = int64_t(256) * 27 * 5 * 7;

/// Step `i` of something happens at tick `start + i * period`.
struct Clock {
  int64_t start = 0;
  int64_t period = 1;
};

/// A reader's step `i` needs rows [first + i * stride, ... + count) of a
/// tensor, in which each row is counted `divisor` times.
struct Demand {
  Clock clock;
  unsigned dim = 0;
  int64_t first = 0;
  int64_t stride = 1;
  int64_t count = 1;
  /// Divides the three above: rows may be produced this many at a time.
  int64_t grain = 1;
  int64_t divisor = 1;
  /// Whether it comes through a pad, which copies the rows to its window.
  bool isPadded = false;
  /// Whether the reader picks its elements from the ring itself.
  bool isGathered = false;
  /// The last position at which the rows take room of their own.
  unsigned heldUntil = 0;

  bool isReadOnce() const { return count == grain && !isPadded && !isGathered; }
};

/// When an op that keeps its rows between ticks computes them.
struct Stage {
  Clock clock;
  /// The dimension of the result that is split. None for a reduction.
  std::optional<unsigned> dim;
  int64_t numRows = 0;
  int64_t rowsPerStep = 1;
  /// No read of this many rows wraps around the ring.
  int64_t grain = 1;
  /// How many rows are kept. Zero if the whole result is.
  int64_t ringRows = 0;
  /// If not zero, the ring is its only reader's window: it does not wrap, but
  /// its rows move up by this many after each read.
  int64_t slide = 0;
  /// Then, how many rows of the earliest window lie before the tensor.
  int64_t rowsBefore = 0;

  int64_t getLastTick() const {
    return clock.start + (numRows / rowsPerStep - 1) * clock.period;
  }
  /// What its own steps ask of the op.
  Demand getSteps() const {
    return {clock, dim.value_or(0), 0, rowsPerStep, rowsPerStep, rowsPerStep};
  }
};

/// Finds the latest schedule for `numRows` rows, a multiple of `unit` at a
/// time, that meets all demands, and the ring that it needs. Fails unless all
/// readers move along one dimension at one speed.
std::optional<Stage> schedule(llvm::ArrayRef<Demand> demands, int64_t numRows,
                              int64_t unit = 1);

/// The first row that `demand` needs at `tick` or later. It may lie outside the
/// tensor.
int64_t getFirstRowFrom(const Demand &demand, int64_t tick);

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_SCHEDULE_H
