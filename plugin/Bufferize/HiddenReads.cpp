//===- HiddenReads.cpp - Destinations that matter after all ---------------===//
//
// Bufferization neither copies nor preserves a destination that it takes to be
// overwritten whole, and for a few ops it is mistaken about that. Each is
// changed, in a way that folds away again, until it sees the read.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Preparations.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/VectorInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

/// Only the body of a `linalg.generic` counts: not that of a `linalg.map`, nor
/// that an op writes only some elements.
static void revealRead(linalg::LinalgOp op) {
  auto isHidden = [&](OpOperand &init) {
    return isTensor(init.get()) && !op.payloadUsesValueFromOperand(&init) &&
           keepsOldContents(init);
  };
  if (!isa<linalg::GenericOp, linalg::MapOp>(*op) ||
      llvm::none_of(op.getDpsInitsMutable(), isHidden))
    return;
  OpBuilder builder(op);
  Location loc = op.getLoc();
  auto generic = create<linalg::GenericOp>(
      builder, loc, op->getResultTypes(), op.getDpsInputs(), op.getDpsInits(),
      op.getIndexingMapsArray(), op.getIteratorTypesArray());
  generic.getRegion().takeBody(op->getRegion(0));
  op->replaceAllUsesWith(generic);
  op->erase();

  op = generic;
  builder.setInsertionPoint(generic.getBody()->getTerminator());
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (!isHidden(init))
      continue;
    OpOperand *yielded = op.getMatchingYieldValue(&init);
    Value always =
        create<arith::ConstantOp>(builder, loc, builder.getBoolAttr(true));
    yielded->set(create<arith::SelectOp>(builder, loc, always, yielded->get(),
                                         op.getMatchingBlockArgument(&init)));
  }
}

/// A write at the origin counts as whole if the vector is as long as the
/// leading dimensions, although it runs along the trailing ones.
static void revealRead(VectorTransferOpInterface write) {
  if (write->getNumResults() != 1 || !isTensor(write->getResult(0)) ||
      write.getIndices().empty() || write.getPermutationMap().isIdentity())
    return;
  OpBuilder builder(write);
  OpOperand &index =
      write->getOpOperand(write.getIndices().getBeginOperandIndex());
  Value zero = create<arith::ConstantIndexOp>(builder, write.getLoc(), 0);
  index.set(create<arith::AddIOp>(builder, write.getLoc(), index.get(), zero));
}

void arena::revealHiddenReads(Operation *root) {
  root->walk([](Operation *op) {
    if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
      revealRead(linalgOp);
    else if (auto transfer = dyn_cast<VectorTransferOpInterface>(op))
      revealRead(transfer);
  });
}
