//===- IntegerRanges.cpp - The part of Bounds that is on integers ---------===//
//
// Computes the range of one value on demand, from those of its operands,
// through InferIntRangeInterface. The comparisons that guard a use narrow it.
// MLIR's dataflow analysis would visit the whole program, and knows no narrow
// index.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Aliasing.h"
#include "Analysis/Sizes/Bounds.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

static ConstantIntRanges getIndexRange(int64_t min, int64_t max) {
  return ConstantIntRanges::fromSigned(APInt(64, min, /*isSigned=*/true),
                                       APInt(64, max, /*isSigned=*/true));
}

static ConstantIntRanges getAnyValue(Type type) {
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(type));
}

/// MLIR infers the range of an index in 64 bits. A narrower one wraps sooner.
static ConstantIntRanges wrapIndex(const ConstantIntRanges &range,
                                   int64_t maxIndex) {
  return range.smin().sge(-maxIndex - 1) && range.smax().sle(maxIndex)
             ? range
             : getIndexRange(-maxIndex - 1, maxIndex);
}

/// Code in which a range would be empty never runs. MLIR's inference does not
/// expect such a range, so it is left as it is.
static void narrow(ConstantIntRanges &range, const ConstantIntRanges &limits) {
  ConstantIntRanges both = range.intersection(limits);
  if (both.smin().sle(both.smax()) && both.umin().ule(both.umax()))
    range = both;
}

/// The values for which `predicate` can be true, with `other` on its right or
/// on its left.
static ConstantIntRanges getSatisfying(arith::CmpIPredicate predicate,
                                       const ConstantIntRanges &other,
                                       bool isOnRight) {
  using Predicate = arith::CmpIPredicate;
  auto any = ConstantIntRanges::maxRange(other.smin().getBitWidth());
  if (predicate == Predicate::eq || predicate == Predicate::ne)
    return predicate == Predicate::eq ? other : any;
  // A limit wraps only where no value passes, so that any answer is right.
  bool isStrict = predicate == Predicate::slt || predicate == Predicate::ult;
  if (predicate == Predicate::slt || predicate == Predicate::sle)
    return isOnRight ? ConstantIntRanges::fromSigned(any.smin(),
                                                     other.smax() - isStrict)
                     : ConstantIntRanges::fromSigned(other.smin() + isStrict,
                                                     any.smax());
  return isOnRight ? ConstantIntRanges::fromUnsigned(any.umin(),
                                                     other.umax() - isStrict)
                   : ConstantIntRanges::fromUnsigned(other.umin() + isStrict,
                                                     any.umax());
}

static ConstantIntRanges evaluate(AffineExpr expr,
                                  ArrayRef<ConstantIntRanges> operands,
                                  unsigned numDims, int64_t maxIndex) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return getIndexRange(constant.getValue(), constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[numDims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  auto getSide = [&](AffineExpr side) {
    return wrapIndex(evaluate(side, operands, numDims, maxIndex), maxIndex);
  };
  ConstantIntRanges sides[] = {getSide(binary.getLHS()),
                               getSide(binary.getRHS())};
  if (expr.getKind() == AffineExprKind::Add)
    return intrange::inferAdd(sides);
  if (expr.getKind() == AffineExprKind::Mul)
    return intrange::inferMul(sides);
  if (!sides[1].smin().isStrictlyPositive())
    return ConstantIntRanges::maxRange(64);
  if (expr.getKind() == AffineExprKind::Mod)
    return getIndexRange(0, sides[1].smax().getSExtValue() - 1);
  return expr.getKind() == AffineExprKind::CeilDiv
             ? intrange::inferCeilDivS(sides)
             : intrange::inferFloorDivS(sides);
}

/// The range of the least or the greatest of the results of `map`.
ConstantIntRanges Bounds::getRange(AffineMap map, ValueRange operands,
                                   bool isMin, Operation *user) {
  int64_t maxIndex = getMaxIndex(user->getParentRegion());
  auto inputs = llvm::map_to_vector(
      operands, [&](Value operand) { return getRange(operand, user); });
  std::optional<ConstantIntRanges> range;
  for (AffineExpr expr : map.getResults()) {
    ConstantIntRanges next =
        wrapIndex(evaluate(expr, inputs, map.getNumDims(), maxIndex), maxIndex);
    if (range)
      next =
          (isMin ? intrange::inferMinS : intrange::inferMaxS)({*range, next});
    range = next;
  }
  return range.value_or(ConstantIntRanges::maxRange(64));
}

std::vector<Bounds::LoopRange> Bounds::getLoopRanges(Operation *op) {
  std::vector<LoopRange> result;
  auto add = [&](Value variable, const ConstantIntRanges &lower,
                 const ConstantIntRanges &upper, int64_t step) {
    result.push_back({variable, lower.smin().getSExtValue(),
                      upper.smax().getSExtValue(), std::max<int64_t>(step, 1)});
  };
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    add(loop.getInductionVar(),
        getRange(loop.getLowerBoundMap(), loop.getLowerBoundOperands(), false,
                 op),
        getRange(loop.getUpperBoundMap(), loop.getUpperBoundOperands(), true,
                 op),
        loop.getStepAsInt());
    return result;
  }
  if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    for (auto [dim, step] : llvm::enumerate(loop.getSteps()))
      add(loop.getIVs()[dim],
          getRange(loop.getLowerBoundMap(dim), loop.getLowerBoundsOperands(),
                   false, op),
          getRange(loop.getUpperBoundMap(dim), loop.getUpperBoundsOperands(),
                   true, op),
          step);
    return result;
  }
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (!loop || op->getName().getDialectNamespace() != "scf")
    return result;
  auto variables = loop.getLoopInductionVars();
  auto lowers = loop.getLoopLowerBounds();
  auto uppers = loop.getLoopUpperBounds();
  auto steps = loop.getLoopSteps();
  if (!variables || !lowers || !uppers || !steps)
    return result;
  for (auto [variable, lower, upper, step] :
       llvm::zip_equal(*variables, *lowers, *uppers, *steps)) {
    ConstantIntRanges first = getRange(lower, op), end = getRange(upper, op);
    if (first.smin().getBitWidth() > 64 ||
        (op->hasAttr("unsignedCmp") &&
         (first.smin().isNegative() || end.smin().isNegative())))
      return {};
    add(variable, first, end, getRange(step).smin().getSExtValue());
    result.back().lower = dyn_cast<Value>(lower);
    result.back().upper = dyn_cast<Value>(upper);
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
  SmallVector<Condition> conditions =
      getDominatingConditions(user->getBlock(), dominance);
  if (given)
    conditions.push_back(*given);
  for (auto [predicate, left, right] : getComparisons(std::move(conditions)))
    if (left == value || right == value)
      narrow(range,
             getSatisfying(predicate, getRange(left == value ? right : left),
                           /*isOnRight=*/left == value));
  return range;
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
      if (edge->get() == value)
        continue;
      auto test = dyn_cast<scf::ConditionOp>(edge->getOwner());
      include(getRange(
          edge->get(), edge->getOwner(),
          test ? Condition{test.getCondition(), isa<BlockArgument>(value)}
               : getEdgeCondition(*edge)));
    }
  } else if (SmallVector<Value> sources;
             program.getSourcesAcrossCalls(value, sources)) {
    for (Value source : sources)
      include(getRange(source));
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
  ConstantIntRanges range = getAnyValue(result.getType());
  int64_t maxIndex = getMaxIndex(op->getParentRegion());
  auto upTo = [&](std::optional<int64_t> max) {
    return getIndexRange(0, std::min(max.value_or(maxIndex), maxIndex));
  };
  if (auto measured = getMeasuredDimension(result))
    return upTo(getMaxExtent(measured->first, measured->second));
  if (isa<ShapedDimOpInterface>(op))
    return upTo(askValueBounds(result, std::nullopt));
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return getRange(op->getAttrOfType<AffineMapAttr>("map").getValue(),
                    op->getOperands(), isa<affine::AffineMinOp>(op), op);
  auto inference = dyn_cast<InferIntRangeInterface>(op);
  if (!inference || op->getNumRegions() != 0 ||
      !llvm::all_of(op->getOperandTypes(),
                    [](Type type) { return type.isIntOrIndex(); }))
    return range;
  // These see the zero extension of a narrow index.
  bool extendsWithZeros =
      maxIndex != INT64_MAX &&
      isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp, arith::ShRUIOp,
          arith::IndexCastUIOp>(op);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    ConstantIntRanges given = getRange(operand, op);
    return extendsWithZeros && operand.getType().isIndex() &&
                   given.smin().isNegative()
               ? getIndexRange(0, 2 * maxIndex + 1)
               : given;
  });
  inference.inferResultRanges(
      operands, [&](Value value, const ConstantIntRanges &inferred) {
        if (value == result)
          range = inferred;
      });
  return range;
}
