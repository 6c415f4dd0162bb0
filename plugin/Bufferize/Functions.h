//===- Functions.h - The functions of a module ------------------*- C++ -*-===//

#ifndef ARENAPLANNER_BUFFERIZE_FUNCTIONS_H
#define ARENAPLANNER_BUFFERIZE_FUNCTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::arena {

/// Looks up callees in constant time.
class Functions {
public:
  explicit Functions(ModuleOp module) : module(module), symbols(module) {}

  /// Those with a body. Within a recursion the order is arbitrary.
  SmallVector<func::FuncOp> getCalleesFirst() const;

  /// The function that `op` calls, or null if `op` is no `func.call`.
  func::FuncOp getCallee(Operation *op) const;

  const SymbolTable &getSymbols() const { return symbols; }

private:
  ModuleOp module;
  SymbolTable symbols;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_FUNCTIONS_H
