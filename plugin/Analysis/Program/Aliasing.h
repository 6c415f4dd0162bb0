//===- Aliasing.h - How a value passes on to another ------------*- C++ -*-===//
//
// A view is certainly the same buffer as its source. A merge (a select, a
// block argument or a region's result) is one of its sources.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_ANALYSIS_PROGRAM_ALIASING_H
#define ARENAPLANNER_ANALYSIS_PROGRAM_ALIASING_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::arena {

inline bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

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

/// Whether `op` is known to run at most one of its regions, at most once.
bool isSequentialBranch(Operation *op);

/// Whether `op` is known to repeat its regions, one at a time.
bool isSequentialLoop(Operation *op);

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

#endif // ARENAPLANNER_ANALYSIS_PROGRAM_ALIASING_H
