//===- Sanitizer.h - Calls to AddressSanitizer ------------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_SANITIZER_H
#define ARENAPLANNER_REWRITE_SANITIZER_H

#include "Analysis/Program.h"
#include "Planning/SanitizerRuntime.h"
#include "Rewrite/Slicer.h"

namespace mlir::arena {

/// Declares the sanitizer's functions, and asks LLVM to check every access.
void enableSanitizer(const Program &program);

/// Calls `kAllowFunction` or `kForbidFunction` on `bytes` bytes at `address`,
/// whose elements take `unit` bytes.
void markBytes(OpBuilder &builder, Location loc, StringRef function,
               Address address, uint64_t unit, Value bytes, Slicer &slicer);

/// All of `arena`, at an address that LLVM cannot trace. LLVM does not check an
/// access that it knows to be inside a global or an `alloca`.
Value hideOrigin(Value arena, Slicer &slicer);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_SANITIZER_H
