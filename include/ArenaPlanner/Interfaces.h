//===- Interfaces.h - What the planner asks of an op ------------*- C++ -*-===//
//
// Implementing an interface needs only this header, so a dialect plugin links
// nothing of ArenaPlanner's. An op's own answers come before the planner's
// models of upstream's dialects.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_INTERFACES_H
#define ARENAPLANNER_INTERFACES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::arena {

/// On an allocation or a port: its offset in its arena. Given, it is a pin.
constexpr llvm::StringLiteral kOffsetAttrName = "arena.offset";
/// On an op or a function: it neither keeps nor frees its memref operands, and
/// has finished with them when it returns.
constexpr llvm::StringLiteral kBorrowsAttrName = "arena.borrows";

/// What `malloc` gives, and so what code that is out of sight may rely on.
constexpr uint64_t kMallocAlignment = 16;

/// What an op does with one memref operand.
struct BufferUse {
  enum class Kind : uint8_t { Borrowed, Held, Kept, Freed };

  /// The op has finished with the buffer when it returns. No result refers to
  /// the buffer, unless it is a view by `ViewLikeOpInterface`.
  static BufferUse borrowed(uint64_t alignment = kMallocAlignment) {
    return {Kind::Borrowed, alignment};
  }
  /// The op starts work that uses the buffer until `token` is awaited. That is
  /// one of its results, or a memref operand of one element: a tag.
  static BufferUse heldUntil(Value token,
                             uint64_t alignment = kMallocAlignment) {
    return {Kind::Held, alignment, token};
  }
  /// The buffer may be used or freed at any later time.
  static BufferUse kept(uint64_t alignment = kMallocAlignment) {
    return {Kind::Kept, alignment};
  }
  /// The op only frees the buffer, which is its one operand, and has no result.
  /// It is erased if the buffer is planned.
  static BufferUse freed() { return {Kind::Freed}; }

  Kind kind = Kind::Kept;
  /// What the op relies on of the buffer's start: a power of two.
  uint64_t alignment = 1;
  Value token = {};
};

enum class RegionExecution : uint8_t {
  /// At most one region, at most once, before the op returns.
  Once,
  /// Any regions any number of times, one at a time, before the op returns.
  Repeatedly,
  /// Perhaps many times at once, but all before the op returns.
  Concurrently,
  /// Once, at any time until one of the op's results is awaited.
  Later
};

/// A way that control passes between an op and its regions.
struct ControlEdge {
  /// The op itself, or the terminator of a block in one of its regions.
  Operation *from = nullptr;
  /// The region that is entered, or null where the op returns.
  Region *to = nullptr;
  /// This many operands at the end of `from` become the last arguments of `to`,
  /// or the last results of the op.
  unsigned numForwarded = 0;
};

/// A block argument that counts from `lower` up to, but not including, `upper`.
struct Induction {
  Value variable;
  OpFoldResult lower;
  OpFoldResult upper;
  /// Positive.
  OpFoldResult step;
};

/// What an allocation op asks of its slot.
struct SlotNeeds {
  /// A power of two.
  uint64_t alignment = 1;
  /// Bytes after the last element that belong to the buffer too.
  uint64_t padding = 0;
  /// Whether the op writes the buffer, which then lives from here, and not from
  /// its first use.
  bool isInitialized = false;
  /// One for each dynamic dimension, or none if they are those of the op's
  /// first operand.
  SmallVector<Value, 2> dynamicSizes = {};
};

} // namespace mlir::arena

#include "ArenaPlanner/Interfaces.h.inc"

#endif // ARENAPLANNER_INTERFACES_H
