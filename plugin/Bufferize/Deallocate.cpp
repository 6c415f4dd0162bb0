//===- Deallocate.cpp - Frees what the arena cannot hold ------------------===//
//
// Deallocation adds clones and run-time ownership flags, so it runs only if a
// trial plan leaves something on the heap. It leaves alone the buffers that the
// program allocates itself.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Marks.h"
#include "Support/Linkage.h"
#include "Support/StockPasses.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENADEALLOCATE
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// `buffer-deallocation-pipeline`, without its `canonicalize`, and without the
/// expansion of reallocs, which forgets that they are the program's own.
static OpPassManager getDeallocation() {
  OpPassManager passes = getStockPasses("ownership-based-buffer-deallocation");
  passes.addPass(createArenaCanonicalize());
  addStockPasses(passes, "buffer-deallocation-simplification,"
                         "bufferization-lower-deallocations,cse");
  passes.addPass(createArenaCanonicalize());
  return passes;
}

namespace {
struct DeallocatePass : arena::impl::ArenaDeallocateBase<DeallocatePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getDeallocation().getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(deallocateIfNeeded()))
      return signalPassFailure();
    getOperation().walk([](Operation *op) { op->removeAttr(kManualMark); });
  }

  FailureOr<bool> leavesBuffersOnHeap();
  LogicalResult deallocateIfNeeded();
};
} // namespace

FailureOr<bool> DeallocatePass::leavesBuffersOnHeap() {
  ArenaPlanOptions options;
  options.arenaMode = arenaMode;
  options.alignment = alignment;
  options.addressing = addressing;
  options.ioInArena = ioInArena;
  options.workers = workers;
  options.trustEffects = trustEffects;
  options.tail = tail;
  options.algorithm = "skyline";
  FailureOr<Plan> plan = computePlan(getOperation(), options);
  if (failed(plan))
    return failure();
  return !plan->skipped.empty();
}

LogicalResult DeallocatePass::deallocateIfNeeded() {
  // Whether a tensor enters or leaves the module in a buffer to be freed.
  bool handsOverBuffers = false;
  func::FuncOp returnsMemRef;
  auto tensorMark = StringAttr::get(&getContext(), kTensorResultMark);
  for (auto function : getOperation().getOps<func::FuncOp>()) {
    for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
      if (function.removeResultAttr(index, tensorMark))
        handsOverBuffers |= function.isExternal() || hasUnseenCallers(function);
      else if (isa<BaseMemRefType>(type))
        returnsMemRef = function;
    }
  }

  if (!handsOverBuffers) {
    // With require-no-heap, planning has the better error.
    if (returnsMemRef && requireNoHeap)
      return success();
    FailureOr<bool> needsHeap = leavesBuffersOnHeap();
    if (failed(needsHeap) || !*needsHeap)
      return needsHeap;
  }
  // Deallocation would hand the caller a clone in place of the memref.
  if (returnsMemRef)
    return emitError(returnsMemRef.getLoc())
           << "arena-pipeline cannot free the buffers that stay on the heap, "
              "because this function returns a memref whose owner is unknown; "
              "bufferize and deallocate first, then run arena-plan";
  OpPassManager passes = getDeallocation();
  return runPipeline(passes, getOperation());
}
