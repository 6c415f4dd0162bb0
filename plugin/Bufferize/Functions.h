//===- Functions.h - The functions of a module ------------------*- C++ -*-===//

#ifndef ARENAPLANNER_BUFFERIZE_FUNCTIONS_H
#define ARENAPLANNER_BUFFERIZE_FUNCTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::arena {

/// Looks up callees in constant time, and follows buffers into them.
class Functions {
public:
  explicit Functions(ModuleOp module) : module(module), symbols(module) {}

  /// Those with a body. Within a recursion the order is arbitrary.
  SmallVector<func::FuncOp> getCalleesFirst() const;

  /// The function that `op` calls, or null if `op` is no `func.call`.
  func::FuncOp getCallee(Operation *op) const;

  /// Whether any use of the memref `buffer` satisfies `matches`. Views, and
  /// calls of functions whose body is final, are followed instead.
  bool hasUse(Value buffer, function_ref<bool(OpOperand &)> matches) const;
  /// Whether anything but reading may be done with `buffer`.
  bool mayBeWritten(Value buffer) const;

  const SymbolTable &getSymbols() const { return symbols; }

private:
  ModuleOp module;
  SymbolTable symbols;
};

/// Whether `use`, of a memref, does no more than read or describe it.
bool onlyReads(OpOperand &use);

/// Whether `use` frees a memref, or sends it where its uses are out of sight.
bool freesOrKeeps(OpOperand &use);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_FUNCTIONS_H
