//===- Peak.h - The most bytes that are live at once ------------*- C++ -*-===//

#ifndef ARENAPLANNER_SUPPORT_PEAK_H
#define ARENAPLANNER_SUPPORT_PEAK_H

#include "ArenaPlanner/Packing.h"
#include "mlir/Support/LLVM.h"

namespace mlir::arena {

/// Bytes that are live during a segment.
struct Load {
  packing::Segment segment;
  uint64_t bytes = 0;
};

struct Peak {
  /// Saturates.
  uint64_t bytes = 0;
  /// Each point at which that many become live. Empty if `bytes` is zero.
  SmallVector<int64_t, 1> times;
};

Peak findPeak(ArrayRef<Load> loads);

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_PEAK_H
