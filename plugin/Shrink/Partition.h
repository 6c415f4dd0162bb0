//===- Partition.h - Chooses what to stream in a block ----------*- C++ -*-===//

#ifndef ARENAPLANNER_SHRINK_PARTITION_H
#define ARENAPLANNER_SHRINK_PARTITION_H

#include "Shrink/Stream.h"

namespace mlir::arena::shrink {

struct Partition {
  /// From the end of the block backwards. No two share an op.
  SmallVector<Stream, 0> streams;
  /// Inputs that their op is to overwrite. None of these ops is in a stream.
  SmallVector<OpOperand *> overwritten;
  /// The predicted peak of the block.
  int64_t peak = 0;
};

/// Cuts the block into streams and single ops, so that its peak is least, and
/// changes as few ops as that peak allows.
Partition partitionBlock(const Profile &profile);

/// The peak of that partition alone, in half the time.
int64_t findLeastPeak(const Profile &profile);

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_PARTITION_H
