//===- Windows.h - Stretches of a placement, as problems -----------*- C++
//-*-===//
//
// A long problem is high in few places. Each can be placed anew by itself, if
// the items that reach out of its window of time are pinned where they are.
//
//       |   window    |
//     ##|###  ==== ===|
//       | ====== #####|###       # pinned
//    ###|## === ===== |          = free to move
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_WINDOWS_H
#define ARENAPLANNER_PACKING_SOLVERS_WINDOWS_H

#include "Packing/Problem.h"
#include "Packing/Solvers/Effort.h"

#include <queue>

namespace mlir::arena::packing {

/// Edits a placement whose free items are sorted by start. The placement's
/// height is up to date once this is destroyed.
class Windows {
public:
  Windows(const Problem &problem, Placement &placement, uint64_t target,
          StepLimit &limit);
  Windows(const Windows &) = delete;
  Windows &operator=(const Windows &) = delete;
  ~Windows() { placement.height = problem.getHeight(placement.offsets); }

  /// The highest free item, if it ends above the target and there are steps
  /// left.
  std::optional<uint32_t> findHighest();
  /// Makes `findHighest` go on to the next highest.
  void skipHighest() { tooHigh.pop(); }
  uint64_t getEnd(uint32_t index) const {
    return problem[index].getEnd(placement.offsets[index]);
  }
  uint32_t countLiveIn(uint32_t section);
  /// Lists the items that conflict with the given one. Fails if there are more
  /// than `maxItems`.
  bool listConflicts(uint32_t index, uint32_t maxItems,
                     SmallVector<uint32_t> &others);

  /// The highest item under the given one.
  std::optional<uint32_t> findSupport(uint32_t upper);

  /// The lifetime of an item, widened by the starts of `numItems` more items.
  Span choose(uint32_t index, uint32_t numItems, Random &random) const;
  /// The excerpt: what the window holds below `capacity`, as a problem. Fails
  /// if it has more than `maxItems` free items, or more pins.
  std::optional<Problem> extract(Span window, uint64_t capacity,
                                 uint32_t maxItems);
  /// Where the items of `excerpt` are now.
  Placement getPlacement(const Problem &excerpt) const;
  /// Moves the free items of `excerpt` to where `found` has them.
  void commit(const Problem &excerpt, const Placement &found);

private:
  static constexpr uint32_t kRunLength = 64;

  uint64_t getPaddedEnd(uint32_t index) const {
    return placement.offsets[index] + problem[index].size;
  }
  uint32_t countStartsBefore(uint32_t section) const;
  void move(uint32_t index, uint64_t offset);
  template <typename Visit>
  bool visitLiveIn(Span window, Visit visit);
  void addPins(Span window, uint64_t capacity, Problem &excerpt);

  const Problem &problem;
  Placement &placement;
  uint64_t target;
  StepLimit &limit;
  /// The latest end among each `kRunLength` items.
  std::vector<uint32_t> reaches;
  /// The items above the target, with their ends as they were when noted.
  std::priority_queue<std::pair<uint64_t, uint32_t>> tooHigh;
  /// The items that lie inside the window, and the others that are live in it.
  SmallVector<uint32_t> inside, crossing;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_WINDOWS_H
