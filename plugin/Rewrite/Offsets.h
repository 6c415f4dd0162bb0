//===- Offsets.h - Writes each offset on its allocation ---------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_OFFSETS_H
#define ARENAPLANNER_REWRITE_OFFSETS_H

#include "Planning/Planner.h"

namespace mlir::arena {

/// All that `addressing=offsets` changes.
void writeOffsets(const Decision &decision);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_OFFSETS_H
