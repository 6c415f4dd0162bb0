//===- Ranking.cpp - Skyline passes that learn from each other ------------===//

#include "Packing/Ranking.h"

#include <numeric>

namespace mlir::arena::packing {

/// The blame for one item that reaches the top of a layout.
constexpr uint64_t kFullBlame = 1 << 12;
constexpr uint64_t kLeastWeight = 16;

struct Reranker::Strategy {
  enum Kind : uint8_t {
    /// Learns weights for the sections.
    Weighted,
    /// Learns a boost for each item.
    Boosted,
    /// Sorts by the highest load in an item's lifetime first. Runs once.
    ByPeak,
  } kind;
  /// The score is length * size ^ (sizePower / 32).
  unsigned sizePower;
  bool servesFullestFirst;
};

Layout packByArea(const Problem &problem, Budget &budget) {
  SmallVector<uint64_t, 16> scores;
  scores.reserve(problem.size());
  for (const Item &item : problem.getItems()) {
    uint64_t area = logScale(item.size) + logScale(problem.getLength(item));
    // Among equals, the most padding should end up on top.
    scores.push_back(area + 255 - std::min<uint64_t>(item.padding, 255));
  }
  return Skyline(problem).run(scores, budget);
}

/// For each item, the greatest of `values` over the sections it is live in.
static std::vector<uint64_t> getMaxima(const Problem &problem,
                                       ArrayRef<uint64_t> values) {
  size_t count = values.size();
  std::vector<uint64_t> tree(2 * count), maxima(problem.size());
  llvm::copy(values, &tree[count]);
  for (size_t node = count - 1; node; --node)
    tree[node] = std::max(tree[2 * node], tree[2 * node + 1]);
  for (auto [item, maximum] : llvm::zip_equal(problem.getItems(), maxima))
    for (Span span : problem.getSpans(item))
      for (size_t left = count + span.begin, right = count + span.end;
           left < right; left = (left + 1) / 2, right /= 2)
        maximum = std::max({maximum, tree[left], tree[right - 1]});
  return maxima;
}

/// Scales values down by a power of two until all have at most `bits` bits.
static void narrowTo(unsigned bits, MutableArrayRef<uint64_t> values) {
  unsigned width = llvm::bit_width(*llvm::max_element(values));
  if (width > bits)
    for (uint64_t &value : values)
      value >>= width - bits;
}

std::vector<uint64_t> Reranker::getScores(const Strategy &strategy,
                                          const Memory &memory) const {
  // A weight of zero still counts for something, and can grow.
  std::vector<uint64_t> before(problem.getNumSections() + 1), scores;
  for (auto [section, weight] : llvm::enumerate(memory.weights))
    before[section + 1] = before[section] + weight + kLeastWeight;
  scores.reserve(problem.size());
  for (const Item &item : problem.getItems()) {
    uint64_t length = 0;
    for (Span span : problem.getSpans(item))
      length += memory.weights.empty() ? span.getLength()
                                       : before[span.end] - before[span.begin];
    scores.push_back(logScale(length) +
                     logScale(item.size) * strategy.sizePower / 32);
  }
  for (auto [boost, score] : llvm::zip_first(memory.boosts, scores))
    score += boost;

  if (strategy.kind == Strategy::ByPeak) {
    constexpr unsigned kMinorBits = 16;
    std::vector<uint64_t> peaks = getMaxima(problem, problem.getLoads());
    narrowTo(SpanIndex::kScoreBits - kMinorBits, peaks);
    narrowTo(kMinorBits, scores);
    for (auto [peak, score] : llvm::zip_equal(peaks, scores))
      score |= peak << kMinorBits;
  }
  narrowTo(SpanIndex::kScoreBits, scores);
  return scores;
}

/// For each section, how much of what is live there lies above the target.
std::vector<uint64_t> Reranker::getBlame(const Layout &layout,
                                         uint64_t target) const {
  uint64_t overflow = layout.height - target;
  unsigned shift = std::max(llvm::bit_width(overflow), 32) - 32;
  std::vector<uint64_t> blame(problem.getNumSections() + 1);
  for (auto [item, offset] :
       llvm::drop_begin(llvm::zip_equal(problem.getItems(), layout.offsets),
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

Layout Reranker::runPass(uint64_t target, Random &random, Budget &budget) {
  // No strategy wins everywhere. Those that run once come last in a round.
  static constexpr Strategy strategies[] = {
      {Strategy::Weighted, 16, true}, {Strategy::Weighted, 8, false},
      {Strategy::Weighted, 3, true},  {Strategy::Boosted, 32, false},
      {Strategy::ByPeak, 32, false},  {Strategy::ByPeak, 1, false}};
  constexpr unsigned kNumAll = std::size(strategies), kNumLearning = 4;
  unsigned pass = numPasses++;
  unsigned turn = pass < kNumAll ? pass : (pass - kNumAll) % kNumLearning;
  static constexpr Strategy byLength = {Strategy::Weighted, 0, true};
  const Strategy &strategy = byLengthOnly ? byLength : strategies[turn];
  memories.resize(kNumAll);
  Memory &memory = memories[byLengthOnly ? 0 : turn];
  // Starting afresh now and then gets a strategy out of a rut.
  if (pass > kNumAll * 8 && random.percent(4))
    memory = {};

  std::optional<uint64_t> danger;
  if (strategy.servesFullestFirst)
    danger = target - target / 32;
  Layout layout = skyline.run(getScores(strategy, memory), budget, danger);
  budget.spend(40 * uint64_t(problem.size()));
  if (layout.height <= target || strategy.kind == Strategy::ByPeak)
    return layout;

  std::vector<uint64_t> blame = getBlame(layout, target);
  auto jitter = [&](uint64_t value) {
    return value * (64 + random.below(128)) / 128;
  };
  if (strategy.kind == Strategy::Weighted) {
    memory.weights.resize(blame.size());
    uint64_t gain = jitter(3 * 16);
    for (auto [weight, share] : llvm::zip_equal(memory.weights, blame))
      weight += (weight + kLeastWeight) * (share * gain / 16) / kFullBlame;
    narrowTo(36, memory.weights);
    return layout;
  }
  memory.boosts.resize(problem.size());
  for (auto [boost, worst] :
       llvm::zip_equal(memory.boosts, getMaxima(problem, blame)))
    if (worst)
      boost += logScale(kFullBlame + jitter(worst)) - logScale(kFullBlame);
  return layout;
}

} // namespace mlir::arena::packing
