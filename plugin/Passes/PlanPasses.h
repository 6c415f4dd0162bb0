//===- PlanPasses.h - What the passes and the analyses share ----*- C++ -*-===//

#ifndef ARENAPLANNER_PASSES_PLANPASSES_H
#define ARENAPLANNER_PASSES_PLANPASSES_H

#include "ArenaPlanner/Passes.h"
#include "Planning/Planner.h"

namespace mlir::arena {

/// One run of the planner on one op.
struct PlanningRun {
  static FailureOr<PlanningRun> start(Operation *root,
                                      const ArenaPlanOptions &options,
                                      bool recordsPoints = false);

  size_t countLeftOnHeap() const {
    return llvm::count_if(decision.facts.program.sites, [&](const Site &site) {
      return decision.staysOnHeap(site);
    });
  }
  bool breaksNoHeap() const {
    return options.requireNoHeap && countLeftOnHeap() != 0;
  }
  /// Emits an error for each requirement that `plan` does not meet.
  LogicalResult check(const Plan &plan) const;
  /// Checks the plan, and writes the files that were asked for.
  LogicalResult report(bool withRemarks) const;

  ArenaPlanOptions options;
  Settings settings;
  Decision decision;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_PASSES_PLANPASSES_H
