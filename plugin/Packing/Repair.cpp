//===- Repair.cpp - New layouts around the highest items ------------------===//

#include "Packing/Repair.h"

#include "Packing/Annealing.h"
#include "Packing/Greedy.h"
#include "Packing/Ranking.h"
#include "Packing/Search.h"
#include "Packing/Windows.h"

namespace mlir::arena::packing {

static bool searchWindow(Windows &windows, Span window, uint64_t capacity,
                         Random &random, Budget &budget) {
  std::optional<Problem> part =
      windows.extract(window, capacity, /*maxItems=*/500);
  if (!part)
    return false;
  uint64_t count = part->size();
  budget.spend(count * (200 + part->getPins().size()));
  // Enough for a few descents: another window is as likely to succeed.
  Budget attempt(budget, count * (count + 30) * 60);
  Search search(*part, random);
  if (search.run(capacity, attempt) != Outcome::Found)
    return false;
  windows.commit(*part, search.getLayout());
  return true;
}

/// Tries to bring an item down by `distance`, in a window of `numItems` more
/// items. If it lives too long for a window, what it rests on has to give way.
static bool lowerItem(Windows &windows, uint32_t index, uint64_t distance,
                      uint32_t numItems, Random &random, Budget &budget) {
  while (windows.countStartsDuring(index) > 2 * numItems) {
    std::optional<uint32_t> support = windows.findSupport(index);
    if (windows.drop(index, support))
      return true;
    if (!support || budget.isExhausted())
      return false;
    index = *support;
  }
  uint64_t end = windows.getEnd(index);
  return distance < end &&
         searchWindow(windows, windows.choose(index, numItems, random),
                      end - distance, random, budget);
}

void repairPeaks(const Problem &problem, Layout &layout, uint64_t target,
                 Random &random, Budget &budget) {
  Windows windows(problem, layout, target, budget);
  unsigned numFailures = 0;
  while (std::optional<uint32_t> peak = windows.findPeak()) {
    // After failures, try wider windows and ask for less.
    uint32_t numItems = 24 + random.below(24 * std::min(numFailures + 1, 8U));
    unsigned shift = random.below(std::min(numFailures, 5U) + 1);
    uint64_t distance = ((windows.getEnd(*peak) - 1 - target) >> shift) + 1;
    bool isLower =
        lowerItem(windows, *peak, distance, numItems, random, budget);
    numFailures = isLower ? numFailures / 2 : numFailures + 1;
  }
}

/// Runs passes until `patience` of them in a row have gained nothing.
static Layout repack(const Problem &part, uint64_t target, unsigned patience,
                     Random &random, Budget &budget) {
  budget.spend(200 * uint64_t(part.size()));
  std::optional<Greedy> greedy;
  std::optional<Reranker> reranker;
  if (part.hasHoles())
    greedy = Greedy::create(part, budget);
  if (!greedy)
    reranker.emplace(part, /*byLengthOnly=*/true);

  Layout best;
  for (unsigned numIdle = 0;
       numIdle < patience && best.height > target && !budget.isExhausted();
       ++numIdle) {
    Layout found = greedy ? greedy->runPass(target, best.height, random, budget)
                          : reranker->runPass(target, random, budget);
    if (found.height < best.height) {
      best = std::move(found);
      numIdle = 0;
    }
  }
  return best;
}

bool repackPeaks(const Problem &problem, Layout &layout, uint64_t target,
                 Random &random, Budget &budget, uint64_t steps) {
  uint64_t start = budget.getSpent();
  Windows windows(problem, layout, target, budget);
  unsigned numFailures = 0;
  while (std::optional<uint32_t> peak = windows.findPeak()) {
    // The pins waste room, so they have to be well away from the peak.
    uint32_t numItems = 6 * windows.countLiveIn(problem[*peak].hull.begin);
    numItems += random.below(numItems);
    uint64_t end = windows.getEnd(*peak);
    std::optional<Problem> part = windows.extract(
        windows.choose(*peak, numItems, random), end, problem.size() / 8);
    if (!part)
      return false;
    Layout found =
        repack(*part, target, 3U << std::min(numFailures, 5U), random, budget);
    if (found.height < end)
      windows.commit(*part, found);
    numFailures = found.height < end ? numFailures / 2 : numFailures + 1;
    if (budget.getSpent() - start >= steps)
      break;
  }
  return true;
}

bool annealPeaks(const Problem &problem, Layout &layout, uint64_t target,
                 Random &random, Budget &budget) {
  Windows windows(problem, layout, target, budget);
  while (std::optional<uint32_t> peak = windows.findPeak()) {
    uint32_t numItems = 6 * windows.countLiveIn(problem[*peak].hull.begin);
    numItems += random.below(2 * numItems);
    uint64_t end = windows.getEnd(*peak);
    std::optional<Problem> part = windows.extract(
        windows.choose(*peak, numItems, random), end, /*maxItems=*/3000);
    if (!part)
      return false;
    Layout found = windows.getLayout(*part);
    anneal(*part, found, target, random, budget);
    if (found.height < end)
      windows.commit(*part, found);
  }
  return true;
}

} // namespace mlir::arena::packing
