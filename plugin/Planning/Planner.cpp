//===- Planner.cpp - From IR to a layout within its limits ----------------===//
//
// The first layout ignores the limits of `budget`. Only if it is over one, and
// its lower bound is not, are costlier strategies tried.
//
//===----------------------------------------------------------------------===//

#include "Planning/Planner.h"
#include "Planning/Arenas.h"
#include "Planning/LayoutBuilder.h"
#include "Planning/StorageChecks.h"
#include "Planning/Tails.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "arena-plan"

using namespace mlir;
using namespace mlir::arena;

/// How much more search a plan gets when it is over a limit.
constexpr uint64_t kEffortToFit = 8;

/// A budget holds for the arenas of a memory space that exist together: all the
/// globals, or all that one function owns.
static std::vector<Overrun> findBudgetOverruns(const Layout &layout,
                                               const Settings &settings) {
  constexpr unsigned kGlobal = ~0U;
  llvm::MapVector<std::pair<Attribute, unsigned>, Overrun> totals;
  for (auto [index, arena] : llvm::enumerate(layout.arenas)) {
    const Pool &pool = layout.pools[arena.pool];
    std::optional<uint64_t> budget = findBudget(pool, settings);
    if (!budget)
      continue;
    Overrun &total = totals[{pool.memorySpace,
                             pool.symbolTable ? kGlobal : arena.roots.front()}];
    total.arenas.push_back(index);
    total.allowed = *budget;
    total.needed = llvm::SaturatingAdd(total.needed, arena.footprint.size);
    // What is in a tier could be in another, so its bound proves nothing.
    if (!pool.tier)
      total.lowerBound =
          llvm::SaturatingAdd(total.lowerBound, arena.lowerBound);
  }
  std::vector<Overrun> overruns;
  for (auto &[key, total] : totals)
    if (total.needed > total.allowed)
      overruns.push_back(std::move(total));
  return overruns;
}

static std::vector<Overrun> findOverruns(const Layout &layout,
                                         const Settings &settings) {
  std::vector<Overrun> overruns = findBudgetOverruns(layout, settings);
  for (auto [index, arena] : llvm::enumerate(layout.arenas))
    if (std::optional<unsigned> tier = layout.pools[arena.pool].tier;
        tier && arena.footprint.size > settings.tiers[*tier].bytes)
      overruns.push_back({{unsigned(index)},
                          arena.footprint.size,
                          settings.tiers[*tier].bytes});
  return overruns;
}

/// Tries giving nested frames less and less of the fast tiers, and keeps the
/// layout that fits with the most traffic in them.
static FailureOr<Layout> layOutWithBestTiers(const Facts &facts,
                                             const Settings &settings,
                                             Strategy strategy) {
  FailureOr<Layout> best = layOut(facts, settings, strategy);
  if (failed(best) || !best->hasNestedTiers)
    return best;
  auto rate = [&](const Layout &layout) {
    std::vector<Overrun> overruns = findOverruns(layout, settings);
    // If nothing fits, the tier to report is the last.
    bool fastTiersFit = llvm::all_of(overruns, [&](const Overrun &overrun) {
      unsigned pool = layout.arenas[overrun.arenas.front()].pool;
      return layout.pools[pool].tier == settings.tiers.size() - 1;
    });
    return std::make_tuple(overruns.empty(), fastTiersFit, layout.fastTraffic);
  };
  for (unsigned quarters : {3, 2, 1, 0}) {
    strategy.nestedQuarters = quarters;
    FailureOr<Layout> layout = layOut(facts, settings, strategy);
    if (failed(layout))
      return failure();
    if (rate(*layout) > rate(*best))
      best = std::move(layout);
  }
  return best;
}

/// Bounds the overruns of tiers by what is live at once in all tiers together.
static void boundTierOverruns(Decision &decision, const Settings &settings) {
  Settings untiered = settings;
  untiered.tiers.clear();
  untiered.algorithm = packing::Algorithm::Skyline;
  FailureOr<Layout> layout = layOut(decision.facts, untiered);
  if (failed(layout))
    return;
  for (Overrun &overrun : decision.overruns) {
    const ArenaLayout &first = decision.layout.arenas[overrun.arenas.front()];
    std::optional<unsigned> tier = decision.layout.pools[first.pool].tier;
    if (!tier)
      continue;
    uint64_t bound = 0;
    for (const ArenaLayout &arena : layout->arenas)
      if (!layout->pools[arena.pool].memorySpace &&
          llvm::is_contained(arena.roots, first.roots.front()))
        bound = arena.lowerBound;
    // What the other tiers can take comes off. So does one alignment for each,
    // since a tier's last slot needs no padding after it.
    for (auto [index, other] : llvm::enumerate(settings.tiers))
      if (index != *tier)
        bound -= std::min(
            bound, llvm::SaturatingAdd(other.bytes, first.footprint.alignment));
    overrun.lowerBound = bound;
  }
}

FailureOr<Decision> arena::decide(Facts facts, const Settings &settings) {
  FailureOr<Layout> first = layOutWithBestTiers(facts, settings, {});
  if (failed(first))
    return failure();
  Decision decision{std::move(facts), std::move(*first), {}};
  decision.overruns = findOverruns(decision.layout, settings);

  // A plan that depends on the limit is kept only if it fits. So the size that
  // an error reports is found again when it is given as the limit.
  SmallVector<Strategy> strategies;
  if (settings.algorithm == packing::Algorithm::Auto)
    strategies = {{kEffortToFit}, {kEffortToFit, /*aimsAtBudget=*/true}};
  if (!settings.tiers.empty())
    strategies.push_back({1, false, /*fillsTiersBySize=*/true});
  for (Strategy strategy : strategies) {
    if (decision.overruns.empty() ||
        llvm::any_of(decision.overruns, [](const Overrun &overrun) {
          return overrun.lowerBound > overrun.allowed;
        }))
      break;
    LLVM_DEBUG(llvm::dbgs() << "over a limit: laying out again\n");
    FailureOr<Layout> layout =
        layOutWithBestTiers(decision.facts, settings, strategy);
    if (failed(layout))
      return failure();
    std::vector<Overrun> overruns = findOverruns(*layout, settings);
    bool dependsOnLimit = strategy.aimsAtBudget || strategy.fillsTiersBySize;
    if (overruns.empty() || !dependsOnLimit) {
      decision.layout = std::move(*layout);
      decision.overruns = std::move(overruns);
    }
  }
  if (!decision.overruns.empty() && !settings.tiers.empty())
    boundTierOverruns(decision, settings);
  layOutTails(decision.facts, settings, decision.layout);
  if (failed(checkStorage(decision.facts, settings, decision.layout)))
    return failure();
  return decision;
}
