//===- Aliasing.cpp - How a value passes on to another --------------------===//
//
// Merges through regions follow the op's control edges. RegionBranchOpInterface
// would not do: it does not say whether a region runs concurrently or after its
// op has ended, and it leaves out the edges that constants rule out.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Aliasing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

Value arena::getViewSource(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !isBuffer(value) || op->getNumOperands() == 0 ||
      isa<memref::AllocOp>(op))
    return {};
  if (isa<memref::ExtractStridedMetadataOp, memref::TransposeOp,
          memref::AssumeAlignmentOp>(op))
    return op->getOperand(0);
  // Each result of that hint is the operand at the same position.
  if (forbidsSlices(op))
    return op->getOperand(cast<OpResult>(value).getResultNumber());
  auto view = dyn_cast<ViewLikeOpInterface>(op);
  if (view && op->getNumResults() == 1 && isBuffer(view.getViewSource()))
    return view.getViewSource();
  return {};
}

Value arena::stripViews(Value value) {
  // Views can form a cycle in an unreachable block.
  SmallPtrSet<Value, 8> seen;
  while (Value source = getViewSource(value)) {
    if (!seen.insert(value).second)
      break;
    value = source;
  }
  return value;
}

bool arena::isStoredAsElement(OpOperand &operand) {
  return llvm::any_of(operand.getOwner()->getOperandTypes(), [&](Type type) {
    auto container = dyn_cast<BaseMemRefType>(type);
    return container && container.getElementType() == operand.get().getType();
  });
}

bool arena::isViewSource(OpOperand &operand) {
  return llvm::any_of(operand.getOwner()->getResults(), [&](Value result) {
    return getViewSource(result) == operand.get();
  });
}

bool arena::onlyDescribes(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (isa<memref::DimOp, memref::RankOp>(op))
    return true;
  if (!isViewSource(operand))
    return false;
  auto declared = dyn_cast<MemoryEffectOpInterface>(op);
  if (!declared)
    return false;
  SmallVector<MemoryEffects::EffectInstance> effects;
  declared.getEffects(effects);
  return llvm::all_of(effects, [&](const auto &effect) {
    return effect.getValue() && effect.getValue() != operand.get() &&
           getViewSource(effect.getValue()) != operand.get();
  });
}

bool arena::forbidsSlices(Operation *op) {
  return op->getName().getStringRef() == "memref.distinct_objects";
}

ValueRange arena::getForwardedValues(Operation *op, ControlEdge edge) {
  ValueRange all = edge.to ? ValueRange(edge.to->getArguments())
                           : ValueRange(op->getResults());
  return all.take_back(edge.numForwarded);
}

MutableArrayRef<OpOperand> arena::getForwardingOperands(ControlEdge edge) {
  return edge.from->getOpOperands().take_back(edge.numForwarded);
}

SmallVector<Value, 2> arena::getMergeTargets(OpOperand &operand) {
  Operation *op = operand.getOwner();
  unsigned number = operand.getOperandNumber();
  if (isa<arith::SelectOp>(op))
    return SmallVector<Value, 2>(number == 0 ? 0 : 1, op->getResult(0));
  if (op->getNumSuccessors() != 0) {
    if (auto branch = dyn_cast<BranchOpInterface>(op))
      if (std::optional<BlockArgument> target =
              branch.getSuccessorBlockArgument(number))
        return {*target};
    return {};
  }

  Operation *owner =
      op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp() : op;
  unsigned fromEnd = op->getNumOperands() - number;
  SmallVector<Value, 2> targets;
  for (ControlEdge edge : getControlEdges(owner))
    if (edge.from == op && fromEnd <= edge.numForwarded)
      targets.push_back(
          getForwardedValues(owner, edge)[edge.numForwarded - fromEnd]);
  return targets;
}

using MergeSources = std::optional<SmallVector<OpOperand *, 2>>;

static MergeSources getSourcesInPredecessors(BlockArgument argument) {
  SmallVector<OpOperand *, 2> sources;
  for (BlockOperand &edge : argument.getOwner()->getUses()) {
    auto branch = dyn_cast<BranchOpInterface>(edge.getOwner());
    if (!branch)
      return std::nullopt;
    SuccessorOperands operands =
        branch.getSuccessorOperands(edge.getOperandNumber());
    if (operands.isOperandProduced(argument.getArgNumber()))
      return std::nullopt;
    sources.push_back(&branch->getOpOperand(
        operands.getOperandIndex(argument.getArgNumber())));
  }
  return sources;
}

MergeSources arena::getMergeSources(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && !argument.getOwner()->isEntryBlock())
    return getSourcesInPredecessors(argument);
  Operation *op =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (isa<arith::SelectOp>(op))
    return {{&op->getOpOperand(1), &op->getOpOperand(2)}};

  Region *region = argument ? argument.getParentRegion() : nullptr;
  unsigned fromEnd =
      argument ? region->getNumArguments() - argument.getArgNumber()
               : op->getNumResults() - cast<OpResult>(value).getResultNumber();
  SmallVector<OpOperand *, 2> sources;
  for (ControlEdge edge : getControlEdges(op))
    if (edge.to == region && fromEnd <= edge.numForwarded)
      sources.push_back(
          &getForwardingOperands(edge)[edge.numForwarded - fromEnd]);
  return sources.empty() ? MergeSources() : MergeSources(std::move(sources));
}
