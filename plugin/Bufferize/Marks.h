//===- Marks.h - What the steps tell each other -----------------*- C++ -*-===//
//
// `arena-mark-ownership` reads off the program as it was written what later
// rewrites blur, and writes it down as attributes. Each is removed by the last
// step that reads it.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_BUFFERIZE_MARKS_H
#define ARENAPLANNER_BUFFERIZE_MARKS_H

#include "Support/Attributes.h"

namespace mlir::arena {

/// On a function's result that was a tensor.
constexpr llvm::StringLiteral kTensorResultMark = "arena.tensor";
/// On a result that callers may be left to find in the argument of this number.
constexpr llvm::StringLiteral kArgumentMark = "arena.argument";
/// Beside that: the program updates the argument in place, so callers will look
/// nowhere else.
constexpr llvm::StringLiteral kInPlaceMark = "arena.in_place";
/// On a `bufferization.to_tensor` that has to keep its value when the memref is
/// written. A program that reads one after such a write takes it for a view.
constexpr llvm::StringLiteral kSnapshotMark = "arena.snapshot";

// These are MLIR's own.
/// On an op that allocates or frees a buffer which the program manages itself.
constexpr llvm::StringLiteral kManualMark = "bufferization.manual_deallocation";
constexpr llvm::StringLiteral kAccessMark = "bufferization.access";

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_MARKS_H
