//===- IntegerRanges.cpp - The part of Bounds that is on integers ---------===//
//
// Computes the range of one value on demand, from those of its operands,
// through InferIntRangeInterface. The comparisons that guard a use narrow it.
// MLIR's dataflow analysis would visit the whole program, and knows no narrow
// index.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "Interfaces/Aliasing.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxEquals = 8;

/// Code in which a range would be empty never runs. MLIR's inference does not
/// expect such a range, so it is left as it is.
static void narrow(ConstantIntRanges &range, const ConstantIntRanges &limits) {
  ConstantIntRanges both = range.intersection(limits);
  if (both.smin().sle(both.smax()) && both.umin().ule(both.umax()))
    range = both;
}

/// The values for which `test` can be true, with `other` on its right or on its
/// left.
static ConstantIntRanges
getSatisfying(Comparison test, const ConstantIntRanges &other, bool isOnRight) {
  auto any = ConstantIntRanges::maxRange(other.smin().getBitWidth());
  if (test.kind == Comparison::Equal || test.kind == Comparison::NotEqual)
    return test.kind == Comparison::Equal ? other : any;
  // A limit wraps only where no value passes, so that any answer is right.
  bool isStrict = test.kind == Comparison::Less;
  if (!test.isUnsigned)
    return isOnRight ? ConstantIntRanges::fromSigned(any.smin(),
                                                     other.smax() - isStrict)
                     : ConstantIntRanges::fromSigned(other.smin() + isStrict,
                                                     any.smax());
  return isOnRight ? ConstantIntRanges::fromUnsigned(any.umin(),
                                                     other.umax() - isStrict)
                   : ConstantIntRanges::fromUnsigned(other.umin() + isStrict,
                                                     any.umax());
}

ConstantIntRanges Bounds::getRange(Extremum extremum, Operation *user) {
  return inferExtremum(extremum, getMaxIndex(user->getParentRegion()),
                       [&](Value operand) { return getRange(operand, user); });
}

std::vector<Bounds::LoopRange> Bounds::getLoopRanges(Operation *op) {
  auto getRangeOf = [&](const LoopBound &bound) {
    return bound.value ? getRange(bound.value, op)
                       : getRange(bound.extremum, op);
  };
  std::vector<LoopRange> result;
  for (const LoopDimension &dimension : getLoopDimensions(op)) {
    ConstantIntRanges first = getRangeOf(dimension.lower);
    ConstantIntRanges end = getRangeOf(dimension.upper);
    if (first.smin().getBitWidth() > 64 ||
        (dimension.isUnsigned &&
         (first.smin().isNegative() || end.smin().isNegative())))
      return {};
    int64_t step = getRange(dimension.step).smin().getSExtValue();
    result.push_back({dimension, first.smin().getSExtValue(),
                      end.smax().getSExtValue(), std::max<int64_t>(step, 1)});
  }
  return result;
}

ConstantIntRanges Bounds::getRange(OpFoldResult operand) {
  auto value = dyn_cast<Value>(operand);
  if (!value) {
    int64_t constant = cast<IntegerAttr>(cast<Attribute>(operand)).getInt();
    return getIndexRange(constant, constant);
  }
  auto wrap = [&](const ConstantIntRanges &range) {
    return value.getType().isIndex()
               ? wrapIndex(range, getMaxIndex(value.getParentRegion()))
               : range;
  };
  ConstantIntRanges any = wrap(getAnyValue(value.getType()));
  if (depth >= kMaxExpressionDepth || !value.getType().isIntOrIndex())
    return any;
  // A value that depends on itself sees this first entry.
  auto [known, isNew] = ranges.try_emplace(value, any);
  if (!isNew)
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  ConstantIntRanges range = wrap(inferRange(value));
  if (const StatedBound *bound = stated.find(value))
    narrow(range, getIndexRange(0, bound->maxShape.front()));
  ranges.find(value)->second = range;
  return range;
}

ConstantIntRanges Bounds::getRange(OpFoldResult operand, Operation *user,
                                   std::optional<Condition> given) {
  ConstantIntRanges range = getRange(operand);
  auto value = dyn_cast<Value>(operand);
  if (!value || !value.getType().isIntOrIndex() || range.getConstantValue())
    return range;
  return applyGuards(range, guards.getSubject(value), user, given);
}

ConstantIntRanges Bounds::applyGuards(ConstantIntRanges range, Subject subject,
                                      Operation *user,
                                      std::optional<Condition> given) {
  // What holds of an equal value holds of this one.
  SmallVector<Subject, 4> equals = {subject};
  for (size_t next = 0; next < std::min(equals.size(), kMaxEquals); ++next) {
    for (Comparison test : guards.find(equals[next], user, given)) {
      bool isLeft = guards.getSubject(test.left) == equals[next];
      Value other = isLeft ? test.right : test.left;
      if (test.kind == Comparison::Equal) {
        if (llvm::is_contained(equals, guards.getSubject(other)))
          continue;
        equals.push_back(guards.getSubject(other));
      }
      narrow(range, getSatisfying(test, getRange(other), /*isOnRight=*/isLeft));
    }
  }
  return range;
}

std::optional<int64_t> Bounds::getGuardedExtent(Dimension dimension,
                                                Operation *user) {
  int64_t maxIndex = getMaxIndex(user->getParentRegion());
  int64_t max = applyGuards(getIndexRange(0, maxIndex), dimension, user)
                    .smax()
                    .getSExtValue();
  return max < maxIndex ? std::optional(max) : std::nullopt;
}

bool Bounds::isNeverTaken(OpOperand &edge) {
  Operation *op = edge.getOwner();
  std::optional<Condition> condition =
      isSelect(op) || isSequentialBranch(op->getParentOp())
          ? getEdgeCondition(edge)
          : std::nullopt;
  std::optional<APInt> flag =
      condition ? getRange(condition->value, op).getConstantValue()
                : std::nullopt;
  return flag && flag->getBoolValue() != condition->holds;
}

/// The range of all that reaches `value` through a merge or a call, if it is
/// defined that way.
std::optional<ConstantIntRanges> Bounds::inferFromSources(Value value) {
  std::optional<ConstantIntRanges> range;
  auto include = [&](const ConstantIntRanges &source) {
    range = range ? range->rangeUnion(source) : source;
  };
  if (auto edges = getMergeSources(value)) {
    for (OpOperand *edge : *edges) {
      if (edge->get() == value || isNeverTaken(*edge))
        continue;
      include(getRange(edge->get(), edge->getOwner(),
                       getEdgeCondition(*edge, value)));
    }
  } else if (auto sources = getSourcesAcrossCalls(value)) {
    for (auto [context, source, user] : *sources)
      include(context->getRange(source, user));
  }
  return range;
}

ConstantIntRanges Bounds::inferRange(Value value) {
  if (std::optional<ConstantIntRanges> merged = inferFromSources(value))
    return *merged;
  if (auto result = dyn_cast<OpResult>(value))
    return inferFromOperands(result);
  ConstantIntRanges any = getAnyValue(value.getType());
  unsigned width = any.smin().getBitWidth();
  for (LoopRange &loop : getLoopRanges(value.getParentBlock()->getParentOp()))
    if (loop.variable == value && loop.min < loop.end)
      return ConstantIntRanges::fromSigned(APInt(width, loop.min, true),
                                           APInt(width, loop.end - 1, true));
  return any;
}

ConstantIntRanges Bounds::inferFromOperands(OpResult result) {
  Operation *op = result.getOwner();
  int64_t maxIndex = getMaxIndex(op->getParentRegion());
  auto upTo = [&](std::optional<int64_t> max) {
    return getIndexRange(0, std::min(max.value_or(maxIndex), maxIndex));
  };
  if (auto measured = getMeasuredDimension(result))
    return upTo(getMaxExtent(measured->first, measured->second));
  if (isa<ShapedDimOpInterface>(op))
    return upTo(askValueBounds(result, std::nullopt));
  if (Value stored = getLoadedValue(result))
    return getRange(stored, op);
  if (std::optional<ConstantIntRanges> converted = inferFromFloat(result))
    return *converted;
  if (std::optional<Extremum> extremum = getExtremum(op))
    return getRange(*extremum, op);
  ConstantIntRanges range = inferResult(
      result, maxIndex, [&](Value operand) { return getRange(operand, op); });
  unsigned width = range.smin().getBitWidth();
  if (std::optional<uint64_t> max = getMaxQuotient(op);
      max && llvm::isUIntN(width, *max))
    narrow(range, ConstantIntRanges::fromUnsigned(APInt::getZero(width),
                                                  APInt(width, *max)));
  return range;
}
