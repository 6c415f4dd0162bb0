//===- Integers.cpp - What ops compute on indices -------------------------===//
//
// Restates the ops of `arith` and `affine` as affine expressions, from which
// Bounds derives relations. Any other op has only its range, from
// InferIntRangeInterface or ValueBoundsOpInterface.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Integers.h"
#include "Interfaces/Ask.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::arena;

std::optional<Extremum> arena::getExtremum(Operation *op) {
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return Extremum{op->getAttrOfType<AffineMapAttr>("map").getValue(),
                    op->getOperands(), isa<affine::AffineMinOp>(op)};
  if (isa<arith::MinSIOp, arith::MaxSIOp>(op) &&
      op->getResult(0).getType().isIndex())
    return Extremum{AffineMap::getMultiDimIdentityMap(2, op->getContext()),
                    op->getOperands(), isa<arith::MinSIOp>(op)};
  return std::nullopt;
}

std::optional<Arithmetic> arena::getArithmetic(Operation *op) {
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::FloorDivSIOp>(
          op))
    return std::nullopt;
  AffineExpr left, right;
  bindSymbols(op->getContext(), left, right);
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return Arithmetic{isa<arith::AddIOp>(op)   ? left + right
                    : isa<arith::SubIOp>(op) ? left - right
                    : isa<arith::MulIOp>(op) ? left * right
                                             : left.floorDiv(right),
                    flags && flags.hasNoSignedWrap(),
                    flags && flags.hasNoUnsignedWrap()};
}

bool arena::isMultiplication(Operation *op) {
  return isa_and_present<arith::MulIOp>(op);
}

std::optional<Rounding> arena::getDivision(Operation *op) {
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op))
    return Rounding::Down;
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    return Rounding::Up;
  return std::nullopt;
}

Value arena::getIndexCastSource(Value value) {
  auto cast = value.getDefiningOp<arith::IndexCastOp>();
  return cast ? cast->getOperand(0) : Value();
}

std::optional<FloatOp> arena::getFloatOp(Operation *op) {
  if (!op || op->hasAttr("roundingmode"))
    return std::nullopt;
  using Flags = arith::FastMathFlags;
  if (auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
      flags &&
      bitEnumContainsAny(flags.getValue(), Flags::reassoc | Flags::arcp |
                                               Flags::contract | Flags::afn))
    return std::nullopt;
  return llvm::StringSwitch<std::optional<FloatOp>>(
             op->getName().getStringRef())
      .Case("arith.sitofp", FloatOp::FromSigned)
      .Case("arith.uitofp", FloatOp::FromUnsigned)
      .Case("arith.fptosi", FloatOp::ToSigned)
      .Case("arith.fptoui", FloatOp::ToUnsigned)
      .Case("arith.extf", FloatOp::Resize)
      .Case("arith.truncf", FloatOp::Resize)
      .Case("arith.addf", FloatOp::Add)
      .Case("arith.subf", FloatOp::Subtract)
      .Case("arith.mulf", FloatOp::Multiply)
      .Case("arith.divf", FloatOp::Divide)
      .Case("arith.negf", FloatOp::Negate)
      .Case("math.ceil", FloatOp::Ceil)
      .Case("math.floor", FloatOp::Floor)
      .Default(std::nullopt);
}

/// Whether `op` reads its operands as unsigned, so that a negative index is a
/// different number on a 32-bit target than on a 64-bit one.
static bool takesUnsigned(Operation *op) {
  return isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp, arith::ShRUIOp,
             arith::IndexCastUIOp>(op);
}

bool arena::hasUnfitBoundsModel(Operation *op) {
  return op->getNumRegions() != 0
             ? op->getName().getDialectNamespace() == "scf"
             : llvm::is_contained<StringRef>(
                   {"affine", "arith"}, op->getName().getDialectNamespace()) &&
                   op->getName().getStringRef() != "affine.delinearize_index";
}

SmallVector<LoopDimension, 2> arena::getLoopDimensions(Operation *op) {
  SmallVector<LoopDimension, 2> dimensions;
  auto addAffine = [&](Value variable, Extremum lower, Extremum upper,
                       int64_t step) {
    upper.isMin = true;
    dimensions.push_back(
        {variable, {{}, lower}, {{}, upper}, Builder(op).getIndexAttr(step)});
  };
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    addAffine(loop.getInductionVar(),
              {loop.getLowerBoundMap(), loop.getLowerBoundOperands()},
              {loop.getUpperBoundMap(), loop.getUpperBoundOperands()},
              loop.getStepAsInt());
  } else if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    for (auto [dim, step] : llvm::enumerate(loop.getSteps()))
      addAffine(loop.getIVs()[dim],
                {loop.getLowerBoundMap(dim), loop.getLowerBoundsOperands()},
                {loop.getUpperBoundMap(dim), loop.getUpperBoundsOperands()},
                step);
  } else {
    for (auto [variable, lower, upper, step] : getInductions(op))
      dimensions.push_back(
          {variable, {lower}, {upper}, step, op->hasAttr("unsignedCmp")});
  }
  return dimensions;
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

ConstantIntRanges arena::getIndexRange(int64_t min, int64_t max) {
  return ConstantIntRanges::fromSigned(APInt(64, min, /*isSigned=*/true),
                                       APInt(64, max, /*isSigned=*/true));
}

ConstantIntRanges arena::getAnyValue(Type type) {
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(type));
}

ConstantIntRanges arena::wrapIndex(const ConstantIntRanges &range,
                                   int64_t maxIndex) {
  return range.smin().sge(-maxIndex - 1) && range.smax().sle(maxIndex)
             ? range
             : getIndexRange(-maxIndex - 1, maxIndex);
}

/// The divisor is positive.
static ConstantIntRanges inferModulo(const ConstantIntRanges &dividend,
                                     const ConstantIntRanges &divisor) {
  int64_t min = dividend.smin().getSExtValue();
  int64_t max = dividend.smax().getSExtValue();
  int64_t period = divisor.smax().getSExtValue();
  if (divisor.getConstantValue() && min >= 0 && min / period == max / period)
    return getIndexRange(min % period, max % period);
  return getIndexRange(0, period - 1);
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
    return inferModulo(sides[0], sides[1]);
  return expr.getKind() == AffineExprKind::CeilDiv
             ? intrange::inferCeilDivS(sides)
             : intrange::inferFloorDivS(sides);
}

ConstantIntRanges arena::inferExtremum(Extremum extremum, int64_t maxIndex,
                                       GetRange getRange) {
  auto [map, operands, isMin] = extremum;
  auto inputs = llvm::map_to_vector(operands, getRange);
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

ConstantIntRanges arena::inferResult(OpResult result, int64_t maxIndex,
                                     GetRange getRange) {
  Operation *op = result.getOwner();
  ConstantIntRanges range = getAnyValue(result.getType());
  auto inference = dyn_cast<InferIntRangeInterface>(op);
  if (!inference || op->getNumRegions() != 0 ||
      !llvm::all_of(op->getOperandTypes(),
                    [](Type type) { return type.isIntOrIndex(); }))
    return range;
  bool extendsWithZeros = maxIndex != INT64_MAX && takesUnsigned(op);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    ConstantIntRanges given = getRange(operand);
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
