//===- Separations.h - How far apart two offsets must be --------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_SEPARATIONS_H
#define ARENAPLANNER_PACKING_SOLVERS_SEPARATIONS_H

#include "Packing/Pins.h"
#include "Packing/Solvers/Effort.h"

namespace mlir::arena::packing {

/// Of two buffers that meet in time, one has to lie below the other: `first` by
/// at least `up`, or `second` by at least `down`. Without an overlap, those are
/// their sizes.
struct Separation {
  uint32_t first;
  uint32_t second;
  int64_t up;
  int64_t down;
};

/// Nothing if there are very many, or if sums of sizes might overflow.
std::optional<std::vector<Separation>>
listSeparations(llvm::ArrayRef<Buffer> buffers,
                llvm::ArrayRef<Overlap> overlaps, const Ranges &reserved);

/// Lowers `solution` to `target`, or proves it optimal, or runs out of steps.
void searchSeparations(llvm::ArrayRef<Buffer> buffers,
                       std::vector<Separation> separations,
                       const Ranges &reserved, uint64_t target,
                       StepLimit &limit, Solution &solution);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_SEPARATIONS_H
