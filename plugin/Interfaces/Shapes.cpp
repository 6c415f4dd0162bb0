//===- Shapes.cpp - Where the extents and bytes of a memref lie -----------===//
//
// What the views of the memref dialect do to shapes, offsets and layouts. Of
// any other view, only its source is known. A shape that passes through a
// buffer is followed if the buffer has no use but to be filled and read.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Shapes.h"
#include "Interfaces/Ask.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::arena;

constexpr int64_t kMaxShapeElements = 64;
constexpr size_t kMaxUsesOfShape = 1024;

std::optional<Dimension> arena::getMeasuredDimension(Value value) {
  if (auto dim = value.getDefiningOp<memref::DimOp>())
    if (std::optional<int64_t> index = dim.getConstantIndex();
        index && llvm::isUInt<31>(*index))
      return {{dim.getSource(), *index}};
  if (auto metadata = value.getDefiningOp<memref::ExtractStridedMetadataOp>())
    for (auto [dim, size] : llvm::enumerate(metadata.getSizes()))
      if (size == value)
        return {{metadata.getSource(), dim}};
  return std::nullopt;
}

/// The element that a load or a store of a one-dimensional or a scalar buffer
/// accesses, if that is a constant.
static std::optional<int64_t> getAccessedElement(ValueRange indices) {
  return indices.empty() ? 0 : getConstantIntValue(indices.front());
}

static bool onlyReadsElements(OpOperand &use) {
  Operation *op = use.getOwner();
  return isa<memref::LoadOp, memref::DimOp, memref::DeallocOp,
             bufferization::DeallocOp>(op) ||
         (isa<memref::ReshapeOp>(op) && use.getOperandNumber() == 1);
}

/// What `reader` finds in one element of `buffer`, or null.
static Value getStoredValue(Value buffer, int64_t element, Operation *reader) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(
          buffer.getDefiningOp()) ||
      type.getRank() > 1 || !type.hasStaticShape() ||
      type.getNumElements() > kMaxShapeElements ||
      !type.getLayout().isIdentity() || type.getMemorySpace())
    return {};
  // Stores in the buffer's own block run once each, and in order.
  Block *block = buffer.getParentBlock();
  Operation *place = block->findAncestorOpInBlock(*reader);
  memref::StoreOp last;
  for (auto [count, use] : llvm::enumerate(buffer.getUses())) {
    if (count == kMaxUsesOfShape)
      return {};
    if (onlyReadsElements(use))
      continue;
    auto store = dyn_cast<memref::StoreOp>(use.getOwner());
    if (!store || store.getValue() == buffer)
      return {};
    std::optional<int64_t> stored = getAccessedElement(store.getIndices());
    if (stored && stored != element)
      continue;
    if (!stored || store->getBlock() != block)
      return {};
    if (place && place->isBeforeInBlock(store)) {
      // A region may run later than its op.
      if (place != reader)
        return {};
    } else if (!last || last->isBeforeInBlock(store)) {
      last = store;
    }
  }
  return last ? last.getValue() : Value();
}

Value arena::getLoadedValue(Value value) {
  auto load = value.getDefiningOp<memref::LoadOp>();
  std::optional<int64_t> element =
      load ? getAccessedElement(load.getIndices()) : std::nullopt;
  return element ? getStoredValue(load.getMemRef(), *element, load) : Value();
}

static std::optional<Extent> getReshapedExtent(memref::ReshapeOp reshape,
                                               unsigned dim) {
  Value size = getStoredValue(reshape.getShape(), dim, reshape);
  if (!size || (!size.getType().isIndex() &&
                size.getType().getIntOrFloatBitWidth() > 64))
    return std::nullopt;
  return Extent{size};
}

static std::optional<Extent> getAllocatedExtent(Operation *op, MemRefType type,
                                                unsigned dim) {
  SmallVector<Value, 2> sizes = getSlotNeeds(op).dynamicSizes;
  if (sizes.size() == size_t(type.getNumDynamicDims()))
    return Extent{sizes[type.getDynamicDimIndex(dim)]};
  if (sizes.empty() && op->getNumOperands() != 0 && isBuffer(op->getOperand(0)))
    return Extent{{}, {{op->getOperand(0), dim}}};
  return std::nullopt;
}

std::optional<Extent> arena::getExtent(Dimension dimension) {
  auto [buffer, dim] = dimension;
  Operation *op = buffer.getDefiningOp();
  if (isa_and_present<memref::CastOp, memref::MemorySpaceCastOp,
                      memref::AssumeAlignmentOp, bufferization::CloneOp>(op))
    return Extent{{}, {{op->getOperand(0), dim}}};
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!op || !type)
    return std::nullopt;
  if (isAllocation(op))
    return getAllocatedExtent(op, type, dim);

  unsigned dynamicIndex = type.getDynamicDimIndex(dim);
  if (isa<memref::AllocaOp>(op))
    return Extent{op->getOperand(dynamicIndex)};
  if (auto view = dyn_cast<memref::ViewOp>(op))
    return Extent{view.getSizes()[dynamicIndex]};
  // Rank reduction drops only static dimensions.
  if (auto subview = dyn_cast<memref::SubViewOp>(op))
    return Extent{subview.getSizes()[dynamicIndex]};
  if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op))
    return Extent{cast.getMixedSizes()[dim]};
  if (auto reshape = dyn_cast<memref::ReshapeOp>(op))
    return getReshapedExtent(reshape, dim);
  if (auto transpose = dyn_cast<memref::TransposeOp>(op))
    return Extent{
        {},
        {{transpose.getIn(), transpose.getPermutation().getDimPosition(dim)}}};
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
    Extent extent;
    ReassociationIndices group = collapse.getReassociationIndices()[dim];
    for (int64_t part : group)
      extent.factors.emplace_back(collapse.getSrc(), part);
    return extent;
  }
  if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
    Builder builder(op);
    return Extent{getMixedValues(expand.getStaticOutputShape(),
                                 expand.getOutputShape(), builder)[dim]};
  }
  return std::nullopt;
}

MemRefType arena::getStorageType(Value value) {
  auto type = cast<MemRefType>(value.getType());
  if (!value.getDefiningOp<bufferization::CloneOp>())
    return type;
  MemRefType contiguous = MemRefType::Builder(type).setLayout({});
  return memref::CastOp::areCastCompatible(contiguous, type) ? contiguous
                                                             : type;
}

StringAttr arena::getGlobalName(Value value) {
  auto global = value ? value.getDefiningOp<memref::GetGlobalOp>() : nullptr;
  return global ? global.getNameAttr().getAttr() : nullptr;
}

bool arena::isOnStack(Value value) {
  return value.getDefiningOp<memref::AllocaOp>();
}

ViewKind arena::getViewKind(Operation *op) {
  if (isa<memref::CastOp>(op))
    return ViewKind::Cast;
  if (isa<memref::ViewOp>(op))
    return ViewKind::Slice;
  if (isa<memref::CollapseShapeOp, memref::ExpandShapeOp, memref::TransposeOp>(
          op))
    return ViewKind::Inner;
  auto subview = dyn_cast<memref::SubViewOp>(op);
  if (!subview)
    return ViewKind::Unbounded;
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  bool isConsecutive =
      op->getNumOperands() == 1 && subview.hasUnitStride() &&
      getStridedLayout(subview.getSourceType(), strides, offset) &&
      strides == SmallVector<int64_t>{1};
  return isConsecutive ? ViewKind::Slice : ViewKind::Inner;
}

std::optional<uint64_t> arena::getSliceStart(Operation *op,
                                             uint64_t elementSize) {
  auto view = dyn_cast<memref::ViewOp>(op);
  std::optional<int64_t> shift =
      view ? getConstantIntValue(view.getByteShift())
           : cast<memref::SubViewOp>(op).getStaticOffset(0);
  if (!shift || *shift < 0)
    return std::nullopt;
  return llvm::SaturatingMultiply<uint64_t>(*shift, view ? 1 : elementSize);
}

/// Appends `count` times the product of the `factors`, if those are known.
static bool addTerm(SmallVectorImpl<ViewGeometry::Term> &terms,
                    OpFoldResult count, ArrayRef<int64_t> factors) {
  int64_t stride = 1;
  for (int64_t factor : factors) {
    std::optional<int64_t> product = llvm::checkedMul(stride, factor);
    if (ShapedType::isDynamic(factor) || !product)
      return false;
    stride = *product;
  }
  terms.push_back({count, stride});
  return true;
}

std::optional<ViewGeometry> arena::getViewGeometry(Operation *op,
                                                   int64_t elementSize) {
  if (isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
          memref::TransposeOp, memref::AssumeAlignmentOp>(op))
    return ViewGeometry{ViewGeometry::Same};
  if (isa<memref::ExtractStridedMetadataOp>(op))
    return ViewGeometry{ViewGeometry::Pointer};

  ViewGeometry geometry;
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    geometry.kind = ViewGeometry::FromSource;
    if (!getStridedLayout(subview.getSourceType(), strides, offset))
      return std::nullopt;
    for (auto [first, size, step, stride] :
         llvm::zip_equal(subview.getMixedOffsets(), subview.getMixedSizes(),
                         subview.getStaticStrides(), strides))
      if (!addTerm(geometry.start, first, {stride, elementSize}) ||
          !addTerm(geometry.extents, size, {step, stride, elementSize}))
        return std::nullopt;
    return geometry;
  }

  SmallVector<OpFoldResult> sizes;
  if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
    geometry = {ViewGeometry::FromPointer,
                {{cast.getMixedOffsets().front(), elementSize}}};
    sizes = cast.getMixedSizes();
    llvm::append_range(strides, cast.getStaticStrides());
  } else if (auto view = dyn_cast<memref::ViewOp>(op)) {
    geometry = {ViewGeometry::MovesPointer, {{view.getByteShift(), 1}}};
    Builder builder(op);
    sizes = getMixedValues(view.getType().getShape(), view.getSizes(), builder);
    getStridedLayout(view.getType(), strides, offset);
  } else {
    return std::nullopt;
  }
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    if (!addTerm(geometry.extents, size, {stride, elementSize}))
      return std::nullopt;
  return geometry;
}

Value arena::getViewOfOffset(Value value) {
  auto metadata = value.getDefiningOp<memref::ExtractStridedMetadataOp>();
  return metadata && metadata.getOffset() == value ? metadata->getOperand(0)
                                                   : Value();
}

bool arena::followsLayout(Operation *op) {
  return isa<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp,
             memref::CastOp>(op) &&
         isa<MemRefType>(op->getResult(0).getType());
}

bool arena::indexesThroughLayout(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "linalg" || dialect == "vector")
    return llvm::none_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>) &&
           !op->hasAttr("library_call");
  return isa<memref::LoadOp, memref::StoreOp, memref::CopyOp, memref::DimOp,
             memref::RankOp, memref::DeallocOp, memref::PrefetchOp,
             memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
             affine::AffineLoadOp, affine::AffineStoreOp,
             affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op);
}

std::optional<SmallVector<int64_t, 4>>
arena::getIterationExtents(Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return llvm::to_vector<4>(structured.getStaticLoopRanges());
  return std::nullopt;
}
