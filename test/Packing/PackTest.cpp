//===- PackTest.cpp - Worked examples and limits --------------------------===//

#include "Reference.h"

namespace mlir::arena::packing::test {

using Offsets = std::vector<uint64_t>;

static std::string getRefusal(llvm::ArrayRef<Buffer> buffers,
                              const Options &options = {}) {
  return llvm::toString(pack(buffers, options).takeError());
}

TEST(Pack, TheManualsExamples) {
  std::vector<Buffer> buffers = {
      {100, 1, {{0, 2}}}, {100, 1, {{1, 3}}}, {200, 1, {{2, 4}}}};
  EXPECT_EQ(packChecked(buffers).offsets, (Offsets{100, 0, 100}));
  buffers[1].pin = 400;
  Options options;
  options.reserved = {{0, 64}, {1000, 2000}};
  EXPECT_EQ(packChecked(buffers, options).offsets, (Offsets{64, 400, 64}));
}

TEST(Pack, NothingNeedsNoBytes) {
  for (Algorithm algorithm : kAlgorithms) {
    EXPECT_EQ(packChecked({}, {algorithm}).height, 0U);
    EXPECT_EQ(packChecked({makeBuffer(0, 1, 0, 64), makeBuffer(0, 1, 0, 64)},
                          {algorithm})
                  .height,
              0U);
  }
}

TEST(Pack, ABufferThatIsNeverLiveStillLiesInside) {
  Solution solution = packChecked({{100, 1, {}}, makeBuffer(0, 1, 40)});
  EXPECT_EQ(solution.offsets, (Offsets{0, 0}));
  EXPECT_EQ(solution.height, 100U);
  EXPECT_EQ(solution.lowerBound, 100U);
}

TEST(Pack, TrivialStacksInTheGivenOrder) {
  Solution solution = packChecked(
      {makeBuffer(4, 5, 3), makeBuffer(0, 1, 5, 8), makeBuffer(2, 3, 1)},
      {Algorithm::Trivial});
  EXPECT_EQ(solution.offsets, (Offsets{0, 8, 13}));
  EXPECT_EQ(solution.lowerBound, 5U);
}

TEST(Pack, FirstFitAndBestFitChooseTheirGaps) {
  // When the last buffer starts, [0, 8) and [9, 13) are free.
  std::vector<Buffer> buffers = {makeBuffer(0, 1, 8), makeBuffer(0, 2, 1),
                                 makeBuffer(0, 1, 4), makeBuffer(0, 2, 1),
                                 makeBuffer(1, 2, 3)};
  EXPECT_EQ(packChecked(buffers, {Algorithm::FirstFit}).offsets,
            (Offsets{0, 8, 9, 13, 0}));
  EXPECT_EQ(packChecked(buffers, {Algorithm::BestFit}).offsets,
            (Offsets{0, 8, 9, 13, 9}));
}

TEST(Pack, EveryReusingAlgorithmUsesHoles) {
  std::vector<Buffer> buffers = {{64, 1, {{0, 2}, {8, 10}}},
                                 {64, 1, {{0, 2}, {8, 10}}},
                                 makeBuffer(2, 8, 128)};
  for (Algorithm algorithm : llvm::ArrayRef(kAlgorithms).drop_back())
    EXPECT_EQ(packChecked(buffers, {algorithm}).height, 128U);
}

TEST(Pack, TheMostPaddedBufferGoesOnTop) {
  std::vector<Buffer> buffers = {makeBuffer(0, 1, 65, 64),
                                 makeBuffer(0, 1, 60, 64),
                                 makeBuffer(0, 1, 10, 64)};
  EXPECT_EQ(getLowerBound(buffers), 64U + 64 + 65);
  Solution solution = packChecked(buffers);
  EXPECT_EQ(solution.height, 64U + 64 + 65);
  EXPECT_EQ(solution.steps, 0U);
}

TEST(Pack, SmallBuffersGoIntoPadding) {
  EXPECT_EQ(packChecked({makeBuffer(0, 1, 40, 64), makeBuffer(0, 1, 40, 64),
                         makeBuffer(0, 1, 24, 4)})
                .height,
            64U + 40);
}

TEST(Pack, ProvesABoundAboveTheLoad) {
  // Two of the three are live at any time, but each meets both of the others.
  std::vector<Buffer> buffers = {
      makeBuffer(0, 2, 8), makeBuffer(1, 3, 8), {8, 1, {{0, 1}, {2, 3}}}};
  EXPECT_EQ(getLowerBound(buffers), 16U);
  EXPECT_EQ(packChecked(buffers).lowerBound, 24U);
  EXPECT_EQ(packChecked(buffers, {Algorithm::Auto, 0}).lowerBound, 16U);
}

TEST(Pack, TimesMayBeAnywhere) {
  std::vector<Buffer> buffers = {makeBuffer(INT64_MIN, 0, 8),
                                 makeBuffer(0, INT64_MAX, 8),
                                 makeBuffer(INT64_MIN, INT64_MAX, 4)};
  EXPECT_EQ(packChecked(buffers).height, 12U);
}

TEST(Pack, RefusesMalformedBuffers) {
  EXPECT_EQ(getRefusal({makeBuffer(0, 1, 4, 12)}),
            "the alignment of buffer 0 is 12, which is not a power of two");
  EXPECT_EQ(getRefusal({makeBuffer(0, 1, 4, 0)}),
            "the alignment of buffer 0 is 0, which is not a power of two");
  EXPECT_EQ(getRefusal({makeBuffer(3, 3, 4)}),
            "the segment [3, 3) of buffer 0 is empty or out of order");
  EXPECT_EQ(getRefusal({{4, 1, {{0, 5}, {4, 6}}}}),
            "the segment [4, 6) of buffer 0 is empty or out of order");
}

TEST(Pack, RefusesAHeightPast63Bits) {
  Buffer half = makeBuffer(0, 1, uint64_t(1) << 62);
  std::vector<Buffer> many(300, half);
  many.push_back(makeBuffer(0, 2, UINT64_MAX, 64));
  many.push_back(makeBuffer(1, 2, 1, uint64_t(1) << 63));
  EXPECT_EQ(getLowerBound(many), UINT64_MAX);
  for (Algorithm algorithm : kAlgorithms) {
    EXPECT_EQ(getRefusal({half, half}, {algorithm}),
              "the arena's size overflows: its 2 buffers do not fit in "
              "9223372036854775807 bytes");
    EXPECT_NE(getRefusal(many, {algorithm}), "");
    EXPECT_NE(getRefusal({makeBuffer(0, 1, uint64_t(1) << 63)}, {algorithm}),
              "");
  }
}

TEST(Pack, AcceptsHugeBuffersThatFit) {
  constexpr uint64_t kHuge = uint64_t(1) << 62;
  for (Algorithm algorithm : kAlgorithms) {
    EXPECT_EQ(
        packChecked({makeBuffer(0, 2, kHuge), makeBuffer(1, 3, kHuge - 1)},
                    {algorithm})
            .height,
        uint64_t(INT64_MAX));
    // Only the given order fits, and it is not the order of time.
    EXPECT_EQ(packChecked({makeBuffer(1, 3, 8, 2 * kHuge), makeBuffer(0, 2, 8)},
                          {algorithm})
                  .height,
              16U);
  }
  llvm::SmallVector<Buffer> chain;
  for (int64_t time = 0; time < 20; ++time)
    chain.push_back(makeBuffer(time, time + 2, kHuge / 2));
  EXPECT_EQ(packChecked(chain).height, kHuge);
}

TEST(Pack, StopsAtTheGoal) {
  std::vector<Buffer> buffers = generate("mosaic", 80);
  uint64_t first = packChecked(buffers, {Algorithm::Skyline}).height;
  Solution content = packChecked(buffers, {Algorithm::Auto, {}, first});
  EXPECT_EQ(content.height, first);
  EXPECT_EQ(content.steps, 0U);

  uint64_t goal = (first + content.lowerBound) / 2;
  ASSERT_LT(goal, first);
  EXPECT_LE(packChecked(buffers, {Algorithm::Auto, {}, goal}).height, goal);
}

TEST(Pack, KeepsToItsSteps) {
  std::vector<Buffer> buffers = generate("mixed-alignment", 200);
  for (uint64_t steps : {0, 1, 5000, 300'000})
    EXPECT_EQ(packChecked(buffers, {Algorithm::Auto, steps}).steps, steps);
}

} // namespace mlir::arena::packing::test
