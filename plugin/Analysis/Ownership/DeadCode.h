//===- DeadCode.h - Code that only serves erased deallocs -------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_OWNERSHIP_DEADCODE_H
#define ARENAPLANNER_ANALYSIS_OWNERSHIP_DEADCODE_H

#include "Analysis/Ownership/FreeGroups.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::arena {

/// What planning makes useless: deallocs, their guards, ownership flags,
/// address comparisons, and calls of `dealloc_helper` with their scratch. This
/// is known before lifetimes are, so that none of it keeps a buffer alive.
/// Other unused code is left alone.
struct DeadCode {
  static DeadCode find(const Program &program, const FreeGroups &groups,
                       const OwnershipQueries &queries);

  bool isDead(OpOperand &use) const;
  bool hasLiveUse(Value value) const;

  /// Each `memref.dealloc` to erase that takes nothing else with it. There can
  /// be millions, so they are kept out of `ops`.
  std::vector<Operation *> deallocs;
  /// The entries to drop from each `bufferization.dealloc` that is not dead.
  std::vector<Free> entries;
  /// Each `bufferization.dealloc` that lists nothing, and so gives only false.
  std::vector<Operation *> emptyDeallocs;
  /// A `cf.cond_br` here stands for its condition and its true successor.
  SetVector<Operation *> ops;
  /// Block arguments and results of `scf` ops.
  SetVector<Value> flags;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_OWNERSHIP_DEADCODE_H
