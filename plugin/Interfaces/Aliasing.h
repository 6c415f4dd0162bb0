//===- Aliasing.h - How a value passes on to another ------------*- C++ -*-===//
//
// A view is certainly the same buffer as its source. A merge (a select, a
// block argument or a region's result) is one of its sources.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_INTERFACES_ALIASING_H
#define ARENAPLANNER_INTERFACES_ALIASING_H

#include "Interfaces/Ask.h"
#include "Support/Footprint.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::arena {

/// Whether `type` is one that `arena-mode=arg` accepts as an arena.
inline bool isArenaType(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.getRank() == 1 && buffer.getLayout().isIdentity() &&
         buffer.getElementType().isSignlessInteger(8);
}

/// The buffer that `value` is a view of, or null.
Value getViewSource(Value value);

/// Follows `getViewSource` to its end.
Value stripViews(Value value);

/// Whether the op writes the memref `operand` itself into another memref.
bool isStoredAsElement(OpOperand &operand);

/// Whether a result of the op is a view of `operand`.
bool isViewSource(OpOperand &operand);

/// Whether the op only views or measures `operand`, and leaves its bytes alone.
bool onlyDescribes(OpOperand &operand);

/// Whether `op` is a view that miscompiles on slices of one arena.
bool forbidsSlices(Operation *op);

/// The two ends of what `edge`, one of the edges of `op`, forwards.
MutableArrayRef<OpOperand> getForwardingOperands(ControlEdge edge);
ValueRange getForwardedValues(Operation *op, ControlEdge edge);

/// The merges that `operand` is forwarded to.
SmallVector<Value, 2> getMergeTargets(OpOperand &operand);

/// The operands that `value` merges; nothing if it is no merge, or may come
/// from elsewhere too. The arguments of a block, and the results of an op, all
/// list their sources in the same order of edges.
std::optional<SmallVector<OpOperand *, 2>> getMergeSources(Value value);

/// Whether the two are results of one op, or arguments of one block.
inline bool areDefinedTogether(Value lhs, Value rhs) {
  return lhs.getDefiningOp() == rhs.getDefiningOp() &&
         lhs.getParentBlock() == rhs.getParentBlock();
}

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_ALIASING_H
