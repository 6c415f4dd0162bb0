//===- Attributes.h - What planning reads and writes on ops -----*- C++ -*-===//

#ifndef ARENAPLANNER_SUPPORT_ATTRIBUTES_H
#define ARENAPLANNER_SUPPORT_ATTRIBUTES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::arena {

/// On an allocation or an argument: the most that each dimension can be.
constexpr StringLiteral kMaxShapeAttrName = "arena.max_shape";
/// Marks an argument or a `memref.get_global` that is an arena, and a function
/// whose own first argument is one.
constexpr StringLiteral kStorageAttrName = "arena.storage";
/// Marks the arguments that buffer-results-to-out-params adds.
constexpr StringLiteral kResultArgumentAttrName = "bufferize.result";
/// If false on an argument, `io-in-arena` leaves its bytes intact.
constexpr StringLiteral kWritableAttrName = "bufferization.writable";
/// Within `arena-pipeline`, which sets that on more arguments: the program
/// itself declares this one not to be writable.
constexpr StringLiteral kReadOnlyMark = "arena.read_only";
/// On a port: it is kept from call to call, whatever this function does to it.
constexpr StringLiteral kStateAttrName = "arena.state";
/// On a port: the number of the argument whose shape it holds.
constexpr StringLiteral kShapeOfAttrName = "arena.shape_of";
/// On a slot of dynamic shape: the most bytes that it spans.
constexpr StringLiteral kSlotBytesAttrName = "arena.bytes";

/// On a tenant of a tail: its number, and then the begin and end of each of its
/// segments. Two in one tail that meet in time share no byte.
constexpr StringLiteral kTailSlotAttrName = "arena.slot";

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_ATTRIBUTES_H
