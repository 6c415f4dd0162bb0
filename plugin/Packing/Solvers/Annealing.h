//===- Annealing.h - Local search on what lies above what -------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_ANNEALING_H
#define ARENAPLANNER_PACKING_SOLVERS_ANNEALING_H

#include "Packing/Problem.h"
#include "Packing/Solvers/Effort.h"

namespace mlir::arena::packing {

/// Moves one item at a time above or below others, until `placement` is down to
/// `target` or a few hundred moves have not lowered it. A move takes time
/// in proportion to the lengths of all items.
void anneal(const Problem &problem, Placement &placement, uint64_t target,
            Random &random, StepLimit &limit);

/// Anneals a window around the highest item, again and again. Returns false if
/// too many items are live there. The free items must be sorted by start.
bool annealWindows(const Problem &problem, Placement &placement,
                   uint64_t target, Random &random, StepLimit &limit);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_ANNEALING_H
