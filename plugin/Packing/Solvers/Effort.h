//===- Effort.h - Reproducible time, chance and scores ----------*- C++ -*-===//
//
// Stand-ins for a clock, a random device and floating point, none of which
// gives the same result on every machine.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_EFFORT_H
#define ARENAPLANNER_PACKING_SOLVERS_EFFORT_H

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cstdint>

namespace mlir::arena::packing {

/// Counts work in steps. Solvers weigh their loops so that a step takes about
/// a nanosecond on a desktop processor.
class StepLimit {
public:
  explicit StepLimit(uint64_t maxSteps) : maxSteps(maxSteps) {}
  /// At most `maxSteps` of the steps that `parent` has left. What is spent
  /// here is spent there too.
  StepLimit(StepLimit &parent, uint64_t maxSteps)
      : parent(&parent), maxSteps(std::min(maxSteps, parent.getLeft())) {}

  void spend(uint64_t steps) {
    for (StepLimit *limit = this; limit; limit = limit->parent)
      limit->spent += steps;
  }
  bool isExhausted() const { return spent >= maxSteps; }
  uint64_t getLeft() const { return maxSteps - getSpent(); }
  uint64_t getSpent() const { return std::min(spent, maxSteps); }

private:
  StepLimit *parent = nullptr;
  uint64_t maxSteps;
  uint64_t spent = 0;
};

/// A linear congruential generator, with Knuth's MMIX constants.
class Random {
public:
  /// A number in [0, bound).
  uint32_t below(uint32_t bound) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 32) * bound >> 32;
  }
  bool percent(uint32_t chance) { return below(100) < chance; }

private:
  uint64_t state = 1;
};

/// Scores are logarithms, so that products cannot overflow. This is the score
/// of a factor of two.
constexpr uint32_t kOctave = 1 << 16;

/// Approximates log2(value) * kOctave, linearly between powers of two.
inline uint32_t logScale(uint64_t value) {
  if (!value)
    return 0;
  unsigned exponent = llvm::Log2_64(value);
  return exponent * kOctave + (value << (63 - exponent) >> 47) - kOctave;
}

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_EFFORT_H
