//===- Integers.h - What ops compute on indices -----------------*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_INTEGERS_H
#define ARENAPLANNER_INTERFACES_INTEGERS_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace mlir::arena {

/// The least or the greatest of the results of a map.
struct Extremum {
  AffineMap map;
  ValueRange operands;
  bool isMin = false;
};

/// If `op` computes one, as an index.
std::optional<Extremum> getExtremum(Operation *op);

/// The result of an op before it wraps, with its two operands as symbols.
struct Arithmetic {
  AffineExpr expr;
  bool hasNoSignedWrap = false;
  bool hasNoUnsignedWrap = false;
};

std::optional<Arithmetic> getArithmetic(Operation *op);

/// Whether `op`, which may be null, multiplies two integers.
bool isMultiplication(Operation *op);

enum class Rounding : uint8_t { Down, Up };

/// If `op` divides two integers: how it rounds when neither is negative.
std::optional<Rounding> getDivision(Operation *op);

/// The integer that `value` is the signed cast of, from or to an index. Or
/// null.
Value getIndexCastSource(Value value);

enum class FloatOp : uint8_t {
  FromSigned,
  FromUnsigned,
  ToSigned,
  ToUnsigned,
  Resize,
  Add,
  Subtract,
  Multiply,
  Divide,
  Negate,
  Ceil,
  Floor
};

/// What `op`, which may be null, computes, if it rounds as IEEE 754 does by
/// default.
std::optional<FloatOp> getFloatOp(Operation *op);

/// Whether the op's `ValueBoundsOpInterface` ignores wrapping, or starts a
/// solver of its own.
bool hasUnfitBoundsModel(Operation *op);

/// A `value`, or else an `extremum`.
struct LoopBound {
  OpFoldResult value;
  Extremum extremum = {};
};

/// An `Induction` whose bounds may be affine maps.
struct LoopDimension {
  Value variable;
  LoopBound lower;
  LoopBound upper;
  OpFoldResult step;
  bool isUnsigned = false;
};

SmallVector<LoopDimension, 2> getLoopDimensions(Operation *op);

ConstantIntRanges getIndexRange(int64_t min, int64_t max);
ConstantIntRanges getAnyValue(Type type);
/// MLIR infers the range of an index in 64 bits. A narrower one wraps sooner.
ConstantIntRanges wrapIndex(const ConstantIntRanges &range, int64_t maxIndex);

/// The range of what an op computes, from the ranges of its operands.
using GetRange = function_ref<ConstantIntRanges(Value)>;
ConstantIntRanges inferExtremum(Extremum extremum, int64_t maxIndex,
                                GetRange getRange);
ConstantIntRanges inferResult(OpResult result, int64_t maxIndex,
                              GetRange getRange);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_INTEGERS_H
