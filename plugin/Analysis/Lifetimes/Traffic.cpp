//===- Traffic.cpp - Estimates of how busy a buffer is --------------------===//

#include "Analysis/Lifetimes/Traffic.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::arena;

static uint64_t estimateVolume(ArrayRef<int64_t> extents) {
  uint64_t volume = 1;
  for (int64_t extent : extents)
    volume = llvm::SaturatingMultiply<uint64_t>(
        volume, extent < 0 ? kGuessedCount : extent);
  return volume;
}

uint64_t arena::estimateTripCount(Operation *op, Bounds &bounds) {
  if (auto extents = getIterationExtents(op))
    return estimateVolume(*extents);
  if (!isa<LoopLikeOpInterface>(op))
    return 1;
  std::optional<SmallVector<LoopCounter>> counters = bounds.getCounters(op);
  if (!counters)
    return kGuessedCount;
  // A bound in the billions is that of an integer type, not of the loop.
  return estimateVolume(llvm::map_to_vector(*counters, [](LoopCounter counter) {
    return llvm::isUInt<30>(counter.count) ? int64_t(counter.count) : -1;
  }));
}

uint64_t arena::estimateTraffic(OpOperand &operand, const TargetSizes &sizes) {
  Operation *op = operand.getOwner();
  auto type = cast<BaseMemRefType>(operand.get().getType());
  auto countElements = [&]() -> uint64_t {
    if (auto extents = getIterationExtents(op))
      return estimateVolume(*extents);
    // A load or a store moves the value that it gives or takes.
    for (Type moved :
         llvm::concat<Type>(llvm::to_vector(op->getResultTypes()),
                            llvm::to_vector(op->getOperandTypes()))) {
      if (moved == type.getElementType())
        return 1;
      if (auto vector = dyn_cast<VectorType>(moved))
        return estimateVolume(vector.getShape());
    }
    return type.hasRank() ? estimateVolume(type.getShape()) : kGuessedCount;
  };
  return llvm::SaturatingMultiply(
      countElements(),
      sizes.getElement(type.getElementType()).value_or(Footprint{1}).size);
}
