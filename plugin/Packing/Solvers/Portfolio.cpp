//===- Portfolio.cpp - All solvers, taking turns on one problem -----------===//
//
// No solver wins everywhere, and it is hard to tell beforehand which will. So
// they take turns of growing length, as under a fair-share scheduler: each has
// a share of the steps, which depends on the problem's size, and is multiplied
// for a while after a turn that lowers the placement. docs/packing.md says what
// each is for.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Portfolio.h"

#include "Packing/Solvers/Annealing.h"

#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "arena-packing"

namespace mlir::arena::packing {

/// Up to this many items, the search soon tries every placement.
constexpr uint32_t kTinyProblem = 16;
constexpr uint32_t kSmallProblem = 100, kMediumProblem = 600;
constexpr unsigned kFullBonus = 8;

Portfolio::Portfolio(const Problem &problem, Placement &best)
    : problem(problem), best(best) {
  // The first turns go in the order of these calls.
  auto add = [&](const char *name, decltype(Solver::run) run, unsigned share,
                 uint64_t delayPerItem = 0) {
    solvers.push_back({name, run, share, delayPerItem * problem.size()});
  };
  // Holes and mixed alignments force gaps that the load does not show.
  // Then the bound is likely to be too low, and placing from the bottom up does
  // poorly.
  bool hasGaps = problem.hasHoles() || problem.mayWasteAlignment();
  if (hasGaps)
    add("cliques", &Portfolio::runCliques, 1);

  // The larger the problem, the more a descent of the search costs compared
  // with a skyline pass. So the solvers that search get less, and start later.
  if (problem.size() <= kSmallProblem) {
    add("search", &Portfolio::runSearch, 16);
    add("ranking", &Portfolio::runRanking, 1);
    add("blocks", &Portfolio::runBlocks, 4);
  } else if (problem.size() <= kMediumProblem) {
    add("blocks", &Portfolio::runBlocks, 12);
    add("ranking", &Portfolio::runRanking, 1);
    add("search", &Portfolio::runSearch, 4);
  } else if (problem.size() <= Search::kMaxItems) {
    add("ranking", &Portfolio::runRanking, 4);
    add("blocks", &Portfolio::runBlocks, 8, /*delayPerItem=*/500);
    add("search", &Portfolio::runSearch, 2, /*delayPerItem=*/2000);
  } else {
    add("ranking", &Portfolio::runRanking, 4);
  }

  if (hasGaps && problem.size() > kTinyProblem)
    add("annealing", &Portfolio::runAnnealing, problem.hasHoles() ? 32 : 8);
  else if (problem.size() > kMediumProblem)
    add("annealing", &Portfolio::runAnnealing, 4);
}

void Portfolio::runCliques(Solver &solver, StepLimit &limit) {
  if (!cliques)
    cliques.emplace(problem);
  if (!cliques->run(best, target, limit, turnSteps / 64))
    solver.share = 0;
  proved = std::max(proved, cliques->getBound());
}

/// Aims at the target, and then at steps down from the best placement. Returns
/// a height below which the search has proved that it can find nothing.
uint64_t
Portfolio::searchDown(Search &search, StepLimit &limit,
                      llvm::function_ref<Placement(Placement)> translate) {
  uint64_t bound = 0, floor = target, steps = limit.getLeft() / 3 + 1;
  for (bool isFirst = true; best.height > floor && !limit.isExhausted();
       isFirst = false) {
    // In a tiny problem, one proof just below the best placement settles it.
    uint64_t stride = problem.size() <= kTinyProblem
                          ? 0
                          : (best.height - 1 - floor) >> numHalvings;
    uint64_t capacity = isFirst ? floor : best.height - 1 - stride;
    StepLimit attempt(limit, steps);
    switch (search.run(capacity, attempt)) {
    case Outcome::Found:
      keep(translate(search.getPlacement()));
      numHalvings = std::max(numHalvings - 1, 1U);
      break;
    case Outcome::Impossible:
      floor = bound = search.getNextHeight(capacity);
      break;
    case Outcome::Unknown:
      if (!isFirst)
        numHalvings = std::min(numHalvings + 1, 3U);
      break;
    }
  }
  return bound;
}

void Portfolio::runBlocks(Solver &solver, StepLimit &limit) {
  uint32_t before = blocks ? blocks->size() : problem.size();
  if (blocks) {
    StepLimit improving(limit, turnSteps / 2);
    blocks->improve(improving);
  } else {
    StepLimit joining(limit, 4000 * uint64_t(problem.size()));
    blocks.emplace(problem, random, joining);
    // With little to join, the other solvers do the same work better.
    if (blocks->size() >= before - before / 8) {
      solver.share = 0;
      return;
    }
  }
  bool isShrinking = blocks->size() < before - before / 50;
  if (isShrinking)
    solver.bonus = kFullBonus;

  Problem coarse = blocks->getCoarseProblem();
  auto expand = [&](const Placement &placement) {
    limit.spend(30 * uint64_t(problem.size()));
    return blocks->expand(coarse, placement);
  };
  if (Placement placement = packByArea(coarse, limit);
      placement.height < best.height)
    keep(expand(placement));
  if (best.height <= target)
    return;
  // With many blocks left, joining more is the better buy while it gains.
  bool canWait = isShrinking && coarse.size() > 200;
  StepLimit searching(limit, canWait ? turnSteps / 8 : turnSteps);
  Search coarseSearch(coarse, random);
  searchDown(coarseSearch, searching, expand);
}

void Portfolio::runSearch(Solver &, StepLimit &limit) {
  if (!search)
    search.emplace(problem, random);
  StepLimit turn(limit, 2 * turnSteps);
  proved = std::max(proved, searchDown(*search, turn, [](Placement placement) {
                      return placement;
                    }));
}

void Portfolio::runAnnealing(Solver &solver, StepLimit &limit) {
  StepLimit turn(limit, turnSteps);
  if (problem.size() <= 200) {
    while (best.height > target && !turn.isExhausted())
      anneal(problem, best, target, random, turn);
  } else if (!annealWindows(problem, best, target, random, turn)) {
    solver.share = 0;
  }
}

void Portfolio::runRanking(Solver &, StepLimit &limit) {
  if (!reranker) {
    reranker.emplace(problem);
    limit.spend(100 * uint64_t(problem.size()));
  }
  StepLimit turn(limit, turnSteps / 2);
  while (best.height > target && !turn.isExhausted())
    keep(reranker->runPass(target, random, turn));
}

/// A first turn is enough for a descent of the search or a few passes. Turns
/// then double, up to a length that still lets the solvers alternate.
uint64_t Portfolio::getTurnSteps(const Solver &solver) const {
  uint64_t size = problem.size();
  uint64_t first = size <= Search::kMaxItems
                       ? size * std::clamp<uint64_t>(30 * size, 2000, 4000)
                       : std::max<uint64_t>(500 * size, 4'000'000);
  return std::min(first << std::min(solver.numTurns, 16U),
                  std::max<uint64_t>(first, 24'000'000));
}

void Portfolio::takeTurn(uint64_t goal, uint64_t &lowerBound,
                         StepLimit &limit) {
  Solver &solver =
      *llvm::min_element(solvers, [](const Solver &a, const Solver &b) {
        return std::pair(!a.share, a.clock) < std::pair(!b.share, b.clock);
      });
  target = std::max(goal, lowerBound);
  assert(solver.share && "ranking never retires");
  assert(best.height > target && "there is nothing to gain");
  turnSteps = getTurnSteps(solver);
  ++solver.numTurns;

  uint64_t height = best.height, spent = limit.getSpent();
  limit.spend(200);
  solver.bonus = std::max(solver.bonus / 2, 1U);
  (this->*solver.run)(solver, limit);
  spent = limit.getSpent() - spent;
  assert(proved <= best.height && best.height <= height);
  LLVM_DEBUG(llvm::dbgs() << solver.name << " on " << problem.size()
                          << " items: gained " << height - best.height
                          << " bytes in " << spent << " steps, bound "
                          << lowerBound << " -> "
                          << std::max(lowerBound, proved) << "\n");

  // Slivers do not count: there are too many of them to get anywhere.
  if (height - best.height > (height - target) / 64)
    solver.bonus = kFullBonus;
  if (solver.share)
    solver.clock += spent / (solver.share * solver.bonus) + 1;
  lowerBound = std::max(lowerBound, proved);
}

} // namespace mlir::arena::packing

#undef DEBUG_TYPE
