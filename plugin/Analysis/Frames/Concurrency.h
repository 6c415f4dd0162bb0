//===- Concurrency.h - What runs at once, and until when --------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_FRAMES_CONCURRENCY_H
#define ARENAPLANNER_ANALYSIS_FRAMES_CONCURRENCY_H

#include "Analysis/Sizes/Bounds.h"

namespace mlir::arena {

/// The most private copies that any slot gets, over all the parallel loops and
/// tasks around it, in its own function and in its callers.
constexpr uint64_t kMaxCopies = 1024;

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
  /// The op that waits for a task. It follows the task, or an op around it.
  Operation *completion = nullptr;

  /// The number of instances. Saturates if there is no bound.
  uint64_t getCopies() const;
};

class Concurrency {
public:
  explicit Concurrency(Bounds &bounds) : bounds(bounds) {}

  Execution getExecution(Operation *op);

private:
  Execution analyzeTask(Operation *task);

  Bounds &bounds;
  DenseMap<Operation *, Execution> known;
};

/// The op at which `op` has certainly finished with its memref operands, and
/// kept no reference to them: `op` itself, a later op in its block, or null.
Operation *findCompletion(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_FRAMES_CONCURRENCY_H
