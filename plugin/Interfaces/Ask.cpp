//===- Ask.cpp - Asks an op through the public interfaces -----------------===//
//
// Answers come from other people's code, so those that the planner would index
// by are checked here, and dropped if they do not fit the op.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Ask.h"
#include "Interfaces/Models/ModelTable.h"
#include "Support/Footprint.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "ArenaPlanner/Interfaces.cpp.inc"

using namespace mlir;
using namespace mlir::arena;

static const ModelTable &getUpstreamModels() {
  static const ModelTable table = [] {
    ModelTable table;
    for (auto add :
         {addAffineModels, addAsyncModels, addGPUModels, addMemRefModels,
          addMPIModels, addSCFModels, addSynchronousModels})
      add(table);
    return table;
  }();
  return table;
}

namespace {
/// Derives from the interface only to reach its protected lookup.
template <typename Interface>
struct Answers : Interface {
  using Concept = typename Interface::Concept;

  static const Concept *of(Operation *op) {
    const Concept *own = Interface::getInterfaceFor(op);
    return own ? own : getUpstreamModels().find<Concept>(op);
  }
};

using UseAnswers = Answers<BufferUseOpInterface>;
using RegionAnswers = Answers<RegionExecutionOpInterface>;
using AllocationAnswers = Answers<SlotAllocationOpInterface>;
using Effects = SmallVector<MemoryEffects::EffectInstance, 4>;
} // namespace

static bool isTrusted(Operation *op, TrustedDialects trusted) {
  return !trusted.empty() &&
         llvm::is_contained(trusted, op->getName().getDialectNamespace());
}

/// Empty if the op is not trusted, or declares none.
static Effects getTrustedEffects(Operation *op, TrustedDialects trusted) {
  Effects effects;
  if (isTrusted(op, trusted))
    if (auto declared = dyn_cast<MemoryEffectOpInterface>(op))
      declared.getEffects(effects);
  return effects;
}

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// An op that neither reads nor writes an operand may be taking its address.
static std::optional<BufferUse> readEffects(OpOperand &operand,
                                            const Effects &effects) {
  Operation *op = operand.getOwner();
  bool accesses = false;
  for (const MemoryEffects::EffectInstance &effect : effects) {
    if (effect.getValue() && effect.getValue() != operand.get())
      continue;
    if (isa<MemoryEffects::Free>(effect.getEffect()))
      return effects.size() == 1 ? BufferUse::freed() : BufferUse::kept();
    accesses |=
        effect.getValue() &&
        isa<MemoryEffects::Read, MemoryEffects::Write>(effect.getEffect());
  }
  if (accesses && returnsOnlyData(op))
    return BufferUse::borrowed();
  return std::nullopt;
}

std::optional<BufferUse> arena::getBufferUse(OpOperand &operand,
                                             TrustedDialects trusted) {
  Operation *op = operand.getOwner();
  const auto *model = UseAnswers::of(op);
  std::optional<BufferUse> use =
      model ? model->getBufferUse(model, op, operand)
            : readEffects(operand, getTrustedEffects(op, trusted));
  if (!use)
    return use;
  use->alignment = llvm::PowerOf2Ceil(std::max<uint64_t>(use->alignment, 1));
  bool onlyFrees = op->getNumOperands() == 1 && op->getNumResults() == 0 &&
                   op->getNumRegions() == 0;
  if ((use->kind == BufferUse::Kind::Freed &&
       (!onlyFrees || op->hasTrait<OpTrait::IsTerminator>())) ||
      (use->kind == BufferUse::Kind::Held && !use->token))
    use->kind = BufferUse::Kind::Kept;
  return use;
}

bool arena::isPlainFree(Operation *op, TrustedDialects trusted) {
  if (op->getNumResults() != 0 || op->getNumOperands() != 1 ||
      !isBuffer(op->getOperand(0)))
    return false;
  std::optional<BufferUse> use = getBufferUse(op->getOpOperand(0), trusted);
  return use && use->kind == BufferUse::Kind::Freed;
}

bool arena::awaitsToken(OpOperand &operand) {
  Operation *op = operand.getOwner();
  const auto *model = op->getNumRegions() == 0 ? UseAnswers::of(op) : nullptr;
  return model && model->awaitsToken(model, op, operand);
}

SmallVector<Value, 1> arena::getJoinedTokens(OpOperand &operand) {
  if (const auto *model = UseAnswers::of(operand.getOwner()))
    return model->getJoinedTokens(model, operand.getOwner(), operand);
  return {};
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

std::optional<RegionExecution>
arena::getRegionExecution(Operation *op, TrustedDialects trusted) {
  if (op->getNumRegions() == 0)
    return std::nullopt;
  std::optional<RegionExecution> execution;
  if (const auto *model = RegionAnswers::of(op))
    execution = model->getRegionExecution(model, op);
  else if (isTrusted(op, trusted) && returnsOnlyData(op) &&
           op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    execution = RegionExecution::Concurrently;
  // The ops of a graph region have no order.
  if (execution && !llvm::all_of(op->getRegions(), mayHaveSSADominance))
    return std::nullopt;
  return execution;
}

/// Whether each edge has the values that it forwards, and all the edges to one
/// place forward as many.
static bool areConsistent(Operation *op, ArrayRef<ControlEdge> edges) {
  llvm::SmallDenseMap<Region *, unsigned> counts;
  return llvm::all_of(edges, [&](ControlEdge edge) {
    if (!edge.from || (edge.from != op && edge.from->getParentOp() != op) ||
        (edge.to && (edge.to->getParentOp() != op || edge.to->empty())))
      return false;
    unsigned room = edge.to ? edge.to->getNumArguments() : op->getNumResults();
    return edge.numForwarded <= std::min(room, edge.from->getNumOperands()) &&
           counts.try_emplace(edge.to, edge.numForwarded).first->second ==
               edge.numForwarded;
  });
}

SmallVector<ControlEdge, 4> arena::getControlEdges(Operation *op) {
  const auto *model =
      op->getNumRegions() != 0 ? RegionAnswers::of(op) : nullptr;
  if (!model)
    return {};
  SmallVector<ControlEdge, 4> edges = model->getControlEdges(model, op);
  if (edges.empty())
    return edges;
  // An isolated region may be analysed as a procedure of its own.
  std::optional<RegionExecution> execution = getRegionExecution(op);
  if ((execution != RegionExecution::Once &&
       execution != RegionExecution::Repeatedly) ||
      op->hasTrait<OpTrait::IsIsolatedFromAbove>() || !areConsistent(op, edges))
    edges.clear();
  return edges;
}

SmallVector<Induction, 2> arena::getInductions(Operation *op) {
  if (const auto *model =
          op->getNumRegions() == 1 ? RegionAnswers::of(op) : nullptr)
    return model->getInductions(model, op);
  return {};
}

bool arena::canLimitWorkers(Operation *op) {
  const auto *model =
      op->getNumRegions() == 1 ? RegionAnswers::of(op) : nullptr;
  return model && model->canLimitWorkers(model, op);
}

Value arena::limitWorkers(Operation *op, unsigned count) {
  assert(canLimitWorkers(op) && "the op has not offered this");
  const auto *model = RegionAnswers::of(op);
  OpBuilder builder(op);
  return model->limitWorkers(model, op, builder, count);
}

//===----------------------------------------------------------------------===//
// Allocations
//===----------------------------------------------------------------------===//

static bool givesOneBuffer(Operation *op) {
  return op && op->getNumResults() == 1 && isBuffer(op->getResult(0)) &&
         op->getNumRegions() == 0;
}

bool arena::isAllocation(Operation *op) {
  return givesOneBuffer(op) && AllocationAnswers::of(op);
}

bool arena::isTrustedAllocation(Operation *op, TrustedDialects trusted) {
  if (!givesOneBuffer(op) || op->getNumOperands() != 0)
    return false;
  Effects effects = getTrustedEffects(op, trusted);
  return effects.size() == 1 &&
         isa<MemoryEffects::Allocate>(effects.front().getEffect()) &&
         effects.front().getValue() == op->getResult(0);
}

SlotNeeds arena::getSlotNeeds(Operation *op) {
  const auto *model = AllocationAnswers::of(op);
  if (!model)
    return {
        std::max(kMallocAlignment, readAlignment(op->getAttr("alignment")))};
  SlotNeeds needs = model->getSlotNeeds(model, op);
  needs.alignment = llvm::PowerOf2Ceil(std::max<uint64_t>(needs.alignment, 1));
  return needs;
}

Value arena::materializeSlot(Operation *op, OpBuilder &builder, Value slice) {
  const auto *model = AllocationAnswers::of(op);
  return model ? model->materializeSlot(model, op, builder, slice) : slice;
}
