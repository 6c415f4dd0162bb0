//===- Affine.cpp - Affine control flow -----------------------------------===//
//
// The bounds of these loops are maps, which an `Induction` cannot hold, so
// `getLoopDimensions` reads them itself.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Models/ControlEdges.h"
#include "Interfaces/Models/ModelTable.h"
#include "Interfaces/Models/Workers.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace mlir::arena;

/// The dimension with the most iterations, where an unknown number is the most.
static unsigned findLongestDimension(affine::AffineParallelOp loop) {
  auto getTripCount = [&](unsigned dim) {
    AffineMap lower = loop.getLowerBoundMap(dim);
    AffineMap upper = loop.getUpperBoundMap(dim);
    if (!lower.isSingleConstant() || !upper.isSingleConstant())
      return UINT64_MAX;
    return (uint64_t(upper.getSingleConstantResult()) -
            lower.getSingleConstantResult()) /
           loop.getSteps()[dim];
  };
  auto counts = llvm::map_to_vector(llvm::seq(loop.getNumDims()), getTripCount);
  return llvm::max_element(counts) - counts.begin();
}

/// One dimension of `loop` as a loop of its own. With a `worker`, it has only
/// every `count`th iteration, from that one on.
static affine::AffineForOp createDimension(OpBuilder &builder,
                                           affine::AffineParallelOp loop,
                                           unsigned dim, Value worker,
                                           unsigned count) {
  AffineMap lower = loop.getLowerBoundMap(dim);
  SmallVector<Value> operands = loop.getLowerBoundsOperands();
  int64_t step = loop.getSteps()[dim];
  if (worker) {
    unsigned numDims = lower.getNumDims();
    operands.insert(operands.begin() + numDims, worker);
    auto starts =
        llvm::map_to_vector(lower.getResults(), [&](AffineExpr start) {
          return start + builder.getAffineDimExpr(numDims) * step;
        });
    lower = AffineMap::get(numDims + 1, lower.getNumSymbols(), starts,
                           builder.getContext());
    step *= count;
  }
  return create<affine::AffineForOp>(builder, loop.getLoc(), operands, lower,
                                     loop.getUpperBoundsOperands(),
                                     loop.getUpperBoundMap(dim), step);
}

namespace {
struct AffineIfModel : RegionModel<AffineIfModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Once;
  }
  SmallVector<ControlEdge, 4> getControlEdges(Operation *op) const {
    return getEdgesOfBranch<affine::AffineYieldOp>(op);
  }
};

struct AffineForModel : RegionModel<AffineForModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Repeatedly;
  }
  SmallVector<ControlEdge, 4> getControlEdges(Operation *op) const {
    return getEdgesOfLoop(op);
  }
};

struct AffineParallelModel : RegionModel<AffineParallelModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Concurrently;
  }
  bool canLimitWorkers(Operation *op) const {
    auto loop = cast<affine::AffineParallelOp>(op);
    // A worker's longer step must not wrap an index of 32 bits.
    auto leavesRoom = [](AffineExpr end) {
      auto constant = dyn_cast<AffineConstantExpr>(end);
      return !constant || llvm::isInt<31>(constant.getValue());
    };
    return op->getNumResults() == 0 && loop.getNumDims() != 0 &&
           !hasAlloca(op) && llvm::all_of(loop.getSteps(), llvm::isInt<16>) &&
           llvm::all_of(loop.getUpperBoundsMap().getResults(), leavesRoom);
  }

  /// The body needs affine variables, so each dimension stays a loop, and the
  /// workers take turns in one of them.
  Value limitWorkers(Operation *op, OpBuilder &builder, unsigned count) const {
    auto loop = cast<affine::AffineParallelOp>(op);
    auto workers = create<affine::AffineParallelOp>(
        builder, op->getLoc(), TypeRange(), ArrayRef<arith::AtomicRMWKind>(),
        ArrayRef<int64_t>(count));
    workers->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    Value worker = workers.getIVs().front();
    unsigned shared = findLongestDimension(loop);
    builder.setInsertionPointToStart(workers.getBody());
    for (auto [dim, variable] : llvm::enumerate(loop.getIVs())) {
      affine::AffineForOp inner = createDimension(
          builder, loop, dim, dim == shared ? worker : Value(), count);
      variable.replaceAllUsesWith(inner.getInductionVar());
      builder.setInsertionPointToStart(inner.getBody());
    }
    Block *body = loop.getBody();
    builder.getBlock()->getOperations().splice(
        builder.getInsertionPoint(), body->getOperations(), body->begin(),
        body->getTerminator()->getIterator());
    op->erase();
    return worker;
  }
};
} // namespace

void arena::addAffineModels(ModelTable &table) {
  table.add<AffineIfModel>({"affine.if"});
  table.add<AffineForModel>({"affine.for"});
  table.add<AffineParallelModel>({"affine.parallel"});
}
