//===- ArenaPipeline.cpp - From tensors to planned memrefs ----------------===//
//
// A list of passes. It is a pass itself so that an error can put back the
// program as it was.
//
//===----------------------------------------------------------------------===//

#include "Passes/Options.h"
#include "Support/Nested.h"
#include "Support/StockPasses.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAPIPELINE
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// After `cse`, the copy that ends an in-place update is from a view to itself.
static void addCleanUp(OpPassManager &passes) {
  passes.addPass(createArenaCanonicalize());
  addStockPasses(passes, "cse");
  passes.addPass(createArenaCanonicalize());
}

static void addStepsToMemRefs(OpPassManager &passes,
                              const ArenaPlanOptions &options, bool shrink) {
  passes.addPass(createArenaCheckTensors());
  passes.addPass(createArenaLowerGlobals());
  passes.addPass(createArenaMarkOwnership());
  passes.addPass(createArenaLowerTosa());
  passes.addPass(createArenaFuse());
  passes.addPass(createArenaCanonicalize());
  passes.addPass(createArenaFoldConstants());
  if (shrink) {
    passes.addPass(createArenaExposeRows({options.ioInArena}));
    bool overlap = options.overlap && options.addressing != "offsets";
    passes.addPass(createArenaReorder(
        {options.ioInArena, overlap, /*nestsReductions=*/true}));
    passes.addPass(createArenaShrink(
        {options.ioInArena, overlap, /*nestsReductions=*/true}));
  }
  passes.addPass(createArenaNestReductions());
  passes.addPass(createArenaBufferize());
  addCleanUp(passes);
  passes.addPass(createArenaCopySharedResults());
  passes.addPass(createArenaDeliverResults({options.ioInArena}));
  addCleanUp(passes);
  passes.addPass(createArenaElideCopies({options.ioInArena}));
  passes.addPass(createArenaDeallocate(
      {options.arenaMode, options.alignment, options.addressing,
       options.requireNoHeap, options.ioInArena, options.workers,
       options.trustEffects, hasTail(options) ? "true" : "false"}));
  passes.addPass(createArenaLowerCopies());
}

static bool usesTensors(ModuleOp module) {
  auto hasTensor = [](TypeRange types) {
    return llvm::any_of(types, llvm::IsaPred<TensorType>);
  };
  return anyNested(module, [&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    return hasTensor(op->getResultTypes()) ||
           (function && hasTensor(function.getArgumentTypes()));
  });
}

namespace {
struct ArenaPipelinePass : arena::impl::ArenaPipelineBase<ArenaPipelinePass> {
  using Base::Base;

  OpPassManager getPasses(bool fromTensors) const {
    ArenaPlanOptions options = ARENA_PLAN_OPTIONS_OF_PASS;
    OpPassManager passes(ModuleOp::getOperationName());
    if (fromTensors)
      addStepsToMemRefs(passes, options, shrink);
    passes.addPass(createArenaPlan(options));
    if (!targetFeatures.empty())
      passes.addPass(createArenaSelectKernels({targetFeatures}));
    return passes;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getPasses(/*fromTensors=*/true).getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(parseOptions(ARENA_PLAN_OPTIONS_OF_PASS, module)))
      return signalPassFailure();
    OwningOpRef<ModuleOp> original = module.clone();
    OpPassManager passes = getPasses(usesTensors(module));
    if (succeeded(runPipeline(passes, module)))
      return;
    module.getBodyRegion().takeBody(original->getBodyRegion());
    module->setAttrs(original.get()->getAttrDictionary());
    signalPassFailure();
  }
};
} // namespace
