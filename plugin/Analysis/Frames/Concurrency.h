//===- Concurrency.h - What runs at once, and until when --------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_FRAMES_CONCURRENCY_H
#define ARENAPLANNER_ANALYSIS_FRAMES_CONCURRENCY_H

#include "Analysis/Sizes/Bounds.h"

namespace mlir::arena {

/// How an op runs its regions.
struct Execution {
  enum Kind : uint8_t {
    /// At most one region, at most once.
    Branch,
    /// Repeatedly, one region at a time.
    Loop,
    /// Perhaps many times at once, but not after the op, or its `completion`.
    Concurrent,
    /// At any time from the op on.
    Unknown
  };

  Kind kind = Unknown;
  /// For concurrent regions: counters that tell apart all the instances that
  /// may be running together, if their number is bounded.
  std::optional<SmallVector<LoopCounter>> counters = std::nullopt;
  /// If not zero, the rewrite lets only this many run at once, and `counters`
  /// is empty.
  unsigned workers = 0;
  /// The op that waits for a task. It follows the task, or an op around it.
  Operation *completion = nullptr;

  /// The number of instances. Saturates if there is no bound.
  uint64_t getCopies() const;
};

class Concurrency {
public:
  Concurrency(const Program &program, Bounds &bounds, unsigned workers)
      : program(program), bounds(bounds), workers(workers) {}

  Execution getExecution(Operation *op);

private:
  Execution analyzeTask(Operation *task);
  Execution analyzeParallel(Operation *op);

  const Program &program;
  Bounds &bounds;
  unsigned workers;
  DenseMap<Operation *, Execution> known;
};

/// An op that waits for one of `tokens`, or for a token that joins it, each
/// time that its block has run `start`. Or null.
Operation *findAwait(Operation *start, ValueRange tokens);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_FRAMES_CONCURRENCY_H
