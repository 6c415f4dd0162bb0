//===- Claims.h - Attributes that planning makes false ----------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_CLAIMS_H
#define ARENAPLANNER_REWRITE_CLAIMS_H

#include "Analysis/Facts.h"

namespace mlir::arena {

/// Drops what functions and calls tell LLVM about their memory, wherever they
/// are about to touch an arena.
void dropFalseClaims(const Facts &facts, const Settings &settings);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_CLAIMS_H
