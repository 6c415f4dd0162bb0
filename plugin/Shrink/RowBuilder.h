//===- RowBuilder.h - Builds ops on rows and rings --------------*- C++ -*-===//

#ifndef ARENAPLANNER_SHRINK_ROWBUILDER_H
#define ARENAPLANNER_SHRINK_ROWBUILDER_H

#include "Shrink/Schedule.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace mlir::arena::shrink {

/// Rows [first, first + count) along one dimension or loop.
struct RowRange {
  unsigned dim;
  OpFoldResult first;
  int64_t count;
};

/// A RowRange as the offsets, sizes and strides of a slice.
struct RowSlice {
  RowSlice(Builder &builder, ArrayRef<int64_t> shape, RowRange rows);

  SmallVector<OpFoldResult> offsets, sizes, strides;
};

RankedTensorType getRowsType(Value tensor, unsigned dim, int64_t count);

class RowBuilder {
protected:
  /// Builds in front of `op`.
  explicit RowBuilder(Operation *op);

  OpFoldResult apply(AffineExpr expr, ArrayRef<OpFoldResult> operands);
  Value createIndex(int64_t value);
  Value compare(arith::CmpIPredicate predicate, OpFoldResult lhs, int64_t rhs);
  Value createEmpty(RankedTensorType type);
  Value extractRows(Value tensor, RowRange rows);
  Value insertRows(Value source, Value tensor, RowRange rows);

  /// Gives `update()` if all conditions hold, and `tensors` otherwise.
  SmallVector<Value> updateAllIf(ArrayRef<Value> conditions, ValueRange tensors,
                                 function_ref<SmallVector<Value>()> update);
  Value updateIf(ArrayRef<Value> conditions, Value tensor,
                 function_ref<Value()> update);
  /// Passes `tensor` through `update(index, tensor)` for each index below
  /// `end`.
  Value updateForEach(int64_t end, int64_t step, Value tensor,
                      function_ref<Value(Value, Value)> update);

  /// Where `stage` puts a row when it computes it.
  OpFoldResult getRingIndex(const Stage &stage, OpFoldResult row);
  /// Moves the rows of a sliding window up, if `row` is the first after a read.
  /// No part overlaps its new place, so each is a plain copy.
  Value slideWindow(const Stage &stage, OpFoldResult row, Value window);
  /// Gives `rows` from those that are `kept`, as a copy if they may wrap.
  Value readRing(const Stage &stage, Value kept, RowRange rows);

  OpBuilder builder;
  Location loc;
  AffineExpr d0, d1;
};

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_ROWBUILDER_H
