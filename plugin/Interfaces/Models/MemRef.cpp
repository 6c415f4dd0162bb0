//===- MemRef.cpp - Allocations, frees and DMA ----------------------------===//
//
// The memref dialect, with the ops of `bufferization` and `affine` that do the
// same things.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "Interfaces/Models/ControlEdges.h"
#include "Interfaces/Models/ModelTable.h"
#include "Support/Compat.h"
#include "Support/Footprint.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::arena;

/// Copies as much of the one-dimensional `from` as fits in `to`.
static void copyPrefix(OpBuilder &builder, Location loc, Value from, Value to) {
  if (cast<MemRefType>(from.getType()).getDimSize(0) == 0 ||
      cast<MemRefType>(to.getType()).getDimSize(0) == 0)
    return;
  Value length = builder.createOrFold<arith::MinUIOp>(
      loc, builder.createOrFold<memref::DimOp>(loc, from, 0),
      builder.createOrFold<memref::DimOp>(loc, to, 0));
  OpFoldResult size = getAsOpFoldResult(length);
  OpFoldResult zero = builder.getIndexAttr(0), one = builder.getIndexAttr(1);
  auto getPrefix = [&](Value buffer) -> Value {
    return create<memref::SubViewOp>(builder, loc, buffer, ArrayRef(zero),
                                     ArrayRef(size), ArrayRef(one));
  };
  create<memref::CopyOp>(builder, loc, getPrefix(from), getPrefix(to));
}

namespace {
struct AllocModel : AllocationModel<AllocModel> {
  SlotNeeds getSlotNeeds(Operation *op) const {
    auto alloc = cast<memref::AllocOp>(op);
    SlotNeeds needs{readAlignment(alloc.getAlignmentAttr())};
    llvm::append_range(needs.dynamicSizes, alloc.getDynamicSizes());
    return needs;
  }
};

struct ReallocModel : AllocationModel<ReallocModel> {
  SlotNeeds getSlotNeeds(Operation *op) const {
    SlotNeeds needs{readAlignment(op->getAttr("alignment"))};
    needs.isInitialized = true;
    llvm::append_range(needs.dynamicSizes, op->getOperands().drop_front());
    return needs;
  }
  Value materializeSlot(Operation *op, OpBuilder &builder, Value slice) const {
    copyPrefix(builder, op->getLoc(), op->getOperand(0), slice);
    return slice;
  }
};

struct CloneModel : AllocationModel<CloneModel> {
  SlotNeeds getSlotNeeds(Operation *op) const {
    SlotNeeds needs{readAlignment(op->getAttr("alignment"))};
    needs.isInitialized = true;
    return needs;
  }
  Value materializeSlot(Operation *op, OpBuilder &builder, Value slice) const {
    create<memref::CopyOp>(builder, op->getLoc(), op->getOperand(0), slice);
    return slice;
  }
};

struct DeallocModel : BufferUseModel<DeallocModel> {
  BufferUse getBufferUse(Operation *, OpOperand &) const {
    return BufferUse::freed();
  }
};

struct DmaStartModel : BufferUseModel<DmaStartModel> {
  BufferUse getBufferUse(Operation *op, OpOperand &) const {
    Value tag = *llvm::find_if(llvm::reverse(op->getOperands()), isBuffer);
    return BufferUse::heldUntil(tag);
  }
};

struct DmaWaitModel : BufferUseModel<DmaWaitModel> {
  BufferUse getBufferUse(Operation *, OpOperand &) const {
    return BufferUse::borrowed();
  }
  bool awaitsToken(Operation *, OpOperand &operand) const {
    return operand.getOperandNumber() == 0;
  }
};

struct AllocaScopeModel : RegionModel<AllocaScopeModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Once;
  }
  SmallVector<ControlEdge, 4> getControlEdges(Operation *op) const {
    return getEdgesOfBranch<memref::AllocaScopeReturnOp>(op);
  }
};
} // namespace

void arena::addMemRefModels(ModelTable &table) {
  table.add<AllocModel>({"memref.alloc"});
  table.add<ReallocModel>({"memref.realloc"});
  table.add<CloneModel>({"bufferization.clone"});
  table.add<DeallocModel>({"memref.dealloc"});
  table.add<DmaStartModel>({"affine.dma_start", "memref.dma_start"});
  table.add<DmaWaitModel>({"affine.dma_wait", "memref.dma_wait"});
  table.add<AllocaScopeModel>({"memref.alloca_scope"});
}
