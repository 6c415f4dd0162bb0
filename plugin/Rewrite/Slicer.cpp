//===- Slicer.cpp - Addresses the bytes of an arena -----------------------===//
//
// A `memref.view` keeps the type of the allocation that it replaces. A typed
// slice has an offset in its layout, so the types of its views are inferred
// again.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Slicer.h"
#include "Interfaces/Ask.h"
#include "Interfaces/Shapes.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::arena;

Slicer::Slicer(MLIRContext *context, bool typed, bool keepsAddresses)
    : typed(typed), keepsAddresses(keepsAddresses) {
  OpBuilder detached(context);
  anchor = create<UnrealizedConversionCastOp>(
      detached, detached.getUnknownLoc(), TypeRange(), ValueRange());
}

Slicer::~Slicer() { anchor->erase(); }

void Slicer::enter(Region &body) {
  anchor->remove();
  anchor->setLoc(body.getLoc());
  body.front().push_front(anchor);
  indices.clear();
}

Value Slicer::getIndex(uint64_t value) {
  OpBuilder prologue = getPrologue();
  IntegerAttr attribute = prologue.getIndexAttr(value);
  Value &index = indices[attribute];
  // Naming the type skips its inference, which is slow.
  if (!index)
    index = create<arith::ConstantOp>(prologue, anchor->getLoc(),
                                      attribute.getType(), attribute);
  return index;
}

Value Slicer::getOffset(OpBuilder &builder, Location loc, Address address,
                        Value shift) {
  if (!shift)
    return getIndex(address.offset);
  if (address.offset == 0)
    return shift;
  return create<arith::AddIOp>(builder, loc, shift, getIndex(address.offset));
}

Value Slicer::view(OpBuilder &builder, Location loc, Address address,
                   Value shift, MemRefType type, ValueRange dynamicSizes) {
  bool isAtStart = address.offset == 0 && !shift;
  auto viewAt = [&](Value offset) -> Value {
    return create<memref::ViewOp>(builder, loc, type, address.base, offset,
                                  dynamicSizes);
  };
  Value slice = viewAt(getOffset(builder, loc, address, shift));
  if (!kHostFoldsViewAddresses || !keepsAddresses || isAtStart)
    return slice;
  // Hide the view behind a select that is always true, but not visibly so.
  Value start = create<memref::ExtractAlignedPointerAsIndexOp>(builder, loc,
                                                               address.base);
  Value last =
      create<arith::ConstantOp>(builder, loc, builder.getIndexAttr(-1));
  Value isValid = create<arith::CmpIOp>(builder, loc, arith::CmpIPredicate::ne,
                                        start, last);
  return create<arith::SelectOp>(builder, loc, isValid, slice,
                                 viewAt(getIndex(0)));
}

static MemRefType withStrides(MemRefType type, ArrayRef<int64_t> strides,
                              int64_t offset) {
  return MemRefType::Builder(type).setLayout(
      StridedLayoutAttr::get(type.getContext(), offset, strides));
}

/// Replaces the layout of the one result of `op`, a subview or a reshape, by
/// the one that follows from the type of its source.
static void inferLayout(Operation *op, const llvm::SmallBitVector &dropped) {
  auto source = cast<MemRefType>(op->getOperand(0).getType());
  auto type = cast<MemRefType>(op->getResult(0).getType());
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    getStridedLayout(cast<MemRefType>(memref::SubViewOp::inferResultType(
                         source, subview.getStaticOffsets(),
                         subview.getStaticSizes(), subview.getStaticStrides())),
                     strides, offset);
    for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(strides.size())))
      if (dropped.test(dim))
        strides.erase(strides.begin() + dim);
    type = withStrides(type, strides, offset);
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
    type = memref::ExpandShapeOp::computeExpandedType(
               source, type.getShape(), expand.getReassociationIndices())
               .value_or(type);
  } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
    type = memref::CollapseShapeOp::computeCollapsedType(
        source, collapse.getReassociationIndices());
  } else {
    // A cast keeps the strides that it states, and a dynamic offset.
    SmallVector<int64_t> sourceStrides;
    int64_t sourceOffset = 0;
    getStridedLayout(source, sourceStrides, sourceOffset);
    if (getStridedLayout(type, strides, offset) &&
        !ShapedType::isDynamic(offset))
      type = withStrides(type, strides, sourceOffset);
  }
  op->getResult(0).setType(type);
}

Value Slicer::subview(OpBuilder &builder, Location loc, Address address,
                      Value shift, ArrayRef<int64_t> shape) {
  int64_t length = ShapedType::getNumElements(shape);
  OpFoldResult offset = builder.getIndexAttr(address.offset);
  if (shift)
    offset = getOffset(builder, loc, address, shift);
  Value slice = create<memref::SubViewOp>(
      builder, loc, address.base, ArrayRef(offset),
      ArrayRef<OpFoldResult>(builder.getIndexAttr(length)),
      ArrayRef<OpFoldResult>(builder.getIndexAttr(1)));
  if (shape.empty())
    return create<memref::CollapseShapeOp>(builder, loc, slice,
                                           ArrayRef<ReassociationIndices>());
  if (shape.size() == 1)
    return slice;
  auto group = llvm::to_vector<2>(llvm::seq<int64_t>(shape.size()));
  return create<memref::ExpandShapeOp>(builder, loc, shape, slice,
                                       ArrayRef<ReassociationIndices>(group));
}

MemRefType Slicer::getRangeType(uint64_t length, Type element,
                                Attribute space) const {
  auto type = MemRefType::get({int64_t(length)}, element, AffineMap(), space);
  return typed ? withStrides(type, {1}, ShapedType::kDynamic) : type;
}

Value Slicer::sliceRange(OpBuilder &builder, Location loc, Address address,
                         uint64_t length, Value shift) {
  auto pool = cast<MemRefType>(address.base.getType());
  MemRefType type =
      getRangeType(length, pool.getElementType(), pool.getMemorySpace());
  bool isWhole =
      address.offset == 0 && !shift && int64_t(length) == pool.getDimSize(0);
  Value slice = address.base;
  if (!isWhole)
    slice = typed ? subview(builder, loc, address, shift, type.getShape())
                  : view(builder, loc, address, shift, type, {});
  if (slice.getType() == type)
    return slice;
  return create<memref::CastOp>(builder, loc, type, slice);
}

Value Slicer::sliceBytes(OpBuilder &builder, Location loc, Address address,
                         Value size, Value shift) {
  Attribute space = cast<MemRefType>(address.base.getType()).getMemorySpace();
  return view(builder, loc, address, shift,
              getBytesType(builder.getContext(), space), size);
}

Value Slicer::sliceBuffer(OpBuilder &builder, Location loc, Address address,
                          MemRefType type, ValueRange dynamicSizes,
                          uint64_t count) {
  if (typed)
    return subview(builder, loc, address, {}, type.getShape());
  if (type.getLayout().isIdentity())
    return view(builder, loc, address, {}, type, dynamicSizes);

  // memref.view gives only the identity layout.
  auto flat = MemRefType::get({int64_t(count)}, type.getElementType(),
                              AffineMap(), type.getMemorySpace());
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  getStridedLayout(type, strides, offset);
  return create<memref::ReinterpretCastOp>(
      builder, loc, type, view(builder, loc, address, {}, flat, {}),
      OpFoldResult(builder.getIndexAttr(offset)),
      getMixedValues(type.getShape(), dynamicSizes, builder),
      getAsIndexOpFoldResult(builder.getContext(), strides));
}

SmallVector<Value> arena::getDynamicSizes(OpBuilder &builder, Operation *op) {
  SmallVector<Value> sizes = llvm::to_vector(getSlotNeeds(op).dynamicSizes);
  if (!sizes.empty())
    return sizes;
  auto type = cast<MemRefType>(op->getResult(0).getType());
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(builder.createOrFold<memref::DimOp>(
          op->getLoc(), op->getOperand(0), dim));
  return sizes;
}

void arena::replaceBuffer(Value from, Value to) {
  // Which dimensions a subview drops is read from types that still agree.
  SmallVector<std::pair<Operation *, llvm::SmallBitVector>> views;
  auto addViewsOf = [&](Value source) {
    for (Operation *user : source.getUsers()) {
      if (auto subview = dyn_cast<memref::SubViewOp>(user))
        views.emplace_back(user, subview.getDroppedDims());
      else if (followsLayout(user))
        views.emplace_back(user, llvm::SmallBitVector());
    }
  };
  if (from.getType() != to.getType())
    addViewsOf(from);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < views.size(); ++next)
    addViewsOf(views[next].first->getResult(0));
  from.replaceAllUsesWith(to);
  for (const auto &[view, dropped] : views)
    inferLayout(view, dropped);
}
