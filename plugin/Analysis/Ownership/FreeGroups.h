//===- FreeGroups.h - Which buffers share a dealloc -------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_OWNERSHIP_FREEGROUPS_H
#define ARENAPLANNER_ANALYSIS_OWNERSHIP_FREEGROUPS_H

#include "Analysis/Ownership/OwnershipQueries.h"

namespace mlir::arena {

/// Partitions the sites and frees, so that a free and all the sites that it may
/// free are in one group. A group is planned whole or not at all.
class FreeGroups {
public:
  FreeGroups(const Program &program, const OwnershipQueries &queries);

  /// Skips each heap site that is grouped with a skipped one, or whose group
  /// may free a buffer that comes from no site.
  void spreadSkips(Program &program);

  /// Whether all that free number `index` may free is planned, as of the last
  /// `spreadSkips`.
  bool isErasable(unsigned index) const {
    return !obstacles[freeGroups[index]];
  }

private:
  std::vector<unsigned> siteGroups;
  std::vector<unsigned> freeGroups;
  /// By group.
  std::vector<std::optional<Skip>> obstacles;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_OWNERSHIP_FREEGROUPS_H
