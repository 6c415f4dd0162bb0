//===- LoadTree.h - The fullest section of a range --------------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_LOADTREE_H
#define ARENAPLANNER_PACKING_SOLVERS_LOADTREE_H

#include "Packing/Problem.h"

#include "llvm/Support/MathExtras.h"

namespace mlir::arena::packing {

/// The bytes that are still to be placed in each section, in a segment tree.
/// A node holds how far its highest load is below its parent's, so a change to
/// a range touches only the nodes along the range's edges.
class LoadTree {
public:
  explicit LoadTree(ArrayRef<uint64_t> loads)
      : numLeaves(llvm::PowerOf2Ceil(loads.size())), nodes(2 * numLeaves) {
    llvm::copy(loads, &nodes[numLeaves]);
    for (size_t node = numLeaves - 1; node; --node)
      pullUp(node);
  }

  void subtract(Span span, uint64_t bytes) {
    size_t first = numLeaves + span.begin, last = numLeaves + span.end - 1;
    for (size_t left = first, right = last + 1; left < right;
         left = (left + 1) / 2, right /= 2) {
      nodes[left] -= int64_t(left % 2 * bytes);
      nodes[right - 1] -= int64_t(right % 2 * bytes);
    }
    for (first /= 2, last /= 2; first; first /= 2, last /= 2) {
      pullUp(first);
      if (last != first)
        pullUp(last);
    }
  }

  /// A section of `range` with the highest load, if that is above `threshold`.
  std::optional<uint32_t> findFullest(Span range, int64_t threshold) const {
    Fullest fullest = {threshold, std::nullopt};
    search(1, {0, uint32_t(numLeaves)}, 0, range, fullest);
    return fullest.section;
  }

private:
  struct Fullest {
    int64_t load;
    std::optional<uint32_t> section;
  };

  void pullUp(size_t node) {
    int64_t highest = std::max(nodes[2 * node], nodes[2 * node + 1]);
    nodes[2 * node] -= highest;
    nodes[2 * node + 1] -= highest;
    nodes[node] += highest;
  }

  void search(size_t node, Span covered, int64_t load, Span range,
              Fullest &fullest) const {
    load += nodes[node];
    if (load <= fullest.load || !covered.meets(range))
      return;
    if (node >= numLeaves) {
      fullest = {load, covered.begin};
      return;
    }
    uint32_t middle = covered.begin + covered.getLength() / 2;
    Span halves[] = {{covered.begin, middle}, {middle, covered.end}};
    size_t fuller = nodes[2 * node] < 0;
    for (size_t side : {fuller, 1 - fuller})
      search(2 * node + side, halves[side], load, range, fullest);
  }

  size_t numLeaves;
  std::vector<int64_t> nodes;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_LOADTREE_H
