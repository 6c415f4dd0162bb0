//===- Tiers.h - Chooses what goes in a fast memory -------------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_TIERS_H
#define ARENAPLANNER_PLANNING_TIERS_H

#include "Planning/Layout.h"

namespace mlir::arena {

/// A slot that has yet to get a tier.
struct TierCandidate {
  Tenant tenant;
  packing::Buffer buffer;
  uint64_t traffic;
};

struct TierRoom {
  uint64_t bytes;
  /// Whether the part has several copies, so that its padding counts too.
  bool isRepeated;
  unsigned numSlowerTiers;
};

/// Puts first those with the most traffic for each byte, or else the largest.
void rankCandidates(MutableArrayRef<TierCandidate> candidates, bool bySize);

/// Moves the first candidates that fit from `rest` into `part`, which `pack`
/// packs, and adds their traffic to that of `layout`.
LogicalResult fillTier(Layout &layout, FramePart &part, TierRoom room,
                       std::vector<TierCandidate> &rest,
                       function_ref<LogicalResult()> pack);

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_TIERS_H
