//===- Annealing.h - Local search on what lies above what -------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_ANNEALING_H
#define ARENAPLANNER_PACKING_ANNEALING_H

#include "Packing/Effort.h"
#include "Packing/Problem.h"

namespace mlir::arena::packing {

/// Moves one item at a time above or below others, until `layout` is down to
/// `target` or a few hundred moves have not lowered it. A move takes time
/// in proportion to the lengths of all items.
void anneal(const Problem &problem, Layout &layout, uint64_t target,
            Random &random, Budget &budget);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_ANNEALING_H
