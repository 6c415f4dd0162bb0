//===- Bounds.cpp - Constant bounds on sizes and trip counts --------------===//
//
// The bound on an extent is the largest of all the sizes that may have set it,
// found by walking back through views, merges and calls. The bound on a size is
// the least that three methods give: ranges (IntegerRanges.cpp), relations
// between values (Constraints.cpp), and other dialects (ValueBounds.cpp).
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

/// An extent that may come from more buffers counts as unbounded.
constexpr unsigned kMaxBuffersInSearch = 4096;

std::optional<int64_t> Bounds::getMaximum(OpFoldResult size, Operation *user) {
  ConstantIntRanges range = getRange(size, user);
  int64_t max = std::max<int64_t>(range.smax().getSExtValue(), 0);
  if (range.getConstantValue())
    return max;
  auto value = cast<Value>(size);
  // A size that depends on itself sees this first entry.
  auto [known, isNew] = maxima.try_emplace({value, user->getBlock()});
  if (!isNew || depth >= kMaxExpressionDepth)
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  max = solveDistance({}, value, user, max).value_or(max);
  if (value.getDefiningOp())
    max = std::min(max, askValueBounds(value, std::nullopt).value_or(max));
  if (max == getMaxIndex(user->getParentRegion()))
    return std::nullopt;
  return maxima[{value, user->getBlock()}] = max;
}

/// Walks back from one dimension of a buffer to all that may have set it.
/// Since extents are passed on unchanged, cycles do no harm.
class Bounds::ExtentSearch {
public:
  explicit ExtentSearch(Bounds &bounds) : bounds(bounds) {}

  std::optional<int64_t> run(Value buffer, unsigned dim) {
    queue.insert({buffer, dim});
    for (size_t next = 0; next < queue.size(); ++next)
      if (next > kMaxBuffersInSearch ||
          !visit(queue[next].first, queue[next].second))
        return std::nullopt;
    return max;
  }

private:
  bool raiseTo(std::optional<int64_t> extent) {
    max = std::max(max, extent.value_or(0));
    return extent.has_value();
  }

  bool visitSize(OpFoldResult size, Operation *user) {
    auto value = dyn_cast<Value>(size);
    auto measured = value ? getMeasuredDimension(value) : std::nullopt;
    if (!measured)
      return raiseTo(bounds.getMaximum(size, user));
    queue.insert(*measured);
    return true;
  }

  bool visit(Value buffer, unsigned dim) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (type && dim >= type.getRank())
      return false;
    if (type && !type.isDynamicDim(dim))
      return raiseTo(type.getDimSize(dim));
    if (const StatedBound *bound = bounds.stated.find(buffer))
      return raiseTo(bound->maxShape[dim]);
    if (auto known = bounds.extents.find({buffer, dim});
        known != bounds.extents.end())
      return raiseTo(known->second);

    if (SmallVector<Value> sources;
        bounds.program.getSources(buffer, sources)) {
      for (Value source : sources)
        queue.insert({source, dim});
      return true;
    }
    Operation *op = buffer.getDefiningOp();
    if (std::optional<Extent> extent = getExtent({buffer, dim}))
      return extent->size ? visitSize(extent->size, op)
                          : visitProduct(extent->factors);
    return op && type && raiseTo(bounds.askValueBounds(buffer, dim));
  }

  bool visitProduct(ArrayRef<Dimension> factors) {
    if (factors.size() == 1) {
      queue.insert(factors.front());
      return true;
    }
    int64_t product = 1;
    for (auto [buffer, dim] : factors) {
      std::optional<int64_t> extent = bounds.getMaxExtent(buffer, dim);
      if (!extent || llvm::MulOverflow(product, *extent, product))
        return false;
    }
    return raiseTo(product);
  }

  Bounds &bounds;
  SetVector<Dimension> queue;
  int64_t max = 0;
};

std::optional<int64_t> Bounds::getMaxExtent(Value buffer, unsigned dim) {
  if (depth >= kMaxExpressionDepth || !searching.insert({buffer, dim}).second)
    return std::nullopt;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  std::optional<int64_t> max = ExtentSearch(*this).run(buffer, dim);
  searching.erase({buffer, dim});
  extents[{buffer, dim}] = max;
  return max;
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
