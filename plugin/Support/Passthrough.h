//===- Passthrough.h - The attributes that go to LLVM as text ---*- C++ -*-===//

#ifndef ARENAPLANNER_SUPPORT_PASSTHROUGH_H
#define ARENAPLANNER_SUPPORT_PASSTHROUGH_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace mlir::arena {

constexpr StringLiteral kPassthroughAttrNames[] = {"passthrough",
                                                   "llvm.passthrough"};

/// An entry of such a list is a name, or a pair of a name and a value.
inline StringRef getPassthroughName(Attribute entry) {
  if (auto pair = dyn_cast<ArrayAttr>(entry); pair && !pair.empty())
    entry = pair[0];
  auto name = dyn_cast<StringAttr>(entry);
  return name ? name.getValue() : StringRef();
}

inline bool hasPassthrough(Operation *op, StringRef name) {
  return llvm::any_of(kPassthroughAttrNames, [&](StringRef listName) {
    auto list = op->getAttrOfType<ArrayAttr>(listName);
    return list &&
           llvm::is_contained(llvm::map_range(list, getPassthroughName), name);
  });
}

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_PASSTHROUGH_H
