//===- ControlEdges.h - The usual ways through regions ----------*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_MODELS_CONTROLEDGES_H
#define ARENAPLANNER_INTERFACES_MODELS_CONTROLEDGES_H

#include "ArenaPlanner/Interfaces.h"

namespace mlir::arena {

/// Of an op that runs one of its regions, and returns what a `Yield` takes. An
/// empty region stands for running none.
template <typename Yield>
SmallVector<ControlEdge, 4> getEdgesOfBranch(Operation *op) {
  SmallVector<ControlEdge, 4> edges;
  for (Region &region : op->getRegions()) {
    edges.push_back({op, region.empty() ? nullptr : &region});
    for (Block &block : region) {
      if (block.getNumSuccessors() != 0)
        continue;
      if (block.empty() || !isa<Yield>(block.back()))
        return {};
      edges.push_back({&block.back(), nullptr, op->getNumResults()});
    }
  }
  return edges;
}

/// Of a loop with one block, which passes its results round.
inline SmallVector<ControlEdge, 4> getEdgesOfLoop(Operation *op) {
  Region *body = &op->getRegion(0);
  Operation *yield = body->front().getTerminator();
  unsigned count = op->getNumResults();
  return {{op, body, count},
          {op, nullptr, count},
          {yield, body, count},
          {yield, nullptr, count}};
}

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_MODELS_CONTROLEDGES_H
