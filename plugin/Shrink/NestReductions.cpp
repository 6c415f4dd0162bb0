//===- NestReductions.cpp - Keeps running sums out of memory --------------===//
//
// Within one arena LLVM cannot tell an accumulator from the inputs, so it would
// store after every term and vectorize nothing. Here the running value of a
// reduction becomes a scalar that its loops carry. The terms keep their order.
// The sums of a layer go straight into its epilogue, and are never stored.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Shrink/Layers.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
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
using namespace mlir::arena::shrink;

/// Clones the body of `op` for one iteration, and returns what it yields.
static Value computeIteration(OpBuilder &builder, linalg::LinalgOp op,
                              ArrayRef<OpFoldResult> iteration,
                              Value accumulator) {
  Location loc = op.getLoc();
  IRMapping mapping;
  if (accumulator)
    mapping.map(op.getRegionOutputArgs().front(), accumulator);
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!op.payloadUsesValueFromOperand(input))
      continue;
    Value element = input->get();
    if (isa<TensorType>(element.getType())) {
      SmallVector<Value> position;
      for (AffineExpr expr : op.getMatchingIndexingMap(input).getResults())
        position.push_back(affine::makeComposedAffineApply(
            builder, loc, AffineMap::get(iteration.size(), 0, expr),
            iteration));
      element = create<tensor::ExtractOp>(builder, loc, element, position);
    }
    mapping.map(op.getMatchingBlockArgument(input), element);
  }
  for (Operation &nested : op.getBlock()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(nested))
      mapping.map(index.getResult(),
                  getValueOrCreateConstantIndexOp(builder, loc,
                                                  iteration[index.getDim()]));
    else
      builder.clone(nested, mapping);
  }
  return mapping.lookupOrDefault(op.getBlock()->getTerminator()->getOperand(0));
}

/// Adds to `start` all terms of `op` whose outer loops are at `outer`.
static Value computeSum(OpBuilder &builder, linalg::LinalgOp op,
                        SmallVector<OpFoldResult> outer, Value start) {
  Location loc = op.getLoc();
  SmallVector<Value> lower, upper, steps;
  auto extents = op.getStaticLoopRanges();
  for (int64_t extent : llvm::drop_begin(extents, outer.size())) {
    lower.push_back(create<arith::ConstantIndexOp>(builder, loc, 0));
    upper.push_back(create<arith::ConstantIndexOp>(builder, loc, extent));
    steps.push_back(create<arith::ConstantIndexOp>(builder, loc, 1));
  }
  auto addTerm = [&](OpBuilder &builder, Location, ValueRange inner,
                     ValueRange carried) -> scf::ValueVector {
    llvm::append_range(outer, inner);
    return {computeIteration(builder, op, outer, carried.front())};
  };
  return scf::buildLoopNest(builder, loc, lower, upper, steps, start, addTerm)
      .results.front();
}

/// Replaces `op` with a parallel op whose body loops over the terms.
static void nestReduction(linalg::LinalgOp op, AffineMap outerMap) {
  OpBuilder builder(op);
  Value init = op.getDpsInits()[0];
  unsigned numOuter = outerMap.getNumDims();
  auto buildBody = [&](OpBuilder &builder, Location loc, ValueRange element) {
    SmallVector<OpFoldResult> outer;
    for (unsigned loop : llvm::seq(numOuter))
      outer.push_back(create<linalg::IndexOp>(builder, loc, loop).getResult());
    create<linalg::YieldOp>(builder, loc,
                            computeSum(builder, op, outer, element.front()));
  };
  op->replaceAllUsesWith(create<linalg::GenericOp>(
      builder, op.getLoc(), init.getType(), ValueRange(), init, outerMap,
      SmallVector<utils::IteratorType>(numOuter, utils::IteratorType::parallel),
      buildBody));
  op->erase();
}

/// Where the outer loops of `op` are when it writes the element at `position`.
static SmallVector<OpFoldResult>
getOuterIteration(Operation *op, ArrayRef<OpFoldResult> position) {
  AffineMap map = getOuterLoopsMap(op);
  SmallVector<OpFoldResult> iteration(map.getNumDims());
  for (auto [expr, index] : llvm::zip_equal(map.getResults(), position))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      iteration[loop.getPosition()] = index;
  return iteration;
}

/// Moves the start and the reduction into the body of the epilogue.
static void nestLayer(const Layer &layer) {
  auto epilogue = cast<linalg::GenericOp>(layer.sums->getOwner());
  auto start = cast<linalg::LinalgOp>(layer.start);
  auto builder = OpBuilder::atBlockBegin(epilogue.getBody());
  SmallVector<OpFoldResult> position;
  for (AffineExpr expr :
       epilogue.getMatchingIndexingMap(layer.sums).getResults()) {
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      position.push_back(create<linalg::IndexOp>(builder, epilogue.getLoc(),
                                                 loop.getPosition())
                             .getResult());
    else
      position.push_back(builder.getIndexAttr(0));
  }
  SmallVector<OpFoldResult> iteration = getOuterIteration(start, position);
  iteration.resize(start.getNumLoops(), builder.getIndexAttr(0));
  Value sum = computeSum(builder, cast<linalg::LinalgOp>(layer.reduction),
                         getOuterIteration(layer.reduction, position),
                         computeIteration(builder, start, iteration, Value()));

  unsigned number = layer.sums->getOperandNumber();
  SmallVector<AffineMap> maps = epilogue.getIndexingMapsArray();
  maps.erase(maps.begin() + number);
  epilogue.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  epilogue.getBody()->getArgument(number).replaceAllUsesWith(sum);
  epilogue.getBody()->eraseArgument(number);
  epilogue.getInputsMutable().erase(number);
  layer.reduction->erase();
  layer.start->erase();
}

namespace {
struct NestReductionsPass
    : arena::impl::ArenaNestReductionsBase<NestReductionsPass> {
  void runOnOperation() override {
    getOperation()->walk([](linalg::GenericOp op) {
      if (std::optional<Layer> layer = findLayer(op))
        nestLayer(*layer);
    });
    getOperation()->walk([](linalg::LinalgOp op) {
      AffineMap outerMap = getOuterLoopsMap(op);
      if (outerMap && op.getNumReductionLoops() != 0)
        nestReduction(op, outerMap);
    });
  }
};
} // namespace
