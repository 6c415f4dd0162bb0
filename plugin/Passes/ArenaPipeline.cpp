//===- ArenaPipeline.cpp - From tensors to planned memrefs ----------------===//
//
// MLIR's own passes are named as text: their C++ constructors and option
// structs differ in every release, and their names do not.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Steps.h"
#include "Passes/Options.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAPIPELINE
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

static constexpr StringLiteral kFuseElementwise =
    "convert-elementwise-to-linalg,canonicalize,linalg-fuse-elementwise-ops,"
    "canonicalize";
static constexpr StringLiteral kBufferize =
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map "
    "allow-return-allocs-from-loops}";
/// After `cse`, the copy that ends an in-place update is from a view to itself.
static constexpr StringLiteral kCleanUp = "canonicalize,cse,canonicalize";
static constexpr StringLiteral kDeallocate = "buffer-deallocation-pipeline";

/// Tells the deallocation pipeline that the program frees a buffer itself.
static constexpr StringLiteral kManual =
    bufferization::BufferizationDialect::kManualDeallocation;

static bool hasOp(Operation *root, function_ref<bool(Operation *)> matches) {
  return root
      ->walk([&](Operation *op) {
        return matches(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool usesTensors(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) ||
         (function &&
          llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<TensorType>));
}

/// A strided `memref.copy` needs MLIR's runtime library, and EmitC has no copy.
static void lowerCopiesToLinalg(ModuleOp module) {
  module.walk([](memref::CopyOp copy) {
    auto type = dyn_cast<MemRefType>(copy.getSource().getType());
    if (!type || !isa<MemRefType>(copy.getTarget().getType()))
      return;
    OpBuilder builder(copy);
    create<linalg::CopyOp>(builder, copy.getLoc(), ValueRange(copy.getSource()),
                           ValueRange(copy.getTarget()));
    copy.erase();
  });
}

static void restore(ModuleOp module, OwningOpRef<ModuleOp> saved) {
  module.getBodyRegion().takeBody(saved->getBodyRegion());
  module->setAttrs(saved.get()->getAttrDictionary());
}

/// Lower is better: what stays on the heap, then the bytes of all arenas.
static std::pair<size_t, uint64_t> getCost(const Plan &plan) {
  uint64_t bytes = 0;
  for (const Arena &arena : plan.arenas)
    bytes = llvm::SaturatingAdd(bytes, arena.size);
  return {plan.skipped.size(), bytes};
}

namespace {
/// What one way of bufferizing leads to.
struct Trial {
  Plan plan;
  bool returnsBuffers;
};

class ArenaPipelinePass
    : public arena::impl::ArenaPipelineBase<ArenaPipelinePass> {
public:
  using ArenaPipelineBase::ArenaPipelineBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes(ModuleOp::getOperationName());
    // A pass that the host lacks is reported when it is needed.
    for (StringRef text : {kFuseElementwise, kBufferize, kDeallocate})
      (void)parsePassPipeline(text, passes, llvm::nulls());
    passes.addPass(createArenaLowerTosa());
    passes.addPass(createArenaShrink());
    passes.addPass(createArenaPlan());
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(parseOptions(getPlanOptions(), module)))
      return signalPassFailure();
    OwningOpRef<ModuleOp> original = module.clone();
    if ((!hasOp(module, usesTensors) || succeeded(lowerToBuffers())) &&
        succeeded(runPass(createArenaPlan(getPlanOptions()))))
      return;
    restore(module, std::move(original));
    signalPassFailure();
  }

private:
  LogicalResult lowerToBuffers();
  LogicalResult lowerToLinalg();
  LogicalResult bufferize();
  FailureOr<Trial> bufferizeAndPlan();
  FailureOr<Trial> shrinkIfSmaller();
  LogicalResult freeWhatStaysOnHeap(const Trial &trial,
                                    std::optional<Location> returnsMemRefs);
  ArenaPlanOptions getPlanOptions() const { return ARENA_PLAN_OPTIONS_OF_PASS; }

  LogicalResult runPass(std::unique_ptr<Pass> pass) {
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(std::move(pass));
    return runPipeline(passes, getOperation());
  }

  LogicalResult runPasses(StringRef text) {
    OpPassManager passes(ModuleOp::getOperationName());
    if (failed(parsePassPipeline(text, passes, llvm::nulls())))
      return emitError(getOperation().getLoc())
             << "arena-pipeline needs passes that this tool lacks: " << text;
    return runPipeline(passes, getOperation());
  }
};
} // namespace

LogicalResult ArenaPipelinePass::lowerToBuffers() {
  ModuleOp module = getOperation();
  std::optional<Location> returnsMemRefs;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (llvm::any_of(function.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
      returnsMemRefs = function.getLoc();

  if (failed(lowerToLinalg()))
    return failure();
  FailureOr<Trial> trial = shrink ? shrinkIfSmaller() : bufferizeAndPlan();
  if (failed(trial) || failed(freeWhatStaysOnHeap(*trial, returnsMemRefs)))
    return failure();
  module.walk([](Operation *op) { op->removeAttr(kManual); });
  lowerCopiesToLinalg(module);
  return success();
}

LogicalResult ArenaPipelinePass::lowerToLinalg() {
  if (failed(runPass(createArenaLowerTosa())))
    return failure();
  exposeWeightTransposes(getOperation());
  return runPasses(kFuseElementwise);
}

LogicalResult ArenaPipelinePass::bufferize() {
  ModuleOp module = getOperation();
  DenseSet<StringAttr> ownGlobals;
  module.walk([&](Operation *op) {
    if (auto global = dyn_cast<memref::GlobalOp>(op))
      ownGlobals.insert(global.getSymNameAttr());
    else if (isa<memref::AllocOp, memref::DeallocOp, memref::ReallocOp>(op))
      op->setAttr(kManual, UnitAttr::get(&getContext()));
  });
  if (failed(runPasses(kBufferize)))
    return failure();

  // Bufferization aligns everything to 64 bytes, which no tensor asked for.
  module.walk([&](Operation *op) {
    auto global = dyn_cast<memref::GlobalOp>(op);
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (global && !ownGlobals.contains(global.getSymNameAttr()))
      global.removeAlignmentAttr();
    else if (alloc && !alloc->hasAttr(kManual))
      alloc.removeAlignmentAttr();
  });
  return runPasses(kCleanUp);
}

FailureOr<Trial> ArenaPipelinePass::bufferizeAndPlan() {
  ModuleOp module = getOperation();
  keepAccumulatorsInRegisters(module);
  if (!kHostBufferizesConcat)
    decomposeConcatenations(module);
  TensorResults results = findTensorResults(module);
  if (failed(bufferize()))
    return failure();
  copySharedResults(module, results);
  bool returnsBuffers = convertToOutParameters(module, results, ioInArena);
  if (failed(runPasses(kCleanUp)))
    return failure();

  ArenaPlanOptions options = getPlanOptions();
  options.budget = options.tiers = "";
  options.requireNoHeap = false;
  FailureOr<Plan> plan = computePlan(module, options);
  if (failed(plan))
    return failure();
  return Trial{std::move(*plan), returnsBuffers};
}

/// Shrinking goes by a prediction for each block, which can be wrong.
FailureOr<Trial> ArenaPipelinePass::shrinkIfSmaller() {
  ModuleOp module = getOperation();
  OwningOpRef<ModuleOp> tensors = module.clone();
  FailureOr<Trial> whole = bufferizeAndPlan();
  if (failed(whole))
    return failure();
  OwningOpRef<ModuleOp> wholeBuffers = module.clone();
  restore(module, std::move(tensors));
  if (failed(runPass(createArenaShrink({ioInArena}))))
    return failure();
  FailureOr<Trial> shrunk = bufferizeAndPlan();
  if (failed(shrunk) || getCost(shrunk->plan) < getCost(whole->plan))
    return shrunk;
  restore(module, std::move(wholeBuffers));
  return whole;
}

/// Deallocation adds clones and run-time ownership flags, so it runs only where
/// the heap is needed.
LogicalResult
ArenaPipelinePass::freeWhatStaysOnHeap(const Trial &trial,
                                       std::optional<Location> returnsMemRefs) {
  if (!trial.returnsBuffers && (trial.plan.skipped.empty() || requireNoHeap))
    return success();
  // It would hand the caller a clone in place of the memref.
  if (returnsMemRefs)
    return emitError(*returnsMemRefs)
           << "arena-pipeline cannot free the buffers that stay on the heap, "
              "because this function returns a memref whose owner is unknown; "
              "bufferize and deallocate first, then run arena-plan";
  return runPasses(kDeallocate);
}
