//===- SlotEvents.h - Where slots start and end -----------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_SLOTEVENTS_H
#define ARENAPLANNER_REWRITE_SLOTEVENTS_H

#include "Analysis/Facts.h"

namespace mlir::arena {

/// A change to a slot, just before an op.
struct SlotEvent {
  enum Kind : uint8_t {
    /// It is live from here, and was dead on every way here.
    Start,
    /// It is live from here, and may have been so already.
    Resume,
    End
  };

  Kind kind;
  Operation *before;
  unsigned slot;
  /// If set: the allocation that the slot holds, whose operands are available.
  Operation *allocation = nullptr;
};

/// Whether `sanitize` marks a slot of `owner`. A slot for a result is marked by
/// the caller that provides it.
bool isSanitized(const SlotRequest &slot, const Procedure &owner);

/// The events that keep each sanitized slot of `procedure` in step with its
/// lifetime, whichever way control goes. Those before one op are in order.
std::vector<SlotEvent> findSlotEvents(const Facts &facts, unsigned procedure);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_SLOTEVENTS_H
