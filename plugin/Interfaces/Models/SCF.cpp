//===- SCF.cpp - Structured control flow ----------------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "Interfaces/Models/ControlEdges.h"
#include "Interfaces/Models/ModelTable.h"
#include "Interfaces/Models/Workers.h"

using namespace mlir;
using namespace mlir::arena;

static SmallVector<Induction, 2> getInductionsOfLoop(Operation *op) {
  auto loop = cast<LoopLikeOpInterface>(op);
  SmallVector<Induction, 2> inductions;
  for (auto [variable, lower, upper, step] :
       llvm::zip_equal(*loop.getLoopInductionVars(), *loop.getLoopLowerBounds(),
                       *loop.getLoopUpperBounds(), *loop.getLoopSteps()))
    inductions.push_back({variable, lower, upper, step});
  return inductions;
}

namespace {
struct BranchModel : RegionModel<BranchModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Once;
  }
  SmallVector<ControlEdge, 4> getControlEdges(Operation *op) const {
    return getEdgesOfBranch<scf::YieldOp>(op);
  }
};

struct ForModel : RegionModel<ForModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Repeatedly;
  }
  SmallVector<ControlEdge, 4> getControlEdges(Operation *op) const {
    return getEdgesOfLoop(op);
  }
  SmallVector<Induction, 2> getInductions(Operation *op) const {
    return getInductionsOfLoop(op);
  }
};

struct WhileModel : RegionModel<WhileModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Repeatedly;
  }
  SmallVector<ControlEdge, 4> getControlEdges(Operation *op) const {
    auto loop = cast<scf::WhileOp>(op);
    unsigned numInits = op->getNumOperands(), numResults = op->getNumResults();
    return {{op, &loop.getBefore(), numInits},
            {loop.getYieldOp(), &loop.getBefore(), numInits},
            {loop.getConditionOp(), &loop.getAfter(), numResults},
            {loop.getConditionOp(), nullptr, numResults}};
  }
};

struct ParallelModel : RegionModel<ParallelModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Concurrently;
  }
  SmallVector<Induction, 2> getInductions(Operation *op) const {
    return getInductionsOfLoop(op);
  }
  /// A mapping gives each iteration a thread of its own.
  bool canLimitWorkers(Operation *op) const {
    return !op->hasAttr("mapping") &&
           (isa<scf::ParallelOp>(op) || op->getNumResults() == 0);
  }
  Value limitWorkers(Operation *op, OpBuilder &builder, unsigned count) const {
    return limitParallelLoop(op, getInductionsOfLoop(op), builder, count);
  }
};
} // namespace

void arena::addSCFModels(ModelTable &table) {
  table.add<BranchModel>({"scf.execute_region", "scf.if", "scf.index_switch"});
  table.add<ForModel>({"scf.for"});
  table.add<WhileModel>({"scf.while"});
  table.add<ParallelModel>({"scf.forall", "scf.parallel"});
}
