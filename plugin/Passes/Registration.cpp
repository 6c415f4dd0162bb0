//===- Registration.cpp - Makes the passes known to the host --------------===//

#include "ArenaPlanner/Passes.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

constexpr StringLiteral kToLLVMName = "arena-to-llvm";

namespace {
struct ToLLVMOptions : PassPipelineOptions<ToLLVMOptions> {
  Option<unsigned> indexBitwidth{
      *this, "index-bitwidth",
      llvm::cl::desc("A narrower index than the data layout's")};
  Option<bool> barePointers{*this, "bare-pointers",
                            llvm::cl::desc("Pass each memref as a pointer")};
};
} // namespace

/// MLIR aborts when a pass takes the name of another pass, and silently
/// ignores it when the other is a pipeline.
static bool isFree(StringRef name) {
  return !PassInfo::lookup(name) && !PassPipelineInfo::lookup(name);
}

static void registerIfFree(const PassAllocatorFunction &create) {
  if (isFree(create()->getArgument()))
    registerPass(create);
}

void arena::registerArenaPlannerPasses() {
  registerIfFree([] { return createArenaPlan(); });
  registerIfFree([] { return createArenaAnalyze(); });
  registerIfFree([] { return createArenaShrink(); });
  registerIfFree([] { return createArenaPipeline(); });
  registerIfFree([] { return createStaticMemoryPlannerAnalysis(); });
  registerIfFree(createArenaOutline);
  registerIfFree([] { return createArenaSelectKernels(); });
  registerIfFree(createArenaInstrument);
  registerIfFree([] { return createArenaConvertToLLVM(); });
  if (isFree(kToLLVMName))
    PassPipelineRegistration<ToLLVMOptions>(
        kToLLVMName, "Lower planned memrefs to the LLVM dialect",
        [](OpPassManager &passes, const ToLLVMOptions &options) {
          buildArenaToLLVMPipeline(
              passes, {options.indexBitwidth, options.barePointers});
        });

  registerIfFree(createArenaCheckTensors);
  registerIfFree(createArenaLowerGlobals);
  registerIfFree(createArenaMarkOwnership);
  registerIfFree(createArenaLowerTosa);
  registerIfFree(createArenaFuse);
  registerIfFree(createArenaCanonicalize);
  registerIfFree(createArenaFoldConstants);
  registerIfFree([] { return createArenaExposeRows(); });
  registerIfFree([] { return createArenaReorder(); });
  registerIfFree(createArenaNestReductions);
  registerIfFree(createArenaBufferize);
  registerIfFree(createArenaCopySharedResults);
  registerIfFree([] { return createArenaDeliverResults(); });
  registerIfFree([] { return createArenaElideCopies(); });
  registerIfFree([] { return createArenaDeallocate(); });
  registerIfFree(createArenaLowerCopies);
}
