//===- StaleUses.cpp - Tensors whose memory is overwritten ----------------===//
//
// Sweeps the block after a `to_tensor`. At each op that may overwrite the
// memref, the uses that are still to come turn stale.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/StaleUses.h"
#include "Analysis/Program/Uses.h"
#include "Interfaces/Aliasing.h"
#include "Support/Compat.h"
#include "Support/Linkage.h"
#include "Support/Nested.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

static bool mayWriteMemRef(OpOperand &use) {
  if (auto view = dyn_cast<bufferization::ToTensorOp>(use.getOwner()))
    return view.getWritable();
  Operation *user = use.getOwner();
  return isBuffer(use.get()) && !isa<func::CallOp>(user) &&
         (mayWrite(use) || isa<bufferization::DeallocOp>(user) ||
          hasEffect<MemoryEffects::Free>(user, use.get()));
}

StaleUseFinder::StaleUseFinder(const Program &program,
                               const Functions &functions,
                               const TensorAliases &aliases)
    : functions(functions), aliases(aliases), buffers(program) {
  auto mayWriteAny = [&](Operation *op) {
    return mayCallWriter(op) ||
           llvm::any_of(op->getOpOperands(), mayWriteMemRef);
  };
  for (func::FuncOp function : functions.getCalleesFirst())
    if (!mayBeReplaced(function) && !anyNested(function, mayWriteAny))
      harmless.insert(function);
}

bool StaleUseFinder::mayCallWriter(Operation *op) const {
  return isa<CallOpInterface>(op) &&
         !harmless.contains(functions.getCallee(op));
}

bool StaleUseFinder::isConstant(Value buffer) const {
  auto address = buffer.getDefiningOp<memref::GetGlobalOp>();
  return address && functions.getSymbols()
                        .lookup<memref::GlobalOp>(address.getName())
                        .getConstant();
}

bool StaleUseFinder::mayOverwrite(Operation *root, Value buffer) {
  return anyNested(root, [&](Operation *op) {
    return mayCallWriter(op) ||
           llvm::any_of(op->getOpOperands(), [&](OpOperand &use) {
             return mayWriteMemRef(use) &&
                    !buffers.areDistinct(use.get(), buffer);
           });
  });
}

/// The tensor that `op` stores in the whole of `buffer`, or null.
static Value getStored(Operation *op, Value buffer) {
  auto store = dyn_cast<bufferization::MaterializeInDestinationOp>(op);
  if (!store)
    return {};
  auto global = buffer.getDefiningOp<memref::GetGlobalOp>();
  auto target = store.getDest().getDefiningOp<memref::GetGlobalOp>();
  bool isSame = store.getDest() == buffer ||
                (global && target && global.getName() == target.getName());
  return isSame ? store.getSource() : Value();
}

/// Sweeps the block from `load` on, for as long as a use is still to come.
SmallVector<StaleUse> StaleUseFinder::find(bufferization::ToTensorOp load) {
  SmallVector<StaleUse> stale;
  Value buffer = load->getOperand(0);
  if (isConstant(buffer))
    return stale;
  Block *block = load->getBlock();
  // By the op of the block that contains them. Uses in other blocks count as
  // the terminator's.
  llvm::MapVector<Operation *, SmallVector<OpOperand *, 1>> usesAt;
  size_t numPending = 0;
  DenseSet<Value> seen;
  auto addUses = [&](Value tensor) {
    if (!seen.insert(tensor).second)
      return;
    for (OpOperand &use : tensor.getUses()) {
      Operation *place = block->findAncestorOpInBlock(*use.getOwner());
      usesAt[place ? place : &block->back()].push_back(&use);
      ++numPending;
    }
  };

  addUses(load->getResult(0));
  for (Operation *op = load->getNextNode(); op && numPending != 0;
       op = op->getNextNode()) {
    // What happens to the memory beyond the block is out of sight.
    if (op == &block->back() || mayOverwrite(op, buffer)) {
      // A whole tensor that is stored where it already is can still be read.
      Value stored = getStored(op, buffer);
      auto turnsStale = [&](OpOperand *use) {
        if (use->get() == stored && !aliases.isWrite(*use) &&
            aliases.getAliases(*use).empty())
          return false;
        stale.push_back({use, op});
        --numPending;
        return true;
      };
      for (auto &[place, uses] : usesAt)
        llvm::erase_if(uses, turnsStale);
    }
    while (!usesAt.lookup(op).empty()) {
      OpOperand *use = usesAt[op].pop_back_val();
      --numPending;
      // So is what happens to a memref that is made of the tensor.
      if (isa<ToBufferOp>(use->getOwner()))
        stale.push_back({use, use->getOwner()});
      llvm::for_each(aliases.getAliases(*use), addUses);
    }
  }
  return stale;
}
