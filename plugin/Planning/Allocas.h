//===- Allocas.h - What a procedure takes of the stack ----------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_ALLOCAS_H
#define ARENAPLANNER_PLANNING_ALLOCAS_H

#include "Analysis/Program/Program.h"
#include "ArenaPlanner/Plan.h"

namespace mlir::arena {

/// Adds to `total` what `procedure` itself allocates on the stack.
void countAllocas(const Procedure &procedure, Allocas &total);

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_ALLOCAS_H
