//===- Deallocation.h - What MLIR's deallocation leaves ---------*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_DEALLOCATION_H
#define ARENAPLANNER_INTERFACES_DEALLOCATION_H

#include "mlir/IR/Operation.h"

namespace mlir::arena {

/// A flag that says that one buffer must be freed, or that one is retained
/// with its ownership.
struct OwnershipAnswer {
  Value flag;
  Value buffer;
  /// For a flag that says to free: the condition that it implies.
  Value condition;

  bool isOwnership() const { return !condition; }
};

/// A `bufferization.dealloc`, or the call of `dealloc_helper` that it was
/// lowered to. It compares addresses to learn which of `buffers` to free, and
/// which of `retained` are owned from then on.
struct OwnershipQuery {
  Operation *op = nullptr;
  SmallVector<Value> buffers;
  /// For each buffer, whether it is owned.
  SmallVector<Value> conditions;
  SmallVector<Value> retained;
  /// The lowered form may load each flag several times.
  SmallVector<OwnershipAnswer> answers;
  /// The ops that fill, pass and free the scratch arrays of the lowered form.
  SmallVector<Operation *> scaffolding;
};

/// Whether `op` frees its first operand, and returns a buffer that replaces it.
bool isReallocation(Operation *op);

bool isConditionalDealloc(Operation *op);
/// The buffers that such an op may free are its first operands.
OwnershipQuery readConditionalDealloc(Operation *op);

/// Whether `op` is a function that only answers queries.
bool isDeallocHelper(Operation *op);
/// Nothing if the arrays that `call` passes to the helper have other uses.
std::optional<OwnershipQuery> matchHelperCall(Operation *call);

/// The guard of `block`, if it could go with nothing changed but that block.
Operation *getRemovableGuard(Block *block);
/// The blocks that go with `op`.
SmallVector<Block *, 2> getGuardedBlocks(Operation *op);
/// Whether `value` is a merge of flags that the rewrite can take out.
bool isRemovableFlag(Value value);
/// Whether `op` is of a kind that deallocations compute with, and has no
/// effect.
bool isRemovableComputation(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_DEALLOCATION_H
