//===- Schedule.cpp - When rows are made, and how long they stay ----------===//

#include "Shrink/Schedule.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir::arena::shrink;
using llvm::divideCeilSigned;
using llvm::divideFloorSigned;

/// The most steps of a reader before it and its producer are in phase again.
static constexpr int64_t kMaxPhases = 64;
/// Keeps ticks far from overflow, after any number of upsamplings.
static constexpr int64_t kMaxPeriod = kRootPeriod * 1024;
/// Each part of a window that slides is moved by an op of its own.
static constexpr int64_t kMaxSlidingParts = 16;

/// Whether the ring of `stage` could be the window of its one reader.
static bool canSlide(const Stage &stage, const Demand &window) {
  return !window.isPadded && !window.isGathered &&
         window.first % stage.rowsPerStep == 0 &&
         window.count == stage.ringRows && window.count > stage.grain &&
         window.stride <= window.count &&
         window.stride % stage.rowsPerStep == 0 &&
         window.count <= window.stride * kMaxSlidingParts;
}

std::optional<Stage>
mlir::arena::shrink::schedule(llvm::ArrayRef<Demand> demands, int64_t numRows,
                              int64_t unit) {
  Stage stage{
      {std::numeric_limits<int64_t>::max(), 0}, demands.front().dim, numRows};
  stage.grain = numRows;
  for (const Demand &demand : demands)
    stage.grain = std::gcd(stage.grain, demand.grain);
  stage.rowsPerStep = std::lcm(stage.grain, unit);

  Clock &clock = stage.clock;
  for (const Demand &demand : demands) {
    // Both move by multiples of `common` rows, and each takes `ticks` for that.
    int64_t size = stage.rowsPerStep * demand.divisor;
    int64_t common = std::gcd(size, demand.stride);
    int64_t ticks = demand.clock.period / (demand.stride / common);
    if (demand.dim != stage.dim || size / common > kMaxPhases ||
        ticks * (demand.stride / common) != demand.clock.period)
      return std::nullopt;
    int64_t period = ticks * (size / common);
    if (period > kMaxPeriod || (clock.period != 0 && clock.period != period))
      return std::nullopt;
    int64_t last = divideFloorSigned(demand.first + demand.count - 1, common);
    clock = {std::min(clock.start, demand.clock.start - last * ticks), period};
  }

  // Within a tick, an op runs before its readers.
  for (const Demand &demand : demands) {
    int64_t size = stage.rowsPerStep * demand.divisor;
    for (int64_t step : llvm::seq(size / std::gcd(size, demand.stride))) {
      int64_t tick = demand.clock.start + step * demand.clock.period;
      int64_t newest = divideFloorSigned(tick - clock.start, clock.period);
      int64_t oldest =
          divideFloorSigned(demand.first + step * demand.stride, size);
      stage.ringRows =
          std::max(stage.ringRows, (newest - oldest + 1) * stage.rowsPerStep);
    }
  }
  if (demands.size() == 1 && canSlide(stage, demands.front())) {
    stage.slide = demands.front().stride;
    stage.rowsBefore = llvm::mod(-demands.front().first, stage.slide);
  }
  return stage;
}

int64_t mlir::arena::shrink::getFirstRowFrom(const Demand &demand,
                                             int64_t tick) {
  return demand.first +
         demand.stride *
             divideCeilSigned(tick - demand.clock.start, demand.clock.period);
}
