//===- Bounds.h - Constant bounds on sizes and trip counts ------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_BOUNDS_H
#define ARENAPLANNER_ANALYSIS_SIZES_BOUNDS_H

#include "Analysis/Sizes/Guards.h"
#include "Analysis/Sizes/StatedBounds.h"
#include "Interfaces/Conditions.h"
#include "Interfaces/Integers.h"
#include "Interfaces/Shapes.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/APFloat.h"

#include <memory>

namespace mlir::arena {

/// One dimension of a loop. `(variable - first) / step` is below `count`, and
/// differs between any two iterations.
struct LoopCounter {
  Value variable;
  OpFoldResult first;
  int64_t step = 1;
  uint64_t count = 0;
};

/// Answers on demand, so that programs of static shapes pay nothing. It joins
/// MLIR's integer ranges and value bounds with the shapes that flow through
/// merges and calls.
class Bounds {
public:
  Bounds(const Program &program, const StatedBounds &stated)
      : program(program), stated(stated),
        shared(std::make_shared<Shared>(*this)), guards(shared->guards),
        depth(shared->depth) {}
  Bounds(const Bounds &) = delete;
  Bounds &operator=(const Bounds &) = delete;

  /// Every size that went through an i32 has a bound, but not one to reserve.
  static constexpr uint64_t kMaxInferredBytes = uint64_t(256) << 20;

  /// Whether `buffer` has an `arena.max_shape`, or each size that it is
  /// allocated with has an assertion that stands for one.
  bool hasStatedBound(Value buffer);

  /// The most that dimension `dim` of `buffer` can be.
  std::optional<int64_t> getMaxExtent(Value buffer, unsigned dim);

  /// The most elements that the ranked `buffer` of `procedure` can have, which
  /// may be fewer than its largest extents give. Saturates.
  std::optional<uint64_t> getMaxElements(Value buffer, unsigned procedure);

  /// A counter for each dimension of `loop`, if all of them are bounded.
  std::optional<SmallVector<LoopCounter>> getCounters(Operation *loop);

private:
  /// A value that takes a deeper search counts as unbounded.
  static constexpr unsigned kMaxExpressionDepth = 128;

  struct LoopRange : LoopDimension {
    /// The variable is always in [min, end).
    int64_t min;
    int64_t end;
    int64_t minStep;
  };

  /// Both ends are finite, and no value is a NaN.
  struct FloatRange {
    APFloat min;
    APFloat max;
  };

  struct Factor {
    Subject subject;
    uint64_t min;
    uint64_t max;
  };

  /// A value that the call or return `user` passes on.
  struct Source {
    Bounds *context;
    Value value;
    Operation *user;
  };

  /// What all contexts have in common.
  struct Shared {
    explicit Shared(Bounds &general)
        : general(general), guards(general.program) {}

    Bounds &general;
    Guards guards;
    /// By procedure.
    DenseMap<unsigned, SmallVector<Bounds *, 2>> contexts;
    unsigned numContexts = 0;
    unsigned depth = 0;
  };

  class ExtentSearch;
  class Relations;

  Bounds(Bounds &caller, Operation *call)
      : program(caller.program), stated(caller.stated), shared(caller.shared),
        guards(caller.guards), depth(caller.depth), caller(&caller),
        call(call) {}

  /// The context of what `op` calls. Without an `op`, the call may be any.
  Bounds &enter(Operation *op);
  /// Contexts that between them cover each run of a procedure.
  SmallVector<Bounds *, 2> getContexts(unsigned index);
  std::optional<SmallVector<Source>> getSourcesAcrossCalls(Value value);

  std::optional<int64_t> getMaximum(OpFoldResult size, Operation *user);
  /// A bound below `limit` on `to - from`, or on `to` if `from` is null,
  /// wherever `user` runs. It is at least zero.
  std::optional<int64_t> solveDistance(Value from, Value to, Operation *user,
                                       int64_t limit);
  /// A bound on the result of an op, or on one of its dimensions.
  std::optional<int64_t> askValueBounds(Value value,
                                        std::optional<int64_t> dim);
  /// The range of an index is that of its sign extension to 64 bits.
  ConstantIntRanges getRange(OpFoldResult operand);
  /// Narrowed by the comparisons that guard `user`, and by `given`.
  ConstantIntRanges getRange(OpFoldResult operand, Operation *user,
                             std::optional<Condition> given = std::nullopt);
  ConstantIntRanges applyGuards(ConstantIntRanges range, Subject subject,
                                Operation *user,
                                std::optional<Condition> given = std::nullopt);
  /// The most that the guards of `user` let an extent be.
  std::optional<int64_t> getGuardedExtent(Dimension dimension, Operation *user);
  /// Whether `edge` is an arm of a select or a branch that cannot be chosen.
  bool isNeverTaken(OpOperand &edge);
  /// Values that are not negative, and multiply to `product` without wrapping.
  std::optional<SmallVector<Factor>> getFactors(Value product, Operation *user);
  /// If `op` divides two numbers that are not negative.
  std::optional<uint64_t> getMaxQuotient(Operation *op);
  /// Numbers among which are the least and the greatest `value`, or none.
  SmallVector<APFloat, 4> getExtremeFloats(Value value);
  std::optional<FloatRange> getFloatRange(Value value);
  std::optional<ConstantIntRanges> inferFromFloat(OpResult result);
  std::optional<ConstantIntRanges> inferFromSources(Value value);
  ConstantIntRanges inferRange(Value value);
  ConstantIntRanges inferFromOperands(OpResult result);
  ConstantIntRanges getRange(Extremum extremum, Operation *user);
  std::vector<LoopRange> getLoopRanges(Operation *loop);
  int64_t getMaxIndex(Region *region) const {
    return program.getSizes(region).getMaxSize();
  }

  const Program &program;
  const StatedBounds &stated;
  std::shared_ptr<Shared> shared;
  Guards &guards;
  unsigned &depth;
  /// Null unless this is a context.
  Bounds *caller = nullptr;
  Operation *call = nullptr;
  DenseMap<Operation *, std::unique_ptr<Bounds>> callees;
  DenseMap<Value, std::optional<FloatRange>> floatRanges;
  DenseMap<Value, ConstantIntRanges> ranges;
  DenseMap<Dimension, std::optional<int64_t>> extents;
  DenseMap<std::pair<Value, const void *>, std::optional<int64_t>> maxima;
  DenseSet<Dimension> searching;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_BOUNDS_H
