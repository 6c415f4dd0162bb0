//===- Packing.cpp - Sizes and lifetimes in, offsets out ------------------===//
//
// Splits the buffers into parts that never meet and gives each a first
// placement. `Auto` then spends its steps on whichever part is the highest.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Packing.h"

#include "Packing/Solvers/Fit.h"
#include "Packing/Solvers/Portfolio.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Debug.h"

#include <numeric>

#define DEBUG_TYPE "arena-packing"

namespace mlir::arena::packing {

using llvm::Twine;

constexpr uint64_t kMaxHeight = INT64_MAX;

static llvm::Error refuse(const Twine &message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

static llvm::Error checkWellFormed(ArrayRef<Buffer> buffers) {
  size_t numSegments = 0;
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    if (!llvm::isPowerOf2_64(buffer.alignment))
      return refuse("the alignment of buffer " + Twine(index) + " is " +
                    Twine(buffer.alignment) + ", which is not a power of two");
    int64_t previous = INT64_MIN;
    for (Segment segment : buffer.lifetime) {
      if (segment.begin < previous || segment.end <= segment.begin)
        return refuse("the segment [" + Twine(segment.begin) + ", " +
                      Twine(segment.end) + ") of buffer " + Twine(index) +
                      " is empty or out of order");
      previous = segment.end;
    }
    numSegments += std::max<size_t>(buffer.lifetime.size(), 1);
  }
  if (numSegments > kMaxSegments)
    return refuse("there are " + Twine(numSegments) +
                  " lifetime segments; the limit is " + Twine(kMaxSegments));
  return llvm::Error::success();
}

/// Even a buffer that is never live has to lie inside the arena.
static uint64_t getLargestSize(ArrayRef<Buffer> buffers) {
  uint64_t largest = 0;
  for (const Buffer &buffer : buffers)
    largest = std::max(largest, buffer.size);
  return largest;
}

/// Puts each buffer on top of the one before. The height saturates.
static void stackInOrder(ArrayRef<Buffer> buffers, Solution &solution) {
  solution.height = 0;
  for (auto [buffer, offset] : llvm::zip_equal(buffers, solution.offsets)) {
    offset = 0;
    if (!buffer.size || solution.height > kMaxHeight)
      continue;
    offset = llvm::alignTo(solution.height, buffer.alignment);
    solution.height = llvm::SaturatingAdd(offset, buffer.size);
  }
}

/// Stacks items that are all live at once. Those that leave the next offset
/// aligned go first, and the one with the most padding goes last.
static Placement stackByAlignment(const Problem &problem) {
  auto getKey = [&](uint32_t index) {
    const Item &item = problem[index];
    return std::tuple(!llvm::isAligned(item.alignment, item.size),
                      ~item.alignment.value(), item.padding, index);
  };
  auto precedes = [&](uint32_t a, uint32_t b) { return getKey(a) < getKey(b); };
  SmallVector<uint32_t, 16> order(problem.size());
  std::iota(order.begin(), order.end(), 0);
  if (!llvm::is_sorted(order, precedes))
    llvm::sort(order, precedes);

  Placement placement;
  placement.offsets.resize(problem.size());
  uint64_t top = 0;
  for (uint32_t index : order) {
    placement.offsets[index] = llvm::alignTo(top, problem[index].alignment);
    top = placement.offsets[index] + problem[index].size;
  }
  placement.height = problem.getHeight(placement.offsets);
  return placement;
}

/// Whether every sum that a solver might form stays far from overflow.
static bool hasHeadroom(const Problem &problem) {
  uint64_t total = 0;
  for (const Item &item : problem.getItems())
    total = llvm::SaturatingAdd(total, item.size, item.alignment.value());
  return total <= kMaxHeight / 4;
}

namespace {
/// A part whose placement may be worth improving.
struct OpenPart {
  Problem problem;
  Placement placement;
  std::unique_ptr<Portfolio> portfolio;
};

class Packer {
public:
  Packer(const Options &options, Solution &solution)
      : algorithm(options.algorithm), goal(options.goal), solution(solution) {}

  void addPart(Problem &problem);
  void improveParts(StepLimit &limit);

private:
  bool isLowEnough(const Placement &placement) const {
    return placement.height <= std::max(goal, solution.lowerBound);
  }
  Placement getFirstPlacement(const Problem &problem) const;
  void commit(const Problem &problem, const Placement &placement);

  Algorithm algorithm;
  /// No part needs to go below this.
  uint64_t goal;
  Solution &solution;
  std::vector<OpenPart> parts;
};
} // namespace

Placement Packer::getFirstPlacement(const Problem &problem) const {
  if (algorithm == Algorithm::FirstFit)
    return fitInTimeOrder(problem, GapChoice::Lowest);
  if (algorithm == Algorithm::BestFit || !hasHeadroom(problem))
    return fitInTimeOrder(problem, GapChoice::Smallest);
  if (problem.getNumSections() == 1)
    return stackByAlignment(problem);
  StepLimit uncounted(0);
  return packByArea(problem, uncounted);
}

void Packer::commit(const Problem &problem, const Placement &placement) {
  assert(placement.height == problem.getHeight(placement.offsets));
  solution.height = std::max(solution.height, placement.height);
  for (auto [item, offset] :
       llvm::zip_equal(problem.getItems(), placement.offsets))
    solution.offsets[item.origin] = offset;
}

void Packer::addPart(Problem &problem) {
  solution.lowerBound = std::max(solution.lowerBound, problem.getLowerBound());
  Placement placement = getFirstPlacement(problem);
  if (algorithm != Algorithm::Auto || isLowEnough(placement) ||
      !hasHeadroom(problem))
    commit(problem, placement);
  else
    parts.push_back({std::move(problem), std::move(placement), nullptr});
}

void Packer::improveParts(StepLimit &limit) {
  std::priority_queue<std::pair<uint64_t, size_t>> byHeight;
  for (auto [index, part] : llvm::enumerate(parts))
    byHeight.emplace(part.placement.height, index);
  while (!byHeight.empty()) {
    size_t index = byHeight.top().second;
    byHeight.pop();
    OpenPart &part = parts[index];
    if (isLowEnough(part.placement) || limit.isExhausted()) {
      commit(part.problem, part.placement);
      continue;
    }
    if (!part.portfolio)
      part.portfolio =
          std::make_unique<Portfolio>(part.problem, part.placement);
    part.portfolio->takeTurn(goal, solution.lowerBound, limit);
    if (isLowEnough(part.placement))
      part.portfolio.reset();
    byHeight.emplace(part.placement.height, index);
  }
}

uint64_t getDefaultSteps(size_t numBuffers) {
  // About a second, or a few skyline passes over a huge problem.
  return std::max<uint64_t>(
      500'000'000, llvm::SaturatingMultiply<uint64_t>(numBuffers, 5000));
}

uint64_t getLowerBound(ArrayRef<Buffer> buffers) {
  uint64_t bound = getLargestSize(buffers);
  if (!llvm::errorToBool(checkWellFormed(buffers)))
    forEachPart(buffers, [&](Problem &part) {
      bound = std::max(bound, part.getLowerBound());
    });
  return bound;
}

llvm::Expected<Solution> pack(ArrayRef<Buffer> buffers,
                              const Options &options) {
  if (llvm::Error error = checkWellFormed(buffers))
    return error;
  Solution solution;
  solution.offsets.resize(buffers.size());
  solution.height = solution.lowerBound = getLargestSize(buffers);

  if (options.algorithm == Algorithm::Trivial) {
    solution.lowerBound = getLowerBound(buffers);
  } else if (buffers.size() > 1) {
    Packer packer(options, solution);
    forEachPart(buffers, [&](Problem &part) { packer.addPart(part); });
    StepLimit limit(options.steps.value_or(getDefaultSteps(buffers.size())));
    packer.improveParts(limit);
    solution.steps = limit.getSpent();
  }
  // Near the limit, a heuristic may overflow where the given order does not.
  if (options.algorithm == Algorithm::Trivial || solution.height > kMaxHeight)
    stackInOrder(buffers, solution);
  if (solution.height > kMaxHeight)
    return refuse("the arena's size overflows: its " + Twine(buffers.size()) +
                  " buffers do not fit in " + Twine(kMaxHeight) + " bytes");
  assert(solution.lowerBound <= solution.height && "the bound is unsound");
  LLVM_DEBUG(llvm::dbgs() << "packed " << buffers.size() << " buffers: height "
                          << solution.height << ", bound "
                          << solution.lowerBound << ", " << solution.steps
                          << " steps\n");
  return solution;
}

} // namespace mlir::arena::packing

#undef DEBUG_TYPE
