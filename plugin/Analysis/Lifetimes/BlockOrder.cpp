//===- BlockOrder.cpp - Lays a CFG out in a line --------------------------===//
//
// Reverse post-order puts each block after those that dominate it. An edge that
// then points back closes a loop, and the positions that it spans make a cycle.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/BlockOrder.h"
#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::arena;

/// Visits successors last to first. That puts a loop's body before its exit
/// where the body is the true successor, as it is after convert-scf-to-cf.
static SmallVector<OrderedBlock, 1> getReversePostOrder(Region &region) {
  SmallVector<OrderedBlock, 1> order;
  DenseSet<Block *> seen;
  SmallVector<std::pair<Block *, unsigned>> path;
  auto enter = [&](Block *block) {
    if (seen.insert(block).second)
      path.emplace_back(block, block->getNumSuccessors());
  };
  enter(&region.front());
  while (!path.empty()) {
    auto &[block, remaining] = path.back();
    if (remaining != 0)
      enter(block->getSuccessor(--remaining));
    else
      order.push_back({path.pop_back_val().first});
  }
  std::reverse(order.begin(), order.end());
  return order;
}

SmallVector<OrderedBlock, 1> arena::orderBlocks(Region &region) {
  if (region.empty())
    return {};
  if (region.hasOneBlock())
    return {{&region.front()}};

  SmallVector<OrderedBlock, 1> order = getReversePostOrder(region);
  DenseMap<Block *, unsigned> positions;
  for (auto [position, entry] : llvm::enumerate(order))
    positions[entry.block] = position;

  // Each edge that points back covers an interval. Merge those that overlap.
  SmallVector<std::pair<unsigned, unsigned>> cycles;
  for (auto [position, entry] : llvm::enumerate(order)) {
    for (Block *successor : entry.block->getSuccessors()) {
      unsigned begin = positions.at(successor);
      if (begin > position)
        continue;
      while (!cycles.empty() && cycles.back().second > begin)
        begin = std::min(begin, cycles.pop_back_val().first);
      cycles.emplace_back(begin, position + 1);
    }
  }
  for (auto [begin, end] : cycles)
    for (unsigned position : llvm::seq(begin, end))
      order[position] = {order[position].block, begin, end};
  return order;
}
