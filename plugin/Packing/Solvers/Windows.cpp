//===- Windows.cpp - Stretches of a placement, as problems
//-------------------===//
//
// Items are sorted by start, so those that are live in a window are among those
// that start before its end. Each run of them notes its latest end, which lets
// a visit skip the runs that are over by then.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Windows.h"

namespace mlir::arena::packing {

Windows::Windows(const Problem &problem, Placement &placement, uint64_t target,
                 StepLimit &limit)
    : problem(problem), placement(placement), target(target), limit(limit),
      reaches(problem.size() / kRunLength + 1) {
  assert(problem.isSortedByStart());
  for (auto [index, item] : llvm::enumerate(problem.getItems())) {
    uint32_t &reach = reaches[index / kRunLength];
    reach = std::max(reach, item.hull.end);
    move(index, placement.offsets[index]);
  }
  limit.spend(5 * uint64_t(problem.size()) + 20 * tooHigh.size());
}

void Windows::move(uint32_t index, uint64_t offset) {
  placement.offsets[index] = offset;
  if (getEnd(index) > target && !problem.isPin(index))
    tooHigh.emplace(getEnd(index), index);
}

std::optional<uint32_t> Windows::findHighest() {
  for (; !tooHigh.empty() && !limit.isExhausted(); tooHigh.pop())
    if (auto [end, index] = tooHigh.top(); end == getEnd(index))
      return index;
  return std::nullopt;
}

/// Counts all pins as well, since they come first.
uint32_t Windows::countStartsBefore(uint32_t section) const {
  return llvm::partition_point(
             problem.getFreeItems(),
             [&](const Item &item) { return item.hull.begin < section; }) -
         problem.getItems().begin();
}

/// Visits the items that are live in `window`, until `visit` returns false.
template <typename Visit>
bool Windows::visitLiveIn(Span window, Visit visit) {
  uint32_t count = countStartsBefore(window.end);
  limit.spend(1000 + count / kRunLength);
  for (uint32_t first = 0; first < count; first += kRunLength) {
    if (reaches[first / kRunLength] <= window.begin)
      continue;
    limit.spend(4 * kRunLength);
    for (uint32_t index = first; index < std::min(first + kRunLength, count);
         ++index)
      if (problem.isLiveIn(problem[index], window) && !visit(index))
        return false;
  }
  return true;
}

uint32_t Windows::countLiveIn(uint32_t section) {
  uint32_t count = 0;
  visitLiveIn({section, section + 1}, [&](uint32_t) {
    ++count;
    return true;
  });
  return count;
}

bool Windows::listConflicts(uint32_t index, uint32_t maxItems,
                            SmallVector<uint32_t> &others) {
  others.clear();
  return visitLiveIn(problem[index].hull, [&](uint32_t other) {
    if (other != index && problem.conflict(problem[index], problem[other]))
      others.push_back(other);
    return others.size() <= maxItems;
  });
}

std::optional<uint32_t> Windows::findSupport(uint32_t upper) {
  std::optional<uint32_t> support;
  visitLiveIn(problem[upper].hull, [&](uint32_t index) {
    if (placement.offsets[index] < placement.offsets[upper] &&
        (!support || getPaddedEnd(index) > getPaddedEnd(*support)) &&
        problem.conflict(problem[index], problem[upper]))
      support = index;
    return true;
  });
  return support;
}

Span Windows::choose(uint32_t index, uint32_t numItems, Random &random) const {
  Span window = problem[index].hull;
  uint32_t before = numItems / 4 + random.below(numItems / 2 + 1);
  uint32_t numEarlier = index - problem.getPins().size();
  window.begin = problem[index - std::min(numEarlier, before)].hull.begin;
  uint32_t last = countStartsBefore(window.end) + numItems - before;
  window.end = last < problem.size() ? problem[last].hull.begin
                                     : problem.getNumSections();
  return window;
}

/// Adds what the crossing items hold of the window, below the capacity.
void Windows::addPins(Span window, uint64_t capacity, Problem &excerpt) {
  uint64_t smallest = UINT64_MAX;
  for (uint32_t index : inside)
    smallest = std::min(smallest, problem[index].size);
  llvm::sort(crossing, [&](uint32_t a, uint32_t b) {
    return std::pair(placement.offsets[a], a) <
           std::pair(placement.offsets[b], b);
  });
  limit.spend(50 * crossing.size());

  SmallVector<Span> spans, previous;
  uint64_t bottom = 0, top = 0;
  auto finishPin = [&] {
    if (!previous.empty())
      excerpt.addPin(bottom, {top - bottom}, previous);
  };
  for (uint32_t index : crossing) {
    uint64_t offset = placement.offsets[index];
    if (offset >= capacity)
      break;
    spans.clear();
    for (Span span : problem.getSpans(problem[index]))
      if (span.meets(window))
        spans.push_back({std::max(span.begin, window.begin),
                         std::min(span.end, window.end)});
    // Items with no useful room between them make one pin.
    if (spans != previous || offset - top >= smallest) {
      finishPin();
      bottom = offset;
      previous = spans;
    }
    top = std::min(offset + problem[index].size, capacity);
  }
  finishPin();
}

std::optional<Problem> Windows::extract(Span window, uint64_t capacity,
                                        uint32_t maxItems) {
  inside.clear();
  crossing.clear();
  bool isSmall = visitLiveIn(window, [&](uint32_t index) {
    bool canMove =
        window.contains(problem[index].hull) && !problem.isPin(index);
    (canMove ? inside : crossing).push_back(index);
    return inside.size() <= maxItems && crossing.size() <= 8 * size_t(maxItems);
  });
  if (!isSmall)
    return std::nullopt;
  Problem excerpt;
  addPins(window, capacity, excerpt);
  if (excerpt.size() > maxItems)
    return std::nullopt;
  for (uint32_t index : inside)
    excerpt.add(problem[index], problem.getSpans(problem[index]), index);
  excerpt.finish();
  return excerpt;
}

Placement Windows::getPlacement(const Problem &excerpt) const {
  Placement current;
  llvm::append_range(current.offsets, excerpt.getPins());
  for (const Item &item : excerpt.getFreeItems())
    current.offsets.push_back(placement.offsets[item.origin]);
  current.height = excerpt.getHeight(current.offsets);
  return current;
}

void Windows::commit(const Problem &excerpt, const Placement &found) {
  for (uint32_t index = excerpt.getPins().size(); index < excerpt.size();
       ++index)
    move(excerpt[index].origin, found.offsets[index]);
}

} // namespace mlir::arena::packing
