//===- Options.h - From the options' text to Settings -----------*- C++ -*-===//

#ifndef ARENAPLANNER_PASSES_OPTIONS_H
#define ARENAPLANNER_PASSES_OPTIONS_H

#include "ArenaPlanner/Passes.h"
#include "Support/Settings.h"

namespace mlir::arena {

/// Fails with an error at `root` if an option is malformed, or does not go with
/// another, or with `root`.
FailureOr<Settings> parseOptions(const ArenaPlanOptions &options,
                                 Operation *root);

/// Whether the option `tail` is on, or is by default with these others.
bool hasTail(const ArenaPlanOptions &options);

} // namespace mlir::arena

/// Within a pass that is declared with `planOptions`: their values. TableGen
/// makes them protected members of unrelated classes, so no function can.
#define ARENA_PLAN_OPTIONS_OF_PASS                                             \
  ::mlir::arena::ArenaPlanOptions {                                            \
    arenaMode, algorithm, effort, alignment, addressing, requireNoHeap,        \
        budget, tiers, ioInArena, poison, arenaName, report, html, header,     \
        sanitize, reserve, workers, trustEffects, tail, overlap                \
  }

#endif // ARENAPLANNER_PASSES_OPTIONS_H
