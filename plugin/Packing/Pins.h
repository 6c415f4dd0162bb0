//===- Pins.h - Given offsets and reserved ranges ---------------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_PINS_H
#define ARENAPLANNER_PACKING_PINS_H

#include "ArenaPlanner/Packing.h"

namespace mlir::arena::packing {

/// Sorted by address, disjoint, and none of them empty.
using Ranges = llvm::SmallVector<Range, 0>;

/// Covers all of `ranges`, and each gap of less than `leastGap` bytes below
/// one.
Ranges mergeRanges(llvm::SmallVector<Range, 0> ranges, uint64_t leastGap = 1);

/// The lowest offset from `floor` up at which `buffer` touches nothing that is
/// `taken`. Saturates.
uint64_t findRoom(const Ranges &taken, const Buffer &buffer, uint64_t floor);

/// Fails with a `PinError`. The buffers must be well-formed.
llvm::Error checkPins(llvm::ArrayRef<Buffer> buffers,
                      llvm::ArrayRef<Range> reserved);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_PINS_H
