//===- HiddenLoops.cpp - Control flow that bufferization misjudges --------===//
//
// One-shot analysis knows that a region repeats, or that a result is what a
// region yields, only if the op tells it. Several ops do not. Their tensors are
// copied, or the op is replaced by one that does.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Preparations.h"
#include "Bufferize/TensorAliases.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::arena;

void arena::replaceSwitchesWithIfs(Operation *root) {
  root->walk([](scf::IndexSwitchOp op) {
    if (llvm::none_of(op.getResults(), isTensor) || op.getNumCases() == 0)
      return;
    OpBuilder builder(op);
    Location loc = op.getLoc();
    scf::IfOp branch;
    for (auto [value, body] : llvm::zip(op.getCases(), op.getCaseRegions())) {
      if (branch)
        builder.createBlock(&branch.getElseRegion());
      Value matches = create<arith::CmpIOp>(
          builder, loc, arith::CmpIPredicate::eq, op.getArg(),
          create<arith::ConstantIndexOp>(builder, loc, value));
      auto next = create<scf::IfOp>(builder, loc, op.getResultTypes(), matches);
      next.getThenRegion().takeBody(body);
      if (branch)
        create<scf::YieldOp>(builder, loc, next.getResults());
      else
        op->replaceAllUsesWith(next);
      branch = next;
    }
    branch.getElseRegion().takeBody(op.getDefaultRegion());
    op.erase();
  });
}

FailureOr<Value> arena::copyTensor(Value tensor, Operation *before) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return LogicalResult(emitError(before->getLoc())
                         << "this op needs a copy of an unranked tensor; cast "
                            "it to a ranked type");
  OpBuilder builder(before);
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return builder.clone(*empty)->getResult(0);
  return create<bufferization::AllocTensorOp>(builder, before->getLoc(), type,
                                              ValueRange(), tensor)
      ->getResult(0);
}

/// The analysis ignores a write to a block's argument from any other block. It
/// does heed one to the result of an op, here a copy in place that folds away.
LogicalResult arena::redefineBlockArguments(Operation *root,
                                            const TensorAliases &aliases) {
  DominanceInfo dominance;
  WalkResult walked = root->walk([&](Block *block) -> WalkResult {
    if (block->getParent()->hasOneBlock())
      return success();
    auto closesLoop = [&](Block *from) {
      return dominance.dominates(block, from);
    };
    auto builder = OpBuilder::atBlockBegin(block);
    for (Value argument : block->getArguments()) {
      if (!isa<RankedTensorType>(argument.getType()) ||
          !aliases.findFate(argument).isWritten)
        continue;
      if (!kHostBufferizesBlockLoops &&
          llvm::any_of(block->getPredecessors(), closesLoop))
        return emitError(argument.getLoc())
               << "updating a tensor in a loop of blocks needs MLIR 20; use an "
                  "scf loop";
      auto copy =
          create<linalg::CopyOp>(builder, argument.getLoc(),
                                 ValueRange(argument), ValueRange(argument));
      argument.replaceAllUsesExcept(copy.getResult(0), copy);
    }
    return success();
  });
  return failure(walked.wasInterrupted());
}

static bool isJudgedRightly(Operation *op) {
  return op->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
         isa<scf::ExecuteRegionOp, scf::ForallOp, scf::ForOp, scf::IfOp,
             scf::InParallelOp, scf::WhileOp>(op);
}

LogicalResult arena::copyInHiddenLoops(Operation *root,
                                       const TensorAliases &aliases) {
  SetVector<OpOperand *> uses;
  auto leadsToWrite = [&](OpOperand &use) {
    return aliases.isWrite(use) ||
           llvm::any_of(aliases.getAliases(use), [&](Value alias) {
             return aliases.findFate(alias).isWritten;
           });
  };
  root->walk([&](Operation *op) {
    // Each run of the region has to start from the same outer tensor.
    if (!isJudgedRightly(op))
      visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
        if (isTensor(use->get()) && leadsToWrite(*use))
          uses.insert(use);
      });
  });
  for (OpOperand *use : uses) {
    FailureOr<Value> copy = copyTensor(use->get(), use->getOwner());
    if (failed(copy))
      return failure();
    use->set(*copy);
  }
  return success();
}
