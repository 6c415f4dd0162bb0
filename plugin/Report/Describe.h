//===- Describe.h - What every report says about a Plan ---------*- C++ -*-===//
//
// Diagnostics and files take their names, totals and advice from here, so that
// they agree.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_REPORT_DESCRIBE_H
#define ARENAPLANNER_REPORT_DESCRIBE_H

#include "ArenaPlanner/Plan.h"
#include "Support/Peak.h"

namespace mlir::arena {

/// The name in the allocation's location, or else `function:line`, or else
/// `function#index`.
std::string describeAllocation(const Plan &plan, unsigned index);

/// The name of the first allocation that `slot` holds.
std::string describeSlot(const Plan &plan, const Slot &slot);

/// `file:line:column` where the location has them.
std::string describeLocation(Location location);

/// "1 byte", "2 bytes".
std::string describeCount(uint64_t count, StringRef noun);

struct SlotInArena {
  const Arena *arena;
  const Slot *slot;
  /// Set if it is in the tail: the formula for its size.
  StringRef formula = {};
};

/// By allocation.
std::vector<SmallVector<SlotInArena, 1>>
listSlotsOfAllocations(const Plan &plan);

struct ArenaPeak : Peak {
  /// Those live at the first time, largest first, as indices into
  /// `Arena::slots`.
  std::vector<unsigned> slots;
};

/// Bytes that slots share in an overlap count once.
ArenaPeak describePeak(const Arena &arena);

uint64_t getSharedBytes(const Arena &arena, packing::Overlap overlap);

/// The sum of the slots' sizes. Saturates.
uint64_t getSizeWithoutReuse(const Arena &arena);

/// The bytes needed and allowed, and whether any plan could fit.
std::string describeOverrun(const Plan &plan, const Overrun &overrun);

/// What to try next, most promising first: phrases in lower case.
std::vector<std::string> suggestRemedies(const Plan &plan,
                                         const Overrun &overrun);

} // namespace mlir::arena

#endif // ARENAPLANNER_REPORT_DESCRIBE_H
