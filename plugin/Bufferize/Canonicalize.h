//===- Canonicalize.h - MLIR's patterns, less the harmful -------*- C++ -*-===//

#ifndef ARENAPLANNER_BUFFERIZE_CANONICALIZE_H
#define ARENAPLANNER_BUFFERIZE_CANONICALIZE_H

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::arena {

/// Keeps those of `patterns` that can miscompile a program, or lose a
/// destination or a memory space, away from the ops on which they would.
FrozenRewritePatternSet restrictPatterns(RewritePatternSet patterns);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_CANONICALIZE_H
