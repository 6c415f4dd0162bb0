//===- Checks.h - What a planned program checks as it runs ------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_CHECKS_H
#define ARENAPLANNER_REWRITE_CHECKS_H

#include "Analysis/Sizes/StatedBounds.h"
#include "Rewrite/Slicer.h"

namespace mlir::arena {

/// Stops the program if an extent is over its `arena.max_shape`.
void assertStatedBound(const StatedBound &bound);

/// Stops the program unless `arena`, an argument, has `size` bytes.
void assertArenaHolds(Value arena, Value size, const Twine &needed,
                      Slicer &slicer);

/// Stops the program if `size`, the value of a formula, has saturated.
void assertNoOverflow(Value size, Location loc, Slicer &slicer);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_CHECKS_H
