//===- Sweep.cpp - Where views lie as a loop goes on ----------------------===//
//
// Evaluates index arithmetic with the loop's own variable known, and those of
// all other loops as ranges. Unlike `Bounds` it follows no merge, since a
// carried value comes from another iteration than the one that is known.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Sweep.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Conditions.h"
#include "Support/Compat.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

constexpr int64_t kMaxTicks = 2048;
constexpr unsigned kMaxSweepDepth = 64;

/// Small enough that the sum or difference of two cannot overflow.
static std::optional<int64_t> getSmallConstant(const ConstantIntRanges &range) {
  std::optional<APInt> constant = range.getConstantValue();
  if (!constant || !constant->isSignedIntN(62))
    return std::nullopt;
  return constant->getSExtValue();
}

static ConstantIntRanges getRangeLike(Value value, int64_t min, int64_t max) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(value.getType());
  return ConstantIntRanges::fromSigned(APInt(width, min, /*isSigned=*/true),
                                       APInt(width, max, /*isSigned=*/true));
}

std::optional<Sweep> Sweep::get(Operation *loop, const TargetSizes &sizes) {
  if (!isSequentialLoop(loop) || loop->getNumRegions() != 1)
    return std::nullopt;
  SmallVector<LoopDimension, 2> counters = getLoopDimensions(loop);
  if (counters.size() != 1 || counters[0].isUnsigned)
    return std::nullopt;
  Sweep sweep(loop, sizes);
  auto lower = getSmallConstant(sweep.getRange(counters[0].lower));
  auto upper = getSmallConstant(sweep.getRange(counters[0].upper));
  auto step = getSmallConstant(sweep.getRange(counters[0].step));
  if (!lower || !upper || !step || *step < 1 || *lower >= *upper)
    return std::nullopt;
  sweep.variable = counters[0].variable;
  sweep.lower = *lower;
  sweep.step = *step;
  sweep.numIterations = (*upper - *lower - 1) / *step + 1;
  sweep.iterationsPerTick = (sweep.numIterations - 1) / kMaxTicks + 1;
  sweep.numTicks = (sweep.numIterations - 1) / sweep.iterationsPerTick + 1;
  return sweep;
}

void Sweep::moveTo(unsigned tick) {
  assert(tick < numTicks && "the loop has ended");
  ranges.clear();
  positions.clear();
  int64_t first = tick * iterationsPerTick;
  int64_t last = std::min(first + iterationsPerTick, numIterations) - 1;
  ranges.try_emplace(variable, getRangeLike(variable, lower + first * step,
                                            lower + last * step));
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

ConstantIntRanges Sweep::getRange(OpFoldResult operand) {
  auto value = dyn_cast<Value>(operand);
  if (!value) {
    int64_t constant = cast<IntegerAttr>(cast<Attribute>(operand)).getInt();
    return getIndexRange(constant, constant);
  }
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  ++steps;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  ConstantIntRanges range = getAnyValue(value.getType());
  if (depth < kMaxSweepDepth && value.getType().isIntOrIndex())
    range = inferRange(value).value_or(range);
  if (value.getType().isIndex())
    range = wrapIndex(range, sizes->getMaxSize());
  ranges.try_emplace(value, range);
  return range;
}

ConstantIntRanges Sweep::getRange(const LoopBound &bound) {
  if (bound.value)
    return getRange(bound.value);
  return inferExtremum(bound.extremum, sizes->getMaxSize(),
                       [&](Value operand) { return getRange(operand); });
}

std::optional<ConstantIntRanges> Sweep::inferRange(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (!result) {
    for (const LoopDimension &counter :
         getLoopDimensions(value.getParentBlock()->getParentOp()))
      if (counter.variable == value)
        return inferCounter(counter);
    return std::nullopt;
  }
  if (Value view = getViewOfOffset(value))
    return inferOffset(view);
  if (std::optional<Extremum> extremum = getExtremum(result.getOwner()))
    return getRange(LoopBound{{}, *extremum});
  return inferResult(result, sizes->getMaxSize(),
                     [&](Value operand) { return getRange(operand); });
}

std::optional<ConstantIntRanges>
Sweep::inferCounter(const LoopDimension &counter) {
  ConstantIntRanges first = getRange(counter.lower);
  APInt end = getRange(counter.upper).smax();
  if (counter.isUnsigned || !first.smin().isSignedIntN(62) ||
      !end.isSignedIntN(62))
    return std::nullopt;
  int64_t min = first.smin().getSExtValue();
  int64_t max = std::max(min, end.getSExtValue() - 1);
  int64_t stride = getSmallConstant(getRange(counter.step)).value_or(1);
  if (first.getConstantValue() && stride > 1)
    max -= (max - min) % stride;
  return getRangeLike(counter.variable, min, max);
}

std::optional<ConstantIntRanges> Sweep::inferOffset(Value view) {
  Position position = locate(view);
  std::optional<int64_t> element = getElementSize(view);
  if (!position.base || !position.first || !element ||
      position.first->min < *position.base)
    return std::nullopt;
  return getIndexRange((position.first->min - *position.base) / *element,
                       (position.first->max - *position.base) / *element);
}

bool Sweep::mayRun(Block *block) {
  for (; block->getParentOp() != loop; block = block->getParentOp()->getBlock())
    if (std::optional<Condition> condition = getEntryCondition(block))
      if (std::optional<APInt> flag =
              getRange(condition->value).getConstantValue();
          flag && flag->getBoolValue() != condition->holds)
        return false;
  return true;
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

std::optional<int64_t> Sweep::getElementSize(Value buffer) const {
  Type type = cast<BaseMemRefType>(buffer.getType()).getElementType();
  std::optional<Footprint> element = sizes->getElement(type);
  if (!element || TargetSizes::isUpperBound(type) || element->size == 0 ||
      element->size > INT32_MAX)
    return std::nullopt;
  return element->size;
}

/// An extent stands for each of the indices below it.
std::optional<Sweep::Interval>
Sweep::addTerms(std::optional<Interval> sum, ArrayRef<ViewGeometry::Term> terms,
                bool areExtents) {
  for (auto [count, stride] : terms) {
    if (!sum)
      break;
    ConstantIntRanges range = getRange(count);
    int64_t min = range.smin().getSExtValue();
    int64_t max = range.smax().getSExtValue();
    if (areExtents) {
      min = 0;
      max = std::max<int64_t>(max, 1) - 1;
    }
    if (stride < 0)
      std::swap(min, max);
    std::optional<int64_t> low = llvm::checkedMulAdd(min, stride, sum->min);
    std::optional<int64_t> high = llvm::checkedMulAdd(max, stride, sum->max);
    sum.reset();
    if (low && high && llvm::isInt<62>(*low) && llvm::isInt<62>(*high))
      sum = {*low, *high};
  }
  return sum;
}

Sweep::Position Sweep::locate(Value view) {
  if (auto known = positions.find(view); known != positions.end())
    return known->second;
  ++steps;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Position position =
      depth < kMaxSweepDepth ? computePosition(view) : Position();
  return positions[view] = position;
}

Sweep::Position Sweep::computePosition(Value view) {
  std::optional<int64_t> element = getElementSize(view);
  if (!element)
    return {};
  Value source = getViewSource(view);
  if (!source) {
    auto type = dyn_cast<MemRefType>(view.getType());
    if (!type || !type.getLayout().isIdentity())
      return {};
    return {0, Interval{0, 0}, std::nullopt};
  }

  Position outer = locate(source);
  std::optional<ViewGeometry> geometry =
      getViewGeometry(view.getDefiningOp(), *element);
  if (!geometry)
    return {};
  if (geometry->kind == ViewGeometry::Same)
    return outer;
  Position position{outer.base};
  if (geometry->kind == ViewGeometry::Pointer)
    return position;
  if (geometry->kind != ViewGeometry::FromPointer)
    position.first = outer.first;
  else if (outer.base)
    position.first = {*outer.base, *outer.base};
  position.first = addTerms(position.first, geometry->start, false);
  position.bytes = addTerms(position.first, geometry->extents, true);
  if (position.bytes)
    position.bytes->max += *element - 1;
  if (geometry->kind == ViewGeometry::MovesPointer) {
    position.base.reset();
    if (position.first && position.first->min == position.first->max)
      position.base = position.first->min;
  }
  return position;
}
