//===- Aliasing.cpp - How a value passes on to another --------------------===//
//
// Region ops are listed by name, because RegionBranchOpInterface does not say
// whether a region runs concurrently or after its op has ended.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Aliasing.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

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
  // Each result of this hint is the operand at the same position.
  if (op->getName().getStringRef() == "memref.distinct_objects")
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

bool arena::isSequentialBranch(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
             affine::AffineIfOp, memref::AllocaScopeOp>(op);
}

bool arena::isSequentialLoop(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, affine::AffineForOp>(op);
}

static bool isYield(Operation *op) {
  return isa<scf::YieldOp, affine::AffineYieldOp, memref::AllocaScopeReturnOp>(
      op);
}

// Forwarded values come last in every list of operands, arguments and results
// below, so one position that is counted from the end identifies them all.

static Value getFromEnd(ValueRange values, size_t position) {
  return position < values.size() ? values[values.size() - 1 - position]
                                  : Value();
}

static OpOperand *getOperandFromEnd(Operation *op, size_t position) {
  return &op->getOpOperand(op->getNumOperands() - 1 - position);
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

  size_t position = op->getNumOperands() - 1 - number;
  Operation *parent =
      isYield(op) || isa<scf::ConditionOp>(op) ? op->getParentOp() : op;
  if (auto loop = dyn_cast<scf::WhileOp>(parent)) {
    if (!isa<scf::ConditionOp>(op))
      return {getFromEnd(loop.getBeforeArguments(), position)};
    if (number == 0)
      return {};
    return {getFromEnd(loop.getAfterArguments(), position),
            getFromEnd(loop.getResults(), position)};
  }
  Value result = getFromEnd(parent->getResults(), position);
  if (result && isSequentialLoop(parent))
    return {getFromEnd(parent->getRegion(0).getArguments(), position), result};
  if (result && parent != op && isSequentialBranch(parent))
    return {result};
  return {};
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

static MergeSources getSourcesInBranches(Operation *op, size_t position) {
  SmallVector<OpOperand *, 2> sources;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      if (block.getNumSuccessors() != 0)
        continue;
      if (block.empty() || !isYield(&block.back()) ||
          block.back().getNumOperands() != op->getNumResults())
        return std::nullopt;
      sources.push_back(getOperandFromEnd(&block.back(), position));
    }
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

  size_t position =
      argument
          ? argument.getOwner()->getNumArguments() - 1 - argument.getArgNumber()
          : op->getNumResults() - 1 - cast<OpResult>(value).getResultNumber();
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (argument && argument.getOwner() == loop.getBeforeBody())
      return {{getOperandFromEnd(op, position),
               getOperandFromEnd(loop.getYieldOp(), position)}};
    return {{getOperandFromEnd(loop.getConditionOp(), position)}};
  }
  if (isSequentialLoop(op) && position < op->getNumResults())
    return {{getOperandFromEnd(op, position),
             getOperandFromEnd(&op->getRegion(0).front().back(), position)}};
  if (!argument && isSequentialBranch(op))
    return getSourcesInBranches(op, position);
  return std::nullopt;
}
