//===- Tensors.cpp - Where tensors will be stored -------------------------===//

#include "Support/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::arena;

constexpr unsigned kMaxStepsToHome = 64;

bool arena::isTensorView(Operation *op) {
  return isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op);
}

Value arena::getViewedTensor(Value tensor) {
  while (isTensorView(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

Value arena::getDestination(OpResult result) {
  OpOperand *init = nullptr;
  if (auto op = dyn_cast<DestinationStyleOpInterface>(result.getOwner()))
    init = op.getTiedOpOperand(result);
  else if (auto loop = dyn_cast<LoopLikeOpInterface>(result.getOwner()))
    init = loop.getTiedLoopInit(result);
  return init ? init->get() : Value();
}

Value arena::getEarliestVersion(Value tensor) {
  for (unsigned step = 0; step != kMaxStepsToHome; ++step) {
    Operation *op = tensor.getDefiningOp();
    if (!op)
      break;
    Value earlier = isTensorView(op) ? op->getOperand(0)
                                     : getDestination(cast<OpResult>(tensor));
    if (!earlier)
      break;
    tensor = earlier;
  }
  return tensor;
}

Home arena::findHome(Value tensor) {
  Home fresh = Home::Temporary;
  for (unsigned step = 0; tensor && step != kMaxStepsToHome; ++step) {
    Operation *op = tensor.getDefiningOp();
    if (!op) {
      auto loop =
          dyn_cast<LoopLikeOpInterface>(tensor.getParentBlock()->getParentOp());
      OpOperand *init =
          loop ? loop.getTiedLoopInit(cast<BlockArgument>(tensor)) : nullptr;
      tensor = init ? init->get() : Value();
      fresh = Home::Borrowed;
      continue;
    }
    if (auto alloc = dyn_cast<bufferization::AllocTensorOp>(op))
      return alloc.getMemorySpace() ? Home::Placed : fresh;
    if (isa<bufferization::ToTensorOp>(op))
      return Home::Placed;
    // A constant is copied before it is written.
    if (op->hasTrait<OpTrait::ConstantLike>() ||
        isa<tensor::ConcatOp, tensor::EmptyOp, tensor::FromElementsOp,
            tensor::GenerateOp, tensor::PadOp, tensor::SplatOp>(op))
      return fresh;
    if (isa<tensor::ExtractSliceOp>(op))
      fresh = Home::Borrowed;
    tensor = isTensorView(op) ? op->getOperand(0)
                              : getDestination(cast<OpResult>(tensor));
  }
  return Home::Borrowed;
}

bool arena::coversEachElement(OpOperand &init) {
  auto op = cast<linalg::LinalgOp>(init.getOwner());
  AffineMap map = op.getMatchingIndexingMap(&init);
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return false;
  for (auto [expr, extent] : llvm::zip(map.getResults(), op.getShape(&init)))
    if (isa<AffineConstantExpr>(expr) && extent != 1)
      return false;
  return true;
}

bool arena::keepsOldContents(OpOperand &init) {
  auto op = cast<linalg::LinalgOp>(init.getOwner());
  // `linalg.map` denies that it reads its destination, even where it does.
  if (init.getOperandNumber() < op.getBlock()->getNumArguments() &&
      !op.getBlock()->getArgument(init.getOperandNumber()).use_empty())
    return true;
  if (!coversEachElement(init))
    return true;
  AffineMap map = op.getMatchingIndexingMap(&init);
  // Another loop writes nothing if it is empty, as a dynamic one may be.
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    if (extent <= 0 && !map.isFunctionOfDim(loop))
      return true;
  return false;
}

bool arena::hasPureBody(Operation *op) {
  return llvm::all_of(op->getRegions(), [](Region &region) {
    return llvm::all_of(region.getOps(), [](Operation &nested) {
      return isMemoryEffectFree(&nested);
    });
  });
}
