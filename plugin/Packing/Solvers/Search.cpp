//===- Search.cpp - Exhaustive search at a fixed capacity -----------------===//
//
// Let gravity act on a placement, and every item rests on another or on the
// ground. So it is enough to build placements from the bottom up. Each pending
// item has a lowest possible offset, its low, and the least of those in a
// section is its floor. A node picks an item that is ready: it lies flat in a
// valley of the floors. Either it goes there, and all that it meets goes above;
// or it does not, and then it floats: it rests on some pending item, which
// lifts it.
//
// Sections that have overflowed before are decided first, and the search starts
// over at growing intervals with a new order of preference.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Search.h"

#include <numeric>

namespace mlir::arena::packing {

/// The floor of a section where nothing is pending.
constexpr int64_t kNoFloor = INT64_MAX;

/// Term `index` of 1, 1, 2, 1, 1, 2, 4, ... (Luby, Sinclair and Zuckerman).
static uint64_t getLubyTerm(uint64_t index) {
  while (!llvm::isPowerOf2_64(index + 1))
    index -= llvm::bit_floor(index) - 1;
  return (index + 1) / 2;
}

/// An insertion sort: few items are ever out of place.
static void sortByFallingLow(MutableArrayRef<Pending> items) {
  for (size_t next = 1; next < items.size(); ++next) {
    if (items[next - 1].low >= items[next].low)
      continue;
    Pending moved = items[next];
    size_t position = next;
    for (; position && items[position - 1].low < moved.low; --position)
      items[position] = items[position - 1];
    items[position] = moved;
  }
}

Search::Search(const Problem &problem, Random &random)
    : problem(problem), random(random), pins(problem.getPins()),
      states(problem.size()), sections(problem.getNumSections() + 1),
      offsets(problem.getBlankPlacement().offsets),
      pendingByDepth(problem.size() + 1), deadEnds(problem.size()) {
  for (const Item &item : problem.getItems())
    unit = std::gcd(unit, item.size);
  for (uint64_t pin : pins)
    unit = std::gcd(unit, pin);
  // Alignment may round an offset up, which only a power of two survives.
  if (!llvm::isAligned(problem.getWidestAlignment(), unit))
    unit = llvm::MinAlign(unit, 0);

  for (uint32_t obstacle = 0; obstacle < pins.size(); ++obstacle)
    for (uint32_t index = pins.size(); index < problem.size(); ++index)
      if (problem.conflict(problem[index], problem[obstacle]))
        states[index].obstacles.push_back(obstacle);
}

uint64_t Search::getNextHeight(uint64_t capacity) const {
  uint64_t next = UINT64_MAX;
  for (const Item &item : problem.getFreeItems()) {
    uint64_t end = item.getEnd(0);
    if (end <= capacity)
      end += llvm::alignTo(capacity - end + 1, getStride(item));
    next = std::min(next, end);
  }
  return next;
}

Placement Search::getPlacement() const {
  return {offsets, problem.getHeight(offsets)};
}

bool Search::setCapacity(uint64_t capacity) {
  currentCapacity = capacity;
  topCeiling = 0;
  for (auto [index, item] : llvm::enumerate(problem.getItems())) {
    if (problem.isPin(index))
      states[index].high = int64_t(pins[index]);
    else if (item.getEnd(0) <= capacity)
      states[index].high =
          int64_t(llvm::alignDown(capacity - item.getEnd(0), getStride(item)));
    else
      return false;
    if (!isOutOfReach(index))
      topCeiling = std::max(topCeiling, getCeiling(index));
  }
  int64_t lower = 0;
  for (uint32_t index = 0; index < problem.size(); ++index)
    if (getCeiling(index) < topCeiling)
      lower = std::max(lower, getCeiling(index));
  ceilingGap = lower ? topCeiling - lower : 0;
  return true;
}

Outcome Search::run(uint64_t capacity, StepLimit &allowed) {
  limit = &allowed;
  if (!setCapacity(capacity))
    return Outcome::Impossible;
  Outcome outcome = Outcome::Unknown;
  for (uint64_t round = 1; outcome == Outcome::Unknown && !limit->isExhausted();
       ++round) {
    // A small problem is searched to the end sooner than it is restarted.
    nodesLeft = std::max<uint64_t>(2 * uint64_t(problem.size()), 128) *
                getLubyTerm(round);
    outcome = descend();
  }
  return outcome;
}

Outcome Search::descend() {
  // The items are preferred by length, by area and by size in turn.
  unsigned rule = numDescents++ % 3;
  std::vector<Pending> &all = pendingByDepth[0];
  all.clear();
  for (auto [index, item] : llvm::enumerate(problem.getItems())) {
    if (isOutOfReach(index))
      continue;
    states[index].score = (rule == 0 ? 0 : logScale(item.size)) +
                          (rule == 2 ? 0 : logScale(problem.getLength(item))) +
                          random.below(kOctave * 3 / 8);
    all.push_back({0, uint32_t(index), false});
    raise(all.back(), problem.isPin(index) ? int64_t(pins[index]) : 0, false);
  }
  llvm::stable_sort(all, [](Pending a, Pending b) { return a.low > b.low; });
  limit->spend(40 * uint64_t(problem.size()));
  return solve(all, {0, problem.getNumSections()});
}

/// The ranges of the groups of `items`, the likeliest to fail first.
SmallVector<Span, 4> Search::findGroups(ArrayRef<Pending> items, Span range) {
  for (uint32_t at = range.begin; at < range.end; ++at)
    sections[at].reach = 0;
  for (const Pending &pending : items) {
    Span hull = problem[pending.index].hull;
    sections[hull.begin].reach = std::max(sections[hull.begin].reach, hull.end);
  }
  SmallVector<std::pair<uint32_t, Span>, 4> byWeight;
  for (uint32_t at = range.begin; at < range.end;) {
    Span group = {at, sections[at].reach};
    uint32_t weight = sections[at++].weight;
    for (; at < group.end; ++at) {
      group.end = std::max(group.end, sections[at].reach);
      weight = std::max(weight, sections[at].weight);
    }
    if (group.end)
      byWeight.emplace_back(weight, group);
  }
  llvm::sort(byWeight, [](const auto &a, const auto &b) {
    return std::pair(a.first, a.second.begin) >
           std::pair(b.first, b.second.begin);
  });
  return llvm::to_vector<4>(llvm::make_second_range(byWeight));
}

/// Splits `items` into groups and solves each.
Outcome Search::solve(MutableArrayRef<Pending> items, Span range) {
  SmallVector<Span, 4> groups = findGroups(items, range);
  if (groups.size() == 1)
    return solveGroup({items, groups.front()});
  for (Span group : groups) {
    limit->spend(4 * items.size());
    Pending *rest =
        std::stable_partition(items.begin(), items.end(), [&](Pending pending) {
          return group.contains(problem[pending.index].hull);
        });
    Outcome outcome = solveGroup({{items.begin(), rest}, group});
    if (outcome != Outcome::Found)
      return outcome;
    items = {rest, items.end()};
  }
  return Outcome::Found;
}

/// Branches, unless the group is known to be a dead end.
Outcome Search::solveGroup(Group group) {
  // Larger groups seldom come up twice.
  if (group.items.size() > 32 || group.items.size() < 3)
    return branch(group);
  limit->spend(200 + 8 * group.items.size());
  if (deadEnds.covers(group.items, currentCapacity))
    return Outcome::Impossible;
  // That an item floats follows from what else was tried, not from the lows.
  if (llvm::any_of(group.items, [](Pending item) { return item.isFloating; }))
    return branch(group);
  SmallVector<Pending, 32> before(group.items);
  Outcome outcome = branch(group);
  if (outcome == Outcome::Impossible)
    deadEnds.add(before, currentCapacity);
  return outcome;
}

/// Tries one ready item after another, barring each that fails from its level.
Outcome Search::branch(Group group) {
  while (nodesLeft && !limit->isExhausted()) {
    --nodesLeft;
    limit->spend(100 + 10 * group.items.size() +
                 6 * uint64_t(group.range.getLength()));
    sortByFallingLow(group.items);
    if (!fitsCapacity(group))
      return Outcome::Impossible;
    findValleys(group.range);

    bool lifted = false;
    for (Pending &pending : group.items) {
      if (!pending.isFloating || !isReady(pending))
        continue;
      const Item &item = problem[pending.index];
      lift(group, pending,
           item.numSpans == 1 ? sections[item.hull.begin].valley : Span());
      lifted = true;
    }
    if (lifted)
      continue;

    Pending chosen = chooseItem(group, chooseSection(group));
    Outcome outcome = place(group, chosen);
    if (outcome != Outcome::Impossible || belongsAtBottom(group, chosen))
      return outcome;
    bar(group, chosen);
  }
  return Outcome::Unknown;
}

/// Puts `chosen` at its low, and solves the rest above it.
Outcome Search::place(Group group, Pending chosen) {
  assert(isReady(chosen) && chosen.low <= states[chosen.index].high);
  const Item &item = problem[chosen.index];
  offsets[chosen.index] = chosen.low;
  int64_t top = chosen.low + int64_t(item.size);

  // What is lifted goes between the items above and those below, in order.
  std::vector<Pending> &next = pendingByDepth[++depth];
  next.resize(group.items.size() - 1);
  const Pending *below = llvm::partition_point(
      group.items, [&](const Pending &pending) { return pending.low > top; });
  auto front = next.begin();
  for (const Pending *above = group.items.begin(); above != below; ++above) {
    *front = *above;
    // Alignment may carry the item from `top` to just where it floats.
    if (front->isFloating && problem.conflict(item, problem[front->index]))
      raise(*front, top, false);
    ++front;
  }
  auto back = next.end();
  for (Pending pending :
       llvm::reverse(ArrayRef<Pending>(below, group.items.end()))) {
    if (!problem.conflict(item, problem[pending.index])) {
      *--back = pending;
    } else if (pending.index != chosen.index) {
      raise(pending, top, false);
      *front++ = pending;
    }
  }
  assert(front == back && "every other item is still pending");
  Outcome outcome = solve(next, group.range);
  --depth;
  return outcome;
}

/// Notes the item's size as a change at the ends of its spans. Returns the
/// steps.
uint64_t Search::addLoad(const Pending &pending) {
  const Item &item = problem[pending.index];
  uint64_t steps = 8 * (item.numSpans - 1);
  bool closesGap = ceilingGap && getCeiling(pending.index) == topCeiling;
  for (Span span : problem.getSpans(item)) {
    sections[span.begin].change += int64_t(item.size);
    sections[span.end].change -= int64_t(item.size);
    if (!closesGap)
      continue;
    steps += span.getLength();
    for (uint32_t at = span.begin; at < span.end; ++at)
      if (std::exchange(sections[at].losesGap, false))
        sections[at].load -= ceilingGap;
  }
  return steps;
}

/// Computes floors and loads. In each section and for each level, the items
/// that cannot go below the level must fit above it.
bool Search::fitsCapacity(Group group) {
  for (uint32_t at = group.range.begin; at < group.range.end; ++at) {
    sections[at].floor = kNoFloor;
    sections[at].load = ceilingGap;
    sections[at].losesGap = true;
  }
  uint64_t steps = 0;
  bool fits = true;
  for (const Pending *pending = group.items.begin();
       fits && pending != group.items.end();) {
    int64_t level = pending->low;
    Span touched = kNoSpan;
    for (; pending != group.items.end() && pending->low == level; ++pending) {
      const Item &item = problem[pending->index];
      touched.include(item.hull);
      steps += addLoad(*pending);
      if (level > states[pending->index].high) {
        fits = false;
        sections[item.hull.begin].blame();
      }
    }

    int64_t added = 0, room = topCeiling - level;
    for (uint32_t at = touched.begin; at < touched.end; ++at) {
      Section &section = sections[at];
      added += std::exchange(section.change, 0);
      section.load += added;
      section.floor = added ? level : section.floor;
      if (section.load > room && added) {
        fits = false;
        section.blame();
      }
    }
    sections[touched.end].change = 0;
    steps += 10 + touched.getLength();
  }
  limit->spend(steps);
  return fits;
}

void Search::findValleys(Span range) {
  int64_t left = kNoFloor;
  for (Span flat = {range.begin, range.begin}; flat.end < range.end;) {
    flat.begin = flat.end;
    int64_t floor = sections[flat.begin].floor;
    while (flat.end < range.end && sections[flat.end].floor == floor)
      ++flat.end;
    int64_t right = flat.end < range.end ? sections[flat.end].floor : kNoFloor;
    Span valley = floor < std::min(left, right) ? flat : Span();
    for (uint32_t at = flat.begin; at < flat.end; ++at)
      sections[at].valley = valley;
    left = floor;
  }
}

/// Whether the item lies flat in valleys. Then nothing it meets can go lower.
bool Search::isReady(const Pending &pending) const {
  return llvm::all_of(problem.getSpans(problem[pending.index]), [&](Span span) {
    const Section &first = sections[span.begin];
    return first.floor == pending.low && span.end <= first.valley.end;
  });
}

/// Records that the item cannot go below `level`.
void Search::raise(Pending &pending, int64_t level, bool isFloating) const {
  const Item &item = problem[pending.index];
  auto align = [&](uint64_t offset) {
    return int64_t(llvm::alignTo(offset, item.alignment));
  };
  if (align(level) < pending.low)
    return;
  pending.low = align(level);
  pending.isFloating = isFloating;
  for (uint32_t obstacle : states[pending.index].obstacles) {
    if (pending.low + item.size <= pins[obstacle])
      break;
    if (pending.low < getCeiling(obstacle)) {
      pending.low = align(getCeiling(obstacle));
      pending.isFloating = true;
    }
  }
}

/// Lifts a floating item to the lowest top that it could rest on. The items
/// that float inside its valley, if one is given, cannot hold each other up.
void Search::lift(Group group, Pending &pending, Span valley) {
  const Item &item = problem[pending.index];
  int64_t support = topCeiling, outside = valley.end ? topCeiling : 0;
  for (const Pending &other : llvm::reverse(group.items)) {
    const Item &otherItem = problem[other.index];
    int64_t top = other.low + int64_t(otherItem.size);
    if (top < support && &other != &pending &&
        problem.conflict(item, otherItem))
      support = top;
    if (top < outside && problem.isLiveIn(otherItem, valley) &&
        !(other.isFloating && valley.contains(otherItem.hull)))
      outside = top;
  }
  limit->spend(2 * group.items.size() * item.numSpans);
  raise(pending, std::max(support, outside), true);
}

/// The section with the fewest choices for the number of its past failures.
uint32_t Search::chooseSection(Group group) {
  for (const Pending &pending : group.items) {
    if (!isReady(pending))
      continue;
    for (Span span : problem.getSpans(problem[pending.index])) {
      ++sections[span.begin].change;
      --sections[span.end].change;
    }
  }
  uint32_t best = 0;
  int64_t numReady = 0, bestChoices = 1, bestWeight = 0;
  for (uint32_t at = group.range.begin; at < group.range.end; ++at) {
    Section &section = sections[at];
    numReady += std::exchange(section.change, 0);
    if (!numReady)
      continue;
    // With room to spare, leaving the floor empty is a choice too.
    int64_t choices = numReady + (section.floor + section.load < topCeiling);
    if (choices * bestWeight < bestChoices * section.weight) {
      best = at;
      bestChoices = choices;
      bestWeight = section.weight;
    }
  }
  sections[group.range.end].change = 0;
  return best;
}

/// Prefers an item that keeps the floors smooth and covers a full section.
Pending Search::chooseItem(Group group, uint32_t section) const {
  int64_t level = sections[section].floor;
  Span valley = sections[section].valley;
  auto getFloor = [&](uint32_t at) {
    return group.range.meets({at, at + 1}) ? sections[at].floor : kNoFloor;
  };

  Pending best = {};
  int64_t bestScore = INT64_MIN;
  for (const Pending *pending = llvm::partition_point(
           group.items, [&](Pending other) { return other.low > level; });
       pending != group.items.end() && pending->low == level; ++pending) {
    const Item &item = problem[pending->index];
    if (!problem.isLiveIn(item, {section, section + 1}) || !isReady(*pending))
      continue;
    int64_t top = level + int64_t(item.size);
    // The sides and corners at which it would leave no step.
    unsigned matches = (item.hull.begin <= valley.begin) +
                       (item.hull.end >= valley.end) +
                       (getFloor(item.hull.begin - 1) == top) +
                       (getFloor(item.hull.end) == top);
    int64_t load = 0;
    for (Span span : problem.getSpans(item))
      for (uint32_t at = span.begin; at < span.end; ++at)
        load = std::max(load, sections[at].load);
    limit->spend(20 + item.hull.getLength() / 2);
    int64_t score = int64_t(states[pending->index].score) +
                    logScale(1 + 3 * matches) -
                    logScale(topCeiling / 50 + 1 + topCeiling - level - load);
    if (score > bestScore) {
      best = *pending;
      bestScore = score;
    }
  }
  assert(bestScore != INT64_MIN && "the lowest item is always ready");
  return best;
}

/// Whether any placement of the group can be turned into one with `chosen` at
/// the bottom, by moving everything under it up.
bool Search::belongsAtBottom(Group group, const Pending &chosen) const {
  const Item &item = problem[chosen.index];
  return item.numSpans == 1 && item.hull == group.range &&
         llvm::all_of(group.items, [&](const Pending &other) {
           return getCeiling(other.index) >= getCeiling(chosen.index) &&
                  !problem.isPin(other.index) &&
                  llvm::isAligned(problem[other.index].alignment, item.size);
         });
}

/// Keeps `chosen`, and the items that could swap with it, off its level.
void Search::bar(Group group, Pending chosen) {
  const Item &item = problem[chosen.index];
  for (Pending &pending : group.items) {
    const Item &other = problem[pending.index];
    if (pending.low == chosen.low && other == item &&
        getCeiling(pending.index) == getCeiling(chosen.index) &&
        problem.getSpans(other) == problem.getSpans(item))
      lift(group, pending, Span());
  }
}

} // namespace mlir::arena::packing
