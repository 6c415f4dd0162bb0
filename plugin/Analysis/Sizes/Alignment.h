//===- Alignment.h - The alignment that a use relies on ---------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_ALIGNMENT_H
#define ARENAPLANNER_ANALYSIS_SIZES_ALIGNMENT_H

#include "Analysis/Program/Program.h"

namespace mlir::arena {

/// What `malloc` gives, and so what code that we cannot see may rely on.
constexpr uint64_t kMallocAlignment = 16;

/// What an attribute such as `alignment` or `llvm.align` lets a lowering
/// assume. It may be null.
uint64_t readAlignment(Attribute attribute);

/// The alignment, beyond that of its elements, that some lowering of the op
/// that has `use` may assume of the buffer's start.
uint64_t getAssumedAlignment(OpOperand &use, const Program &program,
                             const TargetSizes &sizes);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_ALIGNMENT_H
