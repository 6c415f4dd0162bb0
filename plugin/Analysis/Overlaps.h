//===- Overlaps.h - Buffers that give way to others in a loop ---*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_OVERLAPS_H
#define ARENAPLANNER_ANALYSIS_OVERLAPS_H

#include "Analysis/Lifetimes/ProcedureFacts.h"
#include "Analysis/Ownership/DeadCode.h"

namespace mlir::arena {

/// Sets the overlaps of each procedure, whose slots must be final.
void findOverlaps(const Program &program, const DeadCode &dead,
                  MutableArrayRef<ProcedureFacts> procedures);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_OVERLAPS_H
