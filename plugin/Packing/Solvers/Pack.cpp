//===- Pack.cpp - Sizes and lifetimes in, offsets out ---------------------===//
//
// Splits the buffers into parts that never meet and gives each a first
// placement. `Auto` then spends its steps on whichever part is the highest.
// Overlaps come last, so that they can only lower the height.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Packing.h"

#include "Packing/Solvers/Fit.h"
#include "Packing/Solvers/Portfolio.h"
#include "Packing/Solvers/Staggering.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Debug.h"

#include <numeric>

#define DEBUG_TYPE "arena-packing"

namespace mlir::arena::packing {

using llvm::Twine;

constexpr uint64_t kMaxHeight = INT64_MAX;
/// The solvers see reserved ranges only below this address, so that one which
/// runs to the end of memory leaves them their headroom.
constexpr uint64_t kHorizon = uint64_t(1) << 60;

static llvm::Error refuse(const Twine &message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

static llvm::Error checkWellFormed(ArrayRef<Buffer> buffers,
                                   ArrayRef<Range> reserved,
                                   ArrayRef<Overlap> overlaps) {
  for (auto [index, overlap] : llvm::enumerate(overlaps))
    if (std::max(overlap.producer, overlap.consumed) >= buffers.size() ||
        overlap.producer == overlap.consumed)
      return refuse("overlap " + Twine(index) +
                    " does not name two different buffers");
  for (Range range : reserved)
    if (range.end < range.begin)
      return refuse("the reserved range [" + Twine(range.begin) + ", " +
                    Twine(range.end) + ") ends before it begins");
  size_t numSegments = 0;
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    if (!llvm::isPowerOf2_64(buffer.alignment))
      return refuse("the alignment of buffer " + Twine(index) + " is " +
                    Twine(buffer.alignment) + ", which is not a power of two");
    if (buffer.pin &&
        llvm::SaturatingAdd(*buffer.pin, buffer.size) > kMaxHeight)
      return refuse("the pin of buffer " + Twine(index) +
                    " overflows: it ends above " + Twine(kMaxHeight) +
                    " bytes");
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

static Ranges mergeBelowHorizon(ArrayRef<Range> reserved) {
  SmallVector<Range, 0> clipped;
  for (Range range : reserved)
    clipped.push_back({range.begin, std::min(range.end, kHorizon)});
  return mergeRanges(std::move(clipped));
}

/// Puts each buffer as low as it could go if it were alone. That is a bound,
/// and is final for the pinned buffers and for those that are never live.
static Solution placeEachAlone(ArrayRef<Buffer> buffers,
                               const Ranges &reserved) {
  Solution solution = {std::vector<uint64_t>(buffers.size())};
  for (auto [buffer, offset] : llvm::zip_equal(buffers, solution.offsets)) {
    if (buffer.pin || !reserved.empty())
      offset = buffer.pin ? *buffer.pin : findRoom(reserved, buffer, 0);
    solution.height =
        std::max(solution.height, llvm::SaturatingAdd(offset, buffer.size));
  }
  solution.lowerBound = solution.height;
  return solution;
}

/// Puts each free buffer above the one before, and clear of all pins. The
/// height saturates.
static void stackInOrder(ArrayRef<Buffer> buffers, SmallVector<Range, 0> taken,
                         Solution &solution) {
  for (const Buffer &buffer : buffers)
    if (buffer.pin)
      taken.push_back({*buffer.pin, *buffer.pin + buffer.size});
  taken = mergeRanges(std::move(taken));
  uint64_t top = solution.height = 0;
  for (auto [buffer, offset] : llvm::zip_equal(buffers, solution.offsets)) {
    offset = buffer.pin.value_or(0);
    if (!buffer.pin && buffer.size) {
      offset = findRoom(taken, buffer, top);
      top = llvm::SaturatingAdd(offset, buffer.size);
    }
    solution.height = std::max({solution.height, top, offset + buffer.size});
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

  Placement placement = problem.getBlankPlacement();
  uint64_t top = 0;
  for (uint32_t index : order) {
    placement.offsets[index] = llvm::alignTo(top, problem[index].alignment);
    top = placement.offsets[index] + problem[index].size;
  }
  placement.height = problem.getHeight(placement.offsets);
  return placement;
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
  if (algorithm == Algorithm::BestFit || !problem.hasHeadroom())
    return fitInTimeOrder(problem, GapChoice::Smallest);
  if (problem.getNumSections() == 1 && problem.getPins().empty())
    return stackByAlignment(problem);
  StepLimit uncounted(0);
  return packByArea(problem, uncounted);
}

void Packer::commit(const Problem &problem, const Placement &placement) {
  assert(placement.height == problem.getHeight(placement.offsets));
  solution.height = std::max(solution.height, placement.height);
  for (auto [item, offset] :
       llvm::zip_equal(problem.getItems(), placement.offsets))
    if (item.origin != kNoOrigin)
      solution.offsets[item.origin] = offset;
}

void Packer::addPart(Problem &problem) {
  solution.lowerBound = std::max(solution.lowerBound, problem.getLowerBound());
  Placement placement = getFirstPlacement(problem);
  if (algorithm != Algorithm::Auto || isLowEnough(placement) ||
      !problem.hasHeadroom())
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

uint64_t getLowerBound(ArrayRef<Buffer> buffers, ArrayRef<Range> reserved,
                       ArrayRef<Overlap> overlaps) {
  Ranges merged = mergeBelowHorizon(reserved);
  uint64_t bound = placeEachAlone(buffers, merged).lowerBound;
  if (llvm::errorToBool(checkWellFormed(buffers, reserved, overlaps)))
    return bound;
  if (!overlaps.empty())
    return std::max(
        bound, getLowerBound(discountOverlaps(buffers, overlaps), reserved));
  forEachPart(buffers, merged, [&](Problem &part) {
    bound = std::max(bound, part.getLowerBound());
  });
  return bound;
}

llvm::Expected<Solution> pack(ArrayRef<Buffer> buffers,
                              const Options &options) {
  if (llvm::Error error =
          checkWellFormed(buffers, options.reserved, options.overlaps))
    return error;
  if (llvm::Error error = checkPins(buffers, options.reserved))
    return error;
  Ranges reserved = mergeBelowHorizon(options.reserved);
  Solution solution = placeEachAlone(buffers, reserved);
  uint64_t steps = options.steps.value_or(getDefaultSteps(buffers.size()));

  if (options.algorithm == Algorithm::Trivial) {
    solution.lowerBound = getLowerBound(buffers, reserved);
  } else if (buffers.size() > 1) {
    Packer packer(options, solution);
    forEachPart(buffers, reserved,
                [&](Problem &part) { packer.addPart(part); });
    StepLimit limit(steps);
    packer.improveParts(limit);
    solution.steps = limit.getSpent();
  }
  // Near the limit, a heuristic may overflow where the given order does not.
  uint64_t trusted = options.reserved.empty() ? kMaxHeight : kHorizon;
  if (options.algorithm == Algorithm::Trivial || solution.height > trusted)
    stackInOrder(buffers, options.reserved, solution);
  if (solution.height > kMaxHeight)
    return refuse("the arena's size overflows: its " + Twine(buffers.size()) +
                  " buffers do not fit in " + Twine(kMaxHeight) + " bytes");
  if (!options.overlaps.empty()) {
    solution.lowerBound = getLowerBound(buffers, reserved, options.overlaps);
    // The search without overlaps must not starve this one, nor lose by it.
    StepLimit limit(steps);
    if (options.algorithm == Algorithm::Auto && solution.height <= trusted)
      stagger(buffers, options.overlaps, reserved,
              std::max(options.goal, solution.lowerBound), limit, solution);
    solution.steps = llvm::SaturatingAdd(solution.steps, limit.getSpent());
  }
  assert(solution.lowerBound <= solution.height && "the bound is unsound");
  LLVM_DEBUG(llvm::dbgs() << "packed " << buffers.size() << " buffers: height "
                          << solution.height << ", bound "
                          << solution.lowerBound << ", " << solution.steps
                          << " steps\n");
  return solution;
}

} // namespace mlir::arena::packing

#undef DEBUG_TYPE
