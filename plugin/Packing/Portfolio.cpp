//===- Portfolio.cpp - All solvers, taking turns on one problem -----------===//
//
// No solver wins everywhere, and it is hard to tell beforehand which will. They
// get turns of growing length, and those that gain something get more of them.
//
//   solver         is for
//   raiseBound     proofs, with holes or mixed alignments
//   foldRepeats    many copies of one pattern
//   assemble       problems that can be packed without any gap
//   joinBlocks     items that fit together exactly, in groups
//   searchAll      small problems, and every proof
//   repair         long problems in which few items are live at once
//   repack         long problems in which many are
//   rerank         large problems that are full all along
//   refit          lifetimes with holes
//   annealAll      the last few percent, with holes or mixed alignments
//   annealWindows  the same in long problems
//
//===----------------------------------------------------------------------===//

#include "Packing/Portfolio.h"

#include "Packing/Annealing.h"
#include "Packing/Mosaic.h"
#include "Packing/Repair.h"

namespace mlir::arena::packing {

constexpr unsigned kFullCredit = 8;

static bool isClose(uint64_t height, uint64_t bound) {
  return height <= bound + bound / 100;
}

/// Some periods of a repetition, as a problem of their own.
struct Portfolio::Ring {
  Ring(Problem folded, Budget &budget)
      : problem(std::move(folded)), layout(packByArea(problem, budget)),
        lowerBound(problem.getLowerBound()),
        portfolio(problem, layout, /*isRing=*/true) {}

  Problem problem;
  Layout layout;
  uint64_t lowerBound;
  Portfolio portfolio;
};

Portfolio::Portfolio(const Problem &problem, Layout &best, bool isRing)
    : problem(problem), best(best) {
  // The first turns go in this order.
  uint64_t size = problem.size();
  if (!isRing && (problem.hasHoles() || problem.mayWasteAlignment()))
    solvers.push_back({&Portfolio::raiseBound, 1});
  if (!isRing && size >= 200)
    solvers.push_back({&Portfolio::foldRepeats, 8});
  if (size > 30)
    solvers.push_back({&Portfolio::assemble, 1});
  if (size <= 100) {
    solvers.push_back({&Portfolio::searchAll, 16});
    solvers.push_back({&Portfolio::rerank, 1});
    solvers.push_back({&Portfolio::joinBlocks, 4});
  } else if (size <= 600) {
    solvers.push_back({&Portfolio::joinBlocks, 12});
    solvers.push_back({&Portfolio::rerank, 1});
    solvers.push_back({&Portfolio::repair, 1});
    solvers.push_back({&Portfolio::searchAll, 4});
  } else if (size <= Search::kMaxItems) {
    solvers.push_back({&Portfolio::rerank, 4});
    solvers.push_back({&Portfolio::repair, 1});
    // One descent costs as much as many passes, so those get a head start.
    solvers.push_back({&Portfolio::joinBlocks, 8, /*clock=*/500 * size});
    solvers.push_back({&Portfolio::searchAll, 2, /*clock=*/2000 * size});
  } else {
    solvers.push_back({&Portfolio::repair, 1});
    solvers.push_back({&Portfolio::repack, problem.hasHoles() ? 16U : 8U});
    // Holes make a skyline pass slow, and its layout poor.
    solvers.push_back(
        {&Portfolio::rerank, 4, /*clock=*/problem.hasHoles() ? 500 * size : 0});
    // In a huge problem, joining costs as much as several passes. Those come
    // first, unless the bound leaves no gap for them to waste.
    bool canWait = size > 100'000 && !llvm::all_equal(problem.getLoads());
    solvers.push_back(
        {&Portfolio::joinBlocks, 8, /*clock=*/canWait ? 200 * size : 0});
  }
  if (size > 16 && !isRing && problem.hasHoles())
    solvers.push_back({&Portfolio::refit, 8});
  if (size > 16 && (problem.hasHoles() || problem.mayWasteAlignment()))
    solvers.push_back({isRing || size <= 200 ? &Portfolio::annealAll
                                             : &Portfolio::annealWindows,
                       problem.hasHoles() ? 32U : 8U});
}

Portfolio::~Portfolio() = default;

void Portfolio::raiseBound(Solver &solver, Budget &budget) {
  if (!cliques)
    cliques.emplace(problem);
  if (!cliques->run(best, target, budget, turnSteps / 64))
    solver.share = 0;
  proved = std::max(proved, cliques->getBound());
}

void Portfolio::foldRepeats(Solver &solver, Budget &budget) {
  if (!repetition)
    repetition = Repetition::find(problem, budget);
  if (!repetition) {
    solver.share = 0;
    return;
  }
  // A ring of one period may be impossible to close where one of two is not.
  if (rings.empty())
    for (uint32_t numPeriods = 1; numPeriods <= 3; ++numPeriods)
      if (numPeriods == 1 || numPeriods * repetition->period <= 100)
        rings.push_back(std::make_unique<Ring>(
            repetition->fold(problem, numPeriods), budget));

  // A huge problem can afford few turns, so this one has to count: it goes on
  // for longer if that may bring it close enough to finish.
  bool isHuge = problem.size() > 50'000;
  uint64_t steps = isHuge ? budget.getLeft() / 8 : turnSteps;
  Budget turn(budget, isHuge ? 3 * steps : steps);
  Ring *lowest = rings.front().get();
  for (bool isOpen = true; isOpen && !turn.isExhausted();) {
    isOpen = false;
    for (std::unique_ptr<Ring> &ring : rings) {
      if (ring->lowerBound < lowest->layout.height) {
        ring->portfolio.takeTurn(0, ring->lowerBound, turn);
        isOpen = true;
      }
      if (ring->layout.height < lowest->layout.height)
        lowest = ring.get();
    }
    if (!isOpen || isHuge)
      solver.share = 0;
    if (turn.getSpent() >= steps &&
        isClose(lowest->layout.height, lowest->lowerBound))
      break;
  }
  if (lowest->layout.height >= best.height)
    return;

  uint64_t ringTop = 0;
  Layout layout = repetition->unfold(problem, lowest->problem, lowest->layout,
                                     ringTop, budget);
  if (ringTop >= best.height)
    return;
  Budget mending(budget, std::max(turnSteps, budget.getLeft() / 16));
  repairPeaks(problem, layout, std::max(ringTop, target), random, mending);
  keep(std::move(layout));
  // The other solvers would have to do better in every single repeat.
  isFinished = isHuge && isClose(best.height, target);
}

void Portfolio::assemble(Solver &solver, Budget &budget) {
  solver.share = 0;
  Budget attempt(budget, budget.getLeft() / 2);
  if (std::optional<Layout> layout = assembleMosaic(problem, attempt))
    keep(std::move(*layout));
}

/// Aims at the target, and then at steps down from the best layout. Returns a
/// height below which the search has proved that it can find nothing.
uint64_t Portfolio::searchDown(Search &search, Budget &budget,
                               llvm::function_ref<Layout(Layout)> translate) {
  uint64_t bound = 0, floor = target, steps = budget.getLeft() / 3 + 1;
  for (bool isFirst = true; best.height > floor && !budget.isExhausted();
       isFirst = false) {
    // In a small problem, one proof just below the best layout settles it.
    uint64_t stride =
        problem.size() <= 16 ? 0 : (best.height - 1 - floor) >> caution;
    uint64_t capacity = isFirst ? floor : best.height - 1 - stride;
    Budget attempt(budget, steps);
    switch (search.run(capacity, attempt)) {
    case Outcome::Found:
      keep(translate(search.getLayout()));
      caution -= caution > 1;
      break;
    case Outcome::Impossible:
      floor = bound = search.getNextHeight(capacity);
      break;
    case Outcome::Unknown:
      caution += !isFirst && caution < 3;
      break;
    }
  }
  return bound;
}

void Portfolio::joinBlocks(Solver &solver, Budget &budget) {
  uint32_t before = blocks ? blocks->size() : problem.size();
  if (!blocks) {
    Budget joining(budget, 4000 * uint64_t(problem.size()));
    blocks.emplace(problem, random).improve(joining);
    // With little to join, the other solvers do the same work better.
    if (blocks->size() >
        (before <= Search::kMaxItems ? before - before / 8 - 1 : before / 2)) {
      solver.share = 0;
      blocks.reset();
      return;
    }
  } else {
    bool isLarge = problem.size() > Search::kMaxItems;
    Budget annealing(budget, isLarge ? 2 * turnSteps : turnSteps / 2);
    blocks->improve(annealing);
  }
  bool isShrinking = blocks->size() < before - before / 50;
  if (isShrinking)
    solver.credit = kFullCredit;

  Problem coarse = blocks->getCoarseProblem();
  auto expand = [&](const Layout &layout) {
    budget.spend(30 * uint64_t(problem.size()));
    return blocks->expand(coarse, layout);
  };
  if (Layout layout = packByArea(coarse, budget); layout.height < best.height)
    keep(expand(layout));
  if (best.height <= target || coarse.size() > Search::kMaxItems)
    return;
  // With many blocks left, annealing is the better buy while it gains.
  bool canWait = isShrinking && coarse.size() > 200;
  Budget searching(budget, canWait ? turnSteps / 8 : turnSteps);
  Search coarseSearch(coarse, random);
  searchDown(coarseSearch, searching, expand);
}

void Portfolio::searchAll(Solver &, Budget &budget) {
  if (!search)
    search.emplace(problem, random);
  Budget turn(budget, 2 * turnSteps);
  proved = std::max(
      proved, searchDown(*search, turn, [](Layout layout) { return layout; }));
}

void Portfolio::repair(Solver &, Budget &budget) {
  Budget turn(budget, turnSteps / 4);
  repairPeaks(problem, best, target, random, turn);
}

void Portfolio::repack(Solver &solver, Budget &budget) {
  if (!repackPeaks(problem, best, target, random, budget, turnSteps / 2))
    solver.share = 0;
}

void Portfolio::annealAll(Solver &, Budget &budget) {
  Budget turn(budget, turnSteps);
  while (best.height > target && !turn.isExhausted())
    anneal(problem, best, target, random, turn);
}

void Portfolio::annealWindows(Solver &solver, Budget &budget) {
  Budget turn(budget, turnSteps);
  if (!annealPeaks(problem, best, target, random, turn))
    solver.share = 0;
}

void Portfolio::refit(Solver &solver, Budget &budget) {
  if (!greedy)
    greedy = Greedy::create(problem, budget);
  if (!greedy) {
    solver.share = 0;
    return;
  }
  Budget turn(budget, turnSteps / 2);
  while (best.height > target && !turn.isExhausted())
    keep(greedy->runPass(target, best.height, random, turn));
}

void Portfolio::rerank(Solver &, Budget &budget) {
  if (!reranker) {
    reranker.emplace(problem);
    budget.spend(100 * uint64_t(problem.size()));
  }
  Budget turn(budget, turnSteps / 2);
  while (best.height > target && !turn.isExhausted())
    keep(reranker->runPass(target, random, turn));
}

bool Portfolio::takeTurn(uint64_t goal, uint64_t &lowerBound, Budget &budget) {
  Solver &solver =
      *llvm::min_element(solvers, [](const Solver &a, const Solver &b) {
        return std::pair(!a.share, a.clock) < std::pair(!b.share, b.clock);
      });
  target = std::max(goal, lowerBound);
  // Enough for a descent of the search or a few passes, and doubling up to a
  // length that lets the solvers alternate.
  uint64_t size = problem.size();
  uint64_t firstSteps = size * std::clamp<uint64_t>(30 * size, 2000, 4000);
  if (size > Search::kMaxItems)
    firstSteps = std::max<uint64_t>(500 * size, 4'000'000);
  turnSteps = std::min(firstSteps << std::min(solver.numTurns++, 16U),
                       std::max<uint64_t>(firstSteps, 24'000'000));

  uint64_t height = best.height, spent = budget.getSpent();
  budget.spend(200);
  solver.credit = std::max(solver.credit / 2, 1U);
  (this->*solver.run)(solver, budget);
  // Slivers do not count: there are too many of them to get anywhere.
  if (height - best.height > (height - target) / 64)
    solver.credit = kFullCredit;
  if (solver.share)
    solver.clock +=
        (budget.getSpent() - spent) / (solver.share * solver.credit) + 1;
  lowerBound = std::max(lowerBound, proved);
  return !isFinished;
}

} // namespace mlir::arena::packing
