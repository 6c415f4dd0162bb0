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

static bool hasFloorDivision(AffineExpr expr) {
  return expr
      .walk([](AffineExpr part) {
        return part.getKind() == AffineExprKind::FloorDiv
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

static void replaceWithElementwise(
    Operation *op, ValueRange inputs, ArrayRef<AffineMap> inputMaps,
    function_ref<void(OpBuilder &, Location, ValueRange)> buildBody) {
  OpBuilder builder(op);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Value empty =
      create<tensor::EmptyOp>(builder, op->getLoc(), type, ValueRange());
  SmallVector<AffineMap> maps(inputMaps);
  maps.push_back(builder.getMultiDimIdentityMap(type.getRank()));
  SmallVector<utils::IteratorType> kinds(type.getRank(),
                                         utils::IteratorType::parallel);
  op->replaceAllUsesWith(create<linalg::GenericOp>(
      builder, op->getLoc(), type, inputs, empty, maps, kinds, buildBody));
  op->erase();
}

/// Upsampling may be spelled as an indexing map that divides, which is not
/// linear. Makes the op pick those elements in its body.
static void pickRepeatedElements(linalg::GenericOp op) {
  if (op->getNumResults() != 1 || !op.hasPureTensorSemantics() ||
      op.hasDynamicShape() || !hasPureBody(op) ||
      !op.getOutputs().front().getDefiningOp<tensor::EmptyOp>() ||
      !op.getIndexingMapsArray().back().isPermutation())
    return;
  for (unsigned number : llvm::reverse(llvm::seq(op.getNumDpsInputs()))) {
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    if (llvm::none_of(maps[number].getResults(), hasFloorDivision))
      continue;
    auto builder = OpBuilder::atBlockBegin(op.getBody());
    Location loc = op.getLoc();
    SmallVector<OpFoldResult> iteration;
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      iteration.push_back(
          create<linalg::IndexOp>(builder, loc, loop).getResult());
    SmallVector<Value> indices;
    for (unsigned dim : llvm::seq(maps[number].getNumResults()))
      indices.push_back(affine::makeComposedAffineApply(
          builder, loc, maps[number].getSubMap(dim), iteration));
    op.getBody()->getArgument(number).replaceAllUsesWith(
        create<tensor::ExtractOp>(builder, loc, op->getOperand(number),
                                  indices));
    op.getBody()->eraseArgument(number);
    op.getInputsMutable().erase(number);
    maps.erase(&maps[number]);
    op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  }
}

/// Upsampling may also stack a tensor on itself. Makes that a broadcast.
static void broadcastStackedTensor(tensor::ConcatOp concat) {
  RankedTensorType type = concat.getType();
  Value part = concat.getInputs().front();
  auto partType = cast<ShapedType>(part.getType());
  if (!llvm::all_equal(concat.getInputs()) || !type.hasStaticShape() ||
      !partType.hasStaticShape() || partType.getDimSize(concat.getDim()) != 1)
    return;
  OpBuilder builder(concat);
  AffineMap identity = builder.getMultiDimIdentityMap(type.getRank());
  SmallVector<AffineExpr> indices(identity.getResults());
  indices[concat.getDim()] = builder.getAffineConstantExpr(0);
  replaceWithElementwise(
      concat, part,
      AffineMap::get(type.getRank(), 0, indices, type.getContext()),
      [](OpBuilder &builder, Location loc, ValueRange elements) {
        create<linalg::YieldOp>(builder, loc, elements.front());
      });
}

/// A transposed convolution may be spelled as a plain one, whose input is
/// spread out over zeros by a strided insertion. Makes that an op that picks
/// elements.
static void pickSpreadElements(tensor::InsertSliceOp insert) {
  auto fill = insert.getDest().getDefiningOp<linalg::FillOp>();
  RankedTensorType type = insert.getType(), source = insert.getSourceType();
  if (!fill || !fill.output().getDefiningOp<tensor::EmptyOp>() ||
      fill.value().getType() != type.getElementType() ||
      insert->getNumOperands() != 2 || insert.hasUnitStride() ||
      !type.hasStaticShape() || source.getRank() != type.getRank() ||
      source.getNumElements() == 0 ||
      llvm::any_of(insert.getStaticStrides(), [](int64_t n) { return n < 1; }))
    return;

  auto buildBody = [&](OpBuilder &builder, Location loc, ValueRange) {
    auto getIndex = [&](int64_t value) -> Value {
      return create<arith::ConstantIndexOp>(builder, loc, value);
    };
    Value isHit =
        create<arith::ConstantOp>(builder, loc, builder.getBoolAttr(true));
    SmallVector<Value> indices;
    for (auto [dim, offset, size, stride] :
         llvm::enumerate(insert.getStaticOffsets(), source.getShape(),
                         insert.getStaticStrides())) {
      Value index = create<linalg::IndexOp>(builder, loc, dim);
      if (size != type.getDimSize(dim)) {
        // The nearest element at or before this one, or else the first.
        Value step = getIndex(stride);
        Value distance =
            create<arith::SubIOp>(builder, loc, index, getIndex(offset));
        index = create<arith::MaxSIOp>(builder, loc, distance, getIndex(0));
        index = create<arith::DivUIOp>(builder, loc, index, step);
        index = create<arith::MinSIOp>(builder, loc, index, getIndex(size - 1));
        Value isExact = create<arith::CmpIOp>(
            builder, loc, arith::CmpIPredicate::eq, distance,
            create<arith::MulIOp>(builder, loc, index, step));
        isHit = builder.createOrFold<arith::AndIOp>(loc, isExact, isHit);
      }
      indices.push_back(index);
    }
    Value element =
        create<tensor::ExtractOp>(builder, loc, insert.getSource(), indices);
    element =
        create<arith::SelectOp>(builder, loc, isHit, element, fill.value());
    create<linalg::YieldOp>(builder, loc, element);
  };
  replaceWithElementwise(insert, {}, {}, buildBody);
  if (fill->use_empty())
    fill.erase();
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
    getOperation().walk(pickRepeatedElements);
    getOperation().walk(broadcastStackedTensor);
    getOperation().walk(pickSpreadElements);
    // A result outside the arena takes no room, and its parts take none there.
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.getBody().hasOneBlock() &&
          (ioInArena || !hasUnseenCallers(function)))
        for (Value result : function.front().back().getOperands())
          copyIfConcatenation(result);
  }
};
} // namespace
