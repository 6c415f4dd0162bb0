//===- Search.h - Exhaustive search at a fixed capacity ---------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_SEARCH_H
#define ARENAPLANNER_PACKING_SOLVERS_SEARCH_H

#include "Packing/Problem.h"
#include "Packing/Solvers/DeadEnds.h"
#include "Packing/Solvers/Effort.h"

namespace mlir::arena::packing {

enum class Outcome : uint8_t { Found, Impossible, Unknown };

/// Decides whether a problem fits a capacity. It cuts no branch without proof,
/// so `Impossible` is a proof too.
class Search {
public:
  /// Time and memory for one descent are quadratic in the number of items.
  static constexpr uint32_t kMaxItems = 1200;

  Search(const Problem &problem, Random &random);

  /// What one run learns about the hard sections carries over to the next.
  Outcome run(uint64_t capacity, StepLimit &allowed);

  /// The result of the last run, if that was `Found`.
  Placement getPlacement() const;

  /// The least height above `capacity` that a placement without slack can have.
  uint64_t getNextHeight(uint64_t capacity) const;

private:
  /// Pending items that meet no others, by falling `low`, and their sections.
  struct Group {
    MutableArrayRef<Pending> items;
    Span range;
  };
  struct ItemState {
    /// The highest offset that the capacity allows.
    int64_t high = 0;
    uint32_t score = 0;
    /// The pins that it conflicts with, by offset.
    SmallVector<uint32_t, 0> obstacles;
  };
  struct Section {
    /// The least `low`, and the total size, of the items pending here.
    int64_t floor = 0;
    int64_t load = 0;
    /// Scratch for sums over ranges; zero between uses.
    int64_t change = 0;
    /// The flat stretch of floor around it if that is a valley, or else empty.
    Span valley;
    /// One more than the number of times it has overflowed.
    uint32_t weight = 1;
    /// For `findGroups`: the latest end of a hull that starts here.
    uint32_t reach = 0;
    /// Whether `load` still includes `ceilingGap`.
    bool losesGap = false;

    void blame() { weight += weight != UINT32_MAX; }
  };

  /// Divides every offset that the item can come to rest at.
  uint64_t getStride(const Item &item) const {
    return std::max(unit, item.alignment.value());
  }
  /// The highest end, with padding, that the capacity allows the item.
  int64_t getCeiling(uint32_t index) const {
    return states[index].high + int64_t(problem[index].size);
  }
  /// Whether it is a pin above the capacity, where no free item can meet it.
  bool isOutOfReach(uint32_t index) const {
    return problem.isPin(index) && pins[index] >= currentCapacity;
  }
  bool setCapacity(uint64_t capacity);
  Outcome descend();
  SmallVector<Span, 4> findGroups(ArrayRef<Pending> items, Span range);
  Outcome solve(MutableArrayRef<Pending> items, Span range);
  Outcome solveGroup(Group group);
  Outcome branch(Group group);
  Outcome place(Group group, Pending chosen);
  uint64_t addLoad(const Pending &pending);
  bool fitsCapacity(Group group);
  void findValleys(Span range);
  bool isReady(const Pending &pending) const;
  void raise(Pending &pending, int64_t level, bool isFloating) const;
  void lift(Group group, Pending &pending, Span valley);
  uint32_t chooseSection(Group group);
  Pending chooseItem(Group group, uint32_t section) const;
  bool belongsAtBottom(Group group, const Pending &chosen) const;
  void bar(Group group, Pending chosen);

  const Problem &problem;
  Random &random;
  ArrayRef<uint64_t> pins;
  /// Divides the offset of every item that rests on another.
  uint64_t unit = 0;
  uint64_t currentCapacity = 0;
  /// The highest ceiling of any item. Ceilings differ, because an item's
  /// padding may stick out above the capacity.
  int64_t topCeiling = 0;
  /// How far the next highest ceiling is below that, or zero if there is none.
  /// A section loses this much room unless an item with the top ceiling is left
  /// to go on top of it.
  int64_t ceilingGap = 0;

  std::vector<ItemState> states;
  std::vector<Section> sections;
  SmallVector<uint64_t, 8> offsets;
  std::vector<std::vector<Pending>> pendingByDepth;
  uint32_t depth = 0;

  DeadEnds deadEnds;

  StepLimit *limit = nullptr;
  uint64_t nodesLeft = 0;
  uint32_t numDescents = 0;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_SEARCH_H
