//===- VerifyTest.cpp - The checker rejects each kind of wrong result -----===//

#include "Reference.h"

namespace mlir::arena::packing::test {

static std::string getComplaint(llvm::ArrayRef<Buffer> buffers,
                                const Solution &solution,
                                llvm::ArrayRef<Range> reserved = {}) {
  return llvm::toString(verify(buffers, solution, reserved));
}

TEST(Verify, AcceptsBuffersThatOnlyTouch) {
  EXPECT_EQ(getComplaint({makeBuffer(0, 2, 4), makeBuffer(2, 4, 4),
                          makeBuffer(0, 4, 4), makeBuffer(0, 4, 0)},
                         {{0, 0, 4, 2}, 8}),
            "");
}

TEST(Verify, RejectsOverlap) {
  EXPECT_EQ(
      getComplaint({makeBuffer(0, 3, 4), makeBuffer(2, 4, 4)}, {{0, 3}, 8}),
      "buffers 0 and 1 both hold byte 3 at time 2");
}

TEST(Verify, SeesEverySegment) {
  Buffer carried = {4, 1, {{0, 2}, {6, 8}}};
  EXPECT_EQ(getComplaint({carried, makeBuffer(2, 6, 4)}, {{0, 0}, 4}), "");
  EXPECT_EQ(getComplaint({carried, makeBuffer(2, 7, 4)}, {{0, 0}, 4}),
            "buffers 1 and 0 both hold byte 0 at time 6");
}

TEST(Verify, RejectsMisalignment) {
  EXPECT_EQ(getComplaint({makeBuffer(0, 1, 4, 8)}, {{4}, 8}),
            "buffer 0 at offset 4 is not aligned to 8");
}

TEST(Verify, RejectsAnEndAboveTheHeight) {
  EXPECT_EQ(getComplaint({makeBuffer(0, 1, 4)}, {{5}, 8}),
            "buffer 0 of 4 bytes at offset 5 ends above the height 8");
  EXPECT_NE(getComplaint({makeBuffer(0, 1, UINT64_MAX)}, {{2}, 8}), "");
}

TEST(Verify, RejectsAMovedPin) {
  Buffer pinned = {4, 1, {{0, 1}}, /*pin=*/8};
  EXPECT_EQ(getComplaint({pinned}, {{8}, 12}), "");
  EXPECT_EQ(getComplaint({pinned}, {{0}, 12}),
            "buffer 0 at offset 0 is pinned to 8");
}

TEST(Verify, RejectsAReservedByte) {
  EXPECT_EQ(getComplaint({makeBuffer(0, 1, 4), makeBuffer(0, 1, 0)},
                         {{4, 2}, 8}, {{8, 99}, {6, 6}, {0, 4}}),
            "");
  EXPECT_EQ(getComplaint({makeBuffer(0, 1, 4)}, {{4}, 8}, {{0, 2}, {7, 99}}),
            "buffer 0 holds the reserved byte 7");
  EXPECT_EQ(getComplaint({{4, 1, /*lifetime=*/{}}}, {{4}, 8}, {{0, 5}}),
            "buffer 0 holds the reserved byte 4");
}

TEST(Verify, RejectsAnInconsistentSolution) {
  EXPECT_EQ(getComplaint({makeBuffer(0, 1, 4)}, {{}, 4}),
            "there are 0 offsets for 1 buffers");
  EXPECT_EQ(getComplaint({makeBuffer(0, 1, 4)}, {{0}, 4, 5}),
            "the lower bound 5 is above the height 4");
  EXPECT_EQ(getComplaint({makeBuffer(1, 1, 4)}, {{0}, 4}),
            "buffer 0 has a malformed lifetime");
}

TEST(Verify, AgreesWithComparingAllPairs) {
  Dice dice(1);
  // Enough buffers for three levels of the checker's set.
  for (int64_t count : {10, 200, 4200}) {
    std::vector<Buffer> buffers = generate("holes", count);
    Solution valid = packChecked(buffers, {Algorithm::FirstFit});
    valid.height *= 4;
    unsigned numWrong = 0, numTrials = count > 1000 ? 20 : 100;
    for (unsigned trial = 0; trial < numTrials; ++trial) {
      Solution moved = valid;
      size_t index = dice.roll(0, count - 1);
      uint64_t offset = dice.roll(0, int64_t(valid.height) / 3);
      moved.offsets[index] = offset;
      bool isWrong = false;
      for (size_t other = 0; other < buffers.size(); ++other)
        isWrong |= other != index && conflict(buffers[index], buffers[other]) &&
                   offset < moved.offsets[other] + buffers[other].size &&
                   moved.offsets[other] < offset + buffers[index].size;
      EXPECT_EQ(getComplaint(buffers, moved).empty(), !isWrong);
      numWrong += isWrong;
    }
    EXPECT_GT(numWrong, 0U);
    EXPECT_LT(numWrong, numTrials);
  }
}

} // namespace mlir::arena::packing::test
