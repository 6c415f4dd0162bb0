//===- FloatRanges.cpp - Sizes that are computed in floats ----------------===//
//
// Rounding keeps the order of numbers. So an op's least and greatest results
// are among those for the ends of its operands' ranges, rounded as the program
// rounds them. Nothing is known once an end is infinite, or so small that the
// target may flush it to zero.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

constexpr llvm::RoundingMode kToNearest = llvm::RoundingMode::NearestTiesToEven;

/// An op with one operand ignores `right`.
static APFloat applyFloatOp(FloatOp kind, APFloat left, const APFloat &right,
                            const llvm::fltSemantics &format) {
  switch (kind) {
  case FloatOp::Add:
    return left + right;
  case FloatOp::Subtract:
    return left - right;
  case FloatOp::Multiply:
    return left * right;
  case FloatOp::Divide:
    return left / right;
  case FloatOp::Negate:
    return -left;
  case FloatOp::Ceil:
    left.roundToIntegral(llvm::RoundingMode::TowardPositive);
    return left;
  case FloatOp::Floor:
    left.roundToIntegral(llvm::RoundingMode::TowardNegative);
    return left;
  case FloatOp::Resize: {
    bool isInexact = false;
    left.convert(format, kToNearest, &isInexact);
    return left;
  }
  default:
    llvm_unreachable("a conversion from or to an integer");
  }
}

SmallVector<APFloat, 4> Bounds::getExtremeFloats(Value value) {
  if (FloatAttr constant; matchPattern(value, m_Constant(&constant)))
    return {constant.getValue()};
  Operation *op = value.getDefiningOp();
  std::optional<FloatOp> kind = getFloatOp(op);
  if (!kind)
    return {};
  const llvm::fltSemantics &format =
      cast<FloatType>(value.getType()).getFloatSemantics();
  SmallVector<APFloat, 4> results;
  if (kind == FloatOp::FromSigned || kind == FloatOp::FromUnsigned) {
    bool isSigned = kind == FloatOp::FromSigned;
    ConstantIntRanges range = getRange(op->getOperand(0), op);
    for (const APInt &end : {isSigned ? range.smin() : range.umin(),
                             isSigned ? range.smax() : range.umax()})
      results.emplace_back(format).convertFromAPInt(end, isSigned, kToNearest);
    return results;
  }
  std::optional<FloatRange> left = getFloatRange(op->getOperands().front());
  std::optional<FloatRange> right = getFloatRange(op->getOperands().back());
  if (!left || !right ||
      (kind == FloatOp::Divide &&
       right->min.isNegative() != right->max.isNegative()))
    return {};
  for (const APFloat &a : {left->min, left->max})
    for (const APFloat &b : {right->min, right->max})
      results.push_back(applyFloatOp(*kind, a, b, format));
  return results;
}

std::optional<Bounds::FloatRange> Bounds::getFloatRange(Value value) {
  // A target may compute narrower types with more precision than they have.
  if (depth >= kMaxExpressionDepth ||
      !isa<Float32Type, Float64Type>(value.getType()))
    return std::nullopt;
  auto [known, isNew] = floatRanges.try_emplace(value);
  if (!isNew)
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  SmallVector<APFloat, 4> ends = getExtremeFloats(guards.getOriginal(value));
  if (ends.empty() || !llvm::all_of(ends, [](const APFloat &end) {
        return end.isNormal() || end.isZero();
      }))
    return std::nullopt;
  auto [min, max] = std::minmax_element(ends.begin(), ends.end());
  return floatRanges[value] = FloatRange{*min, *max};
}

std::optional<ConstantIntRanges> Bounds::inferFromFloat(OpResult result) {
  std::optional<FloatOp> kind = getFloatOp(result.getOwner());
  if (kind != FloatOp::ToSigned && kind != FloatOp::ToUnsigned)
    return std::nullopt;
  std::optional<FloatRange> range =
      getFloatRange(result.getOwner()->getOperand(0));
  auto fits = [](const APFloat &end, llvm::APSInt &integer) {
    bool isExact = false;
    return end.convertToInteger(integer, llvm::RoundingMode::TowardZero,
                                &isExact) != APFloat::opInvalidOp;
  };
  bool isSigned = kind == FloatOp::ToSigned;
  llvm::APSInt min(result.getType().getIntOrFloatBitWidth(), !isSigned);
  llvm::APSInt max = min;
  if (!range || !fits(range->min, min) || !fits(range->max, max))
    return std::nullopt;
  return ConstantIntRanges::range(min, max, isSigned);
}
