//===- Annealing.cpp - Local search on what lies above what ---------------===//
//
// An order of the items stands for a placement. Dropping them in that order
// gives each its lowest offset; letting them rise to the capacity in the
// reverse order gives each its highest. The order fits if no item's lowest is
// above its highest. Otherwise some chain of items, each resting on the last,
// is too long.
//
// A move takes an item out of the worst chain. The offsets of the others then
// tell exactly how much room it would have at every place in the order, as the
// heads and tails of a job shop do. It goes back where there is the most, give
// or take some noise.
//
// A move visits every item, so a long problem is annealed a window at a time.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Annealing.h"

#include "Packing/Solvers/Windows.h"

namespace mlir::arena::packing {

namespace {
/// An item with the offsets that the order allows it.
struct Entry {
  const Item *item;
  int64_t lowest;
  int64_t highest;

  /// Negative if the item is in a chain that is too long.
  int64_t getSlack() const { return highest - lowest; }
  int64_t getTop() const { return lowest + int64_t(item->size); }
  /// Twice its centre, if it is halfway between its extremes.
  int64_t getMiddle() const { return getTop() + highest; }
};

/// Positions in the order, of items that each rest on the next lower one.
using Chain = SmallVector<size_t, 32>;

class Annealer {
public:
  Annealer(const Problem &problem, const Placement &placement, Random &random,
           StepLimit &limit);

  void run(Placement &placement, uint64_t target);

private:
  size_t getIndex(const Entry &entry) const {
    return entry.item - problem.getItems().data();
  }
  bool isPinned(const Entry &entry) const {
    return problem.isPin(getIndex(entry));
  }
  static int64_t getLowestOn(int64_t floor, const Item &item) {
    return int64_t(llvm::alignTo(floor, item.alignment));
  }
  int64_t getHighestUnder(int64_t ceiling, const Item &item) const {
    return std::min(ceiling - int64_t(item.size),
                    capacity - int64_t(item.getEnd(0))) &
           -int64_t(item.alignment.value());
  }

  void dropAll();
  void raiseAll();
  void sortByMiddle();
  size_t findTightest() const;
  Chain findChain(size_t link) const;
  uint64_t sumGaps(const Chain &chain) const;
  void chooseTemperature(uint64_t excess, const Chain &worst);
  int64_t drawNoise();
  void reinsert(size_t position);

  const Problem &problem;
  Random &random;
  StepLimit &limit;
  uint64_t meanSize;
  std::vector<Entry> order;
  int64_t capacity = 0;
  /// An item takes a place with this much less room half as often.
  int64_t temperature = 0;
  uint64_t stepsPerMove = 0;
  /// By section: how far the items so far reach.
  std::vector<int64_t> outline;
};
} // namespace

Annealer::Annealer(const Problem &problem, const Placement &placement,
                   Random &random, StepLimit &limit)
    : problem(problem), random(random), limit(limit),
      meanSize(problem.getMeanSize()) {
  for (auto [item, offset] :
       llvm::zip_equal(problem.getItems(), placement.offsets)) {
    order.push_back({&item, int64_t(offset), int64_t(offset)});
    stepsPerMove += 10 + 10 * item.numSpans + 2 * problem.getLength(item);
  }
  llvm::stable_sort(order, [](const Entry &a, const Entry &b) {
    return a.lowest < b.lowest;
  });
}

void Annealer::dropAll() {
  outline.assign(problem.getNumSections(), 0);
  for (Entry &entry : order) {
    ArrayRef<Span> spans = problem.getSpans(*entry.item);
    if (!isPinned(entry)) {
      int64_t floor = 0;
      for (Span span : spans)
        for (uint32_t at = span.begin; at < span.end; ++at)
          floor = std::max(floor, outline[at]);
      entry.lowest = getLowestOn(floor, *entry.item);
    }
    int64_t top = entry.getTop();
    for (Span span : spans)
      for (uint32_t at = span.begin; at < span.end; ++at)
        outline[at] = std::max(outline[at], top);
  }
}

void Annealer::raiseAll() {
  outline.assign(problem.getNumSections(), INT64_MAX);
  for (Entry &entry : llvm::reverse(order)) {
    ArrayRef<Span> spans = problem.getSpans(*entry.item);
    if (!isPinned(entry)) {
      int64_t ceiling = INT64_MAX;
      for (Span span : spans)
        for (uint32_t at = span.begin; at < span.end; ++at)
          ceiling = std::min(ceiling, outline[at]);
      entry.highest = getHighestUnder(ceiling, *entry.item);
    }
    int64_t bottom = entry.highest;
    for (Span span : spans)
      for (uint32_t at = span.begin; at < span.end; ++at)
        outline[at] = std::min(outline[at], bottom);
  }
}

/// Keeps the order of the items that meet, and brings the others next to those
/// at their own height. An insertion sort: few items are out of place.
void Annealer::sortByMiddle() {
  for (size_t next = 1; next < order.size(); ++next) {
    Entry moved = order[next];
    size_t position = next;
    for (; position && order[position - 1].getMiddle() > moved.getMiddle();
         --position)
      order[position] = order[position - 1];
    order[position] = moved;
    limit.spend(next - position);
  }
}

/// The position of the free item with the least slack.
size_t Annealer::findTightest() const {
  size_t tightest = 0;
  int64_t least = INT64_MAX;
  for (auto [position, entry] : llvm::enumerate(order)) {
    if (entry.getSlack() < least && !isPinned(entry)) {
      least = entry.getSlack();
      tightest = position;
    }
  }
  return tightest;
}

/// The free items in the chain through the one at `link`.
Chain Annealer::findChain(size_t link) const {
  Chain chain = {link};
  const Entry *upper = &order[link];
  for (size_t position = link; position--;) {
    const Entry &entry = order[position];
    if (getLowestOn(entry.getTop(), *upper->item) != upper->lowest ||
        !problem.conflict(*entry.item, *upper->item))
      continue;
    if (isPinned(entry))
      break;
    upper = &order[chain.emplace_back(position)];
  }
  const Entry *lower = &order[link];
  for (size_t position = link + 1; position < order.size(); ++position) {
    const Entry &entry = order[position];
    if (getHighestUnder(entry.highest, *lower->item) != lower->highest ||
        !problem.conflict(*entry.item, *lower->item))
      continue;
    if (isPinned(entry))
      break;
    lower = &order[chain.emplace_back(position)];
  }
  return chain;
}

/// The bytes between the items of a chain, at their lowest offsets.
uint64_t Annealer::sumGaps(const Chain &chain) const {
  auto [bottom, top] = std::minmax_element(chain.begin(), chain.end());
  uint64_t gaps = order[*top].getTop() - order[*bottom].lowest;
  for (size_t position : chain)
    gaps -= order[position].item->size;
  return gaps;
}

/// A fraction of an item's size, or of the `excess` over the target once that
/// is less. The best fraction differs from one problem to the next.
void Annealer::chooseTemperature(uint64_t excess, const Chain &worst) {
  constexpr uint64_t kHottest = uint64_t(1) << 40;
  uint64_t hot = std::min(meanSize >> (3 + random.below(2)), kHottest);
  uint64_t bytes = std::clamp(excess >> random.below(4), hot / 16, hot);
  // If only its alignment gaps make the chain too long, that would drown them.
  if (uint64_t gaps = sumGaps(worst); gaps >= excess)
    bytes = std::min(bytes, gaps / worst.size() >> (1 + random.below(2)));
  temperature = int64_t(bytes) + 1;
}

/// With Gumbel's distribution, the best noisy choice is a Boltzmann sample.
int64_t Annealer::drawNoise() {
  constexpr unsigned kBits = 20;
  uint32_t exponential = kBits * kOctave - logScale(random.below(1 << kBits));
  return temperature * logScale(exponential) / kOctave;
}

/// Afterwards the item's own offsets are exact. The others are as they would be
/// without it, which is exact for the chains through it and those that miss it.
void Annealer::reinsert(size_t position) {
  const Item &item = *order[position].item;
  order.erase(order.begin() + position);
  dropAll();
  raiseAll();
  sortByMiddle();

  // Only the places between the items that it meets differ.
  SmallVector<std::pair<size_t, int64_t>, 64> placesAndCeilings;
  int64_t ceiling = INT64_MAX;
  for (size_t place = order.size(); place; --place) {
    if (problem.conflict(*order[place - 1].item, item)) {
      placesAndCeilings.emplace_back(place, ceiling);
      ceiling = std::min(ceiling, order[place - 1].highest);
    }
  }
  placesAndCeilings.emplace_back(0, ceiling);

  Entry best = {};
  int64_t floor = 0, bestRoom = INT64_MIN;
  for (auto [place, under] : llvm::reverse(placesAndCeilings)) {
    if (place)
      floor = std::max(floor, order[place - 1].getTop());
    Entry entry = {&item, getLowestOn(floor, item),
                   getHighestUnder(under, item)};
    if (int64_t room = entry.getSlack() - drawNoise(); room > bestRoom) {
      bestRoom = room;
      best = entry;
      position = place;
    }
  }
  order.insert(order.begin() + position, best);
  limit.spend(stepsPerMove + 20 * placesAndCeilings.size());
}

void Annealer::run(Placement &placement, uint64_t target) {
  // Going back to the best placement often does better than wandering on.
  constexpr unsigned kPatience = 300;
  while (placement.height > target) {
    capacity = int64_t(placement.height) - 1;
    dropAll();
    raiseAll();
    limit.spend(stepsPerMove);
    size_t tightest = findTightest();
    chooseTemperature(placement.height - target, findChain(tightest));
    for (unsigned numMoves = 0; order[tightest].getSlack() < 0; ++numMoves) {
      if (numMoves == kPatience || limit.isExhausted())
        return;
      Chain worst = findChain(tightest);
      reinsert(worst[random.below(worst.size())]);
      tightest = findTightest();
    }
    dropAll();
    for (const Entry &entry : order)
      placement.offsets[getIndex(entry)] = entry.lowest;
    placement.height = problem.getHeight(placement.offsets);
    assert(int64_t(placement.height) <= capacity && "no slack was negative");
  }
}

void anneal(const Problem &problem, Placement &placement, uint64_t target,
            Random &random, StepLimit &limit) {
  Annealer(problem, placement, random, limit).run(placement, target);
}

bool annealWindows(const Problem &problem, Placement &placement,
                   uint64_t target, Random &random, StepLimit &limit) {
  Windows windows(problem, placement, target, limit);
  while (std::optional<uint32_t> highest = windows.findHighest()) {
    // The pins waste room, so they have to be well away from the item.
    uint32_t numItems = 6 * windows.countLiveIn(problem[*highest].hull.begin);
    numItems += random.below(2 * numItems);
    uint64_t end = windows.getEnd(*highest);
    std::optional<Problem> excerpt = windows.extract(
        windows.choose(*highest, numItems, random), end, /*maxItems=*/3000);
    if (!excerpt)
      return false;
    Placement found = windows.getPlacement(*excerpt);
    anneal(*excerpt, found, target, random, limit);
    if (found.height < end)
      windows.commit(*excerpt, found);
  }
  return true;
}

} // namespace mlir::arena::packing
