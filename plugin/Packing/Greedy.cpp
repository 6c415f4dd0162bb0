//===- Greedy.cpp - First fit, in an order that is learnt -----------------===//

#include "Packing/Greedy.h"

#include "llvm/ADT/Sequence.h"

#include <numeric>

namespace mlir::arena::packing {

Greedy::Greedy(const Problem &problem)
    : problem(&problem), conflicts(problem.size()),
      order(problem.size() - problem.getPins().size()) {
  std::iota(order.begin(), order.end(), problem.getPins().size());
  llvm::stable_sort(order, [&](uint32_t a, uint32_t b) {
    return problem[a].size > problem[b].size;
  });
}

std::optional<Greedy> Greedy::create(const Problem &problem, Budget &budget) {
  ArrayRef<uint64_t> pins = problem.getPins();
  // The items are sorted by start, so each meets some of a run that follows it.
  std::vector<uint32_t> numBefore(problem.getNumSections() + 1);
  auto loose = llvm::seq<uint32_t>(pins.size(), problem.size());
  numBefore[0] = pins.size();
  for (const Item &item : problem.getFreeItems())
    ++numBefore[item.hull.begin + 1];
  std::partial_sum(numBefore.begin(), numBefore.end(), numBefore.begin());
  uint64_t numChecks = 0;
  for (uint32_t index : loose)
    numChecks += (numBefore[problem[index].hull.end] - uint64_t(index)) *
                 problem[index].numSpans;
  budget.spend((10 + 2 * pins.size()) * problem.size());
  if (numChecks > std::min<uint64_t>(budget.getLeft() / 200, 1 << 24))
    return std::nullopt;

  Greedy greedy(problem);
  budget.spend(10 * numChecks + 100 * uint64_t(problem.size()));
  for (uint32_t index : loose) {
    const Item &item = problem[index];
    for (uint32_t pinned : llvm::seq<uint32_t>(pins.size()))
      if (problem.conflict(item, problem[pinned]))
        greedy.conflicts[index].push_back(pinned);
    for (uint32_t other = index + 1; other < numBefore[item.hull.end];
         ++other) {
      if (!problem.conflict(item, problem[other]))
        continue;
      greedy.conflicts[index].push_back(other);
      greedy.conflicts[other].push_back(index);
    }
  }
  return greedy;
}

Layout Greedy::runPass(uint64_t target, uint64_t record, Random &random,
                       Budget &budget) {
  // Aiming too low makes so many items move that the order is lost.
  uint64_t aim = record - 1 - (record - 1 - target) / 4;
  constexpr uint64_t kUnplaced = UINT64_MAX;
  Layout layout;
  llvm::append_range(layout.offsets, problem->getPins());
  layout.offsets.resize(problem->size(), kUnplaced);
  layout.height = 0;
  SmallVector<std::pair<uint64_t, uint64_t>, 64> taken;
  std::vector<std::pair<uint32_t, uint32_t>> nextOrder;
  for (auto [rank, index] : llvm::enumerate(order)) {
    taken.clear();
    for (uint32_t other : conflicts[index])
      if (uint64_t begin = layout.offsets[other]; begin != kUnplaced)
        taken.emplace_back(begin, begin + (*problem)[other].size);
    std::sort(taken.begin(), taken.end(), llvm::less_first());
    budget.spend(80 + 3 * conflicts[index].size() + 20 * taken.size());

    const Item &item = (*problem)[index];
    uint64_t offset = 0;
    for (auto [begin, end] : taken) {
      if (offset + item.size <= begin)
        break;
      offset = std::max(offset, llvm::alignTo(end, item.alignment));
    }
    layout.offsets[index] = offset;
    layout.height = std::max(layout.height, item.getEnd(offset));
    bool isTooHigh = item.getEnd(offset) > aim;
    nextOrder.emplace_back(isTooHigh ? random.below(rank + 1) : rank, index);
  }
  llvm::stable_sort(nextOrder, llvm::less_first());
  llvm::copy(llvm::make_second_range(nextOrder), order.begin());
  return layout;
}

} // namespace mlir::arena::packing
