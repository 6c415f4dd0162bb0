//===- Registration.cpp - Makes the passes known to the host --------------===//

#include "ArenaPlanner/Passes.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

/// MLIR aborts when a pass takes the name of another pass, and silently
/// ignores it when the other is a pipeline.
static void registerIfFree(const PassAllocatorFunction &create) {
  StringRef name = create()->getArgument();
  if (!PassInfo::lookup(name) && !PassPipelineInfo::lookup(name))
    registerPass(create);
}

void arena::registerArenaPlannerPasses() {
  registerIfFree([] { return createArenaPlan(); });
  registerIfFree([] { return createArenaAnalyze(); });
  registerIfFree([] { return createArenaShrink(); });
  registerIfFree([] { return createArenaPipeline(); });
  registerIfFree([] { return createStaticMemoryPlannerAnalysis(); });
  registerIfFree(createArenaOutline);
  registerIfFree(createArenaLowerTosa);
  registerIfFree(createArenaCanonicalize);
}
