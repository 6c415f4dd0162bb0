//===- Fit.cpp - First fit and best fit, in time order --------------------===//
//
// Scanning the live items finds every gap, including those that are only free
// during a hole in some lifetime. That is quadratic when many items are live at
// once; such problems get a search tree of gaps, which does not see holes.
// It could not see pins either, so with those a skyline pass stands in for it.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Fit.h"

#include "Packing/Solvers/Ranking.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

namespace mlir::arena::packing {

/// Above any height that `pack` accepts, and aligned to everything.
constexpr uint64_t kTooHigh = uint64_t(1) << 63;

static uint64_t getCappedEnd(const Item &item, uint64_t offset) {
  return std::min(llvm::SaturatingAdd(offset, item.size), kTooHigh);
}

namespace {
struct Gap {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t getSize() const { return end - begin; }
  bool holds(const Item &item) const {
    return llvm::SaturatingAdd(llvm::alignTo(begin, item.alignment),
                               item.size) <= end;
  }
};

/// A treap of gaps, the preferred first. Each node knows the largest gap below.
class GapTree {
public:
  explicit GapTree(GapChoice choice) : choice(choice) {}

  void insert(Gap gap) {
    auto [before, after] = split(root, gap);
    if (unused.empty()) {
      unused.push_back(nodes.size());
      nodes.emplace_back();
    }
    uint32_t index = unused.pop_back_val();
    nodes[index] = {gap, gap.getSize(), random.below(UINT32_MAX), 0, 0};
    root = join(join(before, index), after);
  }
  void erase(Gap gap) { root = erase(root, gap); }

  /// The first gap that holds `item`.
  std::optional<Gap> find(const Item &item) const {
    unsigned misfits = 0;
    return find(root, item, misfits);
  }

private:
  struct Node {
    Gap gap;
    uint64_t largest;
    uint32_t priority, left, right;
  };

  bool precedes(Gap a, Gap b) const {
    if (choice == GapChoice::Smallest && a.getSize() != b.getSize())
      return a.getSize() < b.getSize();
    return a.begin < b.begin;
  }

  uint32_t update(uint32_t index) {
    Node &node = nodes[index];
    node.largest = std::max({node.gap.getSize(), nodes[node.left].largest,
                             nodes[node.right].largest});
    return index;
  }

  std::pair<uint32_t, uint32_t> split(uint32_t index, Gap gap) {
    if (!index)
      return {0, 0};
    Node &node = nodes[index];
    if (precedes(node.gap, gap)) {
      auto [before, after] = split(node.right, gap);
      node.right = before;
      return {update(index), after};
    }
    auto [before, after] = split(node.left, gap);
    node.left = after;
    return {before, update(index)};
  }

  uint32_t join(uint32_t before, uint32_t after) {
    if (!before || !after)
      return before + after;
    if (nodes[before].priority > nodes[after].priority) {
      nodes[before].right = join(nodes[before].right, after);
      return update(before);
    }
    nodes[after].left = join(before, nodes[after].left);
    return update(after);
  }

  uint32_t erase(uint32_t index, Gap gap) {
    Node &node = nodes[index];
    if (node.gap.begin == gap.begin) {
      unused.push_back(index);
      return join(node.left, node.right);
    }
    uint32_t &child = precedes(gap, node.gap) ? node.left : node.right;
    child = erase(child, gap);
    return update(index);
  }

  std::optional<Gap> find(uint32_t index, const Item &item,
                          unsigned &misfits) const {
    // After a few gaps that fail only by alignment, look at none that could.
    uint64_t margin = misfits < 16 ? 0 : item.alignment.value() - 1;
    const Node &node = nodes[index];
    if (node.largest < llvm::SaturatingAdd(item.size, margin))
      return std::nullopt;
    if (std::optional<Gap> gap = find(node.left, item, misfits))
      return gap;
    if (node.gap.holds(item))
      return node.gap;
    misfits += node.gap.getSize() >= item.size;
    return find(node.right, item, misfits);
  }

  GapChoice choice;
  Random random;
  /// Node 0 is the empty tree.
  std::vector<Node> nodes = {Node{}};
  SmallVector<uint32_t> unused;
  uint32_t root = 0;
};

/// Hands out and takes back ranges of addresses.
class SimulatedHeap {
public:
  explicit SimulatedHeap(GapChoice choice) : gaps(choice) {}

  uint64_t allocate(const Item &item) {
    std::optional<Gap> gap = gaps.find(item);
    uint64_t begin = gap ? gap->begin : top;
    uint64_t offset = llvm::alignTo(begin, item.alignment);
    if (gap) {
      close(*gap);
      open({offset + item.size, gap->end});
    } else {
      top = getCappedEnd(item, offset);
    }
    open({begin, offset});
    return offset;
  }

  void release(Gap gap) {
    if (auto below = otherEdge.find(gap.begin); below != otherEdge.end()) {
      Gap neighbour = {below->second, gap.begin};
      close(neighbour);
      gap.begin = neighbour.begin;
    }
    if (auto above = otherEdge.find(gap.end); above != otherEdge.end()) {
      Gap neighbour = {gap.end, above->second};
      close(neighbour);
      gap.end = neighbour.end;
    }
    if (gap.end == top)
      top = gap.begin;
    else
      open(gap);
  }

private:
  void open(Gap gap) {
    if (!gap.getSize())
      return;
    gaps.insert(gap);
    otherEdge[gap.begin] = gap.end;
    otherEdge[gap.end] = gap.begin;
  }
  void close(Gap gap) {
    gaps.erase(gap);
    otherEdge.erase(gap.begin);
    otherEdge.erase(gap.end);
  }

  GapTree gaps;
  /// Gaps never touch, so an address is an edge of at most one.
  llvm::DenseMap<uint64_t, uint64_t> otherEdge;
  uint64_t top = 0;
};
} // namespace

static void fitByTree(const Problem &problem, GapChoice choice,
                      MutableArrayRef<uint64_t> offsets) {
  std::vector<std::pair<uint32_t, uint32_t>> deaths;
  deaths.reserve(problem.size());
  for (auto [index, item] : llvm::enumerate(problem.getItems()))
    deaths.emplace_back(item.hull.end, index);
  llvm::stable_sort(deaths);

  SimulatedHeap heap(choice);
  auto death = deaths.begin();
  for (auto [item, offset] : llvm::zip_equal(problem.getItems(), offsets)) {
    for (; death->first <= item.hull.begin; ++death) {
      uint64_t begin = offsets[death->second];
      heap.release({begin, getCappedEnd(problem[death->second], begin)});
    }
    offset = heap.allocate(item);
    if (offset == kTooHigh)
      return;
  }
}

/// Returns false if it gives up for the cost.
static bool fitByScan(const Problem &problem, GapChoice choice,
                      MutableArrayRef<uint64_t> offsets) {
  uint32_t numPins = problem.getPins().size();
  bool isOnlyChoice = numPins && !problem.hasHeadroom();
  StepLimit limit((problem.hasHoles() || numPins ? 1U << 24 : 0) +
                  64 * uint64_t(problem.size()));
  // The placed items that may be live again, by offset.
  auto live = llvm::to_vector<16>(llvm::seq(numPins));
  uint64_t height = 0;
  for (uint32_t index = numPins; index < problem.size(); ++index) {
    const Item &item = problem[index];
    limit.spend(live.size() * item.numSpans);
    if (limit.isExhausted() && !isOnlyChoice)
      return false;
    uint32_t now = item.hull.begin;
    llvm::erase_if(
        live, [&](uint32_t other) { return problem[other].hull.end <= now; });

    std::optional<Gap> best;
    uint64_t top = 0;
    for (uint32_t other : live) {
      // A snug gap between high pins is not worth the height.
      if (best && top >= height)
        break;
      if (!problem.conflict(item, problem[other]))
        continue;
      Gap gap = {top, offsets[other]};
      if (gap.holds(item) && (!best || (choice == GapChoice::Smallest &&
                                        gap.getSize() < best->getSize())))
        best = gap;
      top = std::max(top, getCappedEnd(problem[other], offsets[other]));
    }
    uint64_t offset = llvm::alignTo(best ? best->begin : top, item.alignment);
    offsets[index] = offset;
    height = std::max(height, getCappedEnd(item, offset));
    live.insert(llvm::partition_point(
                    live, [&](uint32_t at) { return offsets[at] < offset; }),
                index);
  }
  return true;
}

Placement fitInTimeOrder(const Problem &problem, GapChoice choice) {
  assert(problem.isSortedByStart());
  Placement placement = problem.getBlankPlacement();
  if (!fitByScan(problem, choice, placement.offsets)) {
    StepLimit uncounted(0);
    if (!problem.getPins().empty())
      return packByArea(problem, uncounted);
    fitByTree(problem, choice, placement.offsets);
  }
  placement.height = problem.getHeight(placement.offsets);
  return placement;
}

} // namespace mlir::arena::packing
