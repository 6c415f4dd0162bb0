//===- LayerMatcher.cpp - Recognizes layers by their structure ------------===//

#include "Codegen/Layer.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::kernels;

/// Formulas are followed recursively, and repeated for each output of a block.
constexpr size_t kMaxFormulaSize = 1024;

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
  void keepOnlyTilesOfWeights();
  bool movesWeights(unsigned loop) const;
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
  if (next && layer.splitOffColumn<arith::AddIOp>(next, added))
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

/// Each tile has tables of its own. A loop that picks rows of some other
/// constant would repeat all weights for each, so those are read as inputs.
void LayerMatcher::keepOnlyTilesOfWeights() {
  if (!layer.hasWeights() || movesWeights(tileLoop))
    return;
  layer.tileOffset = {};
  layer.extents[tileLoop] = 1;
  for (Access &access : llvm::make_second_range(layer.reads))
    if (access.getStride(tileLoop) != 0)
      access.constant = {};
}

bool LayerMatcher::movesWeights(unsigned loop) const {
  return llvm::any_of(layer.sums, [&](const Sum &sum) {
    return sum.weights && layer.getRead(sum.weights).getStride(loop) != 0;
  });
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
  keepOnlyTilesOfWeights();
  Loops pixels, channels;
  for (unsigned loop : llvm::seq(tileLoop)) {
    if (layer.extents[loop] > 1 && output->getStride(loop) == 0)
      return std::nullopt;
    bool isChannel = movesWeights(loop) || !layer.hasWeights();
    (isChannel ? channels : pixels).push_back(loop);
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
