//===- Layers.cpp - Reductions that need no accumulator -------------------===//

#include "Shrink/Layers.h"
#include "Support/Nested.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

bool arena::shrink::needsNoBuffer(Operation *op) {
  return isTensorView(op) || op->hasTrait<OpTrait::ConstantLike>() ||
         isa<tensor::EmptyOp, bufferization::ToTensorOp>(op) ||
         (op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
          llvm::none_of(op->getResults(), isTensor));
}

AffineMap arena::shrink::getOuterLoopsMap(Operation *operation) {
  auto op = dyn_cast_if_present<linalg::LinalgOp>(operation);
  if (!op || !op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      op.hasDynamicShape())
    return {};
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return {};
  auto numOuter =
      llvm::count_if(map.getResults(), llvm::IsaPred<AffineDimExpr>);
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (map.isFunctionOfDim(loop) != (loop < numOuter))
      return {};
  return AffineMap::get(numOuter, 0, map.getResults(), op.getContext());
}

/// Whether the iterations of `op` and the elements of `operand` pair off.
static bool pairsOff(linalg::LinalgOp op, OpOperand &operand) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  return map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
         ShapedType::getNumElements(op.getShape(&operand)) ==
             ShapedType::getNumElements(op.getStaticLoopRanges()) &&
         llvm::all_of(
             llvm::enumerate(op.getStaticLoopRanges()), [&](auto loop) {
               return loop.value() == 1 || map.isFunctionOfDim(loop.index());
             });
}

/// Whether `op` computes each element of its one result from its inputs.
static bool isElementwise(linalg::LinalgOp op) {
  return op && op->getNumResults() == 1 && op.hasPureTensorSemantics() &&
         !op.hasDynamicShape() && hasPureBody(op) &&
         pairsOff(op, *op.getDpsInitOperand(0)) &&
         !keepsOldContents(*op.getDpsInitOperand(0));
}

/// Whether the extent of each loop is known without the inputs.
static bool isSizedByResult(linalg::GenericOp op) {
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  return getUnusedDimsBitVector(map).none();
}

/// The last op before `op` that computes a tensor or has an effect, if it is a
/// linalg op whose only user is `op`.
static linalg::LinalgOp getFeedingOp(Operation *op) {
  Operation *previous = op->getPrevNode();
  while (previous && needsNoBuffer(previous) &&
         !isa<bufferization::ToTensorOp>(previous))
    previous = previous->getPrevNode();
  if (!previous || !previous->hasOneUse() || *previous->user_begin() != op)
    return nullptr;
  return dyn_cast<linalg::LinalgOp>(previous);
}

bool arena::shrink::isReadByReduction(const Layer &layer, Value tensor) {
  return anyNested(layer.reduction, [&](Operation *op) {
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return getViewedTensor(operand) == getViewedTensor(tensor);
    });
  });
}

/// Bufferization would give the epilogue a copy of a destination that the rest
/// of the layer reads. The program may rely on a write to any but a temporary.
static bool wouldLoseUpdate(const Layer &layer, Value destination) {
  if (findHome(destination) == Home::Temporary)
    return false;
  Value updated = getEarliestVersion(destination);
  auto readsIt = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return isTensor(operand) && getEarliestVersion(operand) == updated;
    });
  };
  return anyNested(layer.start, readsIt) || anyNested(layer.reduction, readsIt);
}

std::optional<Layer> arena::shrink::findLayer(Operation *op) {
  auto epilogue = dyn_cast<linalg::GenericOp>(op);
  if (!epilogue || !isElementwise(epilogue) || !isSizedByResult(epilogue))
    return std::nullopt;
  linalg::LinalgOp reduction = getFeedingOp(op);
  if (!getOuterLoopsMap(reduction) || reduction.getNumReductionLoops() == 0 ||
      !hasPureBody(reduction) ||
      !coversEachElement(*reduction.getDpsInitOperand(0)))
    return std::nullopt;
  OpOperand &sums = *reduction->use_begin();
  linalg::LinalgOp start = getFeedingOp(reduction);
  if (!epilogue.isDpsInput(&sums) || !pairsOff(epilogue, sums) ||
      !isElementwise(start) || !getOuterLoopsMap(start) ||
      reduction.getDpsInits()[0] != start->getResult(0) ||
      findHome(start->getResult(0)) != Home::Temporary)
    return std::nullopt;

  // The inputs of all three will be live while the result is written.
  Layer layer{start, reduction, &sums};
  Value destination = epilogue.getOutputs().front();
  if (isReadByReduction(layer, destination) ||
      wouldLoseUpdate(layer, destination))
    return std::nullopt;
  for (OpOperand *input : start.getDpsInputOperands())
    if (start.getMatchingIndexingMap(input).isPermutation())
      return std::nullopt;
  return layer;
}
