//===- Ranking.cpp - Skyline passes that learn from each other ------------===//
//
// A skyline pass is only as good as the order in which it prefers the items.
// The first order is by area. After each pass, the sections in which items
// ended above the target gain weight, so that the items there count as longer
// and go lower next time. This is Joslin and Clements' squeaky wheel.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Ranking.h"

#include <numeric>

namespace mlir::arena::packing {

/// The blame for one item that reaches the top of a placement.
constexpr uint64_t kFullBlame = 1 << 12;
/// Added to every weight, so that one of zero counts and can grow.
constexpr uint64_t kLeastWeight = 16;

Placement packByArea(const Problem &problem, StepLimit &limit) {
  SmallVector<uint64_t, 16> scores;
  scores.reserve(problem.size());
  for (const Item &item : problem.getItems()) {
    uint64_t area = logScale(item.size) + logScale(problem.getLength(item));
    // Among equals, the most padding should end up on top.
    scores.push_back(area + 255 - std::min<uint64_t>(item.padding, 255));
  }
  return Skyline(problem).run(scores, limit);
}

/// Scales values down by a power of two until all have at most `bits` bits.
static void narrowTo(unsigned bits, MutableArrayRef<uint64_t> values) {
  unsigned width = llvm::bit_width(*llvm::max_element(values));
  if (width > bits)
    for (uint64_t &value : values)
      value >>= width - bits;
}

std::vector<uint64_t> Reranker::getScores(const Strategy &strategy) const {
  std::vector<uint64_t> before(problem.getNumSections() + 1), scores;
  for (auto [section, weight] : llvm::enumerate(strategy.weights))
    before[section + 1] = before[section] + weight + kLeastWeight;
  scores.reserve(problem.size());
  for (const Item &item : problem.getItems()) {
    uint64_t length = 0;
    for (Span span : problem.getSpans(item))
      length += before[span.end] - before[span.begin];
    scores.push_back(logScale(length) +
                     logScale(item.size) * strategy.sizePower / 32);
  }
  return scores;
}

/// For each section, how much of what is live there lies above the target.
std::vector<uint64_t> Reranker::getBlame(const Placement &placement,
                                         uint64_t target) const {
  uint64_t overflow = placement.height - target;
  // Keeps the product below from overflowing.
  unsigned shift = std::max(llvm::bit_width(overflow), 32) - 32;
  std::vector<uint64_t> blame(problem.getNumSections() + 1);
  for (auto [item, offset] :
       llvm::drop_begin(llvm::zip_equal(problem.getItems(), placement.offsets),
                        problem.getPins().size())) {
    if (item.getEnd(offset) <= target)
      continue;
    uint64_t excess = item.getEnd(offset) - std::max(offset, target);
    uint64_t share = (excess >> shift) * kFullBlame / (overflow >> shift);
    for (Span span : problem.getSpans(item)) {
      blame[span.begin] += share;
      blame[span.end] -= share;
    }
  }
  std::partial_sum(blame.begin(), blame.end(), blame.begin());
  blame.pop_back();
  for (uint64_t &sum : blame)
    sum = std::min(sum, kFullBlame << 10);
  return blame;
}

Placement Reranker::runPass(uint64_t target, Random &random, StepLimit &limit) {
  Strategy &strategy = strategies[numPasses++ % std::size(strategies)];
  // Starting afresh now and then gets a strategy out of a rut.
  if (numPasses > 48 && random.percent(4))
    strategy.weights.clear();
  strategy.weights.resize(problem.getNumSections());

  std::optional<uint64_t> urgentAbove;
  if (strategy.servesFullestFirst)
    urgentAbove = target - target / 32;
  Placement placement = skyline.run(getScores(strategy), limit, urgentAbove);
  limit.spend(40 * uint64_t(problem.size()));
  if (placement.height <= target)
    return placement;

  // Full blame adds between 1.5 and 4.5 times a section's weight to it.
  uint64_t sixteenths = 3 * (64 + random.below(128)) / 8;
  std::vector<uint64_t> blame = getBlame(placement, target);
  for (auto [weight, share] : llvm::zip_equal(strategy.weights, blame))
    weight += (weight + kLeastWeight) * (share * sixteenths / 16) / kFullBlame;
  narrowTo(36, strategy.weights);
  return placement;
}

} // namespace mlir::arena::packing
