//===- PartPacker.h - Packs frames within one step limit --------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_PARTPACKER_H
#define ARENAPLANNER_PLANNING_PARTPACKER_H

#include "Planning/Pins.h"

namespace mlir::arena {

/// Shares one step limit among all the packing problems of a module, in the
/// order that they are solved. What one leaves unspent goes to the others.
class PartPacker {
public:
  PartPacker(const Facts &facts, const Settings &settings,
             uint64_t effortFactor);

  /// Sets the overlaps, offsets, footprint, lower bound and segment of `part`,
  /// and has the result checked. `goal` is as in `packing::Options`. Fails with
  /// an error at `owner` if the target cannot address the part.
  LogicalResult pack(FramePart &part, const Pool &pool, uint64_t goal,
                     const Obstacles &obstacles, const Procedure &owner);

private:
  uint64_t getSteps(size_t numTenants) const;

  const Facts &facts;
  packing::Algorithm algorithm;
  uint64_t effortInThousandths;
  bool sanitize;
  uint64_t tenantsLeft = 0;
  uint64_t stepsLeft = 0;
};

/// Reports that an arena of `owner` is too large for the target.
LogicalResult emitOverflowError(const Procedure &owner);

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_PARTPACKER_H
