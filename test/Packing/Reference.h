//===- Reference.h - Slow, plain answers to test against --------*- C++ -*-===//

#ifndef ARENAPLANNER_TEST_PACKING_REFERENCE_H
#define ARENAPLANNER_TEST_PACKING_REFERENCE_H

#include "Generators.h"

#include "Packing/Problem.h"

#include "llvm/Support/MathExtras.h"

#include "gtest/gtest.h"

namespace mlir::arena::packing::test {

constexpr Algorithm kAlgorithms[] = {Algorithm::Auto, Algorithm::Skyline,
                                     Algorithm::BestFit, Algorithm::FirstFit,
                                     Algorithm::Trivial};

inline bool conflict(const Buffer &a, const Buffer &b) {
  for (Segment x : a.lifetime)
    for (Segment y : b.lifetime)
      if (a.size && b.size && x.begin < y.end && y.begin < x.end)
        return true;
  return false;
}

/// The lowest height below `best`, by dropping the buffers in every order.
/// `ends` is zero for the buffers that have yet to fall.
inline uint64_t dropInEveryOrder(llvm::ArrayRef<Buffer> buffers,
                                 std::vector<uint64_t> &ends, uint64_t height,
                                 uint64_t best) {
  bool isComplete = true;
  for (size_t next = 0; next < buffers.size(); ++next) {
    if (ends[next] || !buffers[next].size)
      continue;
    isComplete = false;
    uint64_t floor = 0;
    for (size_t other = 0; other < buffers.size(); ++other)
      if (ends[other] > floor && conflict(buffers[next], buffers[other]))
        floor = ends[other];
    uint64_t end =
        llvm::alignTo(floor, buffers[next].alignment) + buffers[next].size;
    if (std::max(height, end) >= best)
      return best;
    ends[next] = end;
    best = dropInEveryOrder(buffers, ends, std::max(height, end), best);
    ends[next] = 0;
  }
  return isComplete ? height : best;
}

inline uint64_t getOptimum(llvm::ArrayRef<Buffer> buffers) {
  std::vector<uint64_t> ends(buffers.size());
  return dropInEveryOrder(buffers, ends, 0, UINT64_MAX);
}

/// A few buffers of every awkward kind.
inline std::vector<Buffer> makeSmallProblem(Dice &dice) {
  std::vector<Buffer> buffers(dice.roll(2, 7));
  int64_t leastShift = dice.roll(0, 2), mostShift = dice.roll(leastShift, 3);
  int64_t mostSegments = dice.roll(1, 3), largest = dice.roll(3, 20);
  for (Buffer &buffer : buffers) {
    buffer.size = dice.roll(0, largest);
    buffer.alignment = uint64_t(1) << dice.roll(leastShift, mostShift);
    int64_t time = dice.roll(-3, 3);
    for (int64_t left = dice.roll(0, 20) ? dice.roll(1, mostSegments) : 0;
         left--; time += dice.roll(0, 5)) {
      int64_t begin = time;
      time += dice.roll(1, 6 / mostSegments);
      buffer.lifetime.push_back({begin, time});
    }
    if (dice.roll(0, 7) == 0)
      buffer = buffers.front();
  }
  return buffers;
}

/// Visits each part of a small problem, with the buffer of each of its items.
inline void
forEachSmallPart(uint64_t seed,
                 llvm::function_ref<void(Problem &, ArrayRef<Buffer>)> visit) {
  Dice dice(seed);
  std::vector<Buffer> buffers = makeSmallProblem(dice);
  forEachPart(buffers, {}, [&](Problem &part) {
    std::vector<Buffer> own;
    for (const Item &item : part.getItems())
      own.push_back(buffers[item.origin]);
    visit(part, own);
  });
}

/// Packs, and fails the test unless the checker accepts the result.
inline Solution packChecked(llvm::ArrayRef<Buffer> buffers,
                            const Options &options = {}) {
  llvm::Expected<Solution> solution = pack(buffers, options);
  if (!solution) {
    ADD_FAILURE() << llvm::toString(solution.takeError());
    return {};
  }
  EXPECT_EQ(llvm::toString(
                verify(buffers, *solution, options.reserved, options.overlaps)),
            "");
  return *solution;
}

} // namespace mlir::arena::packing::test

#endif // ARENAPLANNER_TEST_PACKING_REFERENCE_H
