//===- Traffic.h - Estimates of how busy a buffer is ------------*- C++ -*-===//
//
// These only rank buffers for tiers; no plan's safety depends on them.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_TRAFFIC_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_TRAFFIC_H

#include "Analysis/Sizes/Bounds.h"

namespace mlir::arena {

/// Stands for any count or extent that is not known.
constexpr uint64_t kGuessedCount = 16;

/// How often the regions of `op` run, each time that `op` does.
uint64_t estimateTripCount(Operation *op, Bounds &bounds);

/// The bytes that one run of the op reads or writes through `operand`.
uint64_t estimateTraffic(OpOperand &operand, const TargetSizes &sizes);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_TRAFFIC_H
