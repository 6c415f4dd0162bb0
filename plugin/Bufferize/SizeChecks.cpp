//===- SizeChecks.cpp - Stated bounds as assertions -----------------------===//
//
// Rewrites copy, merge and replace empty tensors, and drop their attributes. An
// assertion about a size stays where it is, and bounds each buffer that is
// given that size later, whichever op has made it by then.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/SizeChecks.h"
#include "Analysis/Sizes/StatedBounds.h"
#include "Support/Assertions.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;

LogicalResult arena::assertStatedShape(Operation *op) {
  Attribute stated = op->removeAttr(kMaxShapeAttrName);
  if (!stated)
    return success();
  Location loc = op->getLoc();
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  auto maxShape = readMaxShape(stated, type, loc);
  if (failed(maxShape))
    return failure();
  OpBuilder builder(op);
  for (auto [dim, max] : llvm::enumerate(*maxShape)) {
    if (!type.isDynamicDim(dim))
      continue;
    auto empty = dyn_cast<tensor::EmptyOp>(op);
    Value size = empty ? empty.getDynamicSize(dim)
                       : cast<bufferization::AllocTensorOp>(op).getDynamicSize(
                             builder, dim);
    assertExtentFits(builder, loc, size, dim, max)
        ->setAttr(kMaxShapeAttrName, builder.getDenseI64ArrayAttr(max));
  }
  return success();
}
