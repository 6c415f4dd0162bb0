//===- KernelBuilder.cpp - From a layer to a function ---------------------===//
//
//   for each block of pixels
//     for each block of channels
//       for each step along the taps: add to all sums of the block
//       for each output of the block: apply the formula, and store
//
// Shapes and strides are constants in the code. What differs between channels
// is in two tables, each in the order in which the kernel reads it:
//
//   weights  [block of channels][sum][step][channel][tap]
//   columns  [block of channels][column][channel]
//
// Each operand has one pointer, which all loops move along. Lanes that are left
// over repeat the first, so that they compute nothing that the layer would not.
//
//===----------------------------------------------------------------------===//

#include "Codegen/KernelBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::kernels;

/// A load of weights may be as wide as a vector, whatever is left of them.
constexpr size_t kWeightPadding = 15;

namespace {
using Values = SmallVector<Value>;

/// Where the loops are in an operand or a table.
struct Cursor {
  Address address;
  /// Null for a table, which moves on as it is read.
  const Access *access = nullptr;

  int64_t getStride(unsigned loop) const {
    return access ? access->getStride(loop) : 0;
  }
};

/// One pixel of a block, and as many of its channels as a value holds.
struct Output {
  int64_t pixel, channel, count;
  DenseMap<Value, Value> values{0};
};

class KernelBuilder {
public:
  KernelBuilder(const Layer &layer, ArrayRef<int64_t> live,
                const Processor &processor, SymbolTable &symbols);
  Kernel build();

private:
  // Loops
  using Body = function_ref<Values(int64_t count, Values carried)>;
  void advance(unsigned loop, int64_t count);
  Values repeat(int64_t times, Values carried,
                function_ref<Values(Values)> body);
  Values forEachBlock(unsigned loop, int64_t size, Values carried, Body body);
  void forEachOutputBlock(ArrayRef<unsigned> loops, int64_t size,
                          function_ref<void(int64_t)> body);
  Values forEachStep(const Sum &sum, ArrayRef<unsigned> taps, Values carried,
                     Body body);
  int64_t getStepWidth(const Sum &sum, int64_t available) const;

  // Memory
  Value getParameter(Value operand, Type type);
  bool needsCursor(Value read) const;
  void addCursor(Value read, const Access &access);
  Address locate(const Cursor &cursor, int64_t pixel, int64_t channel) const;
  Value loadLanes(Address first, int64_t stride, int64_t count);
  Value loadInput(Value read, const Output &output);
  Address locateColumn(const Column &column, int64_t channel);
  Value loadColumn(const Column &column, const Output &output);
  void store(Value value, const Output &output);

  // Arithmetic
  Type withLanes(Type type) const {
    return lanes == 1 ? type : VectorType::get(lanes, type);
  }
  Value broadcast(Value scalar);
  Value getLane(Value value, int64_t lane);
  Value joinLanes(int64_t count, function_ref<Value(int64_t)> getScalar);
  std::optional<Column> getColumn(Value value) const;
  Value compute(Value value, Output &output);
  Value computeOp(Operation *op, Output &output);
  Values addDotProducts(const Sum &sum, ArrayRef<Output> outputs);
  Values addLanewise(const Sum &sum, MutableArrayRef<Output> outputs);
  void computeBlock();
  void moveRun();

  // Tables
  void forEachChannelBlock(function_ref<void(ArrayRef<int64_t>)> visit) const;
  SmallVector<int8_t> layOutWeights() const;
  SmallVector<int32_t> layOutColumns() const;

  const Layer &layer;
  ArrayRef<int64_t> live;
  const Processor &processor;
  Emitter emit;
  func::FuncOp function;
  Kernel kernel;

  SmallVector<int64_t> extents;
  unsigned pixelLoop, channelLoop;
  int64_t lanes;
  BlockShape block;
  /// The sums whose channels go in pairs, but for an odd one in a block.
  SmallPtrSet<const Sum *, 2> paired;
  /// The size of the block that is being computed.
  int64_t numPixels = 0, numChannels = 0;

  /// The tables, the output, and then the inputs.
  SmallVector<Cursor> cursors;
  Address &weights() { return cursors[0].address; }
  Address &columnTable() { return cursors[1].address; }
  const Cursor &destination() const { return cursors[2]; }
  DenseMap<Value, size_t> cursorOfRead;
  DenseMap<std::pair<Value, Type>, Value> parameters;

  SmallVector<Column> columns;
  /// By their offset in the table.
  DenseMap<int64_t, Value> loadedColumns;
};
} // namespace

/// The bits of the widest number in a layer, up to 32.
static unsigned getLaneBits(const Layer &layer) {
  unsigned bits = 8;
  layer.op->getRegion(0).walk([&](Operation *op) {
    for (Type type : op->getOperandTypes())
      if (type.isIntOrFloat())
        bits = std::max(bits, type.getIntOrFloatBitWidth());
  });
  return llvm::bit_ceil(std::min(bits, 32U));
}

/// Whether any two weights fit a halfword, and 256 times any sum fits a word.
static bool canPair(const Layer &layer, const Sum &sum) {
  return llvm::all_of(
      llvm::seq(layer.countIterations(layer.channels)), [&](int64_t channel) {
        SmallVector<int8_t> filter = layer.getFilter(sum, channel);
        int64_t largestSum = 0;
        for (int8_t weight : filter)
          largestSum += 128 * std::abs(weight);
        return llvm::isInt<24>(largestSum) &&
               !llvm::is_contained(filter, INT8_MIN);
      });
}

KernelBuilder::KernelBuilder(const Layer &layer, ArrayRef<int64_t> live,
                             const Processor &processor, SymbolTable &symbols)
    : layer(layer), live(live), processor(processor),
      emit{OpBuilder(layer.op->getContext()), layer.op->getLoc(), symbols},
      function(func::FuncOp::create(emit.loc, "arena_kernel",
                                    emit.builder.getFunctionType({}, {}))),
      kernel{function, {}, {}}, extents(layer.extents),
      pixelLoop(layer.pixels.back()), channelLoop(layer.channels.back()),
      lanes(processor.countLanes(getLaneBits(layer))) {
  if (!live.empty())
    extents[channelLoop] = live.size();
  // Loads widen four or eight narrow numbers without a mask.
  while (lanes > 4 && lanes > extents[channelLoop])
    lanes /= 2;
  block = processor.getBlock(
      llvm::any_of(layer.sums,
                   [&](const Sum &sum) { return layer.isDense(sum); }),
      extents[pixelLoop]);
  if (layer.sums.empty())
    block = {1, lanes * (layer.isMove() ? 8 : 1), 1};
  block.channels = llvm::alignTo(block.channels, lanes);
  for (const Sum &sum : layer.sums)
    if (int64_t width = getStepWidth(sum, extents[sum.taps.back()]);
        width > 1 && !processor.getOrderInPair(width).empty() &&
        canPair(layer, sum))
      paired.insert(&sum);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void KernelBuilder::advance(unsigned loop, int64_t count) {
  for (Cursor &cursor : cursors)
    cursor.address.offset += count * cursor.getStride(loop);
}

/// Makes a loop. What `body` adds to the cursors' offsets, each iteration adds
/// to their pointers.
Values KernelBuilder::repeat(int64_t times, Values carried,
                             function_ref<Values(Values)> body) {
  if (times <= 1)
    return times == 1 ? body(carried) : carried;
  SmallVector<Cursor> before = cursors;
  auto unpack = [&](ValueRange state) {
    cursors = before;
    for (auto [cursor, pointer] : llvm::zip(cursors, state))
      cursor.address.pointer = pointer;
    return Values(state.drop_front(cursors.size()));
  };
  Values state;
  for (const Cursor &cursor : cursors)
    state.push_back(cursor.address.pointer);
  state.append(carried);

  Value zero = emit.index(0), one = emit.index(1);
  auto loop = create<scf::ForOp>(emit.builder, emit.loc, zero,
                                 emit.index(times), one, state);
  OpBuilder::InsertionGuard guard(emit.builder);
  emit.builder.setInsertionPointToStart(loop.getBody());
  carried = body(unpack(loop.getRegionIterArgs()));
  state.clear();
  for (auto [cursor, old] : llvm::zip_equal(cursors, before)) {
    Address next = cursor.address + -old.address.offset;
    state.push_back(next.offset == 0 ? next.pointer
                                     : processor.pin(emit, emit.point(next)));
  }
  state.append(carried);
  create<scf::YieldOp>(emit.builder, emit.loc, state);
  return unpack(loop.getResults());
}

/// Runs `body` for each `size` iterations of a loop, and then for the rest.
Values KernelBuilder::forEachBlock(unsigned loop, int64_t size, Values carried,
                                   Body body) {
  int64_t rest = extents[loop] % size;
  carried = repeat(extents[loop] / size, carried, [&](const Values &values) {
    Values results = body(size, values);
    advance(loop, size);
    return results;
  });
  if (rest != 0)
    carried = body(rest, carried);
  advance(loop, rest - extents[loop]);
  return carried;
}

/// The last of `loops` advances by `size`, and the others by one.
void KernelBuilder::forEachOutputBlock(ArrayRef<unsigned> loops, int64_t size,
                                       function_ref<void(int64_t)> body) {
  forEachBlock(loops[0], loops.size() == 1 ? size : 1, {},
               [&](int64_t count, const Values &) {
                 if (loops.size() == 1)
                   body(count);
                 else
                   forEachOutputBlock(loops.drop_front(), size, body);
                 return Values();
               });
}

int64_t KernelBuilder::getStepWidth(const Sum &sum, int64_t available) const {
  return layer.isDense(sum) &&
                 layer.getRead(sum.input).getStride(sum.taps.back()) == 1
             ? processor.getStepWidth(available)
             : 1;
}

/// Runs `body` with the width of each step, and unrolls as the block allows.
Values KernelBuilder::forEachStep(const Sum &sum, ArrayRef<unsigned> taps,
                                  Values carried, Body body) {
  int64_t run = extents[taps.back()];
  int64_t size = block.steps * getStepWidth(sum, run);
  if (taps.size() > 1) {
    int64_t steps = 0;
    for (int64_t tap = 0; tap != run; tap += getStepWidth(sum, run - tap))
      ++steps;
    steps *= layer.countIterations(taps.drop_front().drop_back());
    size = std::max<int64_t>(block.steps / steps, 1);
  }
  return forEachBlock(
      taps[0], size, std::move(carried), [&](int64_t count, Values sums) {
        for (int64_t done = 0; done != count;) {
          int64_t width =
              taps.size() == 1 ? getStepWidth(sum, count - done) : 1;
          sums = taps.size() == 1
                     ? body(width, sums)
                     : forEachStep(sum, taps.drop_front(), sums, body);
          advance(taps[0], width);
          done += width;
        }
        advance(taps[0], -count);
        return sums;
      });
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value KernelBuilder::getParameter(Value operand, Type type) {
  Value &parameter = parameters[{operand, type}];
  if (!parameter) {
    kernel.operands.push_back(operand);
    parameter = function.front().addArgument(type, emit.loc);
  }
  return parameter;
}

bool KernelBuilder::needsCursor(Value read) const {
  bool isInTable = getColumn(read).has_value();
  for (const Sum &sum : layer.sums) {
    if (sum.input == read)
      return true;
    isInTable |= sum.weights == read;
  }
  return !isInTable;
}

void KernelBuilder::addCursor(Value read, const Access &access) {
  cursorOfRead[read] = cursors.size();
  cursors.push_back({{getParameter(access.buffer, emit.getPointerType()),
                      getElementTypeOrSelf(access.buffer), access.offset},
                     &access});
}

Address KernelBuilder::locate(const Cursor &cursor, int64_t pixel,
                              int64_t channel) const {
  return cursor.address + (pixel * cursor.getStride(pixelLoop) +
                           channel * cursor.getStride(channelLoop));
}

Value KernelBuilder::loadLanes(Address first, int64_t stride, int64_t count) {
  if (stride != 1 || count == 1)
    return joinLanes(stride == 0 ? 1 : count, [&](int64_t lane) {
      return emit.load(first + lane * stride);
    });
  return count == lanes
             ? emit.load(first, count)
             : emit.loadFirst(first, count, broadcast(emit.load(first)));
}

Value KernelBuilder::loadInput(Value read, const Output &output) {
  const Cursor &cursor = cursors[cursorOfRead.at(read)];
  return loadLanes(locate(cursor, output.pixel, output.channel),
                   cursor.getStride(channelLoop), output.count);
}

Address KernelBuilder::locateColumn(const Column &column, int64_t channel) {
  size_t number = llvm::find(columns, column) - columns.begin();
  if (number == columns.size())
    columns.push_back(column);
  return columnTable() + (number * llvm::alignTo(numChannels, lanes) + channel);
}

Value KernelBuilder::loadColumn(const Column &column, const Output &output) {
  if (column.isUniform())
    return emit.number(withLanes(emit.builder.getI32Type()), column[0]);
  Address address = locateColumn(column, output.channel);
  Value &loaded = loadedColumns[address.offset];
  if (!loaded)
    loaded = emit.load(address, lanes);
  return loaded;
}

void KernelBuilder::store(Value value, const Output &output) {
  int64_t stride = destination().getStride(channelLoop);
  Address first = locate(destination(), output.pixel, output.channel);
  if (!live.empty()) {
    // The cursor counts live channels. The others lie between.
    Column gaps{SmallVector<int64_t, 1>(layer.extents[channelLoop])};
    for (auto [number, channel] : llvm::enumerate(live))
      gaps.values[channel] = (channel - number) * stride;

    for (int64_t lane : llvm::seq(output.count)) {
      Value gap = lanes == 1
                      ? loadColumn(gaps, output)
                      : emit.load(locateColumn(gaps, output.channel + lane));
      emit.store(getLane(value, lane),
                 {emit.point(first + lane * stride, gap), first.element});
    }
  } else if (stride == 1) {
    emit.store(value, first, output.count);
  } else {
    for (int64_t lane : llvm::seq(output.count))
      emit.store(getLane(value, lane), first + lane * stride);
  }
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Value KernelBuilder::broadcast(Value scalar) {
  return lanes == 1 ? scalar
                    : emit.make<vector::BroadcastOp>(
                          withLanes(scalar.getType()), scalar);
}

Value KernelBuilder::getLane(Value value, int64_t lane) {
  return isa<VectorType>(value.getType())
             ? emit.make<vector::ExtractOp>(value, lane)
             : value;
}

Value KernelBuilder::joinLanes(int64_t count,
                               function_ref<Value(int64_t)> getScalar) {
  Value joined = broadcast(getScalar(0));
  for (int64_t lane : llvm::seq<int64_t>(1, count))
    joined = emit.make<vector::InsertOp>(getScalar(lane), joined, lane);
  return joined;
}

/// What belongs in the table. Beside weights a column is small, but elsewhere
/// it may be a whole operand.
std::optional<Column> KernelBuilder::getColumn(Value value) const {
  std::optional<Column> column =
      layer.hasWeights() ? layer.evaluate(value) : std::nullopt;
  return column && llvm::all_of(column->values, llvm::isInt<32>) ? column
                                                                 : std::nullopt;
}

/// Only integer arithmetic is done on vectors: Helium flushes small floats.
Value KernelBuilder::computeOp(Operation *op, Output &output) {
  auto copy = [&](ValueRange operands, Type type) {
    Operation *clone = emit.builder.clone(*op);
    clone->setOperands(operands);
    clone->getResult(0).setType(type);
    return clone->getResult(0);
  };
  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(isa<MemRefType>(operand.getType())
                           ? getParameter(operand, operand.getType())
                           : compute(operand, output));
  Type type = op->getResult(0).getType();
  if (isa<arith::ArithDialect>(op->getDialect()) && !operands.empty() &&
      isa<IntegerType>(type) &&
      llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IntegerType>))
    return copy(operands, withLanes(type));
  return joinLanes(operands.empty() ? 1 : output.count, [&](int64_t lane) {
    auto inLane = [&](Value operand) { return getLane(operand, lane); };
    return copy(llvm::map_to_vector(operands, inLane), type);
  });
}

/// Gives what a value of the layer's body is for one output.
Value KernelBuilder::compute(Value value, Output &output) {
  if (Value known = output.values.lookup(value))
    return known;
  auto load = [&](const Column &column) { return loadColumn(column, output); };
  Value result;
  if (std::optional<Column> column = getColumn(value))
    result =
        emit.resize(load(*column), value.getType().getIntOrFloatBitWidth());
  else if (layer.reads.contains(value))
    result = loadInput(value, output);
  else if (!layer.op->getRegion(0).isAncestor(value.getParentRegion()) &&
           !matchPattern(value, m_Constant()))
    result = broadcast(getParameter(value, value.getType()));
  else if (auto argument = dyn_cast<BlockArgument>(value))
    result = compute(layer.op->getOperand(argument.getArgNumber()), output);
  else if (std::optional<Rescale> rescale = layer.matchRescale(value))
    result = processor.rescale(emit, compute(rescale->input, output), *rescale,
                               load);
  else
    result = computeOp(value.getDefiningOp(), output);
  return output.values[value] = result;
}

/// Keeps a scalar for each pixel and channel, and takes several taps at once.
Values KernelBuilder::addDotProducts(const Sum &sum, ArrayRef<Output> outputs) {
  Values sums(numChannels * numPixels,
              emit.number(emit.builder.getI32Type(), 0));
  auto getRole = [&](int64_t channel) {
    return !paired.contains(&sum) || (channel | 1) >= numChannels
               ? Operand::Weights
           : channel % 2 == 0 ? Operand::LowOfPair
                              : Operand::HighOfPair;
  };
  // The high sum of a pair includes the low one.
  for (size_t i = 0; lanes == 1 && i != sums.size(); ++i)
    sums[i] = getRole(outputs[i].channel) == Operand::HighOfPair
                  ? sums[i - numPixels]
                  : loadColumn(sum.bias, outputs[i]);

  sums = forEachStep(sum, sum.taps, sums, [&](int64_t width, Values totals) {
    SmallVector<SmallVector<Value, 2>> inputs;
    for (int64_t pixel : llvm::seq(numPixels))
      inputs.push_back(processor.loadStep(
          emit, locate(cursors[cursorOfRead.at(sum.input)], pixel, 0), width,
          Operand::Inputs));
    for (int64_t channel : llvm::seq(numChannels)) {
      Operand role = getRole(channel);
      int64_t first = channel - (role == Operand::HighOfPair);
      SmallVector<Value, 2> factors =
          processor.loadStep(emit, weights() + first * width, width, role);
      for (int64_t pixel : llvm::seq(numPixels)) {
        Value &total = totals[channel * numPixels + pixel];
        total = processor.addStep(emit, total, inputs[pixel], factors);
      }
    }
    weights().offset += numChannels * width;
    return totals;
  });
  for (auto [i, output] : llvm::enumerate(outputs))
    if (getRole(output.channel) == Operand::HighOfPair)
      sums[i] = emit.make<arith::AddIOp>(
          emit.make<arith::ShRSIOp>(
              emit.make<arith::SubIOp>(sums[i], sums[i - numPixels]),
              emit.number(sums[i].getType(), 8)),
          loadColumn(sum.bias, output));
  if (lanes == 1)
    return sums;
  return llvm::map_to_vector(outputs, [&](const Output &output) {
    Value joined = joinLanes(output.count, [&](int64_t lane) {
      return sums[(output.channel + lane) * numPixels + output.pixel];
    });
    return emit.make<arith::AddIOp>(joined, loadColumn(sum.bias, output));
  });
}

/// Keeps a value for each output, and takes one tap at a time.
Values KernelBuilder::addLanewise(const Sum &sum,
                                  MutableArrayRef<Output> outputs) {
  Values sums;
  for (Output &output : outputs)
    sums.push_back(sum.weights ? loadColumn(sum.bias, output)
                               : compute(sum.start, output));
  return forEachStep(sum, sum.taps, sums, [&](int64_t, Values totals) {
    llvm::SaveAndRestore restore(loadedColumns);
    Value factor;
    for (auto [total, output] : llvm::zip_equal(totals, outputs)) {
      if (!sum.weights) {
        Output atTap = output;
        atTap.values[sum.before] = total;
        total = compute(sum.after, atTap);
        continue;
      }
      if (output.pixel == 0) {
        factor = emit.resize(loadLanes(weights(), 1, output.count), 32);
        weights().offset += output.count;
      }
      total = processor.addStep(
          emit, total, emit.resize(loadInput(sum.input, output), 32), factor);
    }
    return totals;
  });
}

void KernelBuilder::computeBlock() {
  SmallVector<Output> outputs;
  for (int64_t channel = 0; channel < numChannels; channel += lanes)
    for (int64_t pixel : llvm::seq(numPixels))
      outputs.push_back(
          {pixel, channel, std::min(lanes, numChannels - channel)});

  loadedColumns.clear();
  for (const Sum &sum : layer.sums) {
    Values totals = layer.isDense(sum) ? addDotProducts(sum, outputs)
                                       : addLanewise(sum, outputs);
    for (auto [total, output] : llvm::zip_equal(totals, outputs)) {
      if (sum.weights && sum.start)
        total = emit.make<arith::AddIOp>(total, compute(sum.start, output));
      output.values[sum.result] = total;
    }
  }
  for (Output &output : outputs)
    store(compute(layer.yielded, output), output);
  columnTable().offset += columns.size() * llvm::alignTo(numChannels, lanes);
}

/// Without vectors, the C library copies and fills best.
void KernelBuilder::moveRun() {
  Address target = destination().address;
  Value bytes = emit.number(emit.builder.getI64Type(),
                            extents[channelLoop] * target.getElementBytes());
  Output output{0, 0, 1};
  if (layer.reads.empty())
    create<LLVM::MemsetOp>(emit.builder, emit.loc, emit.point(target),
                           compute(layer.yielded, output), bytes,
                           /*isVolatile=*/false);
  else
    create<LLVM::MemcpyOp>(emit.builder, emit.loc, emit.point(target),
                           emit.point(cursors.back().address), bytes,
                           /*isVolatile=*/false);
}

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

/// Gives the layer's channels as the kernel groups them, for all tiles.
void KernelBuilder::forEachChannelBlock(
    function_ref<void(ArrayRef<int64_t>)> visit) const {
  SmallVector<int64_t> all(live);
  if (live.empty())
    llvm::append_range(all, llvm::seq(layer.countIterations(layer.channels)));
  int64_t run = extents[channelLoop];
  for (size_t first = 0; first != all.size();) {
    int64_t count = std::min<int64_t>(block.channels, run - first % run);
    visit(ArrayRef(all).slice(first, count));
    first += count;
  }
}

SmallVector<int8_t> KernelBuilder::layOutWeights() const {
  SmallVector<int8_t> table;
  forEachChannelBlock([&](ArrayRef<int64_t> channels) {
    for (const Sum &sum : layer.sums) {
      if (!sum.weights)
        continue;
      auto filters = llvm::map_to_vector(channels, [&](int64_t channel) {
        return layer.getFilter(sum, channel);
      });
      int64_t run = extents[sum.taps.back()];
      for (int64_t tap = 0; tap != layer.countIterations(sum.taps);) {
        int64_t width = getStepWidth(sum, run - tap % run);
        ArrayRef<SmallVector<int8_t>> rest = filters;
        for (; paired.contains(&sum) && rest.size() >= 2;
             rest = rest.drop_front(2))
          for (int place : processor.getOrderInPair(width)) {
            int8_t low = rest[0][tap + place], high = rest[1][tap + place];
            table.append({low, int8_t(high - (low < 0))});
          }
        for (ArrayRef<int8_t> filter : rest)
          llvm::append_range(table, filter.slice(tap, width));
        tap += width;
      }
    }
  });
  return table;
}

SmallVector<int32_t> KernelBuilder::layOutColumns() const {
  SmallVector<int32_t> table;
  forEachChannelBlock([&](ArrayRef<int64_t> channels) {
    for (const Column &column : columns)
      for (size_t lane : llvm::seq(llvm::alignTo(channels.size(), lanes)))
        table.push_back(
            column[channels[lane < channels.size() ? lane
                                                   : lane - lane % lanes]]);
  });
  return table;
}

Kernel KernelBuilder::build() {
  OpBuilder &builder = emit.builder;
  builder.setInsertionPointToStart(function.addEntryBlock());
  for (Type element : {builder.getI8Type(), builder.getI32Type()})
    cursors.push_back(
        {{processor.hideTable(emit, function.front().addArgument(
                                        emit.getPointerType(), emit.loc)),
          element}});
  addCursor({}, layer.output);
  for (const auto &[read, access] : layer.reads)
    if (needsCursor(read))
      addCursor(read, access);

  forEachOutputBlock(layer.pixels, block.pixels, [&](int64_t pixels) {
    if (layer.isMove() && lanes == 1)
      return moveRun();
    std::array<Address, 2> starts = {weights(), columnTable()};
    forEachOutputBlock(ArrayRef(layer.channels).drop_front(), block.channels,
                       [&](int64_t channels) {
                         numPixels = pixels;
                         numChannels = channels;
                         computeBlock();
                       });
    weights() = starts[0];
    columnTable() = starts[1];
  });
  create<func::ReturnOp>(builder, emit.loc);

  auto addTable = [&](auto numbers, Type element, size_t padding) {
    int64_t perTile = numbers.size() / extents[layer.channels.front()];
    numbers.append(numbers.empty() ? 0 : padding, 0);
    auto type = RankedTensorType::get(numbers.size(), element);
    kernel.tables.push_back(
        {DenseElementsAttr::get(type, ArrayRef(numbers)), perTile});
  };
  addTable(layOutWeights(), builder.getI8Type(),
           lanes == 1 ? 0 : kWeightPadding);
  addTable(layOutColumns(), builder.getI32Type(), 0);

  function.setFunctionType(
      builder.getFunctionType(function.front().getArgumentTypes(), {}));
  function.setPrivate();
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
  // The loops are unrolled and vectorized as far as pays. The last attribute
  // keeps LLVM from gathering taps, whose offsets would fill the stack.
  function->setAttr(
      "passthrough",
      builder.getStrArrayAttr({"noinline", "optsize", "noimplicitfloat"}));
  return kernel;
}

Kernel kernels::buildKernel(const Layer &layer, ArrayRef<int64_t> live,
                            const Processor &processor, SymbolTable &symbols) {
  return KernelBuilder(layer, live, processor, symbols).build();
}
