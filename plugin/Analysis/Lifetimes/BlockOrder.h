//===- BlockOrder.h - Lays a CFG out in a line ------------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_BLOCKORDER_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_BLOCKORDER_H

#include "mlir/IR/Region.h"

namespace mlir::arena {

struct OrderedBlock {
  Block *block;
  /// The positions [cycleBegin, cycleEnd) that control can come back to from
  /// here, and a few more. Empty outside any loop.
  unsigned cycleBegin = 0;
  unsigned cycleEnd = 0;

  bool isInCycle() const { return cycleBegin != cycleEnd; }
};

/// The reachable blocks of `region`, each after all that dominate it.
SmallVector<OrderedBlock, 1> orderBlocks(Region &region);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_BLOCKORDER_H
