//===- Concatenations.cpp - Those that MLIR cannot bufferize --------------===//

#include "Bufferize/Preparations.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;

static void decomposeConcatenation(tensor::ConcatOp concat) {
  OpBuilder builder(concat);
  Location loc = concat.getLoc();
  uint64_t dim = concat.getDim();
  SmallVector<OpFoldResult> starts = {builder.getIndexAttr(0)};
  SmallVector<SmallVector<OpFoldResult>> shapes;
  for (Value input : concat.getInputs()) {
    shapes.push_back(tensor::getMixedSizes(builder, loc, input));
    starts.push_back(getAsOpFoldResult(builder.createOrFold<arith::AddIOp>(
        loc, getValueOrCreateConstantIndexOp(builder, loc, starts.back()),
        getValueOrCreateConstantIndexOp(builder, loc, shapes.back()[dim]))));
  }

  SmallVector<OpFoldResult> shape = shapes.front();
  shape[dim] = starts.back();
  Value result = create<tensor::EmptyOp>(builder, loc, shape,
                                         concat.getType().getElementType());
  SmallVector<OpFoldResult> offsets(shape.size(), builder.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(shape.size(), builder.getIndexAttr(1));
  for (auto [input, start, sizes] :
       llvm::zip(concat.getInputs(), starts, shapes)) {
    offsets[dim] = start;
    result = create<tensor::InsertSliceOp>(builder, loc, input, result, offsets,
                                           sizes, strides);
  }
  concat.replaceAllUsesWith(
      builder.createOrFold<tensor::CastOp>(loc, concat.getType(), result));
  concat.erase();
}

void arena::decomposeConcatenations(Operation *root) {
  root->walk(decomposeConcatenation);
}

void arena::dropEmptyParts(Operation *root) {
  root->walk([](tensor::ConcatOp concat) {
    for (unsigned index : llvm::reverse(llvm::seq(concat->getNumOperands())))
      if (concat->getNumOperands() > 1 &&
          cast<ShapedType>(concat->getOperand(index).getType())
                  .getDimSize(concat.getDim()) == 0)
        concat->eraseOperand(index);
  });
}
