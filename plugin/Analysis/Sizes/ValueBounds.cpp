//===- ValueBounds.cpp - Bounds that other dialects state -----------------===//
//
// Asks `ValueBoundsOpInterface` about the ops that we do not know, such as
// those on tensors, and answers itself for the arithmetic that feeds them.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace mlir::arena;

/// Each value that is eliminated may square the number of constraints.
constexpr unsigned kMaxValuesAsked = 12;

namespace {
/// Unlike `computeConstantBound`, this does not truncate a bound to 64 bits.
struct ExactConstraints : ValueBoundsConstraintSet {
  ExactConstraints(MLIRContext *context, const StopConditionFn &stop)
      : ValueBoundsConstraintSet(context, stop) {}

  std::optional<DynamicAPInt> getUpperBound(Value value,
                                            std::optional<int64_t> dim) {
    int64_t position = populateConstraints(
        AffineMap::getMultiDimIdentityMap(1, value.getContext()),
        {{value, dim}});
    return cstr.getConstantBound(presburger::BoundType::UB, position);
  }
};
} // namespace

std::optional<int64_t> Bounds::askValueBounds(Value value,
                                              std::optional<int64_t> dim) {
  Operation *user = value.getDefiningOp();
  if (!isa<ValueBoundsOpInterface>(user) || hasUnfitBoundsModel(user))
    return std::nullopt;
  unsigned visited = 0;
  auto stop = [&](Value next, std::optional<int64_t> nextDim,
                  ValueBoundsConstraintSet &set) {
    // What is known of a value says that its region runs.
    if (++visited > kMaxValuesAsked ||
        !next.getParentRegion()->isAncestor(user->getParentRegion()))
      return true;
    if (next.getDefiningOp() && !hasUnfitBoundsModel(next.getDefiningOp()))
      return false;
    if (!nextDim)
      if (std::optional<int64_t> max = getMaximum(next, user))
        set.bound(next) <= *max;
    return true;
  };
  std::optional<DynamicAPInt> bound =
      ExactConstraints(user->getContext(), stop).getUpperBound(value, dim);
  if (!bound || *bound >= INT64_MAX)
    return std::nullopt;
  return *bound < 0 ? 0 : int64_t(*bound);
}
