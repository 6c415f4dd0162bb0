//===- StockPasses.cpp - Running MLIR's own passes ------------------------===//

#include "Support/StockPasses.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace {
/// Puts the error off until the passes are needed, and have a location.
struct MissingPasses : PassWrapper<MissingPasses, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MissingPasses)

  explicit MissingPasses(StringRef text) : text(text) {}

  void runOnOperation() override {
    emitError(getOperation()->getLoc())
        << "ArenaPlanner needs passes that this tool lacks: " << text;
    signalPassFailure();
  }

  std::string text;
};
} // namespace

void arena::addStockPasses(OpPassManager &passes, StringRef text) {
  if (failed(parsePassPipeline(text, passes, llvm::nulls())))
    passes.addPass(std::make_unique<MissingPasses>(text));
}

OpPassManager arena::getStockPasses(StringRef text) {
  OpPassManager passes(ModuleOp::getOperationName());
  addStockPasses(passes, text);
  return passes;
}
