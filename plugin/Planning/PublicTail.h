//===- PublicTail.h - From a tail to its part of the Plan -------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_PUBLICTAIL_H
#define ARENAPLANNER_PLANNING_PUBLICTAIL_H

#include "ArenaPlanner/Plan.h"
#include "Planning/Layout.h"

namespace mlir::arena {

/// `allocations` gives each site's index in `Plan::allocations`.
Tail describeTail(const ArenaLayout &arena, const Facts &facts,
                  const Layout &layout, ArrayRef<unsigned> allocations);

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_PUBLICTAIL_H
