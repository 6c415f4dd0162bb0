//===- Skyline.h - One greedy pass from the bottom up -----------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_SKYLINE_H
#define ARENAPLANNER_PACKING_SOLVERS_SKYLINE_H

#include "Packing/Solvers/Effort.h"
#include "Packing/Solvers/SpanIndex.h"

#include <set>

namespace mlir::arena::packing {

/// Keeps the outline of the placed items. It fills a valley of that outline
/// with the best item whose lifetime lies inside, or else levels the valley
/// with its lower neighbour:
///
///   ---+       +---        ---+ +---+ +---
///      |       |      ->      | | a | |
///      +-------+              +-+   +-+
///
/// The cost of a pass does not depend on the number of conflicts.
class Skyline {
public:
  explicit Skyline(const Problem &problem);

  /// Places all items, preferring high scores, whatever is left of `limit`.
  /// Padding counts against a score, on the scale of `logScale`.
  /// The sections that are bound to end above `urgentAbove` are served before
  /// the rest of their valleys.
  Placement run(ArrayRef<uint64_t> scores, StepLimit &limit,
                std::optional<uint64_t> urgentAbove = std::nullopt);

private:
  /// Lies between two sections.
  struct Boundary {
    /// Of the plateau that starts here, or `kNoPlateau`.
    uint64_t level;
    uint32_t end;
    /// The start of the plateau that ends here.
    uint32_t previous;
  };
  static constexpr uint64_t kNoPlateau = UINT64_MAX;

  /// An item with holes is offered through one of its spans at a time.
  struct Watch {
    /// The id in `index` of the item's first span.
    uint32_t firstId = 0;
    uint32_t numMoves = 0;
  };

  void reset(ArrayRef<uint64_t> scores);
  uint32_t getOwner(uint32_t id) const {
    return id < problem.size() ? id : spanOwners[id - problem.size()];
  }
  uint32_t takeCandidate();
  void addPlateau(Span span, uint64_t level);
  void raise(Span span, uint32_t plateau, uint64_t level);
  uint32_t findPlateau(uint32_t section) const;
  bool moveWatchIfBlocked(uint32_t itemIndex, uint64_t level, uint64_t score);
  /// The lowest pin ahead that meets `spans`, if it starts below `level`.
  std::optional<uint32_t> findPinBelow(uint64_t level, ArrayRef<Span> spans) {
    bool isNear = problem.isPin(nextPin) && problem.getPins()[nextPin] < level;
    return isNear ? searchPins(level, spans) : std::nullopt;
  }
  std::optional<uint32_t> searchPins(uint64_t level, ArrayRef<Span> spans);
  void placePin(ArrayRef<uint64_t> scores);
  int64_t getAlignmentBonus(llvm::Align alignment, uint64_t level) const;
  std::optional<uint32_t> takeBest(Span valley, Span core, uint64_t level,
                                   ArrayRef<uint64_t> scores);

  const Problem &problem;
  llvm::Align widestAlignment;
  /// The padding that weighs as much as a factor of two in a score. Zero if
  /// padding does not matter.
  int64_t bytesPerOctave = 0;
  /// Valleys are independent unless an item can lie in two of them, or is a
  /// pin. Then they have to rise together.
  bool risesEvenly;
  /// The work on pins and on alignment in this pass.
  uint64_t extraSteps = 0;
  /// The item behind each id in `index` that is not an item's own hull.
  SmallVector<uint32_t, 0> spanOwners;
  SmallVector<Watch, 0> watches;
  SpanIndex index;
  /// The lowest pin that the outline has not reached.
  uint32_t nextPin = 0;
  /// By pin: the ids in `index` that are hidden until it is placed.
  std::vector<SmallVector<uint32_t, 0>> waiting;
  /// By item: how often it has waited since the pass became slow.
  std::vector<uint32_t> numWaits;
  /// The spans of `nextPin` and the higher ones, and the pin behind each span.
  std::optional<SpanIndex> pinsAhead;
  SmallVector<uint32_t, 0> pinOfSpan;
  SmallVector<Boundary, 16> boundaries;
  /// The levels and starts of plateaus that may be valleys.
  SmallVector<std::pair<uint64_t, uint32_t>, 16> candidates;
  /// The starts of all plateaus. Only kept if the outline rises evenly.
  std::set<uint32_t> starts;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_SKYLINE_H
