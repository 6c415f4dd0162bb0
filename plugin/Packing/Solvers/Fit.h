//===- Fit.h - First fit and best fit, in time order ------------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_FIT_H
#define ARENAPLANNER_PACKING_SOLVERS_FIT_H

#include "Packing/Problem.h"

namespace mlir::arena::packing {

/// Which of the gaps that are large enough to take.
enum class GapChoice : uint8_t { Lowest, Smallest };

/// Puts each item in a gap, or else on top, as a heap would. The free items
/// must be sorted by start. Sizes may be of any magnitude: the height
/// saturates.
Placement fitInTimeOrder(const Problem &problem, GapChoice choice);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_FIT_H
