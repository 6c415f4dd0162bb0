//===- TosaChecks.cpp - Refuses the TOSA that would be lowered wrongly ----===//
//
// TOSA's verifiers accept more than its conversions handle. On the forms that
// are refused here, the conversions crash or compute wrong values.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Tosa.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

static InFlightDiagnostic refuseTosaOp(Operation *op) {
  return op->emitOpError("cannot be lowered: ");
}

static bool isOneOf(Operation *op, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, getTosaName(op));
}

/// `flag` is the attribute by which a rescale says that `value` is unsigned.
static LogicalResult checkTosaType(Operation *op, Value value, StringRef flag) {
  auto type = dyn_cast<TensorType>(value.getType());
  if (!type)
    return success();
  if (!type.hasRank())
    return refuseTosaOp(op) << "the rank of " << type << " is unknown";
  Type element = type.getElementType();
  if (element.isSignlessIntOrIndexOrFloat())
    return success();
  auto isUnsigned = op->getAttrOfType<BoolAttr>(flag);
  if (element.isUnsignedInteger() && (!isUnsigned || isUnsigned.getValue()) &&
      isOneOf(op, {"const", "gather", "pad", "rescale", "reverse", "scatter",
                   "transpose"}))
    return success();
  return refuseTosaOp(op) << "it needs signless integers or floats, not "
                          << element;
}

static LogicalResult checkParametersAreConstant(Operation *op) {
  if (!isOneOf(op, {"avg_pool2d", "negate", "rescale", "resize"}))
    return success();
  for (OpOperand &operand : op->getOpOperands().drop_front())
    if (!matchPattern(operand.get(), m_Constant()))
      return refuseTosaOp(op)
             << "operand " << operand.getOperandNumber() << " must be constant";
  return success();
}

static LogicalResult checkOnlyBatchIsDynamic(Operation *op) {
  if (!isOneOf(op, {"avg_pool2d", "resize", "transpose_conv2d"}))
    return success();
  SmallVector<Value> values(op->getOperands());
  values.push_back(op->getResult(0));
  for (Value value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    bool hasBatch = value == op->getOperand(0) || value == op->getResult(0);
    if (type &&
        ShapedType::isDynamicShape(type.getShape().drop_front(hasBatch)))
      return refuseTosaOp(op)
             << "only the batch may be dynamic, but it has " << type;
  }
  return success();
}

/// Older releases do not verify these.
static LogicalResult checkStepsArePositive(Operation *op) {
  if (!isOneOf(op, {"resize", "transpose_conv2d"}))
    return success();
  StringRef name = getTosaName(op) == "resize" ? "scale" : "stride";
  if (llvm::any_of(getTosaIntegers(op, name, 1),
                   [](int64_t step) { return step <= 0; }))
    return refuseTosaOp(op) << "its " << name << " must be positive";
  return success();
}

LogicalResult arena::checkTosaOp(Operation *op) {
  for (Value operand : op->getOperands())
    if (failed(checkTosaType(op, operand, "input_unsigned")))
      return failure();
  for (Value result : op->getResults())
    if (failed(checkTosaType(op, result, "output_unsigned")))
      return failure();
  return success(succeeded(checkParametersAreConstant(op)) &&
                 succeeded(checkOnlyBatchIsDynamic(op)) &&
                 succeeded(checkStepsArePositive(op)));
}
