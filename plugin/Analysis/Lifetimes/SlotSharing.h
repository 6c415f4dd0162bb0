//===- SlotSharing.h - How many slots each buffer needs ---------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_SLOTSHARING_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_SLOTSHARING_H

#include "Analysis/Lifetimes/LifetimeSolver.h"

namespace mlir::arena {

/// Fills in the slots and occupants of `result`, and adds to `lifetimes.skips`
/// the nodes that would need too many.
void requestSlots(const FlowGraph &graph, Lifetimes &lifetimes,
                  const AnalysisContext &context, ProcedureFacts &result);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_SLOTSHARING_H
