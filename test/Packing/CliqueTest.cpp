//===- CliqueTest.cpp - Bounds that are above the load --------------------===//

#include "Reference.h"

#include "Packing/Solvers/Cliques.h"

namespace mlir::arena::packing::test {

/// The most that any set of buffers needs in which all conflict.
static uint64_t getHighestClique(llvm::ArrayRef<Buffer> buffers) {
  uint64_t highest = 0;
  for (unsigned subset = 1; subset < 1U << buffers.size(); ++subset) {
    std::vector<Buffer> clique;
    bool allConflict = true;
    for (auto [index, buffer] : llvm::enumerate(buffers)) {
      if (!(subset >> index & 1))
        continue;
      for (const Buffer &other : clique)
        allConflict &= conflict(buffer, other);
      clique.push_back(buffer);
    }
    if (allConflict)
      highest = std::max(highest, getOptimum(clique));
  }
  return highest;
}

/// Searches to the end, from a placement that stacks `part` in order.
static uint64_t searchCliques(const Problem &part, uint64_t target) {
  Placement placement;
  uint64_t top = 0;
  for (const Item &item : part.getItems()) {
    placement.offsets.push_back(llvm::alignTo(top, item.alignment));
    top = placement.offsets.back() + item.size;
  }
  CliqueSearch search(part);
  StepLimit limit(UINT64_MAX);
  EXPECT_FALSE(search.run(placement, target, limit, UINT64_MAX));
  return search.getBound();
}

TEST(Cliques, TheHighestIsFound) {
  unsigned numAboveLoad = 0;
  for (uint64_t seed = 6000; seed < 7500; ++seed) {
    forEachSmallPart(seed, [&](Problem &part, ArrayRef<Buffer> own) {
      uint64_t highest = getHighestClique(own);
      EXPECT_EQ(searchCliques(part, 0), highest) << seed;
      EXPECT_EQ(searchCliques(part, highest - 1), highest) << seed;
      numAboveLoad += highest > part.getLowerBound();
    });
  }
  EXPECT_GT(numAboveLoad, 100U);
}

TEST(Cliques, AreFoundUnderAnItemWithTooManyConflicts) {
  // The first three meet in pairs, and the last lies on top of all.
  std::vector<Buffer> buffers = {
      makeBuffer(0, 2, 100), makeBuffer(1, 3, 100), {100, 1, {{0, 1}, {2, 3}}}};
  for (int64_t time = 3; time < 1000; ++time)
    buffers.push_back(makeBuffer(time, time + 1, 1));
  buffers.push_back(makeBuffer(0, 1000, 50));
  forEachPart(buffers, {}, [&](Problem &part) {
    Placement placement;
    for (const Item &item : part.getItems())
      placement.offsets.push_back(
          item.size == 1 ? 0 : 100 * std::min(item.origin, 3U));
    CliqueSearch search(part);
    StepLimit limit(UINT64_MAX);
    search.run(placement, /*target=*/349, limit, UINT64_MAX);
    EXPECT_EQ(search.getBound(), 350U);
  });
}

/// With every alignment the same, the best order is known.
TEST(Cliques, OneTooLargeToOrderIsNotOverrated) {
  std::vector<Buffer> buffers;
  for (uint64_t size = 1; size <= 30; ++size)
    buffers.push_back(makeBuffer(0, 1, size, 32));
  forEachPart(buffers, {}, [&](Problem &part) {
    EXPECT_EQ(searchCliques(part, 0), 29 * 32 + 1U);
  });
}

TEST(Cliques, EndTheSearchOfALongProblem) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    Dice dice(seed);
    std::vector<Buffer> buffers(2000);
    int64_t time = 0;
    for (Buffer &buffer : buffers) {
      buffer.size = dice.roll(1, 2000);
      buffer.alignment = uint64_t(4) << dice.roll(0, 4);
      buffer.lifetime = {{time, time + dice.roll(2, 6)}};
      ++time;
    }
    Solution solution = packChecked(buffers);
    EXPECT_GT(solution.height, getLowerBound(buffers)) << seed;
    EXPECT_EQ(solution.height, solution.lowerBound) << seed;
    EXPECT_LT(solution.steps, getDefaultSteps(buffers.size()) / 10) << seed;
  }
}

} // namespace mlir::arena::packing::test
