//===- Windows.h - Stretches of a layout, as problems -----------*- C++ -*-===//
//
// A long problem is high in few places. Each can be laid out anew by itself, if
// the items that reach out of its window of time are pinned where they are.
//
//       |   window    |
//     ##|###  ==== ===|
//       | ====== #####|###       # pinned
//    ###|## === ===== |          = free to move
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PACKING_WINDOWS_H
#define ARENAPLANNER_PACKING_WINDOWS_H

#include "Packing/Effort.h"
#include "Packing/Problem.h"

#include <queue>

namespace mlir::arena::packing {

/// Edits a layout whose items are sorted by start. The layout's height is up to
/// date once this is destroyed.
class Windows {
public:
  Windows(const Problem &problem, Layout &layout, uint64_t target,
          Budget &budget);
  Windows(const Windows &) = delete;
  Windows &operator=(const Windows &) = delete;
  ~Windows() { layout.height = problem.getHeight(layout.offsets); }

  /// The highest item, if it ends above the target and there are steps left.
  std::optional<uint32_t> findPeak();
  /// Makes `findPeak` go on to the next highest.
  void skipPeak() { peaks.pop(); }
  uint64_t getEnd(uint32_t index) const {
    return problem[index].getEnd(layout.offsets[index]);
  }
  /// The number of items from this one on that start before it ends.
  uint32_t countStartsDuring(uint32_t index) const {
    return countStartsBefore(problem[index].hull.end) - index;
  }
  uint32_t countLiveIn(uint32_t section);
  /// Lists the items that conflict with the given one. Fails if there are more
  /// than `maxItems`.
  bool listConflicts(uint32_t index, uint32_t maxItems,
                     SmallVector<uint32_t> &others);

  /// The highest item under the given one.
  std::optional<uint32_t> findSupport(uint32_t upper);
  /// Lets an item fall onto its support. Returns false if it is there already.
  bool drop(uint32_t index, std::optional<uint32_t> support);

  /// The lifetime of an item, widened by the starts of `numItems` more items.
  Span choose(uint32_t index, uint32_t numItems, Random &random) const;
  /// The window's part of the layout below `capacity`. Fails if it has more
  /// than `maxItems` free items, or more pinned ones.
  std::optional<Problem> extract(Span window, uint64_t capacity,
                                 uint32_t maxItems);
  /// Where the items of `part` are now.
  Layout getLayout(const Problem &part) const;
  /// Moves the free items of `part` to where `found` has them.
  void commit(const Problem &part, const Layout &found);

private:
  static constexpr uint32_t kRunLength = 64;

  uint64_t getPaddedEnd(uint32_t index) const {
    return layout.offsets[index] + problem[index].size;
  }
  uint32_t countStartsBefore(uint32_t section) const;
  void move(uint32_t index, uint64_t offset);
  template <typename Visit>
  bool visitLiveIn(Span window, Visit visit);
  void addPins(Span window, uint64_t capacity, Problem &part);

  const Problem &problem;
  Layout &layout;
  uint64_t target;
  Budget &budget;
  /// The latest end in each run of items.
  std::vector<uint32_t> reaches;
  /// The items above the target, with their ends as they were when noted.
  std::priority_queue<std::pair<uint64_t, uint32_t>> peaks;
  /// The items that lie inside the window, and the others that are live in it.
  SmallVector<uint32_t> inside, crossing;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_WINDOWS_H
