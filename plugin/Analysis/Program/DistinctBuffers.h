//===- DistinctBuffers.h - Proves that memrefs do not alias -----*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_PROGRAM_DISTINCTBUFFERS_H
#define ARENAPLANNER_ANALYSIS_PROGRAM_DISTINCTBUFFERS_H

#include "Analysis/Program/Program.h"
#include "mlir/IR/Dominance.h"

namespace mlir::arena {

/// The calls of the program must not change while this is in use.
class DistinctBuffers {
public:
  explicit DistinctBuffers(const Program &program) : program(program) {}

  /// Whether the two share no byte, wherever both are in scope.
  /// False if that cannot be proved in a fixed number of steps.
  bool areDistinct(Value lhs, Value rhs);

  /// Whether the two have no element in the same place whenever `user` runs.
  /// That also holds of rows of two slots that overlap. It is bounded too.
  bool haveDistinctElements(Value lhs, Value rhs, Operation *user);

private:
  /// Some of the bytes of a memref, counted from its first element.
  struct Bytes {
    static constexpr uint64_t kUnknown = INT64_MAX;

    Value buffer;
    /// Unknown if they may lie anywhere in the allocation.
    uint64_t begin = 0;
    /// Unknown if they may run to the end of the memref.
    uint64_t end = kUnknown;

    Bytes of(Value other) const { return {other, begin, end}; }
  };
  /// That the two are distinct, which is yet to be proved.
  using Goal = std::pair<Bytes, Bytes>;

  /// Adds goals that together imply the given one, or returns false.
  bool reduce(Bytes lhs, Bytes rhs, SmallVectorImpl<Goal> &goals);
  bool proveElementsDistinct(Value lhs, Value rhs, Operation *user,
                             unsigned depth, int64_t &stepsLeft);
  std::optional<Bytes> lookThroughView(Bytes bytes) const;
  std::optional<Bytes> lookThroughCall(Bytes bytes) const;
  bool isDefinedBefore(Value earlier, Value later);
  std::optional<SmallVector<Value>> getSources(Value value,
                                               bool againstArena) const;

  const Program &program;
  DominanceInfo dominance;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_PROGRAM_DISTINCTBUFFERS_H
