//===- ArenaShrink.cpp - Lowers the peak of a program on tensors ----------===//
//
// Each block is handled by itself, inner ones first:
//
//   Profile     predicts the bytes live at each op, and how ops read rows.
//   Partition   cuts the block into streams that give the least peak.
//   emitStream  replaces each of them with a loop.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Shrink/Partition.h"
#include "Shrink/Rematerialize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/DepthFirstIterator.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENASHRINK
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

/// Makes `input` the destination of its op. Bufferization checks that nothing
/// reads it later, and would copy it otherwise.
static void overwriteInput(OpOperand &input) {
  OpOperand &init = input.getOwner()->getOpOperands().back();
  auto empty = init.get().getDefiningOp<tensor::EmptyOp>();
  init.set(input.get());
  if (empty && empty->use_empty())
    empty->erase();
}

/// TOSA's lowering gives the amounts as operands, and nothing else folds them.
static void makeAmountsStatic(tensor::PadOp pad) {
  auto low = getConstantIntValues(pad.getMixedLowPad());
  auto high = getConstantIntValues(pad.getMixedHighPad());
  if (!low || !high || !pad.getSourceType().hasStaticShape() ||
      tensor::PadOp::inferResultType(pad.getSourceType(), *low, *high) !=
          pad.getResultType())
    return;
  pad.setStaticLow(*low);
  pad.setStaticHigh(*high);
  pad.getLowMutable().clear();
  pad.getHighMutable().clear();
}

/// Appends, inner ones first, the blocks whose ops run in order and may be
/// joined by new ones. In any other, values may be defined in a cycle.
static void collectOrdinaryBlocks(Operation *op,
                                  SmallVectorImpl<Block *> &blocks) {
  for (Region &region : op->getRegions()) {
    bool isOrdered = mayHaveSSADominance(region);
    if (region.empty() || (!isOrdered && !op->hasTrait<OpTrait::SymbolTable>()))
      continue;
    for (Block *block : llvm::depth_first(&region.front())) {
      for (Operation &nested : *block)
        collectOrdinaryBlocks(&nested, blocks);
      if (isOrdered && isa<FunctionOpInterface, RegionBranchOpInterface>(op))
        blocks.push_back(block);
    }
  }
}

namespace {
struct ArenaShrinkPass : arena::impl::ArenaShrinkBase<ArenaShrinkPass> {
  using ArenaShrinkBase::ArenaShrinkBase;

  void runOnOperation() override {
    getOperation()->walk(makeAmountsStatic);
    SmallVector<Block *> blocks;
    collectOrdinaryBlocks(getOperation(), blocks);
    for (Block *block : blocks)
      rematerializeCheapTensors(*block);

    DenseMap<Operation *, int64_t> innerPeaks;
    for (Block *block : blocks) {
      Profile profile(*block, innerPeaks,
                      {ioInArena, overlap, nestsReductions});
      Partition partition = partitionBlock(profile);
      int64_t &peak = innerPeaks[block->getParentOp()];
      peak = std::max(peak, partition.peak);

      // Front to back, so that a later stream reads an earlier one's results.
      for (const Stream &stream : llvm::reverse(partition.streams))
        emitStream(stream);
      for (OpOperand *input : partition.overwritten)
        overwriteInput(*input);
    }
  }
};
} // namespace
