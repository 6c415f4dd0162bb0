//===- Layer.cpp - The constants and the rescaling of a layer -------------===//

#include "Codegen/Layer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::arena::kernels;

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

/// Whether all values up to zero come to the same in the clamp that follows.
static bool isRectified(const Layer &layer, Value value) {
  Column zeroPoint{{0}}, least;
  Value next = getOnlyUserResult(value);
  if (next && layer.splitOffColumn<arith::AddIOp>(next, zeroPoint))
    next = getOnlyUserResult(next);
  return next && layer.splitOffColumn<arith::MaxSIOp>(next, least) &&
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
  /// A term may be reached in many ways.
  size_t budget = 16;

  std::optional<Terms> read(Value value, bool isNegative);
  std::optional<Column> readCondition(Value value, bool isNegative);
};
} // namespace

std::optional<Column> RoundedProduct::readCondition(Value value,
                                                    bool isNegative) {
  auto test = value.getDefiningOp<arith::CmpIOp>();
  if (test && test.getLhs() == input &&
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
      for (Value term : op->getOperands().take_back(2))
        terms.insert(term);
  }
  return value;
}

/// TOSA rounds twice with one shift by `31 + shift`: it adds a half, and moves
/// that by 2^30 away from zero.
static std::optional<Rescale> matchWideShift(const Layer &layer, Value value) {
  auto narrowing = value.getDefiningOp<arith::TruncIOp>();
  if (!narrowing || !value.getType().isInteger(32) ||
      !narrowing.getIn().getType().isInteger(64))
    return std::nullopt;
  Operation *shift = narrowing.getIn().getDefiningOp();
  if (!isa_and_present<arith::ShRSIOp, arith::ShRUIOp>(shift))
    return std::nullopt;
  std::optional<Column> bits = layer.evaluate(shift->getOperand(1));
  RoundedProduct form{layer};
  form.product = findProduct(shift->getOperand(0));
  Value wide =
      layer.splitOffColumn<arith::MulIOp>(form.product, form.multiplier);
  auto widening = wide ? wide.getDefiningOp<arith::ExtSIOp>() : nullptr;
  if (!bits || !widening || !widening.getIn().getType().isInteger(32))
    return std::nullopt;
  form.input = widening.getIn();

  for (bool isNegative : {false, true}) {
    auto terms = form.read(shift->getOperand(0), isNegative);
    if (!terms)
      return std::nullopt;
    for (int64_t channel : llvm::seq(layer.countIterations(layer.channels))) {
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
                 isRectified(layer, value)};
}

/// The comparison that `value` widens to zero or one, if it has that predicate.
static arith::CmpIOp matchFlag(Value value, arith::CmpIPredicate predicate) {
  auto widening = value.getDefiningOp<arith::ExtUIOp>();
  auto test =
      widening ? widening.getIn().getDefiningOp<arith::CmpIOp>() : nullptr;
  return test && test.getPredicate() == predicate ? test : nullptr;
}

/// TFLite shifts the rounded product `x` again, in 32 bits:
/// `(x >> shift) + ((x & mask) > (x < 0) + (mask >> 1))`.
static std::optional<Rescale> matchSecondShift(const Layer &layer,
                                               Value value) {
  auto sum = value.getDefiningOp<arith::AddIOp>();
  if (!sum)
    return std::nullopt;
  auto quotient = sum.getLhs().getDefiningOp<arith::ShRSIOp>();
  arith::CmpIOp roundsUp = matchFlag(sum.getRhs(), arith::CmpIPredicate::sgt);
  if (!quotient || !roundsUp)
    return std::nullopt;
  Value x = quotient.getLhs();
  Column mask, half{{0}};
  Value sign = layer.splitOffColumn<arith::AddIOp>(roundsUp.getRhs(), half);
  arith::CmpIOp isNegative =
      matchFlag(sign ? sign : roundsUp.getRhs(), arith::CmpIPredicate::slt);
  std::optional<Column> shift = layer.evaluate(quotient.getRhs());
  std::optional<Rescale> first = matchWideShift(layer, x);
  if (!shift || !first || !isNegative || isNegative.getLhs() != x ||
      !matchPattern(isNegative.getRhs(), m_Zero()) ||
      layer.splitOffColumn<arith::AndIOp>(roundsUp.getLhs(), mask) != x)
    return std::nullopt;
  for (int64_t channel : llvm::seq(layer.countIterations(layer.channels)))
    if (first->shift[channel] != 0 || !llvm::isUInt<5>((*shift)[channel]) ||
        mask[channel] != (int64_t(1) << (*shift)[channel]) - 1 ||
        half[channel] != mask[channel] / 2)
      return std::nullopt;
  return Rescale{first->input, first->multiplier, *shift,
                 isRectified(layer, value)};
}

std::optional<Rescale> Layer::matchRescale(Value value) const {
  std::optional<Rescale> rescale = matchSecondShift(*this, value);
  return rescale ? rescale : matchWideShift(*this, value);
}
