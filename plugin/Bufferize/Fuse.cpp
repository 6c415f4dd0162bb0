//===- Fuse.cpp - Fuses elementwise ops -----------------------------------===//
//
// The rewrites are MLIR's. Its own pass applies them to any op with one user,
// and so repeats work and side effects, and forgets destinations. Here an op
// moves into its user only if that changes nothing but the memory needed.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Canonicalize.h"
#include "Support/Compat.h"
#include "Support/Nested.h"
#include "Support/StockPasses.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAFUSE
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// Each fusion copies both bodies, so a longer chain takes quadratic time.
constexpr size_t kMaxFusedBodySize = 512;
/// How many ops are inspected between an op and its user.
constexpr unsigned kMaxFusionDistance = 256;

constexpr StringLiteral kElementwiseToLinalg = "convert-elementwise-to-linalg";

//===----------------------------------------------------------------------===//
// What may be fused
//===----------------------------------------------------------------------===//

/// Whether `op` may be replaced by one that puts its result elsewhere.
static bool isReplaceable(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return hasPureBody(op) &&
         (!linalgOp || llvm::all_of(linalgOp.getDpsInits(), [](Value init) {
           return isTensor(init) && findHome(init) == Home::Temporary;
         }));
}

/// Whether `op` may overwrite the buffer behind an operand of `reader`.
static bool mayOverwriteOperand(Operation *op, Operation *reader) {
  if (isa<cf::AssertOp>(op))
    return false;
  if (!isMemoryEffectFree(op) || !hasPureBody(op))
    return true;
  auto isOperand = [&](Value destination) {
    return destination &&
           llvm::any_of(reader->getOperands(),
                        [&](Value operand) {
                          return getViewedTensor(operand) ==
                                 getViewedTensor(destination);
                        }) &&
           findHome(destination) != Home::Temporary;
  };
  return anyNested(op, [&](Operation *nested) {
    return llvm::any_of(nested->getResults(), [&](OpResult result) {
      return isOperand(getDestination(result));
    });
  });
}

/// Whether `producer` can run where `consumer` is, no more often than before,
/// and without making bufferization copy what it reads.
static bool canSink(Operation *producer, Operation *consumer) {
  Operation *op = producer->getNextNode();
  for (unsigned step = 0; op && step != kMaxFusionDistance; ++step) {
    if (op == consumer)
      return true;
    if (mayOverwriteOperand(op, producer))
      return false;
    op = op->getNextNode();
  }
  return false;
}

/// Whether no two iterations read the same element of `input`.
static bool readsEachElementOnce(linalg::LinalgOp op, OpOperand &input) {
  ArrayRef<AffineExpr> indices = op.getMatchingIndexingMap(&input).getResults();
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    if (extent != 1 &&
        !llvm::is_contained(indices, getAffineDimExpr(loop, op.getContext())))
      return false;
  return true;
}

/// Whether `op` narrows the result of a reduction, and another reduction runs
/// by the end of `user`. The wide sums would have to be stored for that.
static bool wouldDelayNarrowing(linalg::GenericOp op, Operation *user) {
  auto getBits = [](Value value) {
    Type element = getElementTypeOrSelf(value);
    return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 0;
  };
  auto isWideSum = [&](Value input) {
    auto reduction = input.getDefiningOp<linalg::LinalgOp>();
    return reduction && reduction.getNumReductionLoops() != 0 &&
           getBits(input) > getBits(op.getResult(0));
  };
  return llvm::any_of(op.getInputs(), isWideSum) &&
         std::any_of(std::next(op->getIterator()),
                     std::next(user->getIterator()), [](Operation &between) {
                       auto other = dyn_cast<linalg::LinalgOp>(between);
                       return other && other.getNumReductionLoops() != 0;
                     });
}

static bool canFuse(OpOperand *input) {
  auto producer = input->get().getDefiningOp<linalg::GenericOp>();
  auto consumer = cast<linalg::GenericOp>(input->getOwner());
  if (!producer || producer->getNumResults() != 1 || !producer->hasOneUse() ||
      !isReplaceable(producer) ||
      keepsOldContents(*producer.getDpsInitOperand(0)) ||
      !consumer.hasPureTensorSemantics() || !hasPureBody(consumer))
    return false;
  // A transpose or a broadcast computes nothing, so it cannot do that twice.
  if (llvm::hasSingleElement(*producer.getBody()))
    return llvm::all_of(producer.getInputs(),
                        [](Value source) {
                          return !isTensor(source) ||
                                 matchPattern(source, m_Constant());
                        }) ||
           canSink(producer, consumer);
  return readsEachElementOnce(consumer, *input) &&
         producer.getBody()->getOperations().size() +
                 consumer.getBody()->getOperations().size() <=
             kMaxFusedBodySize &&
         canSink(producer, consumer) &&
         !wouldDelayNarrowing(producer, consumer);
}

/// Whether a reshape or a constant may be folded with the op on its other side.
static bool canFold(OpOperand *input) {
  Operation *producer = input->get().getDefiningOp();
  Operation *consumer = input->getOwner();
  return producer && producer->hasOneUse() && isReplaceable(producer) &&
         isReplaceable(consumer) &&
         (!isTensorView(consumer) || canSink(producer, consumer));
}

//===----------------------------------------------------------------------===//
// Preparing for it
//===----------------------------------------------------------------------===//

/// The conversion makes an operand the destination, which nobody asked for.
static void giveEmptyDestinations(linalg::GenericOp op) {
  OpBuilder builder(op);
  for (OpOperand &init : op.getDpsInitsMutable())
    if (!init.get().getDefiningOp<tensor::EmptyOp>())
      init.set(create<tensor::EmptyOp>(
          builder, op.getLoc(),
          tensor::getMixedSizes(builder, op.getLoc(), init.get()),
          getElementTypeOrSelf(init.get())));
}

/// Turns each transpose of weights, and the op that reads it, into a
/// `linalg.generic`. Fusion then makes that op read the weights where they are,
/// and not a copy in RAM.
static void exposeWeightTransposes(Operation *root) {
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

/// An op is fused only into its one user, so each user of a repeated scalar
/// gets an op of its own.
static void separateSplat(linalg::GenericOp splat) {
  auto isOneElement = [](Value input) {
    auto type = dyn_cast<ShapedType>(input.getType());
    return !type || (type.getRank() == 0 && matchPattern(input, m_Constant()));
  };
  if (splat->getNumResults() != 1 ||
      !llvm::all_of(splat.getInputs(), isOneElement) ||
      !llvm::hasSingleElement(*splat.getBody()) ||
      !splat.getOutputs().front().getDefiningOp<tensor::EmptyOp>())
    return;
  OpBuilder builder(splat);
  for (OpOperand &use : llvm::make_early_inc_range(splat->getUses()))
    if (auto user = dyn_cast<linalg::GenericOp>(use.getOwner());
        user && user.isDpsInput(&use) && !splat->hasOneUse())
      use.set(builder.clone(*splat)->getResult(0));
}

/// Lets an op that picks elements from a transpose, as a broadcast of dynamic
/// shape does, pick them from the transpose's input.
static void readThroughTranspose(linalg::TransposeOp transpose) {
  if (!transpose->hasOneUse() || !isReplaceable(transpose))
    return;
  auto extract = dyn_cast<tensor::ExtractOp>(*transpose->user_begin());
  auto reader =
      extract ? dyn_cast<linalg::GenericOp>(extract->getParentOp()) : nullptr;
  if (!reader || !hasPureBody(reader) || !canSink(transpose, reader) ||
      !llvm::all_of(reader.getOutputs(), [](Value init) {
        return init.getDefiningOp<tensor::EmptyOp>();
      }))
    return;
  SmallVector<Value> operands(extract->getNumOperands(), transpose.getInput());
  for (auto [dim, index] :
       llvm::zip_equal(transpose.getPermutation(), extract.getIndices()))
    operands[1 + dim] = index;
  extract->setOperands(operands);
  transpose.erase();
}

namespace {
struct FusePass : arena::impl::ArenaFuseBase<FusePass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getStockPasses(kElementwiseToLinalg).getDependentDialects(registry);
  }

  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    linalg::populateElementwiseOpsFusionPatterns(all, canFuse);
    linalg::populateFoldReshapeOpsByExpansionPatterns(all, canFold);
    linalg::populateConstantFoldLinalgOperations(all, canFold);
    affine::AffineApplyOp::getCanonicalizationPatterns(all, context);
    linalg::GenericOp::getCanonicalizationPatterns(all, context);
    tensor::ExpandShapeOp::getCanonicalizationPatterns(all, context);
    tensor::CollapseShapeOp::getCanonicalizationPatterns(all, context);
    context->getLoadedDialect<linalg::LinalgDialect>()
        ->getCanonicalizationPatterns(all);
    patterns = restrictPatterns(std::move(all));
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    DenseSet<Operation *> written;
    module.walk([&](linalg::GenericOp op) { written.insert(op); });
    OpPassManager conversion = getStockPasses(kElementwiseToLinalg);
    if (failed(runPipeline(conversion, module)))
      return signalPassFailure();
    module.walk([&](linalg::GenericOp op) {
      if (!written.contains(op))
        giveEmptyDestinations(op);
    });
    exposeWeightTransposes(module);

    OpPassManager cleanUp(ModuleOp::getOperationName());
    cleanUp.addPass(createArenaCanonicalize());
    if (failed(runPipeline(cleanUp, module)))
      return signalPassFailure();
    module.walk(separateSplat);
    module.walk(readThroughTranspose);
    applyTopDown<GreedyRewriteConfig>(module, patterns);
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
