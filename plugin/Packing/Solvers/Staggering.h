//===- Staggering.h - Packs buffers that may overlap ------------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_STAGGERING_H
#define ARENAPLANNER_PACKING_SOLVERS_STAGGERING_H

#include "Packing/Pins.h"
#include "Packing/Solvers/Effort.h"

namespace mlir::arena::packing {

/// Replaces the offsets of `solution` if `overlaps` allow lower ones, and may
/// raise its bound. Stops at `target`. Does nothing if very many buffers are
/// live together.
void stagger(llvm::ArrayRef<Buffer> buffers, llvm::ArrayRef<Overlap> overlaps,
             const Ranges &reserved, uint64_t target, StepLimit &limit,
             Solution &solution);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_STAGGERING_H
