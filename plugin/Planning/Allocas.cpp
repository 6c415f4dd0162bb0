//===- Allocas.cpp - What a procedure takes of the stack ------------------===//
//
// Only a report needs this. An alloca is found by its effect on the automatic
// allocation scope, and repeats if a loop lies between it and that scope.
//
//===----------------------------------------------------------------------===//

#include "Planning/Allocas.h"
#include "Analysis/Lifetimes/BlockOrder.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

static std::optional<uint64_t> measureAlloca(Value value,
                                             const TargetSizes &sizes) {
  auto type = value ? dyn_cast<MemRefType>(value.getType()) : nullptr;
  if (!type || !type.hasStaticShape())
    return std::nullopt;
  std::optional<Footprint> element = sizes.getElement(type.getElementType());
  std::optional<uint64_t> count = countSpannedElements(type, type.getShape());
  if (!element || !count)
    return std::nullopt;
  return llvm::SaturatingMultiply(element->size, *count);
}

static void countAllocasOf(Operation *op, bool repeats,
                           const TargetSizes &sizes, Allocas &total) {
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface || op->getNumResults() == 0)
    return;
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    if (!isa<MemoryEffects::Allocate>(effect.getEffect()) ||
        !isa<SideEffects::AutomaticAllocationScopeResource>(
            effect.getResource()))
      continue;
    std::optional<uint64_t> size = measureAlloca(effect.getValue(), sizes);
    ++total.count;
    total.size = llvm::SaturatingAdd(total.size, size.value_or(0));
    total.isDynamic |= !size;
    total.repeats |= repeats;
  }
}

/// Whether the allocas of `region` pile up, given whether those beside its op
/// do. Loops call themselves allocation scopes, but their lowering frees none.
static bool pilesUp(Region &region, bool outside) {
  Operation *op = region.getParentOp();
  if (isa<LoopLikeOpInterface>(op))
    return true;
  if (op->hasTrait<OpTrait::AutomaticAllocationScope>())
    return false;
  auto branch = dyn_cast<RegionBranchOpInterface>(op);
  return outside || !branch ||
         branch.isRepetitiveRegion(region.getRegionNumber());
}

static void countAllocasIn(Region &region, bool repeats,
                           const TargetSizes &sizes, Allocas &total) {
  for (const OrderedBlock &entry : orderBlocks(region)) {
    bool blockRepeats = repeats || entry.isInCycle();
    for (Operation &op : *entry.block) {
      countAllocasOf(&op, blockRepeats, sizes, total);
      if (!op.hasTrait<OpTrait::IsIsolatedFromAbove>())
        for (Region &nested : op.getRegions())
          countAllocasIn(nested, pilesUp(nested, blockRepeats), sizes, total);
    }
  }
}

void arena::countAllocas(const Procedure &procedure, Allocas &total) {
  countAllocasIn(*procedure.body, /*repeats=*/false, *procedure.sizes, total);
}
