//===- Overlaps.h - Buffers that may run into others ------------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_OVERLAPS_H
#define ARENAPLANNER_PACKING_OVERLAPS_H

#include "ArenaPlanner/Packing.h"

namespace mlir::arena::packing {

/// Buffers that may not overlap, and of which no more bytes are ever live than
/// any solution has in use at that time. So their bounds hold for `buffers`.
/// The overlaps must be well-formed.
std::vector<Buffer> discountOverlaps(llvm::ArrayRef<Buffer> buffers,
                                     llvm::ArrayRef<Overlap> overlaps);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_OVERLAPS_H
