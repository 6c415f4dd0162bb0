//===- LowerCopies.cpp - From memref.copy to linalg.copy ------------------===//

#include "ArenaPlanner/Passes.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENALOWERCOPIES
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

namespace {
struct LowerCopiesPass : arena::impl::ArenaLowerCopiesBase<LowerCopiesPass> {
  void runOnOperation() override {
    getOperation()->walk([](memref::CopyOp copy) {
      if (!llvm::all_of(copy->getOperandTypes(), llvm::IsaPred<MemRefType>))
        return;
      OpBuilder builder(copy);
      create<linalg::CopyOp>(builder, copy.getLoc(),
                             ValueRange(copy.getSource()),
                             ValueRange(copy.getTarget()));
      copy.erase();
    });
  }
};
} // namespace
