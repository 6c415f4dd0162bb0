//===- Passes.h - ArenaPlanner's passes -------------------------*- C++ -*-===//

#ifndef ARENAPLANNER_PASSES_H
#define ARENAPLANNER_PASSES_H

#include "ArenaPlanner/Plan.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::arena {

#define GEN_PASS_DECL
#include "ArenaPlanner/Passes.h.inc"

/// Registers every pass whose name the host has not taken.
void registerArenaPlannerPasses();

/// Adds the passes of `arena-to-llvm` to a pipeline on a module.
void buildArenaToLLVMPipeline(OpPassManager &passes,
                              const ArenaConvertToLLVMOptions &options = {});

/// Returns the plan that `arena-plan` would apply to `root`. Changes no IR and
/// writes no file. On failure, an error has been emitted.
FailureOr<Plan> computePlan(Operation *root,
                            const ArenaPlanOptions &options = {});

} // namespace mlir::arena

#endif // ARENAPLANNER_PASSES_H
