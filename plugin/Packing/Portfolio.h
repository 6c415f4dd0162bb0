//===- Portfolio.h - All solvers, taking turns on one problem ---*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_PORTFOLIO_H
#define ARENAPLANNER_PACKING_PORTFOLIO_H

#include "Packing/Blocks.h"
#include "Packing/Cliques.h"
#include "Packing/Folding.h"
#include "Packing/Greedy.h"
#include "Packing/Ranking.h"
#include "Packing/Search.h"

namespace mlir::arena::packing {

/// Lowers a layout a turn at a time, so that several problems can share a
/// budget. The problem's items must be sorted by start.
class Portfolio {
public:
  Portfolio(const Problem &problem, Layout &best, bool isRing = false);
  ~Portfolio();

  /// Works towards `goal` or, if that is higher, `lowerBound`, which it raises
  /// when it has proof. Returns false if more turns are not worth their steps.
  bool takeTurn(uint64_t goal, uint64_t &lowerBound, Budget &budget);

private:
  struct Solver {
    void (Portfolio::*run)(Solver &, Budget &);
    /// Its claim on the steps while it gains nothing. Zero retires it.
    unsigned share;
    /// The steps it has spent, each divided by its claim at the time.
    uint64_t clock = 0;
    /// Multiplies the share, after a turn that gained something.
    unsigned credit = 1;
    unsigned numTurns = 0;
  };
  struct Ring;

  void raiseBound(Solver &solver, Budget &budget);
  void foldRepeats(Solver &solver, Budget &budget);
  void assemble(Solver &solver, Budget &budget);
  void joinBlocks(Solver &solver, Budget &budget);
  void searchAll(Solver &solver, Budget &budget);
  void repair(Solver &solver, Budget &budget);
  void repack(Solver &solver, Budget &budget);
  void refit(Solver &solver, Budget &budget);
  void annealAll(Solver &solver, Budget &budget);
  void annealWindows(Solver &solver, Budget &budget);
  void rerank(Solver &solver, Budget &budget);

  void keep(Layout layout) {
    if (layout.height < best.height)
      best = std::move(layout);
  }
  uint64_t searchDown(Search &search, Budget &budget,
                      llvm::function_ref<Layout(Layout)> translate);

  const Problem &problem;
  Layout &best;
  Random random;
  SmallVector<Solver, 8> solvers;
  uint64_t target = 0;
  /// No layout is lower.
  uint64_t proved = 0;
  /// A search that cannot reach the target goes for 2 ^ -caution of the way.
  unsigned caution = 1;
  /// The steps of a turn. Work that is of no use unless finished may take more.
  uint64_t turnSteps = 0;
  bool isFinished = false;

  std::optional<CliqueSearch> cliques;
  std::optional<Repetition> repetition;
  SmallVector<std::unique_ptr<Ring>, 0> rings;
  std::optional<Blocks> blocks;
  std::optional<Greedy> greedy;
  std::optional<Search> search;
  std::optional<Reranker> reranker;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_PORTFOLIO_H
