//===- ExposeRows.cpp - Spells ops so that they can be streamed -----------===//

#include "ArenaPlanner/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAEXPOSEROWS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;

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

namespace {
struct ExposeRowsPass : arena::impl::ArenaExposeRowsBase<ExposeRowsPass> {
  void runOnOperation() override { getOperation().walk(decomposeSoftmax); }
};
} // namespace
