//===- Workers.h - Runs a parallel loop on a few workers --------*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_MODELS_WORKERS_H
#define ARENAPLANNER_INTERFACES_MODELS_WORKERS_H

#include "ArenaPlanner/Interfaces.h"

namespace mlir::arena {

bool hasAlloca(Operation *loop);

/// `limitWorkers` for an `scf.parallel`, or an `scf.forall` without results.
Value limitParallelLoop(Operation *loop, ArrayRef<Induction> inductions,
                        OpBuilder &builder, unsigned count);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_MODELS_WORKERS_H
