//===- LowerTosa.cpp - From TOSA to linalg on tensors ---------------------===//

#include "ArenaPlanner/Passes.h"
#include "Support/StockPasses.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENALOWERTOSA
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

static OpPassManager getTosaDecompositions() {
  return getStockPasses("func.func(tosa-optional-decompositions)");
}

static OpPassManager getTosaConversions() {
  OpPassManager passes(ModuleOp::getOperationName());
  passes.nest("func.func").addPass(createArenaCanonicalize());
  addStockPasses(passes,
                 "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
                 "tosa-to-arith{include-apply-rescale=true},tosa-to-tensor)");
  return passes;
}

namespace {
struct LowerTosaPass : arena::impl::ArenaLowerTosaBase<LowerTosaPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    getTosaDecompositions().getDependentDialects(registry);
    getTosaConversions().getDependentDialects(registry);
  }

  void runOnOperation() override {
    bool hasTosa = false, needsDecomposing = false;
    getOperation().walk([&](Operation *op) {
      hasTosa |= op->getName().getDialectNamespace() == "tosa";
      // The decompositions also rewrite convolutions that lower well as they
      // are.
      needsDecomposing |=
          op->getName().getStringRef() == "tosa.transpose_conv2d";
    });
    if ((needsDecomposing && failed(run(getTosaDecompositions()))) ||
        (hasTosa && failed(run(getTosaConversions()))))
      signalPassFailure();
  }

  LogicalResult run(OpPassManager passes) {
    return runPipeline(passes, getOperation());
  }
};
} // namespace
