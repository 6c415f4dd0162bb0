//===- Poison.h - Fills slots as they start and end -------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_POISON_H
#define ARENAPLANNER_REWRITE_POISON_H

#include "Planning/Planner.h"
#include "Rewrite/Slicer.h"

namespace mlir::arena {

/// A slot to fill before an op. The op may be in a callee that is merged into
/// the slot's procedure.
struct Fill {
  Operation *before;
  unsigned owner;
  unsigned slot;
  /// Counted from the start of the slot. A slot in a tail is filled whole.
  packing::Range bytes;
};

/// By the procedure of the op: each place in straight-line code where a slot is
/// live on one side only. Leaves out the bytes that an overlap shares there,
/// and the slots that are sanitized.
std::vector<std::vector<Fill>> findFills(const Decision &decision,
                                         const Settings &settings);

/// Sets every bit of `range`, a one-dimensional memref.
void emitFill(OpBuilder &builder, Location loc, Value range, Slicer &slicer);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_POISON_H
