//===- Uses.cpp - What is done with a buffer, under any name --------------===//
//
// The walk forwards from a buffer. It keeps nothing between two questions, so a
// pass may ask while it rewrites. A return leads back only to the calls through
// which the buffer came.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Uses.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Calls.h"
#include "Interfaces/Deallocation.h"
#include "Support/Linkage.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

/// Whether `op` does nothing but give other names to its memrefs.
static bool isPureAlias(Operation *op) {
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         llvm::any_of(op->getResults(), isBuffer);
}

/// The function that `op` certainly runs, or null.
static FunctionOpInterface findFinalCallee(Operation *op,
                                           SymbolTableCollection &symbols) {
  auto callee = isDirectCall(op)
                    ? symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
                          op, getCalledSymbol(op))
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
      if (FunctionOpInterface callee = findFinalCallee(user, symbols)) {
        aliases.insert(callee.getArgument(number));
        visits[callee].calls.push_back(user);
        for (unsigned result : visits[callee].results)
          aliases.insert(user->getResult(result));
        continue;
      }
      bool isPure = isPureAlias(user);
      if (!isPure && matches(use))
        return true;
      bool mayReturnIt = isPure || user->hasAttr(kBorrowsAttrName);
      for (Value result : user->getResults())
        if (isBuffer(result) &&
            (mayReturnIt || getViewSource(result) == use.get()))
          aliases.insert(result);
      for (Value merge : getMergeTargets(use))
        aliases.insert(merge);
      if (isReturn(user)) {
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
  if (isConditionalDealloc(user) || !getMergeTargets(use).empty())
    return false;
  auto declared = dyn_cast<MemoryEffectOpInterface>(user);
  if (!declared)
    return true;
  // A write to no value in particular may be to this one.
  SmallVector<MemoryEffects::EffectInstance> effects;
  declared.getEffects(effects);
  return llvm::any_of(effects, [&](const auto &effect) {
    Value written = effect.getValue();
    return isa<MemoryEffects::Write>(effect.getEffect()) &&
           (!written || written == use.get() ||
            getViewSource(written) == use.get());
  });
}

bool arena::freesOrKeeps(OpOperand &use) {
  Operation *user = use.getOwner();
  return hasEffect<MemoryEffects::Free>(user, use.get()) ||
         user->hasTrait<OpTrait::IsTerminator>() ||
         llvm::any_of(user->getResults(), isBuffer) || isStoredAsElement(use);
}
