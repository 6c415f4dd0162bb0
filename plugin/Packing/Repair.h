//===- Repair.h - New layouts around the highest items ----------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_REPAIR_H
#define ARENAPLANNER_PACKING_REPAIR_H

#include "Packing/Effort.h"
#include "Packing/Problem.h"

namespace mlir::arena::packing {

/// Lowers `layout` towards `target`. It takes the highest item, and searches
/// anew for the items in a window of time around it. The items must be sorted
/// by start.
void repairPeaks(const Problem &problem, Layout &layout, uint64_t target,
                 Random &random, Budget &budget);

/// The same with greedy passes, in windows that are too wide for a search. It
/// begins no window after `steps`. Returns false if it needs a window so wide
/// that passes over the whole problem cost little more.
bool repackPeaks(const Problem &problem, Layout &layout, uint64_t target,
                 Random &random, Budget &budget, uint64_t steps);

/// Anneals a window around the highest item, again and again. Returns false if
/// too many items are live there.
bool annealPeaks(const Problem &problem, Layout &layout, uint64_t target,
                 Random &random, Budget &budget);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_REPAIR_H
