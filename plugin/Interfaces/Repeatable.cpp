//===- Repeatable.cpp - Arithmetic that can be done earlier ---------------===//
//
// A size is computed on entry, before the tests that guard it in the program.
// So a copy must not divide by zero, nor promise not to overflow. And it has to
// give the same bits, which neither fast math nor a library's `exp` promises.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Repeatable.h"
#include "Interfaces/Integers.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::arena;

static bool isSignedDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp,
             arith::RemSIOp>(op);
}

static bool isDivision(Operation *op) {
  return isSignedDivision(op) ||
         isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp>(op);
}

static bool mayDivideByZero(AffineMap map) {
  bool mayDivide = false;
  map.walkExprs([&](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul)
      return;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    mayDivide |= !divisor || divisor.getValue() <= 0;
  });
  return mayDivide;
}

bool arena::isRepeatable(Operation *op) {
  auto isScalar = [](Type type) { return type.isSignlessIntOrIndexOrFloat(); };
  if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
      !isScalar(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isScalar))
    return false;
  if (std::optional<Extremum> extremum = getExtremum(op))
    return !mayDivideByZero(extremum->map);
  if (auto flags = dyn_cast<arith::ArithFastMathInterface>(op))
    if (auto attr = flags.getFastMathFlagsAttr();
        attr && attr.getValue() != arith::FastMathFlags::none)
      return false;
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "math")
    return llvm::is_contained<StringRef>({"absf", "absi", "ceil", "ctlz",
                                          "ctpop", "cttz", "floor", "round",
                                          "roundeven", "sqrt", "trunc"},
                                         op->getName().stripDialect());
  return isDivision(op) ||
         ((dialect == "arith" || dialect == "index") && isPure(op));
}

/// `divisor`, or one where dividing by it would trap.
static Value getSafeDivisor(OpBuilder &builder, Location loc, Value dividend,
                            Value divisor, bool isSigned) {
  auto getConstant = [&](int64_t number) -> Value {
    return create<arith::ConstantOp>(
        builder, loc, builder.getIntegerAttr(divisor.getType(), number));
  };
  auto isEqual = [&](Value lhs, Value rhs) {
    return builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq,
                                               lhs, rhs);
  };
  Value zero = getConstant(0), one = getConstant(1);
  Value traps = isEqual(divisor, zero);
  if (isSigned) {
    // Only zero and the least integer are their own negation.
    Value negated = builder.createOrFold<arith::SubIOp>(loc, zero, dividend);
    Value minusOne = builder.createOrFold<arith::SubIOp>(loc, zero, one);
    Value overflows = builder.createOrFold<arith::AndIOp>(
        loc, isEqual(dividend, negated), isEqual(divisor, minusOne));
    traps = builder.createOrFold<arith::OrIOp>(loc, traps, overflows);
  }
  return builder.createOrFold<arith::SelectOp>(loc, traps, one, divisor);
}

Value arena::repeat(Operation *op, OpBuilder &builder, Location loc,
                    ValueRange operands) {
  SmallVector<Value> safe = operands;
  if (isDivision(op))
    safe[1] =
        getSafeDivisor(builder, loc, safe[0], safe[1], isSignedDivision(op));
  Operation *copy = builder.clone(*op);
  copy->setOperands(safe);
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(copy))
    copy->setAttr(flags.getIntegerOverflowAttrName(),
                  builder.getAttr<arith::IntegerOverflowFlagsAttr>(
                      arith::IntegerOverflowFlags::none));
  copy->removeAttr("isExact");
  return copy->getResult(0);
}

std::string arena::describeComputation(Operation *op,
                                       ArrayRef<std::string> operands) {
  if (isa<arith::IndexCastOp, arith::ExtSIOp>(op))
    return operands[0];
  StringRef name = op->getName().stripDialect();
  StringRef infix = llvm::StringSwitch<StringRef>(name)
                        .Case("addi", " + ")
                        .Case("subi", " - ")
                        .Case("muli", " * ")
                        .Case("divsi", " / ")
                        .Default("");
  if (!infix.empty())
    return "(" + llvm::join(operands, infix) + ")";
  std::string text;
  llvm::raw_string_ostream os(text);
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    name = arith::stringifyCmpIPredicate(compare.getPredicate());
  os << name;
  if (auto map = op->getAttrOfType<AffineMapAttr>("map"))
    os << '[' << map.getValue() << ']';
  os << '(' << llvm::join(operands, ", ") << ')';
  return text;
}
