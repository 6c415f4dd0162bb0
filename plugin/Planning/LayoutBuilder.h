//===- LayoutBuilder.h - Gives every slot its offset ------------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_LAYOUTBUILDER_H
#define ARENAPLANNER_PLANNING_LAYOUTBUILDER_H

#include "Planning/Layout.h"

namespace mlir::arena {

/// What to vary when a layout is over its limits.
struct Strategy {
  uint64_t effortFactor = 1;
  /// Aim the search at the budget, not at the lower bound.
  bool aimsAtBudget = false;
  /// Fill the fast tiers with the largest buffers, not the busiest.
  bool fillsTiersBySize = false;
  /// The quarters of each fast tier that a frame may fill if others can be
  /// live beside it. It is packed before they are, and cannot know their needs.
  unsigned nestedQuarters = 4;
};

/// Fails with an error if a size overflows.
FailureOr<Layout> layOut(const Facts &facts, const Settings &settings,
                         Strategy strategy = {});

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_LAYOUTBUILDER_H
