//===- Calls.h - The functions whose calls are planned through --*- C++ -*-===//
//
// Planning may add arguments to a function and its calls, so it follows only
// the func dialect. A function of any other is planned by itself.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_INTERFACES_CALLS_H
#define ARENAPLANNER_INTERFACES_CALLS_H

#include "mlir/IR/Operation.h"

namespace mlir::arena {

bool isFunction(Operation *op);
bool isDirectCall(Operation *op);
/// Its first operand is the callee.
bool isIndirectCall(Operation *op);
bool isReturn(Operation *op);

/// The symbol that a call of any dialect names, or null.
SymbolRefAttr getCalledSymbol(Operation *op);
/// The function whose address `op` gives, or null.
StringAttr getAddressedFunction(Operation *op);

/// Whether `op` is a coroutine or part of one, at any stage of its lowering.
bool isCoroutineOp(Operation *op);
bool isCoroutineIntrinsic(StringRef name);

/// These dialects make up most programs. They hide no allocator, and name a
/// function only by `library_call`, so their attributes need no search.
bool isInCoreDialect(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_CALLS_H
