//===- Cliques.cpp - Bounds from items that all conflict ------------------===//
//
// Takes the highest items of a placement in turn, and lists the cliques among
// the items that each conflicts with, as Bron and Kerbosch do. The best order
// of a clique, and so its height, comes from a table over its subsets.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Cliques.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

namespace mlir::arena::packing {

constexpr uint32_t kMaxNeighbours = 256;
constexpr unsigned kMaxSupports = 8;
/// Finding the best order takes a table with an entry for each subset.
constexpr size_t kMaxOrdered = 20;

/// The most that an item adds to a stack, with the gap below it.
static uint64_t getRoom(const Shape &shape) {
  return shape.getEnd(shape.alignment.value() - 1);
}

static uint64_t stackOn(uint64_t top, const Shape &shape) {
  return shape.getEnd(llvm::alignTo(top, shape.alignment));
}

/// The height of a stack that always takes next what leaves the least gap, and
/// among those what is the hardest to place.
static uint64_t stackGreedily(SmallVector<Shape, 16> shapes) {
  uint64_t top = 0;
  auto getKey = [&](const Shape &shape) {
    return std::pair(llvm::alignTo(top, shape.alignment),
                     ~shape.alignment.value());
  };
  while (!shapes.empty()) {
    Shape *next =
        llvm::min_element(shapes, [&](const Shape &a, const Shape &b) {
          return getKey(a) < getKey(b);
        });
    top = stackOn(top, *next);
    shapes.erase(next);
  }
  return top;
}

/// A lower top never hurts what comes next, so each subset needs only its best.
static uint64_t stackOptimally(ArrayRef<Shape> shapes) {
  std::vector<uint64_t> tops(size_t(1) << shapes.size());
  for (uint32_t subset = 1; subset < tops.size(); ++subset) {
    uint64_t best = UINT64_MAX;
    for (uint32_t left = subset; left; left &= left - 1)
      best = std::min(best, stackOn(tops[subset ^ (left & -left)],
                                    shapes[llvm::countr_zero(left)]));
    tops[subset] = best;
  }
  return tops.back();
}

/// A height that no stack of `shapes` can beat. It is the least height itself,
/// if that is above `threshold` and there are steps enough to find it.
static uint64_t boundStack(ArrayRef<Shape> shapes, uint64_t threshold,
                           StepLimit &limit) {
  llvm::Align widest;
  uint64_t load = 0, mostPadding = 0;
  for (const Shape &shape : shapes) {
    widest = std::max(widest, shape.alignment);
    load += shape.size;
    mostPadding = std::max(mostPadding, shape.padding);
  }
  // What keeps every alignment may as well be at the bottom.
  uint64_t base = 0;
  SmallVector<Shape, 16> odd;
  for (const Shape &shape : shapes) {
    if (llvm::isAligned(widest, shape.getEnd(0)))
      base += shape.size;
    else
      odd.push_back(shape);
  }
  limit.spend(5 * shapes.size());
  if (odd.size() <= kMaxOrdered) {
    limit.spend(2 * odd.size() * odd.size());
    uint64_t steps = odd.size() << odd.size();
    if (steps <= limit.getLeft() && base + stackGreedily(odd) > threshold) {
      limit.spend(steps);
      return base + stackOptimally(odd);
    }
  }
  return load - mostPadding;
}

/// Completes `clique`, which takes at most `room`, in each way that may matter.
void CliqueSearch::extend(llvm::BitVector candidates, uint64_t room,
                          StepLimit &limit) {
  uint64_t roomOfAll = room;
  for (unsigned position : candidates.set_bits())
    roomOfAll += getRoom(problem[neighbours[position]]);
  limit.spend(30 + 20 * candidates.count());
  if (roomOfAll <= threshold || limit.isExhausted())
    return;
  if (candidates.none()) {
    bound = std::max(bound, boundStack(clique, threshold, limit));
    threshold = std::max(threshold, bound);
    return;
  }

  // Bron and Kerbosch: whichever candidate is the pivot, a clique that cannot
  // grow has either that one, or one that does not conflict with it.
  llvm::BitVector branches = candidates;
  for (unsigned pivot : candidates.set_bits()) {
    llvm::BitVector apart = candidates;
    if (apart.reset(conflicts[pivot]).count() < branches.count())
      branches = std::move(apart);
    if (branches.count() == 1)
      break;
  }
  for (unsigned position : branches.set_bits()) {
    const Item &item = problem[neighbours[position]];
    llvm::BitVector next = candidates;
    next &= conflicts[position];
    clique.push_back(item);
    extend(std::move(next), room + getRoom(item), limit);
    clique.pop_back();
    candidates.reset(position);
  }
}

void CliqueSearch::examine(Windows &windows, uint32_t index, StepLimit &limit) {
  // If an item lives too long, what it rests on is likely to be in its clique.
  for (unsigned depth = 0;
       !windows.listConflicts(index, kMaxNeighbours, neighbours); ++depth) {
    std::optional<uint32_t> support = windows.findSupport(index);
    if (!support || isExamined[*support] || depth == kMaxSupports)
      return;
    index = *support;
  }
  isExamined.set(index);
  llvm::erase_if(neighbours, [&](uint32_t other) { return isExamined[other]; });

  size_t count = neighbours.size();
  conflicts.assign(count, llvm::BitVector(count));
  for (size_t a : llvm::seq(count)) {
    for (size_t b : llvm::seq(a)) {
      if (problem.conflict(problem[neighbours[a]], problem[neighbours[b]])) {
        conflicts[a].set(b);
        conflicts[b].set(a);
      }
    }
  }
  limit.spend(3 * count * count);
  clique = {problem[index]};
  extend(llvm::BitVector(count, true), getRoom(problem[index]), limit);
}

bool CliqueSearch::run(Placement &placement, uint64_t target, StepLimit &limit,
                       uint64_t steps) {
  threshold = std::max(target, bound);
  Windows windows(problem, placement, threshold, limit);
  uint64_t start = limit.getSpent();
  while (std::optional<uint32_t> highest = windows.findHighest()) {
    if (windows.getEnd(*highest) <= threshold)
      break;
    if (limit.getSpent() - start >= steps)
      return true;
    windows.skipHighest();
    StepLimit attempt(limit, limit.getLeft() / 16);
    if (!isExamined[*highest])
      examine(windows, *highest, attempt);
  }
  return false;
}

} // namespace mlir::arena::packing
