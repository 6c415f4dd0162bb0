//===- WeightTransposes.cpp - Keeps transposed weights out of RAM ---------===//

#include "Bufferize/Steps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

void arena::exposeWeightTransposes(Operation *root) {
  SetVector<Operation *> ops;
  root->walk([&](linalg::TransposeOp transpose) {
    if (!matchPattern(transpose.getInput(), m_Constant()) ||
        !transpose->hasOneUse())
      return;
    ops.insert(transpose);
    if (isa<linalg::LinalgOp>(*transpose->user_begin()))
      ops.insert(*transpose->user_begin());
  });
  IRRewriter rewriter(root->getContext());
  for (Operation *op : ops) {
    rewriter.setInsertionPoint(op);
    // An op that is generic already is refused, and stays.
    (void)linalg::generalizeNamedOp(rewriter, cast<linalg::LinalgOp>(op));
  }
}
