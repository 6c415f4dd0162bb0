//===- Alignment.h - The alignment that a use relies on ---------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_ALIGNMENT_H
#define ARENAPLANNER_ANALYSIS_SIZES_ALIGNMENT_H

#include "Analysis/Program/Program.h"

namespace mlir::arena {

/// The alignment, beyond that of its elements, that some lowering of the op
/// that has `use` may assume of the buffer's start, going by attributes and
/// types.
uint64_t getAssumedAlignment(OpOperand &use, const Program &program,
                             const TargetSizes &sizes);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_ALIGNMENT_H
