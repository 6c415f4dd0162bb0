//===- SizeChecks.cpp - Stated bounds as assertions -----------------------===//
//
// Rewrites copy, merge and replace empty tensors, and drop their attributes. An
// assertion about a size stays where it is, and bounds each buffer that is
// given that size later, whichever op has made it by then.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/SizeChecks.h"
#include "Analysis/Sizes/StatedBounds.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;

Operation *arena::checkSize(OpBuilder &builder, Location loc, Value size,
                            int64_t max, const Twine &message) {
  Value limit = create<arith::ConstantIndexOp>(builder, loc, max);
  Value fits = create<arith::CmpIOp>(builder, loc, arith::CmpIPredicate::ule,
                                     size, limit);
  return create<cf::AssertOp>(builder, loc, fits, message.str());
}

static LogicalResult assertStatedBound(Operation *op, Attribute stated) {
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
    checkSize(builder, loc, size, max,
              "dimension " + Twine(dim) + " is over its " + kMaxShapeAttrName +
                  " of " + Twine(max))
        ->setAttr(kMaxShapeAttrName, builder.getDenseI64ArrayAttr(max));
  }
  return success();
}

LogicalResult arena::assertStatedBounds(Operation *root) {
  auto visit = [](Operation *op) -> WalkResult {
    if (!isa<tensor::EmptyOp, bufferization::AllocTensorOp>(op))
      return success();
    // Bufferization would drop it without a word.
    if (op->hasAttr(kOffsetAttrName))
      return op->emitError()
             << kOffsetAttrName << " needs a buffer: put it on a memref.alloc";
    Attribute stated = op->removeAttr(kMaxShapeAttrName);
    return stated ? assertStatedBound(op, stated) : success();
  };
  return failure(root->walk(visit).wasInterrupted());
}
