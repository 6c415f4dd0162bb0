//===- Rows.cpp - Which rows of its operands an op reads ------------------===//
//
// Describes each op by its axes: the loops along which it can be split, and for
// each operand the window of rows that one step reads. Indexing maps give those
// for linalg ops, and shapes for pads, views and concatenations.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Rows.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/TilingInterface.h"

#include <numeric>

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

/// Keeps all arithmetic on sizes and schedules far from overflow.
static constexpr int64_t kMaxTensorBytes = (int64_t(1) << 32) - 1;

int64_t arena::shrink::getTensorBytes(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape() || tensor.getEncoding() ||
      !tensor.getElementType().isIntOrIndexOrFloat())
    return 0;
  uint64_t bits =
      tensor.getElementType().isIndex() ? 64 : tensor.getElementTypeBitWidth();
  uint64_t bytes = llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8));
  for (uint64_t extent : tensor.getShape())
    bytes = llvm::SaturatingMultiply(bytes, extent);
  return bytes <= kMaxTensorBytes ? static_cast<int64_t>(bytes) : 0;
}

/// Adds the factor of each loop in `expr` to `factors`. Fails unless `expr` is
/// a sum of positive multiples of loops.
static bool addLoopFactors(AffineExpr expr, MutableArrayRef<int64_t> factors) {
  if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
    ++factors[loop.getPosition()];
    return true;
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return false;
  if (expr.getKind() == AffineExprKind::Add)
    return addLoopFactors(binary.getLHS(), factors) &&
           addLoopFactors(binary.getRHS(), factors);
  auto loop = dyn_cast<AffineDimExpr>(binary.getLHS());
  auto factor = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (expr.getKind() != AffineExprKind::Mul || !loop || !factor ||
      factor.getValue() <= 0 || factor.getValue() > kMaxTensorBytes)
    return false;
  factors[loop.getPosition()] += factor.getValue();
  return true;
}

/// Appends the RowMap of one operand to every axis.
static bool addOperandRows(AffineMap map, ArrayRef<int64_t> shape,
                           MutableArrayRef<Axis> axes) {
  SmallVector<unsigned> numDims(axes.size());
  for (Axis &axis : axes)
    axis.operands.emplace_back();
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    if (isa<AffineConstantExpr>(expr))
      continue;
    SmallVector<int64_t> factors(axes.size());
    if (!addLoopFactors(expr, factors))
      return false;
    uint64_t last = 0;
    for (auto [factor, axis] : llvm::zip(factors, axes))
      last =
          llvm::SaturatingMultiplyAdd<uint64_t>(factor, axis.extent - 1, last);
    if (last >= static_cast<uint64_t>(shape[dim]))
      return false;
    for (auto [factor, axis, count] : llvm::zip(factors, axes, numDims)) {
      if (factor == 0)
        continue;
      int64_t halo = static_cast<int64_t>(last) - factor * (axis.extent - 1);
      axis.operands.back() =
          RowMap{static_cast<unsigned>(dim), factor, 1, 0, halo};
      // A diagonal is not a row.
      if (++count > 1)
        axis.isSplittable = false;
    }
  }
  return true;
}

/// The largest operand of which a row is a column: elements far apart.
static int64_t getColumnBytes(linalg::LinalgOp op, const Axis &axis) {
  int64_t bytes = 0;
  for (auto [operand, rows] : llvm::zip(op->getOperands(), axis.operands)) {
    if (!rows)
      continue;
    ArrayRef<int64_t> shape = getShapeOf(operand);
    if (ShapedType::getNumElements(shape.take_front(rows->dim)) > 1 &&
        ShapedType::getNumElements(shape.drop_front(rows->dim + 1)) == 1)
      bytes = std::max(bytes, getTensorBytes(operand.getType()));
  }
  return bytes;
}

static std::optional<SmallVector<Axis, 0>> getAxes(linalg::LinalgOp op) {
  auto isScalarOrSized = [](Type type) {
    return !isa<ShapedType>(type) || getTensorBytes(type) > 0;
  };
  if (!isa<TilingInterface>(*op) ||
      !llvm::all_of(op->getOperandTypes(), isScalarOrSized) ||
      op.getDpsInitOperand(op->getNumResults() - 1) !=
          &op->getOpOperands().back() ||
      !hasPureBody(op))
    return std::nullopt;
  AffineMap resultMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  for (OpOperand &init : op.getDpsInitsMutable())
    if (op.getMatchingIndexingMap(&init) != resultMap ||
        op.getShape(&init) != getShapeOf(op->getResult(0)))
      return std::nullopt;
  if (!coversEachElement(*op.getDpsInitOperand(0)))
    return std::nullopt;

  SmallVector<Axis, 0> axes;
  bool isInsideReduction = false;
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges())) {
    Axis &axis = axes.emplace_back();
    axis.extent = extent;
    axis.resultDim =
        resultMap.getResultPosition(getAffineDimExpr(loop, op.getContext()));
    // Splitting any reduction but the outermost would reorder its terms.
    axis.isSplittable = extent > 1 && (axis.resultDim || !isInsideReduction);
    isInsideReduction |= extent > 1 && !axis.resultDim;
  }
  for (OpOperand &operand : op->getOpOperands())
    if (!addOperandRows(op.getMatchingIndexingMap(&operand),
                        op.getShape(&operand), axes))
      return std::nullopt;
  // Splitting the outermost loop changes no access pattern.
  bool isOutermost = true;
  for (Axis &axis : axes) {
    axis.columnBytes = isOutermost ? 0 : getColumnBytes(op, axis);
    isOutermost &= axis.extent == 1;
  }
  return axes;
}

/// A stream makes its own buffers, and adopts only a destination that nothing
/// else uses.
static bool wouldLoseDestination(OpResult result) {
  Value destination = getDestination(result);
  Home home = destination ? findHome(destination) : Home::Temporary;
  return home == Home::Placed ||
         (home == Home::Borrowed && !destination.hasOneUse());
}

RowAccess::RowAccess(Operation *op) {
  if (op->getNumResults() == 0 ||
      llvm::any_of(op->getResults(), wouldLoseDestination))
    return;
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op)) {
    if (std::optional<SmallVector<Axis, 0>> found = getAxes(linalgOp)) {
      kind = Kind::Compute;
      axes = std::move(*found);
      gathers = findGathers(op);
    }
    return;
  }

  // Any other operand would be a dynamic offset, size or amount of padding.
  if (!llvm::all_of(op->getOperandTypes(), getTensorBytes) ||
      !getTensorBytes(op->getResult(0).getType()))
    return;
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    auto isNegative = [](int64_t amount) { return amount < 0; };
    if (pad.getConstantPaddingValue() && hasPureBody(pad) &&
        llvm::none_of(pad.getStaticLow(), isNegative) &&
        llvm::none_of(pad.getStaticHigh(), isNegative))
      kind = Kind::Pad;
  } else if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    if (slice.getSourceType().getRank() == slice.getType().getRank())
      kind = Kind::View;
  } else if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op)) {
    kind = Kind::View;
  } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
    if (insert.getSourceType().getRank() == insert.getType().getRank())
      kind = Kind::Join;
  } else if (isa<tensor::ConcatOp>(op)) {
    kind = Kind::Join;
  }
}

std::optional<unsigned> RowAccess::getLoopOf(unsigned dim) const {
  for (auto [loop, axis] : llvm::enumerate(axes))
    if (axis.resultDim == dim)
      return loop;
  return std::nullopt;
}

/// A reshape keeps rows together if it keeps the number of elements outside
/// them. It may merge or split them.
static std::optional<RowMap> getReshapedRows(ArrayRef<int64_t> source,
                                             ArrayRef<int64_t> result,
                                             unsigned dim) {
  if (result[dim] == 1)
    return std::nullopt;
  int64_t outer = ShapedType::getNumElements(result.take_front(dim));
  for (auto [sourceDim, extent] : llvm::enumerate(source)) {
    if (extent == 1 ||
        ShapedType::getNumElements(source.take_front(sourceDim)) != outer)
      continue;
    int64_t common = std::gcd(extent, result[dim]);
    return RowMap{static_cast<unsigned>(sourceDim), extent / common,
                  result[dim] / common, 0, extent / common - 1};
  }
  return std::nullopt;
}

std::optional<RowMap> arena::shrink::getSourceRows(Operation *op,
                                                   unsigned dim) {
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return RowMap{dim, 1, 1, -pad.getStaticLow()[dim], 0};
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    if (slice.getStaticStrides()[dim] != 1)
      return std::nullopt;
    return RowMap{dim, 1, 1, slice.getStaticOffsets()[dim], 0};
  }
  if (isa<tensor::ConcatOp, tensor::InsertSliceOp>(op)) {
    auto insert = dyn_cast<tensor::InsertSliceOp>(op);
    if (getShapeOf(op->getOperand(0))[dim] !=
            getShapeOf(op->getResult(0))[dim] ||
        (insert && (insert.getStaticOffsets()[dim] != 0 ||
                    insert.getStaticStrides()[dim] != 1)))
      return std::nullopt;
    return RowMap{dim};
  }
  return getReshapedRows(getShapeOf(op->getOperand(0)),
                         getShapeOf(op->getResult(0)), dim);
}
