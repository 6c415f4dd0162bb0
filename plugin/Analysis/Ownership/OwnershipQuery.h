//===- OwnershipQuery.h - What the deallocation pipeline asks ---*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPQUERY_H
#define ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPQUERY_H

#include "Analysis/Program/Program.h"

namespace mlir::arena {

/// A `bufferization.dealloc`, or the call of `dealloc_helper` that it was
/// lowered to. It compares addresses to learn which of `buffers` to free, and
/// which of `retained` are owned from then on.
struct OwnershipQuery {
  Operation *op = nullptr;
  SmallVector<Value> buffers;
  /// For each buffer, whether it is owned.
  SmallVector<Value> conditions;
  SmallVector<Value> retained;
  /// The flags that it gives. The lowered form may load each several times.
  SmallVector<Value> answers;
  /// The ops that fill, pass and free the scratch arrays of the lowered form.
  SmallVector<Operation *> scaffolding;
};

class OwnershipQueries {
public:
  /// A flag that says that one buffer must be freed, or that one is retained
  /// with its ownership.
  struct Answer {
    const OwnershipQuery *query;
    Value buffer;
    /// For a flag that says to free: the condition that it implies.
    Value condition;

    bool isOwnership() const { return !condition; }
  };

  explicit OwnershipQueries(const Program &program);

  /// The query that `op` is, or is scaffolding of.
  const OwnershipQuery *find(Operation *op) const { return byOp.lookup(op); }
  std::optional<Answer> findAnswer(Value flag) const;

private:
  bool matchHelperCall(Operation *call, OwnershipQuery &query);
  void add(std::unique_ptr<OwnershipQuery> query);

  std::vector<std::unique_ptr<OwnershipQuery>> queries;
  DenseMap<Operation *, const OwnershipQuery *> byOp;
  DenseMap<Value, Answer> answers;
};

/// The op that branches to `block` only on a true condition, which is its first
/// operand: an `scf.if`, or the `cf.cond_br` that is the only way in. Or null.
Operation *getGuard(Block *block);

/// The buffer whose address `value` is, or null.
Value getAddressedBuffer(Value value);

/// If this use of an address only leads to tests for equality, those tests. It
/// may pass through a scratch array, as where `dealloc_helper` was inlined.
std::optional<SmallVector<Operation *, 1>> findComparisons(OpOperand &use);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_OWNERSHIP_OWNERSHIPQUERY_H
