//===- Ranking.h - Skyline passes that learn from each other ----*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_RANKING_H
#define ARENAPLANNER_PACKING_SOLVERS_RANKING_H

#include "Packing/Solvers/Skyline.h"

namespace mlir::arena::packing {

/// One skyline pass that prefers the items of the largest area.
Placement packByArea(const Problem &problem, StepLimit &limit);

/// Runs skyline passes, each of which favours the items that are live where
/// earlier ones went too high.
class Reranker {
public:
  explicit Reranker(const Problem &problem)
      : problem(problem), skyline(problem) {}

  Placement runPass(uint64_t target, Random &random, StepLimit &limit);

private:
  struct Strategy {
    /// An item's score is its weighted length * size ^ (sizePower / 32).
    unsigned sizePower;
    bool servesFullestFirst;
    /// What each section adds to an item's length.
    std::vector<uint64_t> weights;
  };

  std::vector<uint64_t> getScores(const Strategy &strategy) const;
  std::vector<uint64_t> getBlame(const Placement &placement,
                                 uint64_t target) const;

  const Problem &problem;
  Skyline skyline;
  unsigned numPasses = 0;
  /// They take turns, since none wins everywhere.
  Strategy strategies[3] = {{16, true, {}}, {8, false, {}}, {3, true, {}}};
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_RANKING_H
