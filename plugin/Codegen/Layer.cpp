//===- Layer.cpp - Recognizes layers by their structure -------------------===//

#include "Codegen/Layer.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::kernels;

/// Formulas are followed recursively, and repeated for each output of a block.
constexpr size_t kMaxFormulaSize = 256;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

int64_t Layer::countIterations(ArrayRef<unsigned> loops) const {
  int64_t count = 1;
  for (unsigned loop : loops)
    count *= extents[loop];
  return count;
}

bool Layer::hasWeights() const {
  return llvm::any_of(sums, [](const Sum &sum) { return bool(sum.weights); });
}

bool Layer::isMove() const {
  if (output.getStride(channels.back()) != 1)
    return false;
  if (reads.empty())
    return sums.empty() && yielded.getType().isInteger(8);
  return reads.contains(yielded) &&
         getRead(yielded).getStride(channels.back()) == 1;
}

/// How far `access` has moved in one iteration of a nest of loops.
static int64_t getDistance(const Layer &layer, const Access &access,
                           ArrayRef<unsigned> loops, int64_t iteration) {
  int64_t distance = 0;
  for (unsigned loop : llvm::reverse(loops)) {
    distance += iteration % layer.extents[loop] * access.getStride(loop);
    iteration /= layer.extents[loop];
  }
  return distance;
}

static bool movesOnlyAlong(const Layer &layer, const Access &access,
                           ArrayRef<unsigned> loops) {
  return llvm::all_of(access.strides, [&](auto entry) {
    return entry.second == 0 || layer.extents[entry.first] == 1 ||
           llvm::is_contained(loops, entry.first);
  });
}

SmallVector<int8_t> Layer::getFilter(const Sum &sum, int64_t channel) const {
  const Access &access = getRead(sum.weights);
  auto first = access.constant.value_begin<int8_t>() + access.constantOffset +
               access.offset + getDistance(*this, access, channels, channel);
  SmallVector<int8_t> filter;
  for (int64_t tap : llvm::seq(countIterations(sum.taps)))
    filter.push_back(*(first + getDistance(*this, access, sum.taps, tap)));
  return filter;
}

/// Has MLIR fold `op` in each channel.
static std::optional<Column>
foldColumns(Operation *op, function_ref<std::optional<Column>(Value)> get) {
  SmallVector<Column> operands;
  size_t size = 1;
  for (Value operand : op->getOperands()) {
    std::optional<Column> column = get(operand);
    if (!column)
      return std::nullopt;
    size = std::max(size, column->values.size());
    operands.push_back(std::move(*column));
  }
  Column result;
  for (size_t channel : llvm::seq(size)) {
    SmallVector<Attribute> numbers;
    for (auto [type, column] : llvm::zip(op->getOperandTypes(), operands))
      numbers.push_back(IntegerAttr::get(
          type, APInt(type.getIntOrFloatBitWidth(), column[channel], true)));
    SmallVector<OpFoldResult, 1> folded;
    if (failed(op->fold(numbers, folded)) || folded.empty())
      return std::nullopt;
    // An op such as `x + 0` folds to another value.
    if (auto same = dyn_cast<Value>(folded[0])) {
      std::optional<Column> column = get(same);
      if (!column)
        return std::nullopt;
      result.values.push_back((*column)[channel]);
    } else if (auto number =
                   dyn_cast<IntegerAttr>(cast<Attribute>(folded[0]))) {
      result.values.push_back(number.getValue().getSExtValue());
    } else {
      return std::nullopt;
    }
  }
  return result;
}

std::optional<Column> Layer::evaluate(Value value, Columns &known) const {
  // The empty entry also answers a fold that gives the value itself.
  if (auto [entry, isNew] = known.try_emplace(value); !isNew)
    return entry->second;
  if (!value.getType().isSignlessInteger() ||
      value.getType().getIntOrFloatBitWidth() > 64)
    return std::nullopt;

  std::optional<Column> column;
  Operation *source = value.getDefiningOp();
  if (const auto *read = reads.find(value); read != reads.end()) {
    const Access &access = read->second;
    if (!access.constant || !movesOnlyAlong(*this, access, channels))
      return std::nullopt;
    auto first =
        access.constant.begin() + access.constantOffset + access.offset;
    column.emplace();
    for (int64_t channel : llvm::seq(countIterations(channels)))
      column->values.push_back(
          (*(first + getDistance(*this, access, channels, channel)))
              .getSExtValue());
  } else if (source && source->getNumResults() == 1 &&
             isa_and_present<arith::ArithDialect>(source->getDialect())) {
    column = foldColumns(
        source, [&](Value operand) { return evaluate(operand, known); });
  }
  return known[value] = column;
}

std::optional<Column> Layer::evaluate(Value value) const {
  return evaluate(value, columns);
}

std::optional<Column> Layer::evaluateWithoutWeights() const {
  Columns known;
  for (const Sum &sum : sums)
    if (sum.weights && !sum.start)
      known[sum.result] = sum.bias;
  return evaluate(yielded, known);
}

//===----------------------------------------------------------------------===//
// Rescaling
//===----------------------------------------------------------------------===//

/// If the op `OpTy` makes `value` from a column, gives its other operand.
template <typename OpTy>
static Value splitOffColumn(const Layer &layer, Value value, Column &column) {
  if (auto op = value.getDefiningOp<OpTy>())
    for (unsigned side : {1, 0})
      if (std::optional<Column> found = layer.evaluate(op->getOperand(side))) {
        column = *found;
        return op->getOperand(1 - side);
      }
  return {};
}

static Value getOnlyUserResult(Value value) {
  return value.hasOneUse() && value.user_begin()->getNumResults() == 1
             ? value.user_begin()->getResult(0)
             : Value();
}

/// Whether all values up to zero come to the same in the clamp that follows.
static bool isRectified(const Layer &layer, Value value) {
  Column zeroPoint{{0}}, least;
  Value next = getOnlyUserResult(value);
  if (next && splitOffColumn<arith::AddIOp>(layer, next, zeroPoint))
    next = getOnlyUserResult(next);
  return next && splitOffColumn<arith::MaxSIOp>(layer, next, least) &&
         zeroPoint.isUniform() && least.isUniform() &&
         llvm::isInt<16>(zeroPoint[0]) && least[0] >= zeroPoint[0];
}

namespace {
/// An i64 of the form `count * input * multiplier + rounding`, where the
/// rounding may depend on the input's sign.
struct RoundedProduct {
  struct Terms {
    Column count, rounding;
  };
  const Layer &layer;
  Value input = {}, product = {};
  Column multiplier = {};
  size_t budget = kMaxFormulaSize;

  std::optional<Terms> read(Value value, bool isNegative);
  std::optional<Column> readCondition(Value value, bool isNegative);
};
} // namespace

std::optional<Column> RoundedProduct::readCondition(Value value,
                                                    bool isNegative) {
  auto test = value.getDefiningOp<arith::CmpIOp>();
  if (test && (test.getLhs() == input || test.getLhs() == product) &&
      test.getPredicate() == arith::CmpIPredicate::sge &&
      matchPattern(test.getRhs(), m_Zero()))
    return Column{{!isNegative}};
  return layer.evaluate(value);
}

std::optional<RoundedProduct::Terms> RoundedProduct::read(Value value,
                                                          bool isNegative) {
  if (std::optional<Column> column = layer.evaluate(value))
    return Terms{{{0}}, *column};
  Operation *op = value.getDefiningOp();
  if (value == product)
    return Terms{{{1}}, {{0}}};
  if (!isa_and_present<arith::AddIOp, arith::SelectOp>(op) || budget == 0)
    return std::nullopt;
  --budget;
  ValueRange operands = op->getOperands().take_back(2);
  std::optional<Terms> lhs = read(operands[0], isNegative);
  std::optional<Terms> rhs = read(operands[1], isNegative);
  bool isSum = isa<arith::AddIOp>(op);
  std::optional<Column> condition =
      isSum ? Column{{0}} : readCondition(op->getOperand(0), isNegative);
  if (!lhs || !rhs || !condition)
    return std::nullopt;
  auto combine = [&](const Column &left, const Column &right) {
    Column result;
    for (size_t i : llvm::seq(std::max({left.values.size(), right.values.size(),
                                        condition->values.size()})))
      result.values.push_back(isSum             ? uint64_t(left[i]) + right[i]
                              : (*condition)[i] ? left[i]
                                                : right[i]);
    return result;
  };
  return Terms{combine(lhs->count, rhs->count),
               combine(lhs->rounding, rhs->rounding)};
}

/// The nearest multiplication among the terms of `value`.
static Value findProduct(Value value) {
  SetVector<Value> terms;
  terms.insert(value);
  for (size_t i = 0; i != terms.size(); ++i) {
    Operation *op = terms[i].getDefiningOp();
    if (isa_and_present<arith::MulIOp>(op))
      return terms[i];
    if (isa_and_present<arith::AddIOp, arith::SelectOp>(op))
      terms.set_union(op->getOperands().take_back(2));
  }
  return value;
}

/// TOSA rounds twice with one shift by `31 + shift`: it adds a half, and moves
/// that by 2^30 away from zero. This is the same as what TFLite does in two.
std::optional<Rescale> Layer::matchRescale(Value value) const {
  auto narrowing = value.getDefiningOp<arith::TruncIOp>();
  if (!narrowing || !value.getType().isInteger(32) ||
      !narrowing.getIn().getType().isInteger(64))
    return std::nullopt;
  Operation *shift = narrowing.getIn().getDefiningOp();
  if (!isa_and_present<arith::ShRSIOp, arith::ShRUIOp>(shift))
    return std::nullopt;
  std::optional<Column> bits = evaluate(shift->getOperand(1));
  RoundedProduct form{*this};
  form.product = findProduct(shift->getOperand(0));
  Value wide =
      splitOffColumn<arith::MulIOp>(*this, form.product, form.multiplier);
  auto widening = wide ? wide.getDefiningOp<arith::ExtSIOp>() : nullptr;
  if (!bits || !widening || !widening.getIn().getType().isInteger(32))
    return std::nullopt;
  form.input = widening.getIn();

  for (bool isNegative : {false, true}) {
    auto terms = form.read(shift->getOperand(0), isNegative);
    if (!terms)
      return std::nullopt;
    for (int64_t channel : llvm::seq(countIterations(channels))) {
      int64_t count = (*bits)[channel];
      int64_t nudge = count == 31 ? 0 : isNegative ? -(1 << 30) : 1 << 30;
      if (count < 31 || count > (isa<arith::ShRSIOp>(shift) ? 62 : 32) ||
          !llvm::isUInt<31>(form.multiplier[channel]) ||
          terms->count[channel] != 1 ||
          terms->rounding[channel] != (int64_t(1) << (count - 1)) + nudge)
        return std::nullopt;
    }
  }
  return Rescale{form.input, form.multiplier,
                 bits->map([](int64_t count) { return count - 31; }),
                 isRectified(*this, value)};
}

//===----------------------------------------------------------------------===//
// Loops and accesses
//===----------------------------------------------------------------------===//

namespace {
class LayerMatcher {
public:
  explicit LayerMatcher(linalg::LinalgOp op) : op(op) {}
  std::optional<Layer> match();

private:
  unsigned addLoop(int64_t extent) {
    layer.extents.push_back(extent);
    return layer.extents.size() - 1;
  }
  bool addIndex(Access &access, Value index, int64_t stride);
  bool addIndex(Access &access, AffineExpr index, int64_t stride,
                std::optional<ValueRange> operands, unsigned numDims);
  std::optional<Access> getAccess(OpOperand &operand);
  void findConstant(Access &access);
  bool addSum(scf::ForOp loop);
  bool addValue(Value value);
  int64_t findWeights(Sum &sum);
  void foldBias(Sum &sum, int64_t zeroPoint);
  Loops simplify(ArrayRef<unsigned> loops);

  linalg::LinalgOp op;
  Layer layer;
  unsigned tileLoop = 0;
  DenseMap<Value, unsigned> counters;
  DenseSet<Value> visited;
};
} // namespace

bool LayerMatcher::addIndex(Access &access, Value index, int64_t stride) {
  if (std::optional<int64_t> number = getConstantIntValue(index))
    access.offset += *number * stride;
  else if (auto counter = counters.find(index); counter != counters.end())
    access.strides[counter->second] += stride;
  else if (auto apply = index.getDefiningOp<affine::AffineApplyOp>())
    return addIndex(access, apply.getAffineMap().getResult(0), stride,
                    apply.getMapOperands(), apply.getAffineMap().getNumDims());
  else
    return false;
  return true;
}

/// Without `operands`, the dimensions are the op's loops.
bool LayerMatcher::addIndex(Access &access, AffineExpr index, int64_t stride,
                            std::optional<ValueRange> operands,
                            unsigned numDims) {
  if (auto number = dyn_cast<AffineConstantExpr>(index)) {
    access.offset += number.getValue() * stride;
    return true;
  }
  if (auto dim = dyn_cast<AffineDimExpr>(index)) {
    if (operands)
      return addIndex(access, (*operands)[dim.getPosition()], stride);
    access.strides[dim.getPosition()] += stride;
    return true;
  }
  if (auto symbol = dyn_cast<AffineSymbolExpr>(index))
    return operands &&
           addIndex(access, (*operands)[numDims + symbol.getPosition()],
                    stride);
  auto binary = cast<AffineBinaryOpExpr>(index);
  if (index.getKind() == AffineExprKind::Add)
    return addIndex(access, binary.getLHS(), stride, operands, numDims) &&
           addIndex(access, binary.getRHS(), stride, operands, numDims);
  auto factor = dyn_cast<AffineConstantExpr>(binary.getRHS());
  return index.getKind() == AffineExprKind::Mul && factor &&
         addIndex(access, binary.getLHS(), stride * factor.getValue(), operands,
                  numDims);
}

/// The strides of a static memref of ordinary numbers.
static std::optional<SmallVector<int64_t>> getStaticStrides(Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!type || !type.hasStaticShape() || type.getMemorySpace() ||
      !isa<IntegerType, Float16Type, Float32Type, Float64Type>(
          type.getElementType()) ||
      !type.getElementType().isSignlessIntOrFloat() ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, type.getElementTypeBitWidth()) ||
      !getStridedLayout(type, strides, offset) ||
      !llvm::all_of(strides, [](int64_t stride) { return stride >= 0; }))
    return std::nullopt;
  return strides;
}

static bool isMultipleOf(Value index, int64_t factor) {
  auto apply = index.getDefiningOp<affine::AffineApplyOp>();
  return (apply ? apply.getAffineMap().getResult(0).getLargestKnownDivisor()
                : 1) %
             factor ==
         0;
}

void LayerMatcher::findConstant(Access &access) {
  Value buffer = access.buffer;
  while (isa_and_present<memref::CollapseShapeOp, memref::ExpandShapeOp>(
      buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  auto slice = buffer.getDefiningOp<memref::SubViewOp>();
  auto source =
      (slice ? slice.getSource() : buffer).getDefiningOp<memref::GetGlobalOp>();
  if (!source || !source.getType().getLayout().isIdentity())
    return;
  auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      source, source.getNameAttr());
  auto constant = dyn_cast_if_present<DenseIntElementsAttr>(
      global ? global.getConstantInitValue() : nullptr);
  if (!constant || (slice && slice.getOffsets().size() > 1))
    return;

  ArrayRef<int64_t> shape = source.getType().getShape();
  for (size_t dim = 0; slice && dim != shape.size(); ++dim) {
    int64_t stride = ShapedType::getNumElements(shape.drop_front(dim + 1));
    if (!slice.isDynamicOffset(dim)) {
      access.constantOffset += slice.getStaticOffset(dim) * stride;
      continue;
    }
    Value offset = slice.getDynamicOffset(dim);
    int64_t size = slice.getStaticSizes()[dim];
    if (size <= 0 || slice.getStaticStrides()[dim] != 1 ||
        !isMultipleOf(offset, size))
      return;
    if (!layer.tileOffset) {
      layer.tileOffset = offset;
      layer.tileSize = size;
      layer.extents[tileLoop] = shape[dim] / size;
    }
    if (offset != layer.tileOffset || size != layer.tileSize ||
        shape[dim] / size != layer.extents[tileLoop])
      return;
    access.strides[tileLoop] = size * stride;
  }
  // A program may read past its weights, but the compiler must not.
  int64_t first = access.constantOffset + access.offset, last = first;
  for (auto [loop, stride] : access.strides)
    (stride < 0 ? first : last) += stride * (layer.extents[loop] - 1);
  if (first >= 0 && last < constant.size())
    access.constant = constant;
}

std::optional<Access> LayerMatcher::getAccess(OpOperand &operand) {
  std::optional<SmallVector<int64_t>> strides = getStaticStrides(operand.get());
  if (!strides)
    return std::nullopt;
  Access access{operand.get()};
  AffineMap map = op.getMatchingIndexingMap(&operand);
  for (auto [index, stride] : llvm::zip(map.getResults(), *strides))
    if (!addIndex(access, index, stride, std::nullopt, 0))
      return std::nullopt;
  return access;
}

bool LayerMatcher::addSum(scf::ForOp loop) {
  if (loop->getParentOp() != op || loop.getNumResults() != 1)
    return false;
  Sum sum{{}, loop.getInitArgs()[0], {}, {}, loop.getResult(0)};
  do {
    std::optional<int64_t> end = getConstantIntValue(loop.getUpperBound());
    if (!end || *end <= 0 || !isConstantIntValue(loop.getLowerBound(), 0) ||
        !isConstantIntValue(loop.getStep(), 1))
      return false;
    sum.taps.push_back(counters[loop.getInductionVar()] = addLoop(*end));
    sum.before = loop.getRegionIterArg(0);
    sum.after = loop.getYieldedValues()[0];
    loop = sum.after.getDefiningOp<scf::ForOp>();
  } while (loop && loop.getNumResults() == 1 &&
           loop.getInitArgs()[0] == sum.before);
  visited.insert(sum.before);
  if (!addValue(sum.start) || !addValue(sum.after))
    return false;
  layer.sums.push_back(sum);
  return true;
}

/// Records the reads and sums behind `value`, if a kernel can compute it.
bool LayerMatcher::addValue(Value value) {
  if (!visited.insert(value).second)
    return true;
  if (!value.getType().isSignlessIntOrIndexOrFloat() ||
      visited.size() > kMaxFormulaSize)
    return false;
  if (!op->getRegion(0).isAncestor(value.getParentRegion()))
    return true;

  std::optional<Access> access;
  Operation *source = value.getDefiningOp();
  if (!source) {
    if (value.getParentBlock() != op.getBlock())
      return false;
    OpOperand *operand = op.getMatchingOpOperand(cast<BlockArgument>(value));
    if (!isa<ShapedType>(operand->get().getType()))
      return true;
    access = getAccess(*operand);
  } else if (auto loop = dyn_cast<scf::ForOp>(source)) {
    return addSum(loop);
  } else if (auto load = dyn_cast<memref::LoadOp>(source)) {
    auto strides = getStaticStrides(load.getMemRef());
    if (!strides ||
        op->getRegion(0).isAncestor(load.getMemRef().getParentRegion()))
      return false;
    access = Access{load.getMemRef()};
    for (auto [index, stride] : llvm::zip(load.getIndices(), *strides))
      // Other indices may be data, as those into a table of activations are.
      if (!addIndex(*access, index, stride))
        return load.getMemRefType().getLayout().isIdentity() &&
               llvm::all_of(load.getIndices(),
                            [&](Value data) { return addValue(data); });
  } else {
    return llvm::is_contained({"arith", "math"},
                              source->getName().getDialectNamespace()) &&
           source->getNumResults() == 1 &&
           llvm::all_of(source->getOperands(),
                        [&](Value operand) { return addValue(operand); });
  }
  if (!access)
    return false;
  findConstant(*access);
  layer.reads[value] = *access;
  return true;
}

/// Finds the weights and the input of a sum of products, if it is one, and
/// returns the input's zero point.
int64_t LayerMatcher::findWeights(Sum &sum) {
  auto add = sum.after.getDefiningOp<arith::AddIOp>();
  if (!add || !add.getType().isInteger(32) ||
      !llvm::is_contained(add->getOperands(), sum.before))
    return 0;
  auto product = add->getOperand(add.getLhs() == sum.before)
                     .getDefiningOp<arith::MulIOp>();
  if (!product)
    return 0;
  auto getByte = [&](Value wide) {
    auto widening = wide.getDefiningOp<arith::ExtSIOp>();
    return widening && widening.getIn().getType().isInteger(8) &&
                   layer.reads.contains(widening.getIn())
               ? widening.getIn()
               : Value();
  };
  for (unsigned side : {1, 0}) {
    Value weights = getByte(product->getOperand(side));
    Value input = product->getOperand(1 - side);
    int64_t zeroPoint = 0;
    Operation *centering = input.getDefiningOp();
    if (isa_and_present<arith::SubIOp, arith::AddIOp>(centering))
      if (auto number = getConstantIntValue(centering->getOperand(1))) {
        zeroPoint = isa<arith::SubIOp>(centering) ? *number : -*number;
        input = centering->getOperand(0);
      }
    if (weights && layer.reads[weights].constant && getByte(input)) {
      sum.weights = weights;
      sum.input = getByte(input);
      return zeroPoint;
    }
  }
  return 0;
}

/// Sums wrap, so they may be regrouped freely.
void LayerMatcher::foldBias(Sum &sum, int64_t zeroPoint) {
  Column added{{0}};
  Value next = getOnlyUserResult(sum.result);
  if (next && splitOffColumn<arith::AddIOp>(layer, next, added))
    sum.result = next;
  std::optional<Column> start = layer.evaluate(sum.start);
  if (start)
    sum.start = {};
  for (int64_t channel : llvm::seq(layer.countIterations(layer.channels))) {
    uint32_t bias = added[channel] + (start ? (*start)[channel] : 0);
    for (int8_t weight : layer.getFilter(sum, channel))
      bias -= zeroPoint * weight;
    sum.bias.values.push_back(int32_t(bias));
  }
}

/// Drops loops of one iteration, and joins those that every access crosses at
/// one pace. Leaves at least one.
Loops LayerMatcher::simplify(ArrayRef<unsigned> loops) {
  Loops kept;
  for (unsigned loop : loops) {
    int64_t &extent = layer.extents[loop];
    if (extent == 1)
      continue;
    auto isSeamless = [&](const Access &access) {
      return access.getStride(kept.back()) == access.getStride(loop) * extent;
    };
    if (!kept.empty() && isSeamless(layer.output) &&
        llvm::all_of(llvm::make_second_range(layer.reads), isSeamless))
      extent *= std::exchange(layer.extents[kept.pop_back_val()], 1);
    kept.push_back(loop);
  }
  return kept.empty() ? Loops{addLoop(1)} : kept;
}

static bool onlyReads(Operation *op) {
  return !op->getRegion(0)
              .walk([](Operation *nested) {
                return WalkResult(
                    success(isa<memref::LoadOp, scf::ForOp>(nested) ||
                            isMemoryEffectFree(nested)));
              })
              .wasInterrupted();
}

std::optional<Layer> LayerMatcher::match() {
  if (!op.hasPureBufferSemantics() || op.getNumDpsInits() != 1 ||
      op.hasDynamicShape() || op.getNumParallelLoops() != op.getNumLoops() ||
      !onlyReads(op))
    return std::nullopt;
  layer.op = op;
  llvm::append_range(layer.extents, op.getStaticLoopRanges());
  tileLoop = addLoop(1);
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
    counters[index] = index.getDim();
  layer.yielded = op.getBlock()->getTerminator()->getOperand(0);
  OpOperand *init = op.getDpsInitOperand(0);
  std::optional<Access> output = getAccess(*init);
  if (!output || llvm::is_contained(layer.extents, 0) ||
      !addValue(layer.yielded))
    return std::nullopt;
  layer.output = *output;

  SmallVector<int64_t> zeroPoints;
  for (Sum &sum : layer.sums) {
    zeroPoints.push_back(findWeights(sum));
    sum.taps = simplify(sum.taps);
  }
  Loops pixels, channels;
  for (unsigned loop : llvm::seq(tileLoop)) {
    if (layer.extents[loop] > 1 && output->getStride(loop) == 0)
      return std::nullopt;
    bool isChannel = llvm::any_of(layer.sums, [&](const Sum &sum) {
      return sum.weights && layer.reads[sum.weights].getStride(loop) != 0;
    });
    (isChannel || !layer.hasWeights() ? channels : pixels).push_back(loop);
  }
  channels = simplify(channels);
  if (!layer.hasWeights()) {
    pixels.assign(channels.begin(), channels.end() - 1);
    channels = {channels.back()};
  }
  layer.pixels = simplify(pixels);
  layer.channels = {tileLoop};
  llvm::append_range(layer.channels, channels);

  for (auto [sum, zeroPoint] : llvm::zip(layer.sums, zeroPoints))
    if (sum.weights)
      foldBias(sum, zeroPoint);
  layer.hasRescale = llvm::any_of(
      visited, [&](Value value) { return layer.matchRescale(value); });
  return std::move(layer);
}

std::optional<Layer> Layer::match(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return linalgOp ? LayerMatcher(linalgOp).match() : std::nullopt;
}
