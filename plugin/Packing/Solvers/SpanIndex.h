//===- SpanIndex.h - The best span inside a range ---------------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_SPANINDEX_H
#define ARENAPLANNER_PACKING_SOLVERS_SPANINDEX_H

#include "Packing/Problem.h"

namespace mlir::arena::packing {

/// A fixed set of spans, each of which is either hidden or offered with a
/// score. It is a k-d tree over (begin, end), so a query costs O(sqrt n) at
/// worst, however many of the spans overlap.
class SpanIndex {
public:
  static constexpr unsigned kScoreBits = 36;

  /// Spans are known by their positions in `spans`. All start hidden.
  explicit SpanIndex(ArrayRef<Span> spans);

  /// Offers the first spans, one for each score, and hides the rest.
  void reset(ArrayRef<uint64_t> scores);
  void offer(uint32_t id, uint64_t score) { setKey(id, makeKey(id, score)); }
  void hide(uint32_t id) { setKey(id, 0); }

  /// Of the offered spans that lie inside `range` and contain `core`, the one
  /// with the highest score, and then the lowest id. `range` must not end after
  /// all spans.
  std::optional<uint32_t> findBest(Span range, Span core = kNoSpan);
  /// The same among the offered spans that meet `span`: they begin by its last
  /// section, and end after its first.
  std::optional<uint32_t> findBestMeeting(Span span) {
    return findBest(nodes[1].outer, {span.end - 1, span.begin + 1});
  }

  /// The number of nodes that queries have looked at since `reset`.
  uint64_t getNumVisits() const { return numVisits; }

private:
  static constexpr uint32_t kLeafSize = 8;
  static constexpr unsigned kIdBits = 64 - kScoreBits;
  static constexpr uint32_t kIdMask = (1U << kIdBits) - 1;

  struct Point {
    Span span;
    /// Orders the offered spans; zero for a hidden one.
    uint64_t key;
  };
  struct Node {
    /// The earliest begin and the latest end below this node.
    Span outer;
    /// The latest begin and the earliest end.
    Span inner;
    uint64_t bestKey;
  };

  static uint64_t makeKey(uint32_t id, uint64_t score) {
    assert(score >> kScoreBits == 0 && "the score would lose bits");
    return score << kIdBits | (kIdMask - id);
  }
  MutableArrayRef<Point> getLeaf(uint32_t node) {
    return {&points[size_t(node - numLeaves) * kLeafSize], kLeafSize};
  }
  void build(uint32_t node, MutableArrayRef<Point> range, size_t capacity);
  void sortByBegin(ArrayRef<Span> spans);
  uint64_t computeBestKey(uint32_t node);
  void setKey(uint32_t id, uint64_t key);
  static uint64_t getKeyIfMatching(const Point &point, Span range, Span core);
  uint64_t search(uint32_t node, Span range, Span core, uint64_t best);

  /// A complete binary tree: node 1 is the root, and the leaves come last.
  SmallVector<Node, 4> nodes;
  uint32_t numLeaves;
  SmallVector<Point, 16> points;
  /// Where each id is in `points`.
  SmallVector<uint32_t, 16> positions;
  /// The positions, by the begins of their spans, and how many begin before
  /// each section. Empty if the tree is shallow anyway.
  std::vector<uint32_t> byBegin, numBefore;
  uint64_t numVisits = 0;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_SPANINDEX_H
