//===- Gathers.cpp - The rows that an op picks elements from --------------===//
//
// Folds the arithmetic behind an index for every value of the loops that it
// depends on, and lays two parallel lines around the results.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Gathers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallBitVector.h"

#include <numeric>

using namespace mlir;
using namespace mlir::arena::shrink;

/// The most iterations for which one index is worked out.
static constexpr int64_t kMaxEvaluations = 4096;

namespace {
/// A scalar in the body of a linalg op, as a function of the op's loops.
class IndexFunction {
public:
  IndexFunction(linalg::LinalgOp op, Value index);

  /// The loops that it depends on. Empty if it also depends on data.
  const llvm::SmallBitVector &getLoops() const { return loops; }

  std::optional<int64_t> evaluate(ArrayRef<int64_t> iteration);

private:
  bool collect(Value root);
  Attribute fold(Operation *step, const DenseMap<Value, Attribute> &known);

  linalg::LinalgOp op;
  Value index;
  llvm::SmallBitVector loops;
  DenseMap<Value, Attribute> constants;
  /// The arguments of the body that are elements of constant tensors.
  SmallVector<std::pair<BlockArgument, DenseElementsAttr>> tables;
  /// In the order of the body.
  SmallVector<Operation *> steps;
};

/// The least and greatest row that one iteration of a loop reads.
struct RowBounds {
  int64_t least = std::numeric_limits<int64_t>::max();
  int64_t greatest = 0;
};
} // namespace

IndexFunction::IndexFunction(linalg::LinalgOp op, Value index)
    : op(op), index(index), loops(op.getNumLoops()) {
  if (!collect(index))
    loops.reset();
  llvm::sort(steps,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
}

bool IndexFunction::collect(Value root) {
  SetVector<Value> values;
  values.insert(root);
  for (size_t next = 0; next != values.size(); ++next) {
    Value value = values[next];
    if (Attribute constant; matchPattern(value, m_Constant(&constant))) {
      constants[value] = constant;
      continue;
    }
    if (value.getParentBlock() != op.getBlock())
      return false;
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      OpOperand *input = op.getMatchingOpOperand(argument);
      DenseElementsAttr table;
      if (!op.isDpsInput(input) ||
          !matchPattern(input->get(), m_Constant(&table)))
        return false;
      tables.emplace_back(argument, table);
      for (unsigned loop : llvm::seq(op.getNumLoops()))
        if (op.getMatchingIndexingMap(input).isFunctionOfDim(loop))
          loops.set(loop);
      continue;
    }
    Operation *step = value.getDefiningOp();
    // Fast math may round to another row at run time.
    auto math = dyn_cast<arith::ArithFastMathInterface>(step);
    arith::FastMathFlagsAttr flags =
        math ? math.getFastMathFlagsAttr() : nullptr;
    if (step->getNumResults() != 1 || step->getNumRegions() != 0 ||
        (flags && flags.getValue() != arith::FastMathFlags::none))
      return false;
    if (auto position = dyn_cast<linalg::IndexOp>(step))
      loops.set(position.getDim());
    steps.push_back(step);
    values.insert(step->operand_begin(), step->operand_end());
  }
  return true;
}

Attribute IndexFunction::fold(Operation *step,
                              const DenseMap<Value, Attribute> &known) {
  // A folder may change its op in place, and then gives no result.
  OwningOpRef<Operation *> copy = step->clone();
  SmallVector<OpFoldResult, 1> results;
  for (int attempt = 0; attempt != 4 && results.empty(); ++attempt) {
    auto operands = llvm::map_to_vector(
        copy.get()->getOperands(), [&](Value v) { return known.lookup(v); });
    if (failed(copy.get()->fold(operands, results)))
      break;
  }
  if (results.empty())
    return {};
  auto same = dyn_cast<Value>(results.front());
  return same ? known.lookup(same) : cast<Attribute>(results.front());
}

std::optional<int64_t> IndexFunction::evaluate(ArrayRef<int64_t> iteration) {
  DenseMap<Value, Attribute> known = constants;
  for (auto [argument, table] : tables) {
    AffineMap map =
        op.getMatchingIndexingMap(op.getMatchingOpOperand(argument));
    known[argument] = table.getValues<Attribute>()[linearize(
        map.compose(iteration), computeStrides(table.getType().getShape()))];
  }
  for (Operation *step : steps) {
    auto position = dyn_cast<linalg::IndexOp>(step);
    known[step->getResult(0)] =
        position
            ? IntegerAttr::get(position.getType(), iteration[position.getDim()])
            : fold(step, known);
  }
  if (auto result = dyn_cast_if_present<IntegerAttr>(known.lookup(index)))
    return result.getInt();
  return std::nullopt;
}

/// The rows that each iteration of `loop` reads, or nothing if one of them is
/// unknown or not below `numRows`.
static SmallVector<RowBounds> boundRows(IndexFunction &index,
                                        SmallVector<int64_t> extents,
                                        unsigned loop, int64_t numRows) {
  int64_t numIterations = 1;
  for (auto [other, extent] : llvm::enumerate(extents)) {
    extent = index.getLoops().test(other) ? extent : 1;
    numIterations *= extent;
    if (numIterations > kMaxEvaluations)
      return {};
  }
  SmallVector<RowBounds> bounds(extents[loop]);
  for (int64_t number : llvm::seq(numIterations)) {
    SmallVector<int64_t> iteration =
        delinearize(number, computeStrides(extents));
    std::optional<int64_t> row = index.evaluate(iteration);
    if (!row || *row < 0 || *row >= numRows)
      return {};
    RowBounds &rows = bounds[iteration[loop]];
    rows = {std::min(rows.least, *row), std::max(rows.greatest, *row)};
  }
  return bounds;
}

/// Gives `gather` the slope `scale / divisor`, and the least halo for that.
static Gather fitLines(Gather gather, ArrayRef<RowBounds> bounds, int64_t scale,
                       int64_t divisor) {
  gather.scale = scale / std::gcd(scale, divisor);
  gather.divisor = divisor / std::gcd(scale, divisor);
  int64_t low = std::numeric_limits<int64_t>::max();
  int64_t high = std::numeric_limits<int64_t>::min();
  for (auto [iteration, rows] : llvm::enumerate(bounds)) {
    int64_t line = static_cast<int64_t>(iteration) * gather.scale;
    low = std::min(low, (rows.least + 1) * gather.divisor - 1 - line);
    high = std::max(high, rows.greatest * gather.divisor - line);
  }
  gather.shift = low;
  gather.halo = std::max<int64_t>(high - low, 0);
  return gather;
}

/// The slope is the ratio of the extents for a resize. For a transposed
/// convolution, whose result may have margins, it is one over its stride.
static Gather fitLines(const Gather &gather, ArrayRef<RowBounds> bounds,
                       int64_t numRows) {
  auto extent = static_cast<int64_t>(bounds.size());
  Gather exact = fitLines(gather, bounds, numRows, extent);
  Gather whole =
      fitLines(gather, bounds, 1, std::max<int64_t>(extent / numRows, 1));
  return exact.halo / exact.divisor < whole.halo / whole.divisor ? exact
                                                                 : whole;
}

SmallVector<Gather, 0> arena::shrink::findGathers(Operation *operation) {
  auto op = cast<linalg::LinalgOp>(operation);
  SmallVector<Gather, 0> gathers;
  for (auto extract : op.getBlock()->getOps<tensor::ExtractOp>()) {
    Operation *producer = extract.getTensor().getDefiningOp();
    RankedTensorType type = extract.getTensor().getType();
    if (!producer || producer->getBlock() != op->getBlock() ||
        producer->getNumOperands() == 0 || !type.hasStaticShape() ||
        type.getNumElements() > INT32_MAX)
      continue;
    llvm::SmallBitVector taken(op.getNumLoops());
    for (auto [dim, value] : llvm::enumerate(extract.getIndices())) {
      IndexFunction index(op, value);
      int loop = index.getLoops().find_first();
      if (loop < 0 || taken.test(loop))
        continue;
      int64_t numRows = type.getDimSize(dim);
      SmallVector<RowBounds> bounds = boundRows(
          index, llvm::to_vector(op.getStaticLoopRanges()), loop, numRows);
      if (bounds.empty())
        continue;
      taken.set(loop);
      gathers.push_back(fitLines(
          {extract, static_cast<unsigned>(loop), static_cast<unsigned>(dim)},
          bounds, numRows));
    }
  }
  return gathers;
}
