//===- LowerCopies.cpp - From memref.copy to linalg.copy ------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Accesses.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENALOWERCOPIES
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// Whether two slices of one buffer are apart in some dimension.
static bool areApart(memref::SubViewOp a, memref::SubViewOp b) {
  if (!a || !b || a.getSource() != b.getSource() || !a.hasUnitStride() ||
      !b.hasUnitStride() || !a.getSourceType().getLayout().isIdentity())
    return false;
  Value whole = a.getSource();
  return !getIndexBox(a, whole).overlaps(getIndexBox(b, whole));
}

/// Bufferization moves a slice within a tensor by way of a temporary, even if
/// the two places are apart. Makes such a `second` copy read the slice itself.
static void bypassTemporary(memref::CopyOp second) {
  auto temporary = second.getSource().getDefiningOp<memref::AllocOp>();
  Operation *previous = second->getPrevNode();
  while (previous && isMemoryEffectFree(previous))
    previous = previous->getPrevNode();
  auto first = dyn_cast_if_present<memref::CopyOp>(previous);
  if (!temporary || !first || first.getTarget() != temporary ||
      !llvm::hasNItems(temporary->getUses(), 2) ||
      !areApart(first.getSource().getDefiningOp<memref::SubViewOp>(),
                second.getTarget().getDefiningOp<memref::SubViewOp>()))
    return;
  second.getSourceMutable().assign(first.getSource());
  first.erase();
  temporary.erase();
}

namespace {
struct LowerCopiesPass : arena::impl::ArenaLowerCopiesBase<LowerCopiesPass> {
  void runOnOperation() override {
    getOperation()->walk(bypassTemporary);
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
