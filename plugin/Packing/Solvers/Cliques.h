//===- Cliques.h - Bounds from items that all conflict ----------*- C++ -*-===//
//
// Items that all conflict lie on top of each other. That may take more than the
// load of any section: for the gaps that their alignments leave in every order,
// or because they meet in pairs but never all at once.
//
//   a  ======
//   b     ======
//   c  ===   ===
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_CLIQUES_H
#define ARENAPLANNER_PACKING_SOLVERS_CLIQUES_H

#include "Packing/Solvers/Windows.h"

#include "llvm/ADT/BitVector.h"

namespace mlir::arena::packing {

/// Raises a lower bound. A clique that needs more than the bound has an item
/// above the bound in any placement, so the search starts from the highest
/// items. The problem's items must be sorted by start.
class CliqueSearch {
public:
  explicit CliqueSearch(const Problem &problem)
      : problem(problem), isExamined(problem.size()) {
    // Pins do not count towards the height, so they are in no clique.
    isExamined.set(0, problem.getPins().size());
  }

  /// Looks for cliques that need more than `target`, around no item twice. It
  /// begins with no item after `steps`. Returns false if none is left.
  bool run(Placement &placement, uint64_t target, StepLimit &limit,
           uint64_t steps);
  /// No placement is lower.
  uint64_t getBound() const { return bound; }

private:
  void examine(Windows &windows, uint32_t index, StepLimit &limit);
  void extend(llvm::BitVector candidates, uint64_t room, StepLimit &limit);

  const Problem &problem;
  llvm::BitVector isExamined;
  uint64_t bound = 0;
  /// A clique that fits in this height is of no interest.
  uint64_t threshold = 0;

  /// The items that conflict with the one being examined, and for each of them,
  /// the positions of those that it conflicts with.
  SmallVector<uint32_t> neighbours;
  std::vector<llvm::BitVector> conflicts;
  SmallVector<Shape, 16> clique;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_CLIQUES_H
