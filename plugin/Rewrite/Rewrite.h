//===- Rewrite.h - Applies a decision ---------------------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_REWRITE_H
#define ARENAPLANNER_REWRITE_REWRITE_H

#include "Planning/Planner.h"

namespace mlir::arena {

/// Adds the dialects that only some rewrites need.
void addRewriteDialects(DialectRegistry &registry);

/// Cannot fail. Afterwards, the facts of `decision` point to erased IR.
void rewrite(const Decision &decision, const Settings &settings);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_REWRITE_H
