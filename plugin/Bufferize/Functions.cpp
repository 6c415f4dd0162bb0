//===- Functions.cpp - The functions of a module --------------------------===//

#include "Bufferize/Functions.h"
#include "Support/Linkage.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::arena;

SmallVector<func::FuncOp> Functions::getCalleesFirst() const {
  const CallGraph graph(module);
  SmallVector<func::FuncOp> functions;
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode *node : *cycle)
      if (!node->isExternal())
        if (auto function = dyn_cast<func::FuncOp>(
                node->getCallableRegion()->getParentOp());
            function && function->getParentOp() == module)
          functions.push_back(function);
  return functions;
}

func::FuncOp Functions::getCallee(Operation *op) const {
  auto call = dyn_cast<func::CallOp>(op);
  if (call && SymbolTable::getNearestSymbolTable(call) != module)
    return nullptr;
  return call ? symbols.lookup<func::FuncOp>(call.getCalleeAttr().getAttr())
              : nullptr;
}

static bool isMemRef(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

/// Whether `op` does nothing but give other names to its memrefs.
static bool isPureAlias(Operation *op) {
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         llvm::any_of(op->getResults(), isMemRef);
}

bool Functions::hasUse(Value buffer,
                       function_ref<bool(OpOperand &)> matches) const {
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (unsigned next = 0; next != aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      func::FuncOp callee = getCallee(use.getOwner());
      if (isPureAlias(use.getOwner()))
        aliases.insert(*llvm::find_if(use.getOwner()->getResults(), isMemRef));
      else if (callee && !callee.isExternal() && !mayBeReplaced(callee))
        aliases.insert(callee.getArgument(use.getOperandNumber()));
      else if (matches(use))
        return true;
    }
  }
  return false;
}

bool arena::onlyReads(OpOperand &use) {
  Operation *user = use.getOwner();
  return isa<memref::DimOp>(user) || isPureAlias(user) ||
         (hasEffect<MemoryEffects::Read>(user, use.get()) &&
          !hasEffect<MemoryEffects::Write, MemoryEffects::Free>(user,
                                                                use.get()));
}

bool Functions::mayBeWritten(Value buffer) const {
  return hasUse(buffer, [](OpOperand &use) { return !onlyReads(use); });
}

bool arena::freesOrKeeps(OpOperand &use) {
  Operation *user = use.getOwner();
  auto store = dyn_cast<memref::StoreOp>(user);
  return hasEffect<MemoryEffects::Free>(user, use.get()) ||
         user->hasTrait<OpTrait::IsTerminator>() ||
         llvm::any_of(user->getResults(), isMemRef) ||
         (store && store.getValue() == use.get());
}
