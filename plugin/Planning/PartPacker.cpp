//===- PartPacker.cpp - Packs frames on one step budget -------------------===//

#include "Planning/PartPacker.h"
#include "Planning/SanitizerRuntime.h"

using namespace mlir;
using namespace mlir::arena;

/// With `sanitize`, the least distance from a slot to anything else.
constexpr uint64_t kGap = 64;

LogicalResult arena::emitOverflowError(const Procedure &owner) {
  return emitError(owner.op->getLoc())
         << "the size of the arena overflows the target's "
         << owner.sizes->getIndexWidth() << "-bit index: it is over "
         << owner.sizes->getMaxSize() << " bytes";
}

PartPacker::PartPacker(const Facts &facts, const Settings &settings,
                       Strategy strategy)
    : algorithm(settings.algorithm),
      effortInThousandths(settings.effortInThousandths * strategy.effortFactor),
      sanitize(settings.sanitize) {
  for (const ProcedureFacts &procedure : facts.procedures) {
    itemsLeft += procedure.slots.size() - procedure.resultSlots.size();
    itemsLeft += llvm::count_if(procedure.calls, [&](const CallFacts &call) {
      return facts.hierarchy.hosting[call.callee].isOneBlockInCaller();
    });
  }
  stepsLeft = getSteps(itemsLeft);
}

uint64_t PartPacker::getSteps(size_t numItems) const {
  return llvm::SaturatingMultiply(packing::getDefaultSteps(numItems),
                                  effortInThousandths) /
         1000;
}

/// The buffers of `part` as the packer is to see them. A typed pool is packed
/// in elements, so that each offset is a whole number of them. With a `gap`,
/// each slot has that much before it, and keeps its bytes to itself throughout.
static std::vector<packing::Buffer> restate(const FramePart &part,
                                            uint64_t unit, uint64_t gap) {
  std::vector<packing::Buffer> buffers = part.buffers;
  for (auto [item, buffer] : llvm::zip_equal(part.items, buffers)) {
    buffer.size /= unit;
    buffer.alignment /= std::gcd(buffer.alignment, unit);
    if (gap == 0 || item.kind != Item::Slot)
      continue;
    buffer.size += llvm::alignTo(gap, buffer.alignment);
    buffer.lifetime = {{part.span.begin, part.span.end}};
  }
  return buffers;
}

LogicalResult PartPacker::pack(FramePart &part, const Pool &pool, uint64_t goal,
                               const Procedure &owner) {
  uint64_t unit = pool.unit;
  uint64_t gap =
      sanitize && !pool.memorySpace ? llvm::divideCeil(kGap, unit) : 0;
  part.footprint.alignment = 1;
  part.span = {INT64_MAX, 0};
  for (packing::Buffer &buffer : part.buffers) {
    if (gap != 0)
      buffer.alignment = std::max(buffer.alignment, kSanitizerGranule);
    part.footprint.alignment =
        std::max(part.footprint.alignment, buffer.alignment);
    part.span = {std::min(part.span.begin, buffer.lifetime.front().begin),
                 std::max(part.span.end, buffer.lifetime.back().end)};
  }
  std::vector<packing::Buffer> restated;
  if (unit != 1 || gap != 0)
    restated = restate(part, unit, gap);
  ArrayRef<packing::Buffer> buffers =
      restated.empty() ? part.buffers : restated;

  // Most problems spend nothing, so each may take more than its fair share.
  uint64_t count = buffers.size();
  uint64_t fairShare =
      stepsLeft / std::max({itemsLeft, count, uint64_t(1)}) * count;
  uint64_t steps =
      count >= itemsLeft ? stepsLeft : std::max(fairShare, stepsLeft / 4);
  llvm::Expected<packing::Solution> solution = packing::pack(
      buffers, {algorithm, std::min(steps, getSteps(count)), goal / unit});
  if (!solution) {
    llvm::consumeError(solution.takeError());
    return emitOverflowError(owner);
  }
  if (llvm::Error error = packing::verify(buffers, *solution))
    return emitError(owner.op->getLoc())
           << "internal error: the plan is invalid: "
           << llvm::toString(std::move(error));
  uint64_t height = llvm::SaturatingAdd(solution->height, gap);
  if (height > owner.sizes->getMaxSize() / unit ||
      part.footprint.alignment > owner.sizes->getMaxSize())
    return emitOverflowError(owner);
  itemsLeft -= std::min(itemsLeft, count);
  stepsLeft -= std::min(stepsLeft, solution->steps);

  part.offsets = std::move(solution->offsets);
  // A slot is at the end of what was packed for it.
  for (auto [offset, packed, buffer] :
       llvm::zip_equal(part.offsets, buffers, part.buffers))
    offset = (offset + packed.size) * unit - buffer.size;
  part.footprint.size = height * unit;
  part.lowerBound = solution->lowerBound * unit;
  return success();
}
