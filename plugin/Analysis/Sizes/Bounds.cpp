//===- Bounds.cpp - Constant bounds on sizes and trip counts --------------===//
//
// The bound on an extent is the largest of all the sizes that may have set it,
// found by walking back through views, merges and calls. The bound on a size is
// the least that three methods give: ranges (IntegerRanges.cpp), relations
// between values (Constraints.cpp), and other dialects (ValueBounds.cpp).
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "Interfaces/Aliasing.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

/// An extent that may come from more buffers counts as unbounded.
constexpr unsigned kMaxBuffersInSearch = 4096;

std::optional<int64_t> Bounds::getMaximum(OpFoldResult size, Operation *user) {
  ConstantIntRanges range = getRange(size, user);
  int64_t max = std::max<int64_t>(range.smax().getSExtValue(), 0);
  int64_t maxIndex = getMaxIndex(user->getParentRegion());
  auto value = dyn_cast<Value>(size);
  // Any other integer may change on its way to an index.
  if (value && !guards.isIndexWide(value))
    return range.smin().isNegative() || max >= maxIndex ? std::nullopt
                                                        : std::optional(max);
  if (range.getConstantValue())
    return max;
  std::pair key(value, guards.getStretch(user));
  // A size that depends on itself sees this first entry.
  auto [known, isNew] = maxima.try_emplace(key);
  if (!isNew || depth >= kMaxExpressionDepth)
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  max = solveDistance({}, value, user, max).value_or(max);
  if (value.getDefiningOp() && value.getType().isIndex())
    max = std::min(max, askValueBounds(value, std::nullopt).value_or(max));
  if (max == maxIndex)
    return std::nullopt;
  return maxima[key] = max;
}

/// Walks back from one dimension of a buffer to all that may have set it.
/// Since extents are passed on unchanged, cycles do no harm.
class Bounds::ExtentSearch {
public:
  std::optional<int64_t> run(Bounds &start, Dimension dimension) {
    queue.insert({&start, dimension, kNoCap});
    for (size_t next = 0; next < queue.size(); ++next) {
      if (next > kMaxBuffersInSearch)
        return std::nullopt;
      std::tie(bounds, dimension, cap) = queue[next];
      if (!visit(dimension.first, dimension.second))
        return std::nullopt;
    }
    return max;
  }

private:
  static constexpr int64_t kNoCap = INT64_MAX;

  bool raiseTo(std::optional<int64_t> extent) {
    max = std::max(max, std::min(extent.value_or(cap), cap));
    return extent || cap != kNoCap;
  }

  /// Goes on to a dimension that `user`, if there is one, passes on.
  bool follow(Bounds *context, Dimension dimension, Operation *user = nullptr) {
    std::optional<int64_t> guarded =
        user ? context->getGuardedExtent(dimension, user) : std::nullopt;
    queue.insert({context, dimension, std::min(cap, guarded.value_or(cap))});
    return true;
  }

  bool visitSize(OpFoldResult size, Operation *user) {
    auto value = dyn_cast<Value>(size);
    auto measured =
        value ? getMeasuredDimension(bounds->guards.getOriginal(value))
              : std::nullopt;
    return measured ? follow(bounds, *measured, user)
                    : raiseTo(bounds->getMaximum(size, user));
  }

  bool visit(Value buffer, unsigned dim) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (type && dim >= type.getRank())
      return false;
    if (type && !type.isDynamicDim(dim))
      return raiseTo(type.getDimSize(dim));
    if (const StatedBound *bound = bounds->stated.find(buffer)) {
      // One call may pass less than the parameter allows.
      if (!bounds->call || buffer.getDefiningOp())
        return raiseTo(bound->maxShape[dim]);
      cap = std::min(cap, bound->maxShape[dim]);
    }
    if (auto known = bounds->extents.find({buffer, dim});
        known != bounds->extents.end())
      return raiseTo(known->second);

    if (auto edges = getMergeSources(buffer)) {
      for (OpOperand *edge : *edges)
        follow(bounds, {edge->get(), dim});
      return true;
    }
    if (auto sources = bounds->getSourcesAcrossCalls(buffer)) {
      for (auto [context, source, user] : *sources)
        follow(context, {source, dim}, user);
      return true;
    }
    Operation *op = buffer.getDefiningOp();
    if (std::optional<Extent> extent = getExtent({buffer, dim}))
      return extent->size ? visitSize(extent->size, op)
                          : visitProduct(extent->factors, op);
    return raiseTo(op && type ? bounds->askValueBounds(buffer, dim)
                              : std::nullopt);
  }

  bool visitProduct(ArrayRef<Dimension> factors, Operation *user) {
    if (factors.size() == 1)
      return follow(bounds, factors.front(), user);
    int64_t product = 1;
    for (auto [buffer, dim] : factors) {
      int64_t extent = std::min(
          bounds->getMaxExtent(buffer, dim).value_or(kNoCap),
          bounds->getGuardedExtent({buffer, dim}, user).value_or(kNoCap));
      if (extent == kNoCap || llvm::MulOverflow(product, extent, product))
        return raiseTo(std::nullopt);
    }
    return raiseTo(product);
  }

  /// Each dimension with its context, and the least limit on the way from it.
  SetVector<std::tuple<Bounds *, Dimension, int64_t>> queue;
  /// Of the one that is being visited.
  Bounds *bounds = nullptr;
  int64_t cap = kNoCap;
  int64_t max = 0;
};

std::optional<int64_t> Bounds::getMaxExtent(Value buffer, unsigned dim) {
  if (depth >= kMaxExpressionDepth || !searching.insert({buffer, dim}).second)
    return std::nullopt;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  std::optional<int64_t> max = ExtentSearch().run(*this, {buffer, dim});
  searching.erase({buffer, dim});
  extents[{buffer, dim}] = max;
  return max;
}

bool Bounds::hasStatedBound(Value buffer) {
  if (stated.find(buffer))
    return true;
  auto type = cast<MemRefType>(buffer.getType());
  for (unsigned dim : llvm::seq<unsigned>(type.getRank())) {
    if (!type.isDynamicDim(dim))
      continue;
    std::optional<Extent> extent = getExtent({buffer, dim});
    Value size = extent ? dyn_cast_if_present<Value>(extent->size) : Value();
    if (!size || !guards.isStated(size, buffer.getDefiningOp()))
      return false;
  }
  return true;
}

std::optional<SmallVector<LoopCounter>> Bounds::getCounters(Operation *loop) {
  SmallVector<LoopCounter> counters;
  MLIRContext *context = loop->getContext();
  for (const LoopRange &range : getLoopRanges(loop)) {
    if (!range.variable.getType().isIndex())
      return std::nullopt;
    OpFoldResult first = getAsIndexOpFoldResult(context, range.min);
    uint64_t distance =
        range.min < range.end ? uint64_t(range.end) - range.min : 0;
    auto lower = dyn_cast_if_present<Value>(range.lower.value);
    auto upper = dyn_cast_if_present<Value>(range.upper.value);
    if (lower && upper) {
      if (std::optional<int64_t> relative = solveDistance(
              lower, upper, loop, std::min<uint64_t>(distance, INT64_MAX))) {
        first = lower;
        distance = *relative;
      }
    }
    counters.push_back({range.variable, first, range.minStep,
                        distance ? (distance - 1) / range.minStep + 1 : 1});
  }
  if (counters.empty())
    return std::nullopt;
  return counters;
}
