//===- LowerGlobals.cpp - From ml_program's globals to memref's -----------===//
//
// MLIR's bufferization of a store does not count as a read of the tensor, which
// an earlier op may then overwrite. Ops are known by name, since a host need
// not have the dialect.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Marks.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENALOWERGLOBALS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// Null, and nothing changes, unless `op` is a global tensor with a value.
static memref::GlobalOp lowerGlobal(Operation *op) {
  auto value = op->getAttrOfType<ElementsAttr>("value");
  if (op->getName().getStringRef() != "ml_program.global" || !value ||
      !isa<RankedTensorType>(value.getType()) ||
      op->getAttrOfType<TypeAttr>("type").getValue() != value.getType() ||
      !BaseMemRefType::isValidElementType(value.getElementType()))
    return nullptr;
  OpBuilder builder(op);
  auto global = create<memref::GlobalOp>(
      builder, op->getLoc(), SymbolTable::getSymbolName(op).getValue(),
      op->getAttrOfType<StringAttr>(SymbolTable::getVisibilityAttrName()),
      MemRefType::get(value.getShapedType().getShape(), value.getElementType()),
      value, /*constant=*/!op->hasAttr("is_mutable"),
      /*alignment=*/IntegerAttr());
  op->erase();
  return global;
}

static void lowerAccess(Operation *op, memref::GlobalOp global) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  Value buffer = create<memref::GetGlobalOp>(builder, loc, global.getType(),
                                             global.getSymName());
  if (op->getNumResults() == 0) {
    create<bufferization::MaterializeInDestinationOp>(builder, loc, Type(),
                                                      op->getOperand(0), buffer)
        .setWritable(true);
  } else {
    auto load = create<bufferization::ToTensorOp>(
        builder, loc, op->getResult(0).getType(), buffer, /*restrict=*/true,
        /*writable=*/false);
    load->setAttr(kSnapshotMark, builder.getUnitAttr());
    op->replaceAllUsesWith(load);
  }
  op->erase();
}

namespace {
struct LowerGlobalsPass : arena::impl::ArenaLowerGlobalsBase<LowerGlobalsPass> {
  void runOnOperation() override {
    DenseMap<StringAttr, memref::GlobalOp> globals;
    for (Operation &op : llvm::make_early_inc_range(getOperation().getOps()))
      if (memref::GlobalOp global = lowerGlobal(&op))
        globals[global.getSymNameAttr()] = global;
    getOperation().walk([&](Operation *op) {
      if (!llvm::is_contained<StringRef>({"ml_program.global_load",
                                          "ml_program.global_load_const",
                                          "ml_program.global_store"},
                                         op->getName().getStringRef()))
        return;
      auto name = op->getAttrOfType<SymbolRefAttr>("global");
      if (memref::GlobalOp global = globals.lookup(name.getRootReference()))
        lowerAccess(op, global);
    });
  }
};
} // namespace
