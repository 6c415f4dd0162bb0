//===- Rows.h - Which rows of its operands an op reads ----------*- C++ -*-===//
//
// A row of a tensor is all its elements with one index in a chosen dimension.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SHRINK_ROWS_H
#define ARENAPLANNER_SHRINK_ROWS_H

#include "Shrink/Gathers.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

#include <optional>

namespace mlir::arena::shrink {

/// The size of a dense, static tensor of scalars with fewer than 2^32 bytes.
/// Zero for any other type: such values are neither counted nor split.
int64_t getTensorBytes(Type type);

inline ArrayRef<int64_t> getShapeOf(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

/// Rows [first, first + count) of an op need these rows of an operand.
struct RowMap {
  unsigned dim = 0;
  int64_t scale = 1;
  int64_t divisor = 1;
  int64_t shift = 0;
  /// How many more rows than one a single row needs.
  int64_t halo = 0;

  AffineExpr mapFirst(AffineExpr first) const {
    return (first * scale).floorDiv(divisor) + shift;
  }
  int64_t mapCount(int64_t count) const {
    return ((count - 1) * scale + 1 + halo) / divisor;
  }
};

/// One loop of a linalg op.
struct Axis {
  int64_t extent = 0;
  /// The dimension of the results that it indexes. None for a reduction.
  std::optional<unsigned> resultDim;
  /// Whether the op gives the same bits if it runs piece by piece along this
  /// loop.
  bool isSplittable = false;
  /// The largest operand in which thin pieces would turn sequential accesses
  /// into scattered ones.
  int64_t columnBytes = 0;
  /// For each operand. None where rows of the op do not map to rows of it.
  SmallVector<std::optional<RowMap>, 4> operands;
};

/// What is known about computing a part of an op's result.
struct RowAccess {
  enum class Kind : uint8_t {
    /// The op can only run whole.
    Opaque,
    /// A linalg op.
    Compute,
    Pad,
    /// A reshape or a slice, which moves no data.
    View,
    /// A concatenation, or an insertion of one tensor into another.
    Join
  };

  explicit RowAccess(Operation *op);

  /// For Compute: the loop that indexes `dim` of the result.
  std::optional<unsigned> getLoopOf(unsigned dim) const;

  Kind kind = Kind::Opaque;
  /// For Compute, whose last operands are its destinations.
  SmallVector<Axis, 0> axes;
  SmallVector<Gather, 0> gathers;
};

/// For a Pad, View or Join: where rows along `dim` of the result come from, in
/// every operand.
std::optional<RowMap> getSourceRows(Operation *op, unsigned dim);

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_ROWS_H
