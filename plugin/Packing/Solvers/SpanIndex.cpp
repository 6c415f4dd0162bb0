//===- SpanIndex.cpp - The best span inside a range -----------------------===//
//
// Each span is a point (begin, end), and a query is a rectangle of such points.
// The tree halves the points along their wider axis. Each node knows its
// bounding box and the best key below it, so a query skips the nodes that lie
// outside, and those that cannot beat what it has found.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/SpanIndex.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace mlir::arena::packing {

SpanIndex::SpanIndex(ArrayRef<Span> spans)
    : numLeaves(llvm::PowerOf2Ceil(llvm::divideCeil(spans.size(), kLeafSize))) {
  nodes.resize(2 * size_t(numLeaves));
  points.resize(llvm::alignTo(spans.size(), kLeafSize));
  // Keys hold the ids while the points are moved into place.
  for (auto [id, span] : llvm::enumerate(spans))
    points[id] = {span, id};
  MutableArrayRef<Point> used(points.data(), spans.size());
  build(1, used, size_t(numLeaves) * kLeafSize);
  positions.resize(spans.size());
  for (auto [position, point] : llvm::enumerate(used))
    positions[std::exchange(point.key, 0)] = position;
  if (numLeaves > 4)
    sortByBegin(spans);
}

void SpanIndex::sortByBegin(ArrayRef<Span> spans) {
  numBefore.resize(nodes[1].outer.end + 1);
  for (Span span : spans)
    ++numBefore[span.begin];
  std::partial_sum(numBefore.begin(), numBefore.end(), numBefore.begin());
  byBegin.resize(spans.size());
  for (auto [span, position] : llvm::zip_equal(spans, positions))
    byBegin[--numBefore[span.begin]] = position;
}

void SpanIndex::build(uint32_t node, MutableArrayRef<Point> range,
                      size_t capacity) {
  Span outer = kNoSpan, inner = {0, UINT32_MAX};
  for (const Point &point : range) {
    outer.include(point.span);
    inner.begin = std::max(inner.begin, point.span.begin);
    inner.end = std::min(inner.end, point.span.end);
  }
  nodes[node] = {outer, inner, 0};
  if (node >= numLeaves)
    return;

  size_t half = capacity / 2;
  if (range.size() > half) {
    // The order is total, so every standard library builds the same tree.
    uint32_t Span::*axis = inner.begin - outer.begin >= outer.end - inner.end
                               ? &Span::begin
                               : &Span::end;
    std::nth_element(range.begin(), range.begin() + half, range.end(),
                     [axis](const Point &a, const Point &b) {
                       return (uint64_t(a.span.*axis) << 32 | a.key) <
                              (uint64_t(b.span.*axis) << 32 | b.key);
                     });
    build(2 * node + 1, range.drop_front(half), half);
  }
  build(2 * node, range.take_front(half), half);
}

uint64_t SpanIndex::computeBestKey(uint32_t node) {
  if (node < numLeaves)
    return std::max(nodes[2 * size_t(node)].bestKey,
                    nodes[2 * size_t(node) + 1].bestKey);
  uint64_t best = 0;
  for (const Point &point : getLeaf(node))
    best = std::max(best, point.key);
  return best;
}

void SpanIndex::reset(ArrayRef<uint64_t> scores) {
  numVisits = 0;
  for (auto [id, position] : llvm::enumerate(positions))
    points[position].key = id < scores.size() ? makeKey(id, scores[id]) : 0;
  for (uint32_t node = numLeaves + points.size() / kLeafSize; --node;)
    nodes[node].bestKey = computeBestKey(node);
}

void SpanIndex::setKey(uint32_t id, uint64_t key) {
  points[positions[id]].key = key;
  for (uint32_t node = numLeaves + positions[id] / kLeafSize; node; node /= 2) {
    uint64_t best = computeBestKey(node);
    if (std::exchange(nodes[node].bestKey, best) == best)
      return;
  }
}

/// All ones if `a` contains `b`, which is too random to branch on.
static uint64_t getContainsMask(Span a, Span b) {
  return -(uint64_t(a.begin <= b.begin) & uint64_t(b.end <= a.end));
}

uint64_t SpanIndex::getKeyIfMatching(const Point &point, Span range,
                                     Span core) {
  return point.key & getContainsMask(range, point.span) &
         getContainsMask(point.span, core);
}

uint64_t SpanIndex::search(uint32_t node, Span range, Span core,
                           uint64_t best) {
  auto getPromise = [&](uint32_t child) {
    return nodes[child].bestKey & getContainsMask(range, nodes[child].inner) &
           getContainsMask(nodes[child].outer, core);
  };
  while (true) {
    ++numVisits;
    if (range.contains(nodes[node].outer) && nodes[node].inner.contains(core))
      return nodes[node].bestKey;
    if (node >= numLeaves) {
      for (const Point &point : getLeaf(node))
        best = std::max(best, getKeyIfMatching(point, range, core));
      return best;
    }
    uint64_t left = getPromise(2 * node), right = getPromise(2 * node + 1);
    if (std::max(left, right) <= best)
      return best;
    node = 2 * node + (right > left);
    if (std::min(left, right) > best) {
      best = search(node, range, core, best);
      if (std::min(left, right) <= best)
        return best;
      node ^= 1;
    }
  }
}

std::optional<uint32_t> SpanIndex::findBest(Span range, Span core) {
  // Most valleys are so narrow that a scan beats a walk down the tree.
  uint64_t key = 0;
  if (!byBegin.empty() && numBefore[range.end] - numBefore[range.begin] <= 32) {
    uint32_t first = numBefore[range.begin], last = numBefore[range.end];
    for (uint32_t next = first; next < last; ++next)
      key = std::max(key, getKeyIfMatching(points[byBegin[next]], range, core));
    numVisits += 2 + (last - first) / 4;
  } else {
    key = search(1, range, core, 0);
  }
  if (key)
    return kIdMask - (key & kIdMask);
  return std::nullopt;
}

} // namespace mlir::arena::packing
