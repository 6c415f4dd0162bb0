//===- Ask.h - Asks an op through the public interfaces ---------*- C++ -*-===//
//
// The answer is the op's own if it has one, and otherwise that of a model of
// upstream's dialects. `trusted` is the option `trust-effects`: for an op of
// those dialects, its declared memory effects come next.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_INTERFACES_ASK_H
#define ARENAPLANNER_INTERFACES_ASK_H

#include "ArenaPlanner/Interfaces.h"

namespace mlir::arena {

using TrustedDialects = ArrayRef<std::string>;

/// Nothing if the op is unknown.
std::optional<BufferUse> getBufferUse(OpOperand &operand,
                                      TrustedDialects trusted);
/// Whether all that `op` does is to free its one operand.
bool isPlainFree(Operation *op, TrustedDialects trusted);
bool awaitsToken(OpOperand &operand);
SmallVector<Value, 1> getJoinedTokens(OpOperand &operand);

/// Nothing if the regions may run at any time.
std::optional<RegionExecution> getRegionExecution(Operation *op,
                                                  TrustedDialects trusted = {});
inline bool isSequentialBranch(Operation *op) {
  return getRegionExecution(op) == RegionExecution::Once;
}
inline bool isSequentialLoop(Operation *op) {
  return getRegionExecution(op) == RegionExecution::Repeatedly;
}
/// Empty unless the op is sequential, and the edges that it gives are sound.
SmallVector<ControlEdge, 4> getControlEdges(Operation *op);
SmallVector<Induction, 2> getInductions(Operation *op);
bool canLimitWorkers(Operation *op);
Value limitWorkers(Operation *op, unsigned count);

/// Whether `op`, which may be null, says that its result may become a slot.
bool isAllocation(Operation *op);
/// Whether `op` is trusted, and declares no effect but to allocate its result.
bool isTrustedAllocation(Operation *op, TrustedDialects trusted);
/// These two take an op of either kind.
SlotNeeds getSlotNeeds(Operation *op);
Value materializeSlot(Operation *op, OpBuilder &builder, Value slice);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_ASK_H
