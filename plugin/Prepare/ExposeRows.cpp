//===- ExposeRows.cpp - Spells ops so that they can be streamed -----------===//

#include "ArenaPlanner/Passes.h"
#include "Support/Compat.h"
#include "Support/Linkage.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAEXPOSEROWS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// One-shot analysis takes cubic time on the insertions that replace the copy.
constexpr size_t kMaxStreamedParts = 8;

static void decomposeSoftmax(linalg::SoftmaxOp op) {
  // The verifier admits more than the decomposition can handle.
  Type type = op.getInput().getType();
  if (!isa<RankedTensorType>(type) || op.getOutput().getType() != type ||
      op->getResultTypes() != TypeRange(type) ||
      !isa<FloatType>(getElementTypeOrSelf(type)))
    return;
  IRRewriter rewriter(op);
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (failed(results))
    return;
  // It puts the result in a new tensor, wherever the program wants it.
  auto quotient = results->front().getDefiningOp<linalg::LinalgOp>();
  quotient.getDpsInitOperand(0)->set(op.getOutput());
  rewriter.replaceOp(op, *results);
}

/// A stream ends with a linalg op, so without one the parts of a returned
/// concatenation would be computed one after the other, and whole.
static void copyIfConcatenation(Value result) {
  while (result.hasOneUse() &&
         isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
             result.getDefiningOp()))
    result = result.getDefiningOp()->getOperand(0);
  auto concat = result.getDefiningOp<tensor::ConcatOp>();
  if (!concat || !result.hasOneUse() || !concat.getType().hasStaticShape() ||
      concat.getInputs().size() > kMaxStreamedParts ||
      llvm::none_of(concat.getInputs(), [](Value part) {
        return getViewedTensor(part).getDefiningOp<linalg::LinalgOp>();
      }))
    return;
  OpOperand &use = *result.use_begin();
  OpBuilder builder(concat->getNextNode());
  Location loc = concat.getLoc();
  Value empty =
      create<tensor::EmptyOp>(builder, loc, concat.getType(), ValueRange());
  use.set(create<linalg::CopyOp>(builder, loc, ValueRange(result),
                                 ValueRange(empty))
              .getResult(0));
}

namespace {
struct ExposeRowsPass : arena::impl::ArenaExposeRowsBase<ExposeRowsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk(decomposeSoftmax);
    // A result outside the arena takes no room, and its parts take none there.
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.getBody().hasOneBlock() &&
          (ioInArena || !hasUnseenCallers(function)))
        for (Value result : function.front().back().getOperands())
          copyIfConcatenation(result);
  }
};
} // namespace
