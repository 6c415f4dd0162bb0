//===- NestReductions.cpp - Keeps running sums out of memory --------------===//
//
// Within one arena LLVM cannot tell an accumulator from the inputs, so it would
// store after every term and vectorize nothing. Here the running value of a
// reduction becomes a scalar that its loops carry. The terms keep their order.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENANESTREDUCTIONS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// If the outer loops of `op` index its result and all others reduce, returns
/// the result's indices in terms of the outer loops. In any other order the
/// innermost loop has no running value to keep.
static AffineMap getOuterLoopsMap(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      op.hasDynamicShape() || op.getNumReductionLoops() == 0 ||
      op.hasIndexSemantics())
    return {};
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return {};
  auto numOuter =
      llvm::count_if(map.getResults(), llvm::IsaPred<AffineDimExpr>);
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (map.isFunctionOfDim(loop) != (loop < numOuter))
      return {};
  return AffineMap::get(numOuter, 0, map.getResults(), op.getContext());
}

/// Clones the body of `op` for one iteration, and returns what it yields.
static Value addTerm(OpBuilder &builder, linalg::LinalgOp op,
                     ArrayRef<OpFoldResult> indices, Value accumulator) {
  Location loc = op.getLoc();
  IRMapping mapping;
  mapping.map(op.getRegionOutputArgs().front(), accumulator);
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!op.payloadUsesValueFromOperand(input))
      continue;
    Value element = input->get();
    if (isa<TensorType>(element.getType())) {
      SmallVector<Value> position;
      for (AffineExpr expr : op.getMatchingIndexingMap(input).getResults())
        position.push_back(affine::makeComposedAffineApply(
            builder, loc, AffineMap::get(indices.size(), 0, expr), indices));
      element = create<tensor::ExtractOp>(builder, loc, element, position);
    }
    mapping.map(op.getMatchingBlockArgument(input), element);
  }
  for (Operation &nested : op.getBlock()->without_terminator())
    builder.clone(nested, mapping);
  return mapping.lookupOrDefault(op.getBlock()->getTerminator()->getOperand(0));
}

/// Replaces `op` with a parallel op whose body loops over the terms.
static void nestReduction(linalg::LinalgOp op, AffineMap outerMap) {
  OpBuilder builder(op);
  Value init = op.getDpsInits()[0];
  unsigned numOuter = outerMap.getNumDims();

  auto buildBody = [&](OpBuilder &builder, Location loc, ValueRange element) {
    SmallVector<OpFoldResult> indices;
    SmallVector<Value> lower, upper, steps;
    for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges())) {
      if (loop < numOuter) {
        indices.push_back(
            create<linalg::IndexOp>(builder, loc, loop).getResult());
        continue;
      }
      lower.push_back(create<arith::ConstantIndexOp>(builder, loc, 0));
      upper.push_back(create<arith::ConstantIndexOp>(builder, loc, extent));
      steps.push_back(create<arith::ConstantIndexOp>(builder, loc, 1));
    }
    scf::LoopNest nest = scf::buildLoopNest(
        builder, loc, lower, upper, steps, element,
        [&](OpBuilder &builder, Location, ValueRange inner,
            ValueRange carried) -> scf::ValueVector {
          llvm::append_range(indices, inner);
          return {addTerm(builder, op, indices, carried.front())};
        });
    create<linalg::YieldOp>(builder, loc, nest.results);
  };
  op->replaceAllUsesWith(create<linalg::GenericOp>(
      builder, op.getLoc(), init.getType(), ValueRange(), init, outerMap,
      SmallVector<utils::IteratorType>(numOuter, utils::IteratorType::parallel),
      buildBody));
  op->erase();
}

namespace {
struct NestReductionsPass
    : arena::impl::ArenaNestReductionsBase<NestReductionsPass> {
  void runOnOperation() override {
    getOperation()->walk([](linalg::LinalgOp op) {
      if (AffineMap outerMap = getOuterLoopsMap(op))
        nestReduction(op, outerMap);
    });
  }
};
} // namespace
