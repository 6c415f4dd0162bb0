//===- Analyses.h - Lifetimes and the plan, for other passes ----*- C++ -*-===//
//
// Two analyses for `getAnalysis<>()`, on any op that `arena-plan` runs on. They
// need no registration and change no IR. Each query takes any memref value, and
// follows views, merges, calls and returns to the allocations that it may be.
// Queries may run on several threads at once.
//
// `getAnalysis` uses the default options. For others, construct an analysis
// yourself, or derive one whose constructor passes them.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_ANALYSES_H
#define ARENAPLANNER_ANALYSES_H

#include "ArenaPlanner/Plan.h"
#include "mlir/IR/Value.h"
#include "mlir/Support/LogicalResult.h"

#include <memory>

namespace mlir::arena {

struct ArenaPlanOptions;

/// When each buffer is needed, for a pass that gives each allocation one fixed
/// address. Every "no" is proved. A buffer that the planner would skip, or that
/// comes from elsewhere, is always live and conflicts with all.
///
/// The terms are those of `arena-mode=global`, whatever the options say: code
/// outside the root runs one entry function at a time, and a dealloc is no use
/// of a buffer.
class LifetimeAnalysis {
public:
  explicit LifetimeAnalysis(Operation *root);
  LifetimeAnalysis(Operation *root, const ArenaPlanOptions &options);
  ~LifetimeAnalysis();

  /// On failure an error has been emitted, and nothing is known of any buffer.
  LogicalResult getStatus() const { return success(impl != nullptr); }

  /// The allocations that `buffer` may be, in program order. Nothing if it may
  /// come from elsewhere, as an entry function's argument or a global does.
  std::optional<SmallVector<Value>> getAllocations(Value buffer) const;

  /// Whether two different buffers, one that `lhs` may be and one that `rhs`
  /// may be, can be needed at once. So an allocation conflicts with itself if
  /// one address does not serve all the times that it runs.
  bool mayConflict(Value lhs, Value rhs) const;

  /// Whether the bytes of `buffer` can be needed at any time while `op` runs,
  /// with its regions and its callees.
  bool mayBeLiveAt(Value buffer, Operation *op) const;

  /// The allocations under the root that may be live at `op`, in program order.
  /// Nothing if the analysis failed.
  std::optional<SmallVector<Value>> getLiveAt(Operation *op) const;

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

/// The plan that `arena-plan` would apply, tied to the values and ops of the
/// IR. It fails where that pass would, and writes no file.
class PlanAnalysis {
public:
  /// Points into `getPlan()`.
  struct Placement {
    const Arena *arena;
    const Slot *slot;
  };

  /// The most bytes of one arena that are live at once. Those that slots share
  /// in an overlap count once.
  struct Peak {
    uint64_t bytes = 0;
    /// The innermost op at each point where that many become live. It may be in
    /// a callee, and is the function itself for a peak on entry.
    SmallVector<Operation *> ops;
    /// Those that are live at the first such point, largest first.
    SmallVector<const Slot *> slots;
  };

  explicit PlanAnalysis(Operation *root);
  PlanAnalysis(Operation *root, const ArenaPlanOptions &options);
  ~PlanAnalysis();

  /// On failure an error has been emitted, and nothing is known of any buffer.
  LogicalResult getStatus() const { return success(impl != nullptr); }

  /// Null if the analysis failed.
  const Plan *getPlan() const;

  /// Every slot that `buffer` may lie in; a view's own offset is not added.
  /// Never empty. Nothing if it may lie elsewhere, such as on the heap.
  std::optional<SmallVector<Placement, 1>> getSlots(Value buffer) const;

  /// Nothing if `arena` is not an element of `getPlan()->arenas`.
  std::optional<Peak> getPeak(const Arena &arena) const;

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSES_H
