//===- Portfolio.h - All solvers, taking turns on one problem ---*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_PORTFOLIO_H
#define ARENAPLANNER_PACKING_SOLVERS_PORTFOLIO_H

#include "Packing/Solvers/Blocks.h"
#include "Packing/Solvers/Cliques.h"
#include "Packing/Solvers/Ranking.h"
#include "Packing/Solvers/Search.h"

namespace mlir::arena::packing {

/// Lowers a placement a turn at a time, so that several problems can share a
/// step limit. The problem's items must be sorted by start.
class Portfolio {
public:
  Portfolio(const Problem &problem, Placement &best);

  /// Works towards `goal` or, if that is higher, `lowerBound`, which it raises
  /// when it has proof. The placement must be above both.
  void takeTurn(uint64_t goal, uint64_t &lowerBound, StepLimit &limit);

private:
  struct Solver {
    const char *name;
    void (Portfolio::*run)(Solver &, StepLimit &);
    /// Its claim on the steps while it gains nothing. Zero retires it.
    unsigned share;
    /// The steps it has spent, each divided by its claim at the time. The
    /// solver with the earliest clock is next.
    uint64_t clock = 0;
    /// Multiplies the share, after a turn that gained something.
    unsigned bonus = 1;
    unsigned numTurns = 0;
  };

  uint64_t getTurnSteps(const Solver &solver) const;

  void runCliques(Solver &solver, StepLimit &limit);
  void runBlocks(Solver &solver, StepLimit &limit);
  void runSearch(Solver &solver, StepLimit &limit);
  void runRanking(Solver &solver, StepLimit &limit);
  void runAnnealing(Solver &solver, StepLimit &limit);

  void keep(Placement placement) {
    if (placement.height < best.height)
      best = std::move(placement);
  }
  uint64_t searchDown(Search &search, StepLimit &limit,
                      llvm::function_ref<Placement(Placement)> translate);

  const Problem &problem;
  Placement &best;
  Random random;
  SmallVector<Solver, 5> solvers;
  uint64_t target = 0;
  /// No placement is lower.
  uint64_t proved = 0;
  /// A search that cannot reach the target aims at a height that is nearer to
  /// the best one: it halves the distance this many times.
  unsigned numHalvings = 1;
  /// The steps of a turn. Work that is of no use unless finished may take more.
  uint64_t turnSteps = 0;

  std::optional<CliqueSearch> cliques;
  std::optional<Blocks> blocks;
  std::optional<Search> search;
  std::optional<Reranker> reranker;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_PORTFOLIO_H
