//===- PropertyTest.cpp - Seeded problems against plain answers -----------===//

#include "Reference.h"

#include "Packing/Solvers/Annealing.h"
#include "Packing/Solvers/Blocks.h"
#include "Packing/Solvers/Ranking.h"
#include "Packing/Solvers/Search.h"
#include "Packing/Solvers/Windows.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::arena::packing::test {

TEST(Property, SmallProblemsAreSolvedAndProved) {
  unsigned numAboveBound = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::vector<Buffer> buffers = makeSmallProblem(dice);
    uint64_t optimum = getOptimum(buffers);
    Solution solution = packChecked(buffers);
    ASSERT_EQ(solution.height, optimum);
    ASSERT_EQ(solution.lowerBound, optimum);
    for (Algorithm algorithm : llvm::ArrayRef(kAlgorithms).drop_front())
      ASSERT_LE(packChecked(buffers, {algorithm}).lowerBound, optimum);
    numAboveBound += getLowerBound(buffers) < optimum;
  }
  // Otherwise the proofs would not have been tested.
  EXPECT_GT(numAboveBound, 100U);
}

/// The portfolio would hide a search that misses placements which others find.
TEST(Property, SearchAloneIsExact) {
  for (uint64_t seed = 2000; seed < 3500; ++seed) {
    SCOPED_TRACE(seed);
    forEachSmallPart(seed, [&](Problem &part, ArrayRef<Buffer> own) {
      uint64_t optimum = getOptimum(own);
      Random random;
      StepLimit limit(UINT64_MAX);
      Search search(part, random);
      ASSERT_EQ(search.run(optimum - 1, limit), Outcome::Impossible);
      ASSERT_EQ(search.getNextHeight(optimum - 1), optimum);
      ASSERT_EQ(search.run(optimum, limit), Outcome::Found);
      ASSERT_EQ(search.getPlacement().height, optimum);
    });
  }
}

/// Too large for brute force, but one wrong cut would lose the only placement.
TEST(Property, SearchAloneSolvesTilings) {
  for (const Family &family : getTilings()) {
    for (uint64_t seed = 0; seed < 30; ++seed) {
      forEachPart(generate(family.name, 30, seed), {}, [&](Problem &part) {
        Random random;
        StepLimit limit(UINT64_MAX);
        EXPECT_EQ(Search(part, random).run(part.getLowerBound(), limit),
                  Outcome::Found)
            << family.name.str() << " " << seed;
      });
    }
  }
}

TEST(Property, EveryFamilyGetsAValidPlan) {
  std::vector<Family> families = getFamilies();
  llvm::append_range(families, getTilings());
  for (const Family &family : families) {
    for (int64_t count : {40, 300, 1500}) {
      SCOPED_TRACE(family.name.str() + " " + std::to_string(count));
      std::vector<Buffer> buffers = generate(family.name, count);
      uint64_t height =
          packChecked(buffers, {Algorithm::Auto, 4000 * count}).height;
      EXPECT_LE(height, packChecked(buffers, {Algorithm::Skyline}).height);
      packChecked(buffers, {Algorithm::BestFit});
      packChecked(buffers, {Algorithm::FirstFit});
    }
  }
}

TEST(Property, OutputDependsOnlyOnTheOrderOfTimes) {
  std::vector<Buffer> buffers = generate("holes", 150);
  Options options = {Algorithm::Auto, 3'000'000};
  Solution dense = packChecked(buffers, options);
  for (Buffer &buffer : buffers)
    for (Segment &segment : buffer.lifetime)
      segment = {(segment.begin - 99) * (int64_t(1) << 50),
                 (segment.end - 99) * (int64_t(1) << 50)};
  EXPECT_EQ(packChecked(buffers, options).offsets, dense.offsets);
}

TEST(Property, AnnealingAloneUsuallyFindsTheOptimum) {
  unsigned numTried = 0, numFound = 0;
  for (uint64_t seed = 4000; seed < 5000; ++seed) {
    forEachSmallPart(seed, [&](Problem &part, ArrayRef<Buffer> own) {
      Solution stacked = packChecked(own, {Algorithm::Trivial});
      Placement placement = {{stacked.offsets.begin(), stacked.offsets.end()},
                             stacked.height};
      uint64_t optimum = getOptimum(own);
      Random random;
      StepLimit limit(UINT64_MAX);
      anneal(part, placement, optimum, random, limit);
      Solution annealed = {{placement.offsets.begin(), placement.offsets.end()},
                           placement.height};
      EXPECT_EQ(llvm::toString(verify(own, annealed)), "") << seed;
      numTried += stacked.height > optimum;
      numFound += stacked.height > optimum && placement.height == optimum;
    });
  }
  EXPECT_GT(numTried, 500U);
  EXPECT_GT(numFound, numTried * 9 / 10);
}

TEST(Property, BlocksKeepAlignmentAndPadding) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    std::vector<Buffer> buffers = generate("coarse-tiling", 100, seed);
    for (Buffer &buffer : buffers) {
      buffer.size = 2 * buffer.size - dice.roll(0, 1);
      buffer.alignment = uint64_t(1) << dice.roll(1, 3);
    }
    Solution solution = {std::vector<uint64_t>(buffers.size())};
    forEachPart(buffers, {}, [&](Problem &part) {
      Random random;
      StepLimit limit(500'000);
      Blocks blocks(part, random, limit);
      blocks.improve(limit);
      Problem coarse = blocks.getCoarseProblem();
      Placement placement = blocks.expand(coarse, packByArea(coarse, limit));
      EXPECT_EQ(placement.height, part.getHeight(placement.offsets));
      solution.height = std::max(solution.height, placement.height);
      for (auto [item, offset] : llvm::zip(part.getItems(), placement.offsets))
        solution.offsets[item.origin] = offset;
    });
    EXPECT_EQ(llvm::toString(verify(buffers, solution)), "") << seed;
  }
}

/// Every result is kept, and not only those that lower the placement.
TEST(Property, SolversGoAroundPinnedItems) {
  unsigned numPins = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    std::vector<Buffer> buffers =
        generate(seed % 3 ? "holes" : "dense", 200, seed);
    for (Buffer &buffer : buffers) {
      buffer.size = buffer.size % 40 + 1;
      buffer.alignment = uint64_t(1) << dice.roll(0, int64_t(seed % 5));
    }
    Solution solution = {std::vector<uint64_t>(buffers.size())};
    forEachPart(buffers, {}, [&](Problem &part) {
      Random random;
      StepLimit limit(UINT64_MAX);
      Placement placement = packByArea(part, limit);
      for (unsigned round = 0; round < 6; ++round) {
        Windows windows(part, placement, 0, limit);
        Span window = windows.choose(random.below(part.size()), 40, random);
        std::optional<Problem> cut = windows.extract(window, UINT64_MAX, 1000);
        ASSERT_TRUE(cut);
        numPins += cut->getPins().size();
        Placement found = windows.getPlacement(*cut);
        StepLimit attempt(2'000'000);
        Search search(*cut, random);
        if (round % 2)
          anneal(*cut, found, 0, random, limit);
        else if (search.run(2 * found.height, attempt) == Outcome::Found)
          found = search.getPlacement();
        EXPECT_EQ(found.height, cut->getHeight(found.offsets));
        windows.commit(*cut, found);
      }
      solution.height = std::max(solution.height, placement.height);
      for (auto [item, offset] : llvm::zip(part.getItems(), placement.offsets))
        solution.offsets[item.origin] = offset;
    });
    EXPECT_EQ(llvm::toString(verify(buffers, solution)), "") << seed;
  }
  EXPECT_GT(numPins, 1000U);
}

TEST(Property, TenMixedAlignmentsAreProved) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Solution solution = packChecked(generate("mixed-alignment", 10, seed));
    EXPECT_EQ(solution.height, solution.lowerBound) << seed;
  }
}

/// With so many live at once, the gaps are kept in a tree.
TEST(Property, FitsMatchTheirDefinition) {
  Dice dice(1);
  llvm::SmallVector<Buffer> buffers;
  for (int64_t time = 0; time < 600; ++time)
    buffers.push_back(
        makeBuffer(time, time + dice.roll(2, 600), dice.roll(1, 100)));
  for (Algorithm algorithm : {Algorithm::FirstFit, Algorithm::BestFit}) {
    std::vector<uint64_t> offsets = packChecked(buffers, {algorithm}).offsets;
    for (size_t next = 0; next < buffers.size(); ++next) {
      std::vector<std::pair<uint64_t, uint64_t>> taken, gaps;
      for (size_t other = 0; other < next; ++other)
        if (conflict(buffers[next], buffers[other]))
          taken.emplace_back(offsets[other], buffers[other].size);
      llvm::sort(taken);
      uint64_t top = 0;
      for (auto [offset, size] : taken) {
        if (offset - top >= buffers[next].size)
          gaps.emplace_back(algorithm == Algorithm::BestFit ? offset - top : 0,
                            top);
        top = offset + size;
      }
      ASSERT_EQ(offsets[next],
                gaps.empty() ? top : llvm::min_element(gaps)->second);
    }
  }
}

/// Each of these is out of reach without one of the solvers.
TEST(Quality, MeetsTheBoundOnLargeProblems) {
  for (const char *family : {"window", "padded", "wide", "nested"}) {
    std::vector<Buffer> buffers = generate(family, 3000);
    EXPECT_EQ(packChecked(buffers).height, getLowerBound(buffers)) << family;
  }
}

/// Items that share whole sides, as in the MiniMalloc instances.
TEST(Quality, JoinsBlocks) {
  std::vector<Buffer> buffers = generate("coarse-tiling", 500);
  EXPECT_EQ(packChecked(buffers).height, getLowerBound(buffers));
}

TEST(Quality, AnnealsLifetimesWithHoles) {
  std::vector<Buffer> buffers = generate("holes", 20'000, 4);
  // The other solvers stay 2% above the bound.
  uint64_t goal = getLowerBound(buffers) * 1005 / 1000;
  EXPECT_LE(packChecked(buffers, {Algorithm::Auto, std::nullopt, goal}).height,
            goal);
}

/// Each stack fits without a gap, in an order that the packer is not told.
TEST(Quality, AnnealsAlignmentGapsAway) {
  uint64_t gaps = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    std::vector<Buffer> buffers;
    uint64_t top = 0;
    while (buffers.size() < 40) {
      uint64_t end = top + dice.roll(1, 2000);
      end = llvm::alignTo(end, uint64_t(1) << dice.roll(0, 8));
      buffers.insert(buffers.begin() + dice.roll(0, buffers.size()),
                     makeBuffer(0, 1, end - top, llvm::MinAlign(top, 256)));
      top = end;
    }
    gaps += packChecked(buffers, {Algorithm::Auto, 30'000'000}).height - top;
  }
  // A temperature that follows only the sizes leaves over 2,000 bytes.
  EXPECT_LE(gaps, 1850U);
}

TEST(Quality, OnePassChoosesByAlignment) {
  // By area alone, `odd` would go first and push `wide` up to 64.
  std::vector<Buffer> buffers = {/*odd=*/makeBuffer(0, 3, 49),
                                 /*wide=*/makeBuffer(0, 3, 40, 64),
                                 makeBuffer(0, 1, 1), makeBuffer(2, 3, 1)};
  EXPECT_EQ(packChecked(buffers, {Algorithm::Skyline}).height, 90U);
}

} // namespace mlir::arena::packing::test
