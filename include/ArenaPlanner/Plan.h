//===- Plan.h - Where each buffer goes --------------------------*- C++ -*-===//
//
// A Plan points to no operation or value, so it outlives the IR it describes.
// Its types and locations belong to the MLIRContext.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PLAN_H
#define ARENAPLANNER_PLAN_H

#include "ArenaPlanner/Packing.h"
#include "mlir/IR/Location.h"
#include "mlir/IR/Types.h"

#include <string>
#include <vector>

namespace mlir::arena {

/// One allocation op, or one argument that `io-in-arena` places.
struct Allocation {
  Location location;
  Type type;
  /// The enclosing function; empty outside one.
  std::string function;
  /// Whether it has more slots than the plan lists, because its function has
  /// too many calls or copies.
  bool hasUnlistedSlots = false;
};

/// A range of an arena, and when it is in use. A callee's buffers appear once
/// for each call, and a parallel loop's once for each iteration.
struct Slot {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  /// In program points, counted from the start of the entry function. In an
  /// arena with several entry functions, their points are laid end to end.
  packing::Lifetime lifetime;
  /// Indices into `Plan::allocations` of those that may be placed here. There
  /// are several where they take turns or exclude each other. There are none
  /// where a call tree is too large to list, and the slot stands for all that
  /// one call needs.
  llvm::SmallVector<unsigned, 1> allocations;
  /// Whether the program gave the offset, with `arena.offset`.
  bool isPinned = false;
};

/// An argument that `io-in-arena` moved into an arena.
struct Port {
  std::string function;
  /// Its position in the signature before planning.
  unsigned argument = 0;
  /// Whether the function may write it. If so, it is kept until the return.
  bool isOutput = false;
  uint64_t offset = 0;
  /// At the largest shape.
  uint64_t size = 0;
  /// Each dynamic dimension, with its bound. The function takes their extents
  /// as `index` arguments, in the place of this one.
  llvm::SmallVector<std::pair<unsigned, int64_t>, 0> dynamicDims = {};
  /// Set if it holds the shape of another port's contents: that port's
  /// argument.
  std::optional<unsigned> shapeOf = std::nullopt;
};

/// The end of an arena, whose size is known only when its function is called.
/// Formulas are text for people, over the `variables`.
struct Tail {
  struct Variable {
    /// Such as "arg2" or "arg0_dim1".
    std::string name;
    /// The position of the argument before planning.
    unsigned argument = 0;
    /// Set if it is an extent of that argument, and not its value.
    std::optional<unsigned> dimension;
  };
  struct TailSlot {
    /// Its offset and size are those of the example.
    Slot example;
    std::string size;
  };

  uint64_t offset = 0;
  /// Of the whole arena.
  std::string size;
  std::vector<Variable> variables;
  /// If the caller owns the arena: the function that takes the variables, and
  /// returns `size`.
  std::string sizeFunction;
  /// The size of the whole arena when each variable is `exampleValue`.
  uint64_t exampleValue = 0;
  uint64_t exampleSize = 0;
  std::vector<TailSlot> slots;
};

struct Arena {
  /// Unique in the plan. For a global, its symbol.
  std::string name;
  /// The function that owns or receives it; empty for a global.
  std::string function;
  /// As the `budget` option spells it: "default", "workgroup", "1".
  std::string memorySpace;
  /// Its name in the `tiers` option, or empty.
  std::string tier;
  /// i8, unless addressing is typed.
  Type elementType;
  LocationAttr location;
  uint64_t size = 0;
  uint64_t alignment = 1;
  /// No assignment of offsets gives a smaller size.
  uint64_t lowerBound = 0;
  std::vector<Slot> slots;
  std::vector<Port> ports;
  /// From the option `reserve`. A range may lie beyond `size`.
  std::vector<packing::Range> reserved;
  /// The other fields leave it out.
  std::optional<Tail> tail;
  /// The slots that share bytes although their lifetimes meet, because a loop
  /// produces the one as it consumes the other. Indices into `slots`.
  std::vector<packing::Overlap> overlaps;

  bool isOptimal() const { return size == lowerBound; }
};

/// An allocation that stays on the heap.
struct Skipped {
  /// An index into `Plan::allocations`.
  unsigned allocation = 0;
  /// A stable identifier, such as "unbounded-size".
  llvm::StringRef reason;
  /// What is in the way, and what to do about it: phrases in lower case.
  llvm::StringRef explanation;
  llvm::StringRef remedy;
  /// The op that is in the way, if it is not the allocation itself.
  LocationAttr cause;
};

/// A limit from `budget` or `tiers` that the plan exceeds.
struct Overrun {
  /// Indices into `Plan::arenas` of those whose sizes add up to `needed`.
  llvm::SmallVector<unsigned, 1> arenas;
  uint64_t needed = 0;
  uint64_t allowed = 0;
  /// No plan needs less.
  uint64_t lowerBound = 0;
};

/// What the `memref.alloca` ops of one function take of its stack. Neither its
/// callees nor an arena that planning puts there count.
struct Allocas {
  std::string function;
  Location location;
  unsigned count = 0;
  /// The sum of the sizes that are known at compile time, each taken once.
  uint64_t size = 0;
  /// Whether some size is not known, and so is not in `size`.
  bool isDynamic = false;
  /// Whether one may run again before its bytes are given back.
  bool repeats = false;
};

struct Plan {
  /// In program order.
  std::vector<Allocation> allocations;
  /// Never empty: with nothing to plan, there is one arena of size zero.
  std::vector<Arena> arenas;
  std::vector<Skipped> skipped;
  /// Indices into `allocations` of those that need no memory, because they
  /// only served deallocation code that planning removes.
  std::vector<unsigned> removed;
  /// A plan with overruns can be reported, but is never applied.
  std::vector<Overrun> overruns;
  /// For each function that has any.
  std::vector<Allocas> allocas;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_PLAN_H
