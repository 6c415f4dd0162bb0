//===- EmitStream.cpp - Turns a stream into a loop ------------------------===//
//
// The loop is on tensors, with rings and results as its carried values. It
// makes no claim about memory, so no later pass can misread it.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Stream.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

namespace {
/// Rows [first, first + count) along one dimension or loop.
struct RowRange {
  unsigned dim;
  OpFoldResult first;
  int64_t count;
};

/// A RowRange as the offsets, sizes and strides of a slice.
struct RowSlice {
  RowSlice(Builder &builder, ArrayRef<int64_t> shape, RowRange rows)
      : offsets(shape.size(), builder.getIndexAttr(0)),
        sizes(getAsIndexOpFoldResult(builder.getContext(), shape)),
        strides(shape.size(), builder.getIndexAttr(1)) {
    offsets[rows.dim] = rows.first;
    sizes[rows.dim] = builder.getIndexAttr(rows.count);
  }

  SmallVector<OpFoldResult> offsets, sizes, strides;
};

class StreamEmitter {
public:
  explicit StreamEmitter(const Stream &stream);
  void emit();

private:
  Value createStorage(const Member &member);
  Value emitStage(const Member &member, Value tick);
  Value emitStep(const Member &member, OpFoldResult step);

  // Each gives some rows of a tensor. If there is a `destination`, they may be
  // computed there.
  Value read(Value tensor, RowRange rows, Value destination = {});
  Value readInto(Value tensor, RowRange rows, Value destination);
  Value readStage(const Member &member, RowRange rows);
  Value readPad(tensor::PadOp pad, RowRange rows);
  Value readView(Operation *view, RowRange rows);
  Value readJoin(Operation *join, RowRange rows);
  Value compute(const Member &member, OpFoldResult first, int64_t count,
                Value destination);

  const Member *findMember(Value tensor) const {
    return members.lookup(tensor.getDefiningOp());
  }
  RowRange mapRows(const RowMap &map, RowRange rows);
  OpFoldResult getRingIndex(const Member &member, OpFoldResult row);

  OpFoldResult apply(AffineExpr expr, ArrayRef<OpFoldResult> operands) {
    return affine::makeComposedFoldedAffineApply(builder, loc, expr, operands);
  }
  Value createIndex(int64_t value) {
    return create<arith::ConstantIndexOp>(builder, loc, value);
  }
  Value compare(arith::CmpIPredicate predicate, OpFoldResult lhs, int64_t rhs);
  Value createEmpty(RankedTensorType type);
  Value extractRows(Value tensor, RowRange rows);
  Value insertRows(Value source, Value tensor, RowRange rows);
  Value updateIf(ArrayRef<Value> conditions, Value tensor,
                 function_ref<Value()> update);
  Value updateForEach(int64_t end, int64_t step, Value tensor,
                      function_ref<Value(Value, Value)> update);

  const Stream &stream;
  OpBuilder builder;
  Location loc;
  AffineExpr d0, d1;
  DenseMap<Operation *, const Member *> members;
  /// The latest value of each stage's ring or whole result.
  DenseMap<const Member *, Value> storage;
  /// Destinations of the original ops that became storage, with their contents.
  DenseSet<Value> adopted;
};
} // namespace

static RankedTensorType getRowsType(Value tensor, unsigned dim, int64_t count) {
  SmallVector<int64_t> shape(getShapeOf(tensor));
  shape[dim] = count;
  return cast<RankedTensorType>(tensor.getType()).clone(shape);
}

static const Axis &getSplitAxis(const Member &member) {
  return member.step->rows.axes[member.loop];
}

static int64_t getLastTick(const Member &member) {
  int64_t numSteps = getSplitAxis(member).extent / member.stage->rowsPerStep;
  return member.stage->clock.start +
         (numSteps - 1) * member.stage->clock.period;
}

static int64_t countTicks(const Stream &stream) {
  int64_t last = 0;
  for (const Member &member : stream)
    if (member.stage)
      last = std::max(last, getLastTick(member));
  return last + 1;
}

/// Tiling slices every operand, also those that rows then replace.
static void eraseUnusedOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        eraseUnusedOps(nested);
  }
}

StreamEmitter::StreamEmitter(const Stream &stream)
    : stream(stream), builder(stream.back().step->op),
      loc(stream.back().step->op->getLoc()) {
  bindDims(builder.getContext(), d0, d1);
  for (const Member &member : stream)
    members[member.step->op] = &member;
}

void StreamEmitter::emit() {
  SmallVector<const Member *> stages;
  SmallVector<Value> inits;
  for (const Member &member : stream) {
    if (member.stage) {
      stages.push_back(&member);
      inits.push_back(createStorage(member));
    }
  }

  Value zero = createIndex(0);
  Value end = createIndex(countTicks(stream));
  auto loop =
      create<scf::ForOp>(builder, loc, zero, end, createIndex(1), inits);
  builder.setInsertionPointToStart(loop.getBody());
  SmallVector<Value> yielded;
  for (auto [member, carried] : llvm::zip(stages, loop.getRegionIterArgs())) {
    storage[member] = carried;
    yielded.push_back(emitStage(*member, loop.getInductionVar()));
    storage[member] = yielded.back();
  }
  create<scf::YieldOp>(builder, loc, yielded);
  eraseUnusedOps(*loop.getBody());

  for (auto [member, result] : llvm::zip(stages, loop.getResults()))
    if (member->stage->ringRows == 0)
      member->step->op->getResult(0).replaceAllUsesWith(result);
  for (const Member &member : llvm::reverse(stream)) {
    Operation *op = member.step->op;
    // Only views of whole results can still have users.
    if (!op->use_empty()) {
      op->moveAfter(loop);
      continue;
    }
    auto empty = op->getOperands().back().getDefiningOp<tensor::EmptyOp>();
    op->erase();
    if (empty && empty->use_empty())
      empty->erase();
  }
}

Value StreamEmitter::createStorage(const Member &member) {
  Operation *op = member.step->op;
  loc = op->getLoc();
  Value result = op->getResult(0);
  std::optional<unsigned> dim = getSplitAxis(member).resultDim;
  Value init = op->getOperands().back();
  if (!dim)
    return init;
  if (member.stage->ringRows != 0)
    return createEmpty(getRowsType(result, *dim, member.stage->ringRows));

  // Keep the destination that the program chose, if nothing else needs it.
  while (init.hasOneUse()) {
    const Member *producer = findMember(init);
    if (!producer) {
      adopted.insert(init);
      return init;
    }
    if (producer->stage ||
        producer->step->rows.kind != RowAccess::Kind::Compute)
      break;
    init = producer->step->op->getOperands().back();
  }
  return createEmpty(cast<RankedTensorType>(result.getType()));
}

/// Runs the stage's next step if one is due at `tick`.
Value StreamEmitter::emitStage(const Member &member, Value tick) {
  loc = member.step->op->getLoc();
  Clock clock = member.stage->clock;
  SmallVector<Value> conditions;
  if (clock.start > 0)
    conditions.push_back(compare(arith::CmpIPredicate::sge, tick, clock.start));
  if (getLastTick(member) + 1 < countTicks(stream))
    conditions.push_back(
        compare(arith::CmpIPredicate::sle, tick, getLastTick(member)));
  if (clock.period > 1)
    conditions.push_back(compare(arith::CmpIPredicate::eq,
                                 apply(d0 % clock.period, {tick}),
                                 clock.start % clock.period));
  return updateIf(conditions, storage.lookup(&member), [&] {
    return emitStep(member,
                    apply((d0 - clock.start).floorDiv(clock.period), {tick}));
  });
}

Value StreamEmitter::emitStep(const Member &member, OpFoldResult step) {
  int64_t count = member.stage->rowsPerStep;
  OpFoldResult first = apply(d0 * count, step);
  Value kept = storage.lookup(&member);
  std::optional<unsigned> dim = getSplitAxis(member).resultDim;
  if (!dim)
    return compute(member, first, count, kept);
  RowRange slot{*dim, getRingIndex(member, first), count};
  return insertRows(compute(member, first, count, extractRows(kept, slot)),
                    kept, slot);
}

Value StreamEmitter::read(Value tensor, RowRange rows, Value destination) {
  const Member *member = findMember(tensor);
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return createEmpty(getRowsType(tensor, rows.dim, rows.count));
  if (!member)
    return extractRows(tensor, rows);
  if (member->stage)
    return readStage(*member, rows);

  // An allocation is reported at the op whose rows it holds.
  llvm::SaveAndRestore located(loc, member->step->op->getLoc());
  if (auto pad = dyn_cast<tensor::PadOp>(member->step->op))
    return readPad(pad, rows);
  if (member->step->rows.kind == RowAccess::Kind::View)
    return readView(member->step->op, rows);
  if (member->step->rows.kind == RowAccess::Kind::Join)
    return readJoin(member->step->op, rows);
  return compute(*member, rows.first, rows.count, destination);
}

/// For rows that will be overwritten. If they are kept elsewhere, bufferization
/// would copy them to a buffer of their own.
Value StreamEmitter::readInto(Value tensor, RowRange rows, Value destination) {
  Value source = read(tensor, rows, destination);
  if (!destination || !source.getDefiningOp<tensor::ExtractSliceOp>())
    return source;
  return create<linalg::CopyOp>(builder, loc, ValueRange(source),
                                ValueRange(destination))
      .getResult(0);
}

Value StreamEmitter::readStage(const Member &member, RowRange rows) {
  Value kept = storage.lookup(&member);
  auto readFrom = [&](OpFoldResult first, int64_t count) {
    return extractRows(kept, {rows.dim, getRingIndex(member, first), count});
  };
  int64_t size = member.stage->rowsPerStep;
  if (member.stage->ringRows == 0 || rows.count == size)
    return readFrom(rows.first, rows.count);

  Value window = createEmpty(getRowsType(kept, rows.dim, rows.count));
  return updateForEach(rows.count, size, window, [&](Value row, Value partial) {
    return insertRows(readFrom(apply(d0 + d1, {rows.first, row}), size),
                      partial, {rows.dim, row, size});
  });
}

Value StreamEmitter::readPad(tensor::PadOp pad, RowRange rows) {
  Value padding = pad.getConstantPaddingValue();
  if (padding.getParentBlock() == pad.getBody())
    padding = builder.clone(*padding.getDefiningOp())->getResult(0);
  Value empty = createEmpty(getRowsType(pad, rows.dim, rows.count));
  Value window = create<linalg::FillOp>(builder, loc, ValueRange(padding),
                                        ValueRange(empty))
                     .getResult(0);

  ArrayRef<int64_t> shape = getShapeOf(pad.getSource());
  int64_t low = pad.getStaticLow()[rows.dim];
  return updateForEach(rows.count, 1, window, [&](Value row, Value partial) {
    OpFoldResult sourceRow = apply(d0 + d1 - low, {rows.first, row});
    SmallVector<Value> conditions;
    if (low > 0)
      conditions.push_back(compare(arith::CmpIPredicate::sge, sourceRow, 0));
    if (pad.getStaticHigh()[rows.dim] > 0)
      conditions.push_back(
          compare(arith::CmpIPredicate::slt, sourceRow, shape[rows.dim]));
    return updateIf(conditions, partial, [&]() -> Value {
      RowSlice slice(builder, shape, {rows.dim, row, 1});
      slice.offsets = pad.getMixedLowPad();
      slice.offsets[rows.dim] = row;
      return create<tensor::InsertSliceOp>(
          builder, loc, read(pad.getSource(), {rows.dim, sourceRow, 1}),
          partial, slice.offsets, slice.sizes, slice.strides);
    });
  });
}

Value StreamEmitter::readView(Operation *view, RowRange rows) {
  Value source =
      read(view->getOperand(0), mapRows(*getSourceRows(view, rows.dim), rows));
  RankedTensorType type = getRowsType(view->getResult(0), rows.dim, rows.count);
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(view))
    return create<tensor::CollapseShapeOp>(builder, loc, type, source,
                                           collapse.getReassociationIndices());
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(view))
    return create<tensor::ExpandShapeOp>(builder, loc, type, source,
                                         expand.getReassociationIndices());
  auto slice = cast<tensor::ExtractSliceOp>(view);
  SmallVector<OpFoldResult> offsets = slice.getMixedOffsets();
  offsets[rows.dim] = builder.getIndexAttr(0);
  return create<tensor::ExtractSliceOp>(
      builder, loc, source, offsets,
      getAsIndexOpFoldResult(builder.getContext(), type.getShape()),
      slice.getMixedStrides());
}

Value StreamEmitter::readJoin(Operation *join, RowRange rows) {
  SmallVector<Value> parts;
  for (Value operand : join->getOperands())
    parts.push_back(read(operand, rows));
  if (auto concat = dyn_cast<tensor::ConcatOp>(join))
    return create<tensor::ConcatOp>(builder, loc, concat.getDim(), parts);
  auto insert = cast<tensor::InsertSliceOp>(join);
  SmallVector<OpFoldResult> sizes = insert.getMixedSizes();
  sizes[rows.dim] = builder.getIndexAttr(rows.count);
  return create<tensor::InsertSliceOp>(builder, loc, parts[0], parts[1],
                                       insert.getMixedOffsets(), sizes,
                                       insert.getMixedStrides());
}

/// Runs iterations [first, first + count) of a linalg op's split loop.
Value StreamEmitter::compute(const Member &member, OpFoldResult first,
                             int64_t count, Value destination) {
  auto op = cast<linalg::LinalgOp>(member.step->op);
  const Axis &axis = getSplitAxis(member);
  RowRange rows{member.loop, first, count};

  SmallVector<Value> operands;
  for (auto [input, map] : llvm::zip(op.getDpsInputs(), axis.operands))
    operands.push_back(map ? read(input, mapRows(*map, rows)) : input);
  // The destination comes last, so that it does not wait while inputs are made.
  Value init = op.getDpsInits()[0];
  if (axis.resultDim) {
    if (member.step->rows.readsInit && !adopted.contains(init))
      destination =
          readInto(init, {*axis.resultDim, first, count}, destination);
    else if (!destination)
      destination = createEmpty(getRowsType(init, *axis.resultDim, count));
  }
  operands.push_back(destination);

  RowSlice tile(builder, op.getStaticLoopRanges(), rows);
  FailureOr<TilingResult> tiled =
      cast<TilingInterface>(*op).getTiledImplementation(builder, tile.offsets,
                                                        tile.sizes);
  assert(succeeded(tiled) && "a linalg op with linear maps can be tiled");
  tiled->tiledOps.front()->setOperands(operands);
  return tiled->tiledValues.front();
}

RowRange StreamEmitter::mapRows(const RowMap &map, RowRange rows) {
  return {map.dim, apply(map.mapFirst(d0), rows.first),
          map.mapCount(rows.count)};
}

OpFoldResult StreamEmitter::getRingIndex(const Member &member,
                                         OpFoldResult row) {
  int64_t ringRows = member.stage->ringRows;
  return ringRows == 0 ? row : apply(d0 % ringRows, row);
}

Value StreamEmitter::compare(arith::CmpIPredicate predicate, OpFoldResult lhs,
                             int64_t rhs) {
  Value value = getValueOrCreateConstantIndexOp(builder, loc, lhs);
  return create<arith::CmpIOp>(builder, loc, predicate, value,
                               createIndex(rhs));
}

Value StreamEmitter::createEmpty(RankedTensorType type) {
  return create<tensor::EmptyOp>(builder, loc, type.getShape(),
                                 type.getElementType());
}

Value StreamEmitter::extractRows(Value tensor, RowRange rows) {
  RowSlice slice(builder, getShapeOf(tensor), rows);
  return create<tensor::ExtractSliceOp>(builder, loc, tensor, slice.offsets,
                                        slice.sizes, slice.strides);
}

Value StreamEmitter::insertRows(Value source, Value tensor, RowRange rows) {
  RowSlice slice(builder, getShapeOf(tensor), rows);
  return create<tensor::InsertSliceOp>(
      builder, loc, source, tensor, slice.offsets, slice.sizes, slice.strides);
}

/// Gives `update()` if all conditions hold, and `tensor` otherwise.
Value StreamEmitter::updateIf(ArrayRef<Value> conditions, Value tensor,
                              function_ref<Value()> update) {
  if (conditions.empty())
    return update();
  Value all = conditions.front();
  for (Value condition : conditions.drop_front())
    all = create<arith::AndIOp>(builder, loc, all, condition);
  auto branch = create<scf::IfOp>(builder, loc, tensor.getType(), all,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  create<scf::YieldOp>(builder, loc, update());
  builder.setInsertionPointToStart(branch.elseBlock());
  create<scf::YieldOp>(builder, loc, tensor);
  return branch.getResult(0);
}

/// Passes `tensor` through `update(index, tensor)` for each index below `end`.
Value StreamEmitter::updateForEach(int64_t end, int64_t step, Value tensor,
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

void arena::shrink::emitStream(const Stream &stream) {
  StreamEmitter(stream).emit();
}
