//===- RowBuilder.cpp - Builds ops on rows and rings ----------------------===//

#include "Shrink/RowBuilder.h"
#include "Shrink/Rows.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

RowSlice::RowSlice(Builder &builder, ArrayRef<int64_t> shape, RowRange rows)
    : offsets(shape.size(), builder.getIndexAttr(0)),
      sizes(getAsIndexOpFoldResult(builder.getContext(), shape)),
      strides(shape.size(), builder.getIndexAttr(1)) {
  offsets[rows.dim] = rows.first;
  sizes[rows.dim] = builder.getIndexAttr(rows.count);
}

RankedTensorType arena::shrink::getRowsType(Value tensor, unsigned dim,
                                            int64_t count) {
  SmallVector<int64_t> shape(getShapeOf(tensor));
  shape[dim] = count;
  return cast<RankedTensorType>(tensor.getType()).clone(shape);
}

RowBuilder::RowBuilder(Operation *op) : builder(op), loc(op->getLoc()) {
  bindDims(op->getContext(), d0, d1);
}

OpFoldResult RowBuilder::apply(AffineExpr expr,
                               ArrayRef<OpFoldResult> operands) {
  return affine::makeComposedFoldedAffineApply(builder, loc, expr, operands);
}

Value RowBuilder::createIndex(int64_t value) {
  return create<arith::ConstantIndexOp>(builder, loc, value);
}

Value RowBuilder::compare(arith::CmpIPredicate predicate, OpFoldResult lhs,
                          int64_t rhs) {
  Value value = getValueOrCreateConstantIndexOp(builder, loc, lhs);
  return create<arith::CmpIOp>(builder, loc, predicate, value,
                               createIndex(rhs));
}

Value RowBuilder::createEmpty(RankedTensorType type) {
  return create<tensor::EmptyOp>(builder, loc, type.getShape(),
                                 type.getElementType());
}

Value RowBuilder::extractRows(Value tensor, RowRange rows) {
  RowSlice slice(builder, getShapeOf(tensor), rows);
  return create<tensor::ExtractSliceOp>(builder, loc, tensor, slice.offsets,
                                        slice.sizes, slice.strides);
}

Value RowBuilder::insertRows(Value source, Value tensor, RowRange rows) {
  RowSlice slice(builder, getShapeOf(tensor), rows);
  return create<tensor::InsertSliceOp>(
      builder, loc, source, tensor, slice.offsets, slice.sizes, slice.strides);
}

SmallVector<Value>
RowBuilder::updateAllIf(ArrayRef<Value> conditions, ValueRange tensors,
                        function_ref<SmallVector<Value>()> update) {
  if (conditions.empty())
    return update();
  Value all = conditions.front();
  for (Value condition : conditions.drop_front())
    all = create<arith::AndIOp>(builder, loc, all, condition);
  auto branch = create<scf::IfOp>(builder, loc, tensors.getTypes(), all,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.elseBlock());
  create<scf::YieldOp>(builder, loc, tensors);
  builder.setInsertionPointToStart(branch.thenBlock());
  create<scf::YieldOp>(builder, loc, update());
  return branch.getResults();
}

Value RowBuilder::updateIf(ArrayRef<Value> conditions, Value tensor,
                           function_ref<Value()> update) {
  auto updateAll = [&] { return SmallVector<Value>{update()}; };
  return updateAllIf(conditions, tensor, updateAll).front();
}

Value RowBuilder::updateForEach(int64_t end, int64_t step, Value tensor,
                                function_ref<Value(Value, Value)> update) {
  Value lower = createIndex(0);
  Value upper = createIndex(end);
  auto loop = create<scf::ForOp>(builder, loc, lower, upper, createIndex(step),
                                 ValueRange(tensor));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  create<scf::YieldOp>(
      builder, loc, update(loop.getInductionVar(), loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

OpFoldResult RowBuilder::getRingIndex(const Stage &stage, OpFoldResult row) {
  if (stage.ringRows == 0)
    return row;
  if (stage.slide == 0)
    return apply(d0 % stage.ringRows, row);
  // Once a window is full, new rows enter at its end.
  int64_t numOld = stage.ringRows - stage.slide;
  AffineExpr atEnd = (d0 - numOld) % stage.slide + numOld;
  return affine::makeComposedFoldedAffineMin(
      builder, loc, AffineMap::get(1, 0, {d0, atEnd}, builder.getContext()),
      apply(d0 + stage.rowsBefore, row));
}

Value RowBuilder::slideWindow(const Stage &stage, OpFoldResult row,
                              Value window) {
  if (stage.slide == 0 || stage.slide == stage.ringRows)
    return window;
  row = apply(d0 + stage.rowsBefore, row);
  SmallVector<Value> conditions = {
      compare(arith::CmpIPredicate::sge, row, stage.ringRows)};
  if (stage.slide != stage.rowsPerStep)
    conditions.push_back(compare(arith::CmpIPredicate::eq,
                                 apply(d0 % stage.slide, row),
                                 stage.ringRows % stage.slide));
  return updateIf(conditions, window, [&] {
    for (int64_t from = stage.slide; from < stage.ringRows;
         from += stage.slide) {
      RowRange part{*stage.dim, builder.getIndexAttr(from),
                    std::min(stage.slide, stage.ringRows - from)};
      Value moved = extractRows(window, part);
      part.first = builder.getIndexAttr(from - stage.slide);
      window = insertRows(moved, window, part);
    }
    return window;
  });
}

Value RowBuilder::readRing(const Stage &stage, Value kept, RowRange rows) {
  if (stage.slide != 0)
    return kept;
  auto readFrom = [&](OpFoldResult first, int64_t count) {
    return extractRows(kept, {rows.dim, getRingIndex(stage, first), count});
  };
  int64_t size = stage.grain;
  if (stage.ringRows == 0 || rows.count == size)
    return readFrom(rows.first, rows.count);

  Value window = createEmpty(getRowsType(kept, rows.dim, rows.count));
  return updateForEach(rows.count, size, window, [&](Value row, Value partial) {
    return insertRows(readFrom(apply(d0 + d1, {rows.first, row}), size),
                      partial, {rows.dim, row, size});
  });
}
