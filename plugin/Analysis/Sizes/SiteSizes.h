//===- SiteSizes.h - The slot that each site would need ---------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_SITESIZES_H
#define ARENAPLANNER_ANALYSIS_SIZES_SITESIZES_H

#include "Analysis/Ownership/DeadCode.h"
#include "Analysis/Sizes/Bounds.h"

namespace mlir::arena {

/// Gives each site its footprint and its pin, or a reason to be skipped. Fails
/// with an error on a malformed pin, or a size that the target cannot address.
LogicalResult measureSites(Program &program, Bounds &bounds,
                           const Settings &settings);

/// Whether typed addressing can replace `buffer`: all its users, and those of
/// its views, work the same on a memref with an offset.
bool acceptsOffset(Value buffer, const DeadCode &dead);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_SITESIZES_H
