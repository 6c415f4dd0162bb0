//===- Functions.cpp - The functions of a module --------------------------===//

#include "Bufferize/Functions.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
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
