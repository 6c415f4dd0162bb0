//===- Skyline.cpp - One greedy pass from the bottom up -------------------===//
//
// The outline is a list of plateaus: spans in which it has one level. A valley
// is a plateau whose neighbours are both higher. A `SpanIndex` holds the items
// that have no place yet, and names the best one inside a valley.
//
// An item with holes needs all of its spans on plateaus of one level. The index
// offers it by one span; if another turns out to be blocked, that one is
// offered instead, as a SAT solver moves a watched literal.
//
// A pin joins the outline when the lowest valley has risen to it. An item that
// would run into it waits until then.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Skyline.h"

#include "Packing/Solvers/LoadTree.h"

namespace mlir::arena::packing {

/// Every item's hull, and then the spans of the items with holes.
static SmallVector<Span, 16> getIndexedSpans(const Problem &problem) {
  SmallVector<Span, 16> spans;
  spans.reserve(problem.size());
  for (const Item &item : problem.getItems())
    spans.push_back(item.hull);
  for (const Item &item : problem.getItems())
    if (item.numSpans > 1)
      llvm::append_range(spans, problem.getSpans(item));
  return spans;
}

Skyline::Skyline(const Problem &problem)
    : problem(problem), widestAlignment(problem.getWidestAlignment()),
      risesEvenly(problem.hasHoles() || !problem.getPins().empty()),
      index(getIndexedSpans(problem)) {
  SmallVector<Span, 0> pinSpans;
  for (uint32_t pin = 0; problem.isPin(pin); ++pin) {
    llvm::append_range(pinSpans, problem.getSpans(problem[pin]));
    pinOfSpan.resize(pinSpans.size(), pin);
  }
  if (!pinSpans.empty())
    pinsAhead.emplace(pinSpans);
  if (problem.mayWasteAlignment()) {
    // Among large items, a good order saves far more than any padding costs.
    uint64_t rate = problem.getMeanSize() / 16 + 1;
    if (widestAlignment.value() >= rate / 4)
      bytesPerOctave = int64_t(rate);
  }
  if (!problem.hasHoles())
    return;
  for (auto [itemIndex, item] : llvm::enumerate(problem.getItems())) {
    watches.push_back({uint32_t(problem.size() + spanOwners.size())});
    if (item.numSpans > 1)
      spanOwners.append(item.numSpans, itemIndex);
  }
}

/// The start of a plateau that may be a valley. For one that has gone since, it
/// is the last boundary, which is never a valley.
uint32_t Skyline::takeCandidate() {
  if (risesEvenly)
    std::pop_heap(candidates.begin(), candidates.end(), std::greater<>());
  auto [level, begin] = candidates.pop_back_val();
  return boundaries[begin].level == level ? begin : problem.getNumSections();
}

void Skyline::addPlateau(Span span, uint64_t level) {
  boundaries[span.begin].level = level;
  boundaries[span.begin].end = span.end;
  boundaries[span.end].previous = span.begin;
  candidates.emplace_back(level, span.begin);
  if (risesEvenly) {
    std::push_heap(candidates.begin(), candidates.end(), std::greater<>());
    starts.insert(span.begin);
  }
}

/// Raises `span`, which lies on the plateau that starts at `plateau`.
void Skyline::raise(Span span, uint32_t plateau, uint64_t level) {
  Boundary old = boundaries[plateau];
  assert(old.level < level && Span({plateau, old.end}).contains(span));
  auto removePlateau = [&](uint32_t begin) {
    boundaries[begin].level = kNoPlateau;
    if (risesEvenly)
      starts.erase(begin);
  };

  // On each side there is a remnant of the plateau, or else a neighbour, which
  // may join the span or become a valley.
  if (plateau < span.begin) {
    addPlateau({plateau, span.begin}, old.level);
  } else if (plateau > 0) {
    Boundary left = boundaries[old.previous];
    if (left.level == level) {
      removePlateau(plateau);
      span.begin = old.previous;
    } else if (left.level < level) {
      addPlateau({old.previous, plateau}, left.level);
    }
  }
  if (span.end < old.end) {
    addPlateau({span.end, old.end}, old.level);
  } else {
    Boundary right = boundaries[old.end];
    if (right.level == level) {
      removePlateau(old.end);
      span.end = right.end;
    } else if (right.level < level) {
      addPlateau({old.end, right.end}, right.level);
    }
  }
  addPlateau(span, level);
}

uint32_t Skyline::findPlateau(uint32_t section) const {
  return *std::prev(starts.upper_bound(section));
}

/// If some span of the item does not lie flat at `level`, offers the item by
/// that span and returns true.
bool Skyline::moveWatchIfBlocked(uint32_t itemIndex, uint64_t level,
                                 uint64_t score) {
  // Offering the hull in the end keeps a pass near-linear.
  constexpr uint32_t kMaxMoves = 16;
  Watch &watch = watches[itemIndex];
  for (auto [position, span] :
       llvm::enumerate(problem.getSpans(problem[itemIndex]))) {
    const Boundary &plateau = boundaries[findPlateau(span.begin)];
    if (plateau.level == level && span.end <= plateau.end)
      continue;
    bool giveUp = ++watch.numMoves > kMaxMoves;
    index.offer(giveUp ? itemIndex : watch.firstId + position, score);
    return true;
  }
  return false;
}

std::optional<uint32_t> Skyline::searchPins(uint64_t level,
                                            ArrayRef<Span> spans) {
  extraSteps += 100 * spans.size();
  uint32_t lowest = UINT32_MAX;
  for (Span span : spans)
    if (std::optional<uint32_t> id = pinsAhead->findBestMeeting(span))
      lowest = std::min(lowest, pinOfSpan[*id]);
  if (problem.isPin(lowest) && problem.getPins()[lowest] < level)
    return lowest;
  return std::nullopt;
}

/// Raises the outline over the next pin, and offers what has waited for that.
void Skyline::placePin(ArrayRef<uint64_t> scores) {
  const Item &pin = problem[nextPin];
  uint64_t top = problem.getPins()[nextPin] + pin.size;
  // The pins' spans come first in the problem, as they do in `pinsAhead`.
  uint32_t spanId = pin.firstSpan;
  for (Span rest : problem.getSpans(pin)) {
    pinsAhead->hide(spanId++);
    while (rest.begin < rest.end) {
      uint32_t plateau = findPlateau(rest.begin);
      uint32_t end = std::min(rest.end, boundaries[plateau].end);
      if (boundaries[plateau].level < top)
        raise({rest.begin, end}, plateau, top);
      rest.begin = end;
    }
  }
  extraSteps += 300 * waiting[nextPin].size();
  for (uint32_t id : waiting[nextPin++])
    index.offer(id, scores[getOwner(id)]);
}

void Skyline::reset(ArrayRef<uint64_t> scores) {
  index.reset(scores);
  for (uint32_t pin = 0; problem.isPin(pin); ++pin)
    index.hide(pin);
  // With equal scores, the index prefers the lowest id, and so the lowest pin.
  if (pinsAhead)
    pinsAhead->reset(std::vector<uint64_t>(pinOfSpan.size()));
  waiting.assign(problem.getPins().size(), {});
  numWaits.assign(pinsAhead ? problem.size() : 0, 0);
  nextPin = 0;
  extraSteps = 0;
  for (auto [itemIndex, watch] : llvm::enumerate(watches)) {
    watch.numMoves = 0;
    if (problem[itemIndex].numSpans > 1 && !problem.isPin(itemIndex)) {
      index.hide(itemIndex);
      index.offer(watch.firstId, scores[itemIndex]);
    }
  }
  uint32_t numSections = problem.getNumSections();
  boundaries.assign(numSections + 1, {kNoPlateau, 0, 0});
  candidates.clear();
  starts.clear();
  addPlateau({0, numSections}, 0);
}

/// What it is worth, as a score, to put the item at `level` and not wherever it
/// would end up later.
int64_t Skyline::getAlignmentBonus(llvm::Align alignment,
                                   uint64_t level) const {
  // With some choice of levels, an item skips about a quarter of its alignment.
  int64_t saved = int64_t(alignment.value() / 4) -
                  int64_t(llvm::offsetToAlignment(level, alignment));
  return std::clamp<int64_t>(saved, INT32_MIN, INT32_MAX) * kOctave /
         bytesPerOctave;
}

/// Hides the best id inside `valley` that contains `core`. One of the next best
/// may win instead, if its alignment suits `level` better.
std::optional<uint32_t> Skyline::takeBest(Span valley, Span core,
                                          uint64_t level,
                                          ArrayRef<uint64_t> scores) {
  std::optional<uint32_t> best = index.findBest(valley, core);
  if (!best)
    return best;
  index.hide(*best);
  if (!bytesPerOctave)
    return best;

  auto getScore = [&](uint32_t id) { return int64_t(scores[getOwner(id)]); };
  auto getWorth = [&](uint32_t id) {
    return getScore(id) +
           getAlignmentBonus(problem[getOwner(id)].alignment, level);
  };
  constexpr unsigned kMaxRivals = 5;
  SmallVector<uint32_t, kMaxRivals> losers;
  while (losers.size() < kMaxRivals) {
    std::optional<uint32_t> rival = index.findBest(valley, core);
    if (!rival || getScore(*rival) + getAlignmentBonus(widestAlignment, 0) <=
                      getWorth(*best))
      break;
    index.hide(*rival);
    losers.push_back(getWorth(*rival) > getWorth(*best)
                         ? *std::exchange(best, rival)
                         : *rival);
  }
  for (uint32_t id : losers)
    index.offer(id, getScore(id));
  extraSteps += 80 * losers.size();
  return best;
}

Placement Skyline::run(ArrayRef<uint64_t> scores, StepLimit &limit,
                       std::optional<uint64_t> urgentAbove) {
  reset(scores);
  std::optional<LoadTree> loads;
  if (urgentAbove)
    loads.emplace(problem.getLoads());

  Placement placement = problem.getBlankPlacement();
  ArrayRef<uint64_t> pins = problem.getPins();
  for (uint32_t numLeft = problem.size() - pins.size(); numLeft;) {
    uint32_t begin = takeCandidate();
    auto [level, end, previous] = boundaries[begin];
    uint64_t wall = std::min(begin ? boundaries[previous].level : kNoPlateau,
                             boundaries[end].level);
    if (wall <= level)
      continue;
    if (nextPin < pins.size() && pins[nextPin] <= level) {
      addPlateau({begin, end}, level);
      placePin(scores);
      continue;
    }

    std::optional<uint32_t> id;
    if (loads)
      if (std::optional<uint32_t> fullest = loads->findFullest(
              {begin, end}, std::max<int64_t>(*urgentAbove - level, 0)))
        id = takeBest({begin, end}, {*fullest, *fullest + 1}, level, scores);
    if (!id)
      id = takeBest({begin, end}, kNoSpan, level, scores);
    if (!id) {
      if (std::optional<uint32_t> pin = findPinBelow(wall, Span{begin, end}))
        wall = pins[*pin];
      assert(wall != kNoPlateau && "a flat outline takes any item");
      raise({begin, end}, begin, wall);
      continue;
    }
    uint32_t itemIndex = getOwner(*id);
    if (itemIndex != *id &&
        moveWatchIfBlocked(itemIndex, level, scores[itemIndex])) {
      addPlateau({begin, end}, level);
      continue;
    }

    const Item &item = problem[itemIndex];
    uint64_t offset = llvm::alignTo(level, item.alignment);
    if (std::optional<uint32_t> pin =
            findPinBelow(offset + item.size, problem.getSpans(item))) {
      // Trying every item in every gap is quadratic. Once that has cost about a
      // second, each eighth failure doubles the pins that an item waits for.
      numWaits[itemIndex] += extraSteps > 1'000'000'000;
      size_t numPins = size_t(1) << numWaits[itemIndex] / 8;
      waiting[std::min(*pin + numPins, pins.size()) - 1].push_back(*id);
      addPlateau({begin, end}, level);
      continue;
    }
    placement.offsets[itemIndex] = offset;
    placement.height = std::max(placement.height, item.getEnd(offset));
    --numLeft;
    bool isWhole = item.numSpans == 1;
    for (Span span : isWhole ? ArrayRef(item.hull) : problem.getSpans(item)) {
      raise(span, isWhole ? begin : findPlateau(span.begin),
            offset + item.size);
      if (loads)
        loads->subtract(span, item.size);
    }
  }
  uint64_t stepsPerSpan = 120 + (risesEvenly ? 280 : 0) +
                          (problem.hasHoles() ? 600 : 0) + (loads ? 200 : 0);
  limit.spend(8 * index.getNumVisits() + extraSteps +
              stepsPerSpan * (problem.size() + spanOwners.size()));
  return placement;
}

} // namespace mlir::arena::packing
