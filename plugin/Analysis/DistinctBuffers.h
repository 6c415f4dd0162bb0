//===- DistinctBuffers.h - Proves that memrefs do not alias -----*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_DISTINCTBUFFERS_H
#define ARENAPLANNER_ANALYSIS_DISTINCTBUFFERS_H

#include "Analysis/Footprint.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::arena {

/// Whether `op` only describes its first operand's memory in another way.
bool isPureView(Operation *op);

/// Whether `op` is a view of the kind that planning makes for a slot.
bool isSlice(Operation *op);

/// Answers questions about a module, which must not change meanwhile.
class DistinctBuffers {
public:
  explicit DistinctBuffers(ModuleOp module);

  /// Whether the two share no byte, wherever both are in scope.
  /// False if that cannot be proved in a fixed number of steps.
  bool areDistinct(Value lhs, Value rhs);

private:
  /// Some of the bytes of a memref, counted from its first element.
  struct Part {
    static constexpr uint64_t kUnknown = INT64_MAX;

    Value buffer;
    /// Unknown if the part may lie anywhere in the allocation.
    uint64_t begin = 0;
    /// Unknown if it may run to the end of the memref.
    uint64_t end = kUnknown;

    Part of(Value other) const { return {other, begin, end}; }
  };
  using Claim = std::pair<Part, Part>;

  /// Adds claims that together imply the given one, or returns false.
  bool reduce(Part lhs, Part rhs, SmallVectorImpl<Claim> &claims);
  std::optional<Part> lookThroughView(Part part) const;
  std::optional<Part> lookThroughCall(Part part) const;
  bool isDefinedBefore(Value earlier, Value later);
  std::optional<SmallVector<Value>> getSources(Value value, bool againstArena);

  SymbolTable symbols;
  DominanceInfo dominance;
  TargetSizes sizes;
  /// The calls of each function that the module refers to in no other way.
  DenseMap<Operation *, SmallVector<Operation *>> allCalls;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_DISTINCTBUFFERS_H
