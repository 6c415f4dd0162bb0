//===- Sanitizer.h - Calls to AddressSanitizer ------------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_SANITIZER_H
#define ARENAPLANNER_REWRITE_SANITIZER_H

#include "Rewrite/FrameAccess.h"

namespace mlir::arena {

/// Declares the sanitizer's functions, and asks LLVM to check every access.
void enableSanitizer(const Program &program);

/// Makes the procedure `index` tell when each of its slots starts and ends.
void sanitizeProcedure(unsigned index, const Decision &decision,
                       const Settings &settings, FrameAccess &frames,
                       Slicer &slicer);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_SANITIZER_H
