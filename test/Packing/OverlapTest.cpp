//===- OverlapTest.cpp - Buffers that may run into others -----------------===//

#include "Reference.h"

#include "Packing/Solvers/Separations.h"

namespace mlir::arena::packing::test {

/// Whether the buffer at `index` may lie where it does, given those before it.
static bool isClear(ArrayRef<Buffer> buffers, ArrayRef<Overlap> overlaps,
                    ArrayRef<uint64_t> offsets, unsigned index) {
  for (unsigned other = 0; other < index; ++other) {
    auto allows = [&](Overlap overlap) {
      return std::min(overlap.producer, overlap.consumed) == other &&
             std::max(overlap.producer, overlap.consumed) == index &&
             int64_t(offsets[overlap.producer]) + overlap.lead <=
                 int64_t(offsets[overlap.consumed]);
    };
    if (conflict(buffers[index], buffers[other]) &&
        offsets[index] < offsets[other] + buffers[other].size &&
        offsets[other] < offsets[index] + buffers[index].size &&
        llvm::none_of(overlaps, allows))
      return false;
  }
  return true;
}

/// Tries every offset for each of the buffers that have none yet.
static bool fitsUnder(uint64_t height, ArrayRef<Buffer> buffers,
                      ArrayRef<Overlap> overlaps,
                      std::vector<uint64_t> offsets = {}) {
  unsigned index = offsets.size();
  if (index == buffers.size())
    return true;
  for (offsets.push_back(0); offsets[index] + buffers[index].size <= height;
       offsets[index] += buffers[index].alignment)
    if (isClear(buffers, overlaps, offsets, index) &&
        fitsUnder(height, buffers, overlaps, offsets))
      return true;
  return false;
}

static Options makeOverlaps(ArrayRef<Buffer> buffers, Dice &dice) {
  Options options;
  for (int64_t left = dice.roll(1, 8); left != 0; --left) {
    unsigned producer = dice.roll(0, buffers.size() - 1);
    unsigned consumed = dice.roll(0, buffers.size() - 1);
    if (producer != consumed)
      options.overlaps.push_back({producer, consumed, dice.roll(-8, 8)});
  }
  return options;
}

TEST(Overlap, AChainDescends) {
  std::vector<Buffer> buffers = {makeBuffer(0, 2, 100), makeBuffer(1, 4, 100),
                                 makeBuffer(3, 5, 100)};
  Options options;
  options.overlaps = {{1, 0, 10}, {2, 1, 20}};
  Solution solution = packChecked(buffers, options);
  EXPECT_EQ(solution.offsets, (std::vector<uint64_t>{30, 20, 0}));
  EXPECT_EQ(getLowerBound(buffers, {}, options.overlaps), 120U);
  EXPECT_EQ(solution.lowerBound, 130U);

  --solution.offsets[0];
  EXPECT_EQ(llvm::toString(verify(buffers, solution, {}, options.overlaps)),
            "buffers 0 and 1 both hold byte 29 at time 1");
}

TEST(Overlap, MalformedOnesAreRefused) {
  for (Overlap overlap : {Overlap{0, 0}, Overlap{0, 1}}) {
    Options options;
    options.overlaps = {overlap};
    EXPECT_EQ(llvm::toString(pack(makeBuffer(0, 1, 8), options).takeError()),
              "overlap 0 does not name two different buffers");
  }
}

TEST(Overlap, ExtremeLeadsDoNotOverflow) {
  std::vector<Buffer> buffers(2, makeBuffer(0, 1, 8));
  Options options;
  options.overlaps = {{0, 1, INT64_MAX}};
  EXPECT_EQ(packChecked(buffers, options).height, 16U);
  options.overlaps = {{0, 1, INT64_MIN}};
  EXPECT_EQ(packChecked(buffers, options).height, 8U);
}

TEST(Overlap, TheCheckerAgreesWithThePlainRule) {
  unsigned numShared = 0;
  for (uint64_t seed = 0; seed < 10000; ++seed) {
    Dice dice(seed);
    std::vector<Buffer> buffers = makeSmallProblem(dice);
    Options options = makeOverlaps(buffers, dice);
    Solution solution = {{}, /*height=*/1000};
    bool isValid = true;
    for (auto [index, buffer] : llvm::enumerate(buffers)) {
      solution.offsets.push_back(
          llvm::alignTo(dice.roll(0, 30), buffer.alignment));
      isValid &= isClear(buffers, options.overlaps, solution.offsets, index);
    }
    ASSERT_EQ(
        llvm::errorToBool(verify(buffers, solution, {}, options.overlaps)),
        !isValid)
        << seed;
    numShared += isValid && llvm::errorToBool(verify(buffers, solution));
  }
  EXPECT_GT(numShared, 200U);
}

TEST(Overlap, SmallProblemsAreSolvedAndProved) {
  unsigned numLowered = 0;
  for (uint64_t seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::vector<Buffer> buffers = makeSmallProblem(dice);
    buffers.resize(std::min<size_t>(buffers.size(), 4));
    Options options = makeOverlaps(buffers, dice);
    Solution solution = packChecked(buffers, options);
    uint64_t plain = packChecked(buffers).height;
    ASSERT_LE(solution.height, plain);
    ASSERT_EQ(solution.lowerBound, solution.height);
    ASSERT_LE(getLowerBound(buffers, {}, options.overlaps), solution.height);
    ASSERT_TRUE(solution.height == 0 ||
                !fitsUnder(solution.height - 1, buffers, options.overlaps));
    numLowered += solution.height < plain;

    // The search over orders would hide an exact one that misses placements.
    Solution alone = {solution.offsets, /*height=*/1000};
    StepLimit limit(UINT64_MAX);
    searchSeparations(buffers,
                      listSeparations(buffers, options.overlaps, {})
                          .value_or(std::vector<Separation>()),
                      {}, 0, limit, alone);
    ASSERT_EQ(alone.height, solution.height);
  }
  EXPECT_GT(numLowered, 200U);
}

TEST(Overlap, PinsAndReservedRangesHold) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::vector<Buffer> buffers = makeSmallProblem(dice);
    Options options = makeOverlaps(buffers, dice);
    options.steps = 100'000;
    buffers[0].pin = 8 * dice.roll(2, 4);
    options.reserved = {{uint64_t(dice.roll(0, 8)), uint64_t(dice.roll(8, 16))},
                        {70, 75}};
    Solution solution = packChecked(buffers, options);
    options.overlaps.clear();
    ASSERT_LE(solution.height, packChecked(buffers, options).height);
  }
}

TEST(Overlap, NetworksAreSolvedAndProved) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    Options options;
    std::vector<Buffer> buffers = generateStreams(10, dice, options.overlaps);
    Solution solution = packChecked(buffers, options);
    EXPECT_LT(solution.height, getLowerBound(buffers)) << seed;
    EXPECT_EQ(solution.height, solution.lowerBound) << seed;
  }
}

} // namespace mlir::arena::packing::test
