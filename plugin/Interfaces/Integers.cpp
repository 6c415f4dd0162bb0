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

bool arena::takesUnsigned(Operation *op) {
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
