//===- Windows.cpp - Stretches of a layout, as problems -------------------===//

#include "Packing/Windows.h"

namespace mlir::arena::packing {

Windows::Windows(const Problem &problem, Layout &layout, uint64_t target,
                 Budget &budget)
    : problem(problem), layout(layout), target(target), budget(budget),
      reaches(problem.size() / kRunLength + 1) {
  for (auto [index, item] : llvm::enumerate(problem.getItems())) {
    uint32_t &reach = reaches[index / kRunLength];
    reach = std::max(reach, item.hull.end);
    move(index, layout.offsets[index]);
  }
  budget.spend(5 * uint64_t(problem.size()) + 20 * peaks.size());
}

void Windows::move(uint32_t index, uint64_t offset) {
  layout.offsets[index] = offset;
  if (getEnd(index) > target)
    peaks.emplace(getEnd(index), index);
}

std::optional<uint32_t> Windows::findPeak() {
  for (; !peaks.empty() && !budget.isExhausted(); peaks.pop())
    if (auto [end, index] = peaks.top(); end == getEnd(index))
      return index;
  return std::nullopt;
}

uint32_t Windows::countStartsBefore(uint32_t section) const {
  return llvm::partition_point(
             problem.getItems(),
             [&](const Item &item) { return item.hull.begin < section; }) -
         problem.getItems().begin();
}

/// Visits the items that are live in `window`, until `visit` returns false.
template <typename Visit>
bool Windows::visitLiveIn(Span window, Visit visit) {
  uint32_t count = countStartsBefore(window.end);
  budget.spend(1000 + count / kRunLength);
  for (uint32_t first = 0; first < count; first += kRunLength) {
    if (reaches[first / kRunLength] <= window.begin)
      continue;
    budget.spend(4 * kRunLength);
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
    if (layout.offsets[index] < layout.offsets[upper] &&
        (!support || getPaddedEnd(index) > getPaddedEnd(*support)) &&
        problem.conflict(problem[index], problem[upper]))
      support = index;
    return true;
  });
  return support;
}

bool Windows::drop(uint32_t index, std::optional<uint32_t> support) {
  uint64_t floor = llvm::alignTo(support ? getPaddedEnd(*support) : 0,
                                 problem[index].alignment);
  if (floor >= layout.offsets[index])
    return false;
  move(index, floor);
  return true;
}

Span Windows::choose(uint32_t index, uint32_t numItems, Random &random) const {
  Span window = problem[index].hull;
  uint32_t before = numItems / 4 + random.below(numItems / 2 + 1);
  window.begin = problem[index - std::min(index, before)].hull.begin;
  uint32_t last = countStartsBefore(window.end) + numItems - before;
  window.end = last < problem.size() ? problem[last].hull.begin
                                     : problem.getNumSections();
  return window;
}

/// Adds what the crossing items hold of the window, below the capacity.
void Windows::addPins(Span window, uint64_t capacity, Problem &part) {
  uint64_t smallest = UINT64_MAX;
  for (uint32_t index : inside)
    smallest = std::min(smallest, problem[index].size);
  llvm::sort(crossing, [&](uint32_t a, uint32_t b) {
    return std::pair(layout.offsets[a], a) < std::pair(layout.offsets[b], b);
  });
  budget.spend(50 * crossing.size());

  SmallVector<Span> spans, previous;
  uint64_t bottom = 0, top = 0;
  auto finishPin = [&] {
    if (!previous.empty())
      part.addPinned(bottom, top - bottom, previous);
  };
  for (uint32_t index : crossing) {
    uint64_t offset = layout.offsets[index];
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
    (window.contains(problem[index].hull) ? inside : crossing).push_back(index);
    return inside.size() <= maxItems && crossing.size() <= 8 * size_t(maxItems);
  });
  if (!isSmall)
    return std::nullopt;
  Problem part;
  addPins(window, capacity, part);
  if (part.size() > maxItems)
    return std::nullopt;
  for (uint32_t index : inside)
    part.add(problem[index], problem.getSpans(problem[index]), index);
  part.finish();
  return part;
}

Layout Windows::getLayout(const Problem &part) const {
  Layout current;
  llvm::append_range(current.offsets, part.getPins());
  for (const Item &item : part.getFreeItems())
    current.offsets.push_back(layout.offsets[item.origin]);
  current.height = part.getHeight(current.offsets);
  return current;
}

void Windows::commit(const Problem &part, const Layout &found) {
  for (uint32_t index = part.getPins().size(); index < part.size(); ++index)
    move(part[index].origin, found.offsets[index]);
}

} // namespace mlir::arena::packing
