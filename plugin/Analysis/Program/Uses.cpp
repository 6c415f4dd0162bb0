//===- Uses.cpp - What is done with a buffer, under any name --------------===//
//
// The walk forwards from a buffer. It keeps nothing between two questions, so a
// pass may ask while it rewrites. A return leads back only to the calls through
// which the buffer came.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Uses.h"
#include "Analysis/Program/Aliasing.h"
#include "Support/Linkage.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

/// Whether `op` does nothing but give other names to its memrefs.
static bool isPureAlias(Operation *op) {
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         llvm::any_of(op->getResults(), isBuffer);
}

/// The function that `op` certainly runs, or null.
static func::FuncOp findFinalCallee(Operation *op,
                                    SymbolTableCollection &symbols) {
  auto call = dyn_cast<func::CallOp>(op);
  auto callee = call ? symbols.lookupNearestSymbolFrom<func::FuncOp>(
                           op, call.getCalleeAttr())
                     : nullptr;
  return callee && !callee.isExternal() && !mayBeReplaced(callee) ? callee
                                                                  : nullptr;
}

bool arena::hasUse(Value buffer, SymbolTableCollection &symbols,
                   function_ref<bool(OpOperand &)> matches) {
  /// How the buffer enters and leaves one function.
  struct Visit {
    SmallVector<Operation *, 1> calls;
    SmallVector<unsigned, 1> results;
  };
  DenseMap<Operation *, Visit> visits;
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      unsigned number = use.getOperandNumber();
      if (func::FuncOp callee = findFinalCallee(user, symbols)) {
        aliases.insert(callee.getArgument(number));
        visits[callee].calls.push_back(user);
        for (unsigned result : visits[callee].results)
          aliases.insert(user->getResult(result));
        continue;
      }
      bool isPure = isPureAlias(user);
      if (!isPure && matches(use))
        return true;
      for (Value result : user->getResults())
        if (isBuffer(result) && (isPure || getViewSource(result) == use.get()))
          aliases.insert(result);
      for (Value merge : getMergeTargets(use))
        aliases.insert(merge);
      if (isa<func::ReturnOp>(user)) {
        Visit &visit = visits[user->getParentOp()];
        visit.results.push_back(number);
        for (Operation *call : visit.calls)
          aliases.insert(call->getResult(number));
      }
    }
  }
  return false;
}

bool arena::mayWrite(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<bufferization::DeallocOp>(user) || !getMergeTargets(use).empty())
    return false;
  auto declared = dyn_cast<MemoryEffectOpInterface>(user);
  return !declared ||
         declared.getEffectOnValue<MemoryEffects::Write>(use.get());
}

bool arena::freesOrKeeps(OpOperand &use) {
  Operation *user = use.getOwner();
  auto store = dyn_cast<memref::StoreOp>(user);
  return hasEffect<MemoryEffects::Free>(user, use.get()) ||
         user->hasTrait<OpTrait::IsTerminator>() ||
         llvm::any_of(user->getResults(), isBuffer) ||
         (store && store.getValue() == use.get());
}
