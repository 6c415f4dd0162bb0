//===- PinTest.cpp - Given offsets and reserved ranges --------------------===//

#include "Reference.h"

#include "Packing/Solvers/Search.h"

namespace mlir::arena::packing::test {

using Reserved = SmallVector<Range, 0>;
constexpr ArrayRef<Algorithm> kReusing(kAlgorithms, std::size(kAlgorithms) - 1);

static Buffer pinAt(uint64_t offset, Buffer buffer) {
  buffer.pin = offset;
  return buffer;
}

static Options around(Reserved reserved, Algorithm algorithm = Algorithm::Auto,
                      std::optional<uint64_t> steps = std::nullopt) {
  return {algorithm, steps, /*goal=*/0, std::move(reserved)};
}

static bool touches(const Buffer &buffer, uint64_t offset, Range range) {
  return std::max(offset, range.begin) <
         std::min(offset + buffer.size, range.end);
}

/// The first of `others` or `reserved` that the buffer would run into.
static std::optional<Range> findObstacle(const Buffer &buffer, uint64_t offset,
                                         ArrayRef<Buffer> others,
                                         ArrayRef<Range> reserved) {
  for (Range range : reserved)
    if (touches(buffer, offset, range))
      return range;
  for (const Buffer &other : others) {
    if (&other == &buffer || !other.pin || !conflict(buffer, other))
      continue;
    if (Range range = {*other.pin, *other.pin + other.size};
        touches(buffer, offset, range))
      return range;
  }
  return std::nullopt;
}

/// The lowest height below `best`, by pinning the free buffers in every order,
/// each as low as it fits.
static uint64_t fitInEveryOrder(MutableArrayRef<Buffer> buffers,
                                ArrayRef<Range> reserved,
                                uint64_t best = UINT64_MAX) {
  uint64_t height = 0;
  for (const Buffer &buffer : buffers)
    height = std::max(height, buffer.pin.value_or(0) + buffer.size);
  bool isComplete = true;
  for (Buffer &buffer : buffers) {
    if (buffer.pin || height >= best)
      continue;
    isComplete = false;
    uint64_t offset = 0;
    while (auto obstacle = findObstacle(buffer, offset, buffers, reserved))
      offset = llvm::alignTo(obstacle->end, buffer.alignment);
    buffer.pin = offset;
    best = fitInEveryOrder(buffers, reserved, best);
    buffer.pin.reset();
  }
  return isComplete ? std::min(height, best) : best;
}

/// Reserves a few ranges below `top`, and tries to pin one buffer in `rarity`.
static Reserved constrain(MutableArrayRef<Buffer> buffers, int64_t top,
                          int64_t rarity, Dice &dice) {
  Reserved reserved(dice.roll(0, 3));
  for (Range &range : reserved) {
    range.begin = dice.roll(0, 3) ? dice.roll(0, top) : 0;
    range.end = range.begin + dice.roll(0, top / 4);
  }
  for (Buffer &buffer : buffers) {
    uint64_t offset = llvm::alignDown(dice.roll(0, top), buffer.alignment);
    if (dice.roll(1, rarity) == 1 &&
        !findObstacle(buffer, offset, buffers, reserved))
      buffer.pin = offset;
  }
  return reserved;
}

TEST(Pins, FreeBuffersGoBelowBetweenAndOnThem) {
  std::vector<Buffer> buffers = {
      pinAt(16, makeBuffer(0, 2, 16)), pinAt(56, makeBuffer(0, 4, 8)),
      makeBuffer(0, 2, 16), makeBuffer(0, 2, 16), makeBuffer(2, 4, 32)};
  for (Algorithm algorithm : kReusing) {
    Solution solution = packChecked(buffers, around({{32, 40}}, algorithm));
    EXPECT_EQ(solution.offsets, (std::vector<uint64_t>{16, 56, 0, 40, 0}));
    EXPECT_EQ(solution.height, 64U);
    EXPECT_EQ(solution.steps, 0U);
  }
}

TEST(Pins, TrivialStacksAroundThem) {
  EXPECT_EQ(packChecked({makeBuffer(0, 1, 4), pinAt(6, makeBuffer(1, 2, 2)),
                         makeBuffer(2, 3, 4), makeBuffer(3, 4, 4)},
                        around({{14, 20}}, Algorithm::Trivial))
                .offsets,
            (std::vector<uint64_t>{0, 6, 8, 20}));
}

TEST(Pins, RangesAboveAllBuffersDoNotCount) {
  std::vector<Buffer> buffers = generate("window", 60);
  for (Algorithm algorithm : kAlgorithms) {
    // The gap between the ranges would be the best fit for many a buffer.
    Options options =
        around({{(1 << 30) + 2048, UINT64_MAX}, {1 << 29, 1 << 30}}, algorithm);
    EXPECT_EQ(packChecked(buffers, options).height,
              packChecked(buffers, {algorithm}).height);
  }
}

TEST(Pins, TheBoundIsTightInCommonCases) {
  for (const char *family : {"short", "padded", "window"}) {
    SCOPED_TRACE(family);
    std::vector<Buffer> buffers = generate(family, 1500);
    uint64_t plain = getLowerBound(buffers);
    // The gap between these is of no use to any buffer.
    Solution solution = packChecked(buffers, around({{0, 64}, {65, 256}}));
    EXPECT_EQ(solution.height, plain + 256);
    EXPECT_EQ(solution.lowerBound, solution.height);

    buffers.push_back(pinAt(2 * plain, makeBuffer(0, 2000, 64)));
    solution = packChecked(buffers);
    EXPECT_EQ(solution.lowerBound, 2 * plain + 64);
    EXPECT_EQ(solution.steps, 0U);
  }
  // 48 bytes go before the first range, 32 before the next, and 16 after it.
  std::vector<Buffer> equal(6, makeBuffer(0, 1, 16, 16));
  EXPECT_EQ(getLowerBound(equal, {{50, 60}, {100, 120}, {144, 999}}), 144U);
}

TEST(Pins, ThoseThatCannotHoldAreNamed) {
  using Kind = PinError::Kind;
  auto expectError = [](ArrayRef<Buffer> buffers, Kind kind, unsigned other,
                        llvm::StringRef message) {
    llvm::Error error = pack(buffers, around({{0, 0}, {64, 72}})).takeError();
    ASSERT_TRUE(error.isA<PinError>());
    llvm::handleAllErrors(std::move(error), [&](const PinError &found) {
      EXPECT_EQ(std::tuple(found.kind, found.buffer, found.other),
                std::tuple(kind, 1U, other));
      EXPECT_EQ(found.message(), message);
    });
  };
  Buffer first = pinAt(0, makeBuffer(0, 2, 8));
  expectError({first, pinAt(12, makeBuffer(0, 1, 4, 8))}, Kind::Misaligned, 0,
              "the pin of buffer 1 is not a multiple of its alignment");
  expectError({first, pinAt(61, makeBuffer(0, 1, 4))}, Kind::Reserved, 1,
              "the pin of buffer 1 makes it overlap reserved range 1");
  expectError({first, pinAt(7, makeBuffer(1, 3, 4))}, Kind::Overlap, 0,
              "the pin of buffer 1 makes it overlap buffer 0");
}

TEST(Pins, AreRefusedExactlyIfTheyCollide) {
  unsigned numRefused = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    Dice dice(seed);
    std::vector<Buffer> buffers = makeSmallProblem(dice);
    for (Buffer &buffer : buffers)
      buffer.pin = llvm::alignDown(dice.roll(0, 60), buffer.alignment);
    bool collide = llvm::any_of(buffers, [&](const Buffer &buffer) {
      return findObstacle(buffer, *buffer.pin, buffers, {});
    });
    bool isRefused = false;
    llvm::handleAllErrors(pack(buffers).takeError(),
                          [&](const PinError &error) {
                            const Buffer &buffer = buffers[error.buffer];
                            EXPECT_TRUE(findObstacle(buffer, *buffer.pin,
                                                     buffers[error.other], {}));
                            isRefused = true;
                          });
    EXPECT_EQ(isRefused, collide) << seed;
    numRefused += isRefused;
  }
  EXPECT_GT(numRefused, 200U);
  EXPECT_LT(numRefused, 800U);
}

TEST(Pins, OverflowAndReversedRangesAreErrors) {
  auto getError = [](ArrayRef<Buffer> buffers, const Options &options) {
    return llvm::toString(pack(buffers, options).takeError());
  };
  Buffer small = makeBuffer(0, 1, 8);
  for (Algorithm algorithm : kAlgorithms) {
    EXPECT_EQ(getError({small}, around({{9, 3}}, algorithm)),
              "the reserved range [9, 3) ends before it begins");
    EXPECT_EQ(getError({pinAt(UINT64_MAX - 3, small)}, {algorithm}),
              "the pin of buffer 0 overflows: it ends above "
              "9223372036854775807 bytes");
    EXPECT_EQ(getError({small, small}, around({{12, UINT64_MAX}}, algorithm)),
              "the arena's size overflows: its 2 buffers do not fit in "
              "9223372036854775807 bytes");
    EXPECT_EQ(
        packChecked({small, pinAt(INT64_MAX - 8, small)}, {algorithm}).height,
        uint64_t(INT64_MAX));
    EXPECT_EQ(
        packChecked({small, small}, around({{0, INT64_MAX - 16}}, algorithm))
            .height,
        uint64_t(INT64_MAX));
  }
}

TEST(Pins, SmallProblemsAreSolvedAndProved) {
  unsigned numAboveBound = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::vector<Buffer> buffers = makeSmallProblem(dice);
    Reserved reserved = constrain(buffers, dice.roll(8, 40), 4, dice);
    uint64_t optimum = fitInEveryOrder(buffers, reserved);
    Solution solution = packChecked(buffers, around(reserved));
    ASSERT_EQ(solution.height, optimum);
    ASSERT_EQ(solution.lowerBound, optimum);
    for (Algorithm algorithm : ArrayRef(kAlgorithms).drop_front())
      ASSERT_LE(packChecked(buffers, around(reserved, algorithm)).lowerBound,
                optimum);
    numAboveBound += getLowerBound(buffers, reserved) < optimum;
  }
  EXPECT_GT(numAboveBound, 200U);
}

/// The portfolio would hide a search that misses placements which others find.
TEST(Pins, SearchAloneIsExact) {
  for (uint64_t seed = 2000; seed < 4000; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::vector<Buffer> buffers = makeSmallProblem(dice);
    Reserved reserved = constrain(buffers, dice.roll(8, 40), 4, dice);
    forEachPart(buffers, mergeRanges(reserved), [&](Problem &part) {
      std::vector<Buffer> own;
      uint64_t pinned = 0;
      for (const Item &item : part.getItems())
        if (item.origin != kNoOrigin &&
            own.emplace_back(buffers[item.origin]).pin)
          pinned = std::max(pinned, item.getEnd(*own.back().pin));
      uint64_t optimum = fitInEveryOrder(own, reserved);
      Random random;
      StepLimit limit(UINT64_MAX);
      Search search(part, random);
      if (optimum > pinned) {
        ASSERT_EQ(search.run(optimum - 1, limit), Outcome::Impossible);
        ASSERT_EQ(search.getNextHeight(optimum - 1), optimum);
      }
      ASSERT_EQ(search.run(optimum, limit), Outcome::Found);
    });
  }
}

TEST(Pins, EveryFamilyGetsAValidSolution) {
  Dice dice(1);
  std::vector<Family> families = getFamilies();
  llvm::append_range(families, getTilings());
  for (const Family &family : families) {
    for (int64_t count : {40, 300, 1500}) {
      SCOPED_TRACE(family.name.str() + " " + std::to_string(count));
      std::vector<Buffer> buffers = generate(family.name, count);
      auto top = int64_t(getLowerBound(buffers) * 3 / 4);
      Reserved reserved = constrain(buffers, top, dice.roll(2, 30), dice);
      for (Algorithm algorithm : kAlgorithms)
        packChecked(buffers, around(reserved, algorithm, 20'000 * count));
    }
  }
}

/// Too many are live at once for the fits to scan them.
TEST(Pins, TheirBytesAreSharedInAWideProblem) {
  std::vector<Buffer> buffers(8000, makeBuffer(0, 1, 8));
  buffers.push_back(makeBuffer(0, 2, 8));
  buffers.push_back(pinAt(8, makeBuffer(1, 2, 8000)));
  for (Algorithm algorithm : kReusing)
    EXPECT_EQ(packChecked(buffers, {algorithm}).height, 8001 * 8U);
}

} // namespace mlir::arena::packing::test
