//===- Linkage.h - What the linker may do to a function ---------*- C++ -*-===//
//
// Judges from a function's own visibility and attributes. Uses of its symbol
// elsewhere in the module are for the caller to find.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SUPPORT_LINKAGE_H
#define ARENAPLANNER_SUPPORT_LINKAGE_H

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::arena {

/// The lowering of `func.func` reads the first, and passes on the second.
constexpr StringLiteral kLinkageAttrNames[] = {"llvm.linkage", "linkage"};

inline std::optional<LLVM::Linkage> getStatedLinkage(Operation *function) {
  for (StringRef name : kLinkageAttrNames)
    if (auto attribute = function->getAttrOfType<LLVM::LinkageAttr>(name))
      return attribute.getLinkage();
  return std::nullopt;
}

inline bool isPrivateSymbol(Operation *symbol) {
  return SymbolTable::getSymbolVisibility(symbol) ==
         SymbolTable::Visibility::Private;
}

/// Whether a call of `function` may run another body than the one it has here.
inline bool mayBeReplaced(Operation *function) {
  switch (getStatedLinkage(function).value_or(LLVM::Linkage::External)) {
  case LLVM::Linkage::External:
  case LLVM::Linkage::Internal:
  case LLVM::Linkage::Private:
    return false;
  case LLVM::Linkage::LinkonceODR:
    // Another module's copy of a public one may have been planned otherwise.
    return !isPrivateSymbol(function);
  default:
    return true;
  }
}

/// Whether `function` is marked as a kernel, which many threads run at once.
inline bool isMarkedAsKernel(Operation *function) {
  return llvm::any_of(function->getDiscardableAttrs(), [](NamedAttribute mark) {
    StringRef name = mark.getName();
    return name.ends_with(".kernel") || name == "spirv.entry_point_abi";
  });
}

/// Whether code outside the module may call or launch `function`.
inline bool hasUnseenCallers(Operation *function) {
  return !isPrivateSymbol(function) || mayBeReplaced(function) ||
         getStatedLinkage(function) == LLVM::Linkage::External ||
         function->getDiscardableAttr("llvm.emit_c_interface") ||
         isMarkedAsKernel(function);
}

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_LINKAGE_H
