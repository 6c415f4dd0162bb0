//===- Calls.cpp - The functions whose calls are planned through ----------===//

#include "Interfaces/Calls.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::arena;

bool arena::isFunction(Operation *op) { return isa<func::FuncOp>(op); }

bool arena::isDirectCall(Operation *op) { return isa<func::CallOp>(op); }

bool arena::isIndirectCall(Operation *op) {
  return isa<func::CallIndirectOp>(op);
}

bool arena::isReturn(Operation *op) { return isa<func::ReturnOp>(op); }

SymbolRefAttr arena::getCalledSymbol(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  return call ? dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee())
              : nullptr;
}

StringAttr arena::getAddressedFunction(Operation *op) {
  auto constant = dyn_cast<func::ConstantOp>(op);
  return constant ? constant.getValueAttr().getAttr() : nullptr;
}

bool arena::isCoroutineIntrinsic(StringRef name) {
  return name.starts_with("llvm.coro.");
}

bool arena::isCoroutineOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "llvm.call_intrinsic")
    name = op->getAttrOfType<StringAttr>("intrin");
  return name == "async.func" || name.starts_with("async.coro.") ||
         isCoroutineIntrinsic(name) || name.starts_with("llvm.intr.coro.") ||
         (name.starts_with("async.runtime.") && name.ends_with("resume"));
}

bool arena::isInCoreDialect(Operation *op) {
  return llvm::is_contained<StringRef>(
      {"memref", "arith", "scf", "cf", "affine", "linalg", "vector"},
      op->getName().getDialectNamespace());
}
