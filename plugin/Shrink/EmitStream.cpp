//===- EmitStream.cpp - Turns a stream into a loop ------------------------===//
//
// The loop is on tensors, with rings and results as its carried values. It
// makes no claim about memory, so no later pass can misread it.
//
//===----------------------------------------------------------------------===//

#include "Shrink/RowBuilder.h"
#include "Shrink/Stream.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

namespace {
class StreamEmitter : RowBuilder {
public:
  explicit StreamEmitter(const Stream &stream);
  void emit();

private:
  Value createStorage(const Member &member, OpResult result);
  void emitStage(const Member &member, Value tick);
  SmallVector<Value> emitStep(const Member &member, OpFoldResult step,
                              SmallVector<Value> kept);
  Value padRow(const Member &member, OpFoldResult row, Value ring);

  // Each gives some rows of a tensor. If there is a `destination`, they may be
  // computed there.
  Value read(Value tensor, RowRange rows, Value destination = {});
  Value readInto(Value tensor, RowRange rows, Value destination);
  Value readRearranged(const Member &member, RowRange rows);
  Value readPad(tensor::PadOp pad, RowRange rows);
  Value readView(Operation *view, RowRange rows);
  Value readJoin(Operation *join, RowRange rows);
  SmallVector<Value> compute(const Member &member, OpFoldResult first,
                             int64_t count, SmallVector<Value> destinations);
  void gatherFromRings(Operation *tile);

  const Member *findMember(Value tensor) const {
    return members.lookup(tensor.getDefiningOp());
  }
  RowRange mapRows(const RowMap &map, RowRange rows);
  Value fillWithPadding(tensor::PadOp pad, Value tensor);
  SmallVector<Value> checkIsInSource(tensor::PadOp pad, unsigned dim,
                                     OpFoldResult sourceRow);

  const Stream &stream;
  DenseMap<Operation *, const Member *> members;
  /// For each result of a stage, the latest value of its ring or of all of it.
  DenseMap<Value, Value> storage;
  /// Destinations of the original ops that became storage, with their contents.
  DenseSet<Value> adopted;
};
} // namespace

static int64_t countTicks(const Stream &stream) {
  int64_t last = 0;
  for (const Member &member : stream)
    if (member.stage)
      last = std::max(last, member.stage->getLastTick());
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
    : RowBuilder(stream.back().step->op), stream(stream) {
  for (const Member &member : stream)
    members[member.step->op] = &member;
}

void StreamEmitter::emit() {
  SmallVector<Value> results, inits;
  for (const Member &member : stream) {
    if (!member.stage)
      continue;
    for (OpResult result : member.step->op->getResults()) {
      results.push_back(result);
      inits.push_back(createStorage(member, result));
    }
  }

  Value zero = createIndex(0);
  Value end = createIndex(countTicks(stream));
  auto loop =
      create<scf::ForOp>(builder, loc, zero, end, createIndex(1), inits);
  builder.setInsertionPointToStart(loop.getBody());
  for (auto [result, carried] : llvm::zip(results, loop.getRegionIterArgs()))
    storage[result] = carried;
  for (const Member &member : stream)
    if (member.stage)
      emitStage(member, loop.getInductionVar());
  create<scf::YieldOp>(builder, loc,
                       llvm::map_to_vector(results, [&](Value result) {
                         return storage.lookup(result);
                       }));
  eraseUnusedOps(*loop.getBody());

  for (auto [result, whole] : llvm::zip(results, loop.getResults()))
    if (findMember(result)->stage->ringRows == 0)
      result.replaceAllUsesWith(whole);
  for (const Member &member : llvm::reverse(stream)) {
    Operation *op = member.step->op;
    // Only views of whole results can still have users.
    if (!op->use_empty()) {
      op->moveAfter(loop);
      continue;
    }
    SetVector<Operation *> empties;
    for (Value operand : op->getOperands())
      if (auto empty = operand.getDefiningOp<tensor::EmptyOp>())
        empties.insert(empty);
    op->erase();
    for (Operation *empty : empties)
      if (empty->use_empty())
        empty->erase();
  }
}

Value StreamEmitter::createStorage(const Member &member, OpResult result) {
  loc = member.step->op->getLoc();
  const Stage &stage = *member.stage;
  Value init = getDestination(result);
  if (!stage.dim)
    return init;
  if (stage.ringRows != 0)
    return createEmpty(getRowsType(result, *stage.dim, stage.ringRows));

  // Keep the destination that the program chose, if nothing else needs it.
  while (init.hasOneUse()) {
    const Member *producer = findMember(init);
    if (!producer) {
      adopted.insert(init);
      return init;
    }
    // An op may be computed for another result, and so not in this storage.
    if (producer->stage || producer->step->op->getNumResults() != 1 ||
        producer->step->rows.kind != RowAccess::Kind::Compute)
      break;
    init = getDestination(cast<OpResult>(init));
  }
  return createEmpty(cast<RankedTensorType>(result.getType()));
}

/// Runs the stage's next step if one is due at `tick`.
void StreamEmitter::emitStage(const Member &member, Value tick) {
  Operation *op = member.step->op;
  loc = op->getLoc();
  Clock clock = member.stage->clock;
  int64_t lastTick = member.stage->getLastTick();
  SmallVector<Value> conditions;
  if (clock.start > 0)
    conditions.push_back(compare(arith::CmpIPredicate::sge, tick, clock.start));
  if (lastTick + 1 < countTicks(stream))
    conditions.push_back(compare(arith::CmpIPredicate::sle, tick, lastTick));
  if (clock.period > 1)
    conditions.push_back(compare(arith::CmpIPredicate::eq,
                                 apply(d0 % clock.period, {tick}),
                                 clock.start % clock.period));
  SmallVector<Value> kept;
  for (Value result : op->getResults())
    kept.push_back(storage.lookup(result));
  kept = updateAllIf(conditions, kept, [&] {
    return emitStep(
        member, apply((d0 - clock.start).floorDiv(clock.period), {tick}), kept);
  });
  for (auto [result, updated] : llvm::zip(op->getResults(), kept))
    storage[result] = updated;
}

SmallVector<Value> StreamEmitter::emitStep(const Member &member,
                                           OpFoldResult step,
                                           SmallVector<Value> kept) {
  const Stage &stage = *member.stage;
  int64_t count = stage.rowsPerStep;
  OpFoldResult first = apply(d0 * count, step);
  if (!stage.dim)
    return compute(member, first, count, kept);

  for (Value &ring : kept)
    ring = slideWindow(stage, first, ring);
  if (member.step->rows.kind == RowAccess::Kind::Pad)
    return {padRow(member, first, kept.front())};

  RowRange slot{*stage.dim, getRingIndex(stage, first), count};
  SmallVector<Value> rows;
  if (member.step->rows.kind == RowAccess::Kind::Compute)
    rows = compute(member, first, count,
                   llvm::map_to_vector(kept, [&](Value ring) {
                     return extractRows(ring, slot);
                   }));
  else
    rows = {readRearranged(member, {*stage.dim, first, count})};
  for (auto [ring, written] : llvm::zip(kept, rows))
    ring = insertRows(written, ring, slot);
  return kept;
}

/// Puts one row of a pad in its ring. The margins of a slot are filled on its
/// first use, and stay.
Value StreamEmitter::padRow(const Member &member, OpFoldResult row,
                            Value ring) {
  auto pad = cast<tensor::PadOp>(member.step->op);
  const Stage &stage = *member.stage;
  RowRange slot{*stage.dim, getRingIndex(stage, row), 1};
  int64_t low = pad.getStaticLow()[slot.dim];
  ArrayRef<int64_t> shape = getShapeOf(pad.getSource());
  Value needsFill = create<arith::OrIOp>(
      builder, loc,
      compare(arith::CmpIPredicate::slt, row, std::max(low, stage.ringRows)),
      compare(arith::CmpIPredicate::sge, row, low + shape[slot.dim]));
  ring = updateIf(needsFill, ring, [&] {
    return insertRows(fillWithPadding(pad, extractRows(ring, slot)), ring,
                      slot);
  });

  RowRange source{slot.dim, apply(d0 - low, row), 1};
  return updateIf(
      checkIsInSource(pad, slot.dim, source.first), ring, [&]() -> Value {
        RowSlice inner(builder, shape, slot);
        inner.offsets = pad.getMixedLowPad();
        inner.offsets[slot.dim] = slot.first;
        Value place = create<tensor::ExtractSliceOp>(
            builder, loc, ring, inner.offsets, inner.sizes, inner.strides);
        return create<tensor::InsertSliceOp>(
            builder, loc, read(pad.getSource(), source, place), ring,
            inner.offsets, inner.sizes, inner.strides);
      });
}

Value StreamEmitter::read(Value tensor, RowRange rows, Value destination) {
  const Member *member = findMember(tensor);
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return createEmpty(getRowsType(tensor, rows.dim, rows.count));
  if (!member)
    return extractRows(tensor, rows);
  if (member->stage)
    return readRing(*member->stage, storage.lookup(tensor), rows);

  // An allocation is reported at the op whose rows it holds.
  llvm::SaveAndRestore located(loc, member->step->op->getLoc());
  if (member->step->rows.kind != RowAccess::Kind::Compute)
    return readRearranged(*member, rows);
  unsigned number = cast<OpResult>(tensor).getResultNumber();
  SmallVector<Value> destinations(member->step->op->getNumResults());
  destinations[number] = destination;
  return compute(*member, rows.first, rows.count, destinations)[number];
}

Value StreamEmitter::readRearranged(const Member &member, RowRange rows) {
  if (auto pad = dyn_cast<tensor::PadOp>(member.step->op))
    return readPad(pad, rows);
  if (member.step->rows.kind == RowAccess::Kind::View)
    return readView(member.step->op, rows);
  return readJoin(member.step->op, rows);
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

Value StreamEmitter::fillWithPadding(tensor::PadOp pad, Value tensor) {
  Value padding = pad.getConstantPaddingValue();
  if (padding.getParentBlock() == pad.getBody())
    padding = builder.clone(*padding.getDefiningOp())->getResult(0);
  return create<linalg::FillOp>(builder, loc, ValueRange(padding),
                                ValueRange(tensor))
      .getResult(0);
}

SmallVector<Value> StreamEmitter::checkIsInSource(tensor::PadOp pad,
                                                  unsigned dim,
                                                  OpFoldResult sourceRow) {
  SmallVector<Value> conditions;
  if (pad.getStaticLow()[dim] > 0)
    conditions.push_back(compare(arith::CmpIPredicate::sge, sourceRow, 0));
  if (pad.getStaticHigh()[dim] > 0)
    conditions.push_back(compare(arith::CmpIPredicate::slt, sourceRow,
                                 getShapeOf(pad.getSource())[dim]));
  return conditions;
}

Value StreamEmitter::readPad(tensor::PadOp pad, RowRange rows) {
  Value window =
      fillWithPadding(pad, createEmpty(getRowsType(pad, rows.dim, rows.count)));
  ArrayRef<int64_t> shape = getShapeOf(pad.getSource());
  int64_t low = pad.getStaticLow()[rows.dim];
  return updateForEach(rows.count, 1, window, [&](Value row, Value partial) {
    OpFoldResult sourceRow = apply(d0 + d1 - low, {rows.first, row});
    SmallVector<Value> conditions = checkIsInSource(pad, rows.dim, sourceRow);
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
SmallVector<Value> StreamEmitter::compute(const Member &member,
                                          OpFoldResult first, int64_t count,
                                          SmallVector<Value> destinations) {
  auto op = cast<linalg::LinalgOp>(member.step->op);
  const Axis &axis = member.step->rows.axes[member.loop];
  RowRange rows{member.loop, first, count};

  // The sums of a layer come last, so that its ops stay together.
  SmallVector<OpOperand *> inputs = op.getDpsInputOperands();
  if (const std::optional<Layer> &layer = member.step->layer)
    std::swap(inputs[layer->sums->getOperandNumber()], inputs.back());
  SmallVector<Value> operands = op.getDpsInputs();
  for (OpOperand *input : inputs)
    if (std::optional<RowMap> map = axis.operands[input->getOperandNumber()])
      operands[input->getOperandNumber()] =
          read(input->get(), mapRows(*map, rows));
  // Destinations come later still, so that they do not wait for the inputs.
  for (auto [init, destination] :
       llvm::zip_equal(op.getDpsInitsMutable(), destinations)) {
    if (axis.resultDim && keepsOldContents(init) &&
        !adopted.contains(init.get()))
      destination =
          readInto(init.get(), {*axis.resultDim, first, count}, destination);
    else if (axis.resultDim && !destination)
      destination =
          createEmpty(getRowsType(init.get(), *axis.resultDim, count));
    operands.push_back(destination);
  }

  RowSlice tile(builder, op.getStaticLoopRanges(), rows);
  FailureOr<TilingResult> tiled =
      cast<TilingInterface>(*op).getTiledImplementation(builder, tile.offsets,
                                                        tile.sizes);
  assert(succeeded(tiled) && "a linalg op with linear maps can be tiled");
  tiled->tiledOps.front()->setOperands(operands);
  gatherFromRings(tiled->tiledOps.front());
  return tiled->tiledValues;
}

/// Makes the body of `tile` pick its elements from where stages keep them.
void StreamEmitter::gatherFromRings(Operation *tile) {
  OpBuilder::InsertionGuard guard(builder);
  for (auto extract : tile->getRegion(0).getOps<tensor::ExtractOp>()) {
    const Member *member = findMember(extract.getTensor());
    if (!member)
      continue;
    assert(member->stage && "rows that are gathered are kept");
    builder.setInsertionPoint(extract);
    OpOperand &row = extract.getIndicesMutable()[*member->stage->dim];
    if (int64_t ringRows = member->stage->ringRows)
      row.set(create<arith::RemUIOp>(builder, loc, row.get(),
                                     createIndex(ringRows)));
    extract.getTensorMutable().assign(storage.lookup(extract.getTensor()));
  }
}

RowRange StreamEmitter::mapRows(const RowMap &map, RowRange rows) {
  return {map.dim, apply(map.mapFirst(d0), rows.first),
          map.mapCount(rows.count)};
}

void arena::shrink::emitStream(const Stream &stream) {
  StreamEmitter(stream).emit();
}
