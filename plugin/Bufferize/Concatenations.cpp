//===- Concatenations.cpp - As insertions into one tensor -----------------===//

#include "Bufferize/Preparations.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;

/// Inserts the parts into `result`, or into a new tensor if that is null.
static void decomposeConcatenation(tensor::ConcatOp concat, Value result) {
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
  if (!result)
    result = create<tensor::EmptyOp>(builder, loc, shape,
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
  root->walk(
      [](tensor::ConcatOp concat) { decomposeConcatenation(concat, Value()); });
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

/// Whether `tensor` is empty, or some rows of one that a loop fills.
static bool isFreshDestination(Value tensor) {
  tensor = getViewedTensor(tensor);
  if (auto loop = dyn_cast<scf::ForOp>(tensor.getParentBlock()->getParentOp());
      loop && isa<BlockArgument>(tensor))
    tensor = loop.getTiedLoopInit(cast<BlockArgument>(tensor))->get();
  return tensor.getDefiningOp<tensor::EmptyOp>() != nullptr;
}

void arena::joinInDestinations(Operation *root) {
  root->walk([](linalg::CopyOp copy) {
    Value destination = copy.getOutputs().front();
    auto concat = copy.getInputs().front().getDefiningOp<tensor::ConcatOp>();
    if (!concat || !concat->hasOneUse() ||
        concat.getType() != destination.getType() ||
        !isFreshDestination(destination))
      return;
    if (destination.getDefiningOp<tensor::EmptyOp>()) {
      copy->replaceAllUsesWith(concat);
      return copy.erase();
    }
    // The parts will be read where the copy is, so nothing may write them
    // first.
    Operation *next = concat->getNextNode();
    while (next && next->getNumRegions() == 0 && isMemoryEffectFree(next) &&
           !isa<DestinationStyleOpInterface>(next))
      next = next->getNextNode();
    if (next != copy)
      return;
    concat->moveBefore(copy);
    copy->replaceAllUsesWith(concat);
    copy.erase();
    decomposeConcatenation(concat, destination);
  });
}
