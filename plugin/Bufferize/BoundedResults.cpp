//===- BoundedResults.cpp - Results of dynamic shape in the arena ---------===//
//
// A port has a static shape. So a bounded result is delivered in a flat buffer
// of the most elements that it can have, densely and in row-major order, and
// its shape in a second one. Sizes are checked before the first is written,
// since planning checks a stated bound only if a slot's size rests on it.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/BoundedResults.h"
#include "Analysis/Sizes/Bounds.h"
#include "Bufferize/Marks.h"
#include "Support/Assertions.h"
#include "Support/Compat.h"
#include "Support/Linkage.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::arena;

//===----------------------------------------------------------------------===//
// Finding the bounds
//===----------------------------------------------------------------------===//

memref::AllocOp arena::getReshapedAlloc(func::FuncOp function, Value result) {
  while (isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp, memref::ReshapeOp>(
      result.getDefiningOp()))
    result = result.getDefiningOp()->getOperand(0);
  auto alloc = result.getDefiningOp<memref::AllocOp>();
  return alloc && alloc->getBlock() == &function.front() &&
                 alloc.getType().getLayout().isIdentity() &&
                 !alloc.getAlignment()
             ? alloc
             : memref::AllocOp();
}

/// Stands for an extent with no bound, and for a product that overflows.
constexpr int64_t kUnlimited = INT64_MAX;

static int64_t multiplyExtents(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t extent : shape)
    count = llvm::SaturatingMultiply<uint64_t>(count, extent);
  return llvm::is_contained(shape, kUnlimited)
             ? kUnlimited
             : std::min<uint64_t>(count, kUnlimited);
}

static SmallVector<int64_t, 4> getLargestShape(Value buffer, Bounds &bounds) {
  SmallVector<int64_t, 4> shape;
  for (unsigned dim : llvm::seq(cast<MemRefType>(buffer.getType()).getRank()))
    shape.push_back(bounds.getMaxExtent(buffer, dim).value_or(kUnlimited));
  return shape;
}

/// `stated` is empty, or the result's `arena.max_shape`.
static std::optional<ResultBound>
boundResult(const Program &program, unsigned procedure, unsigned index,
            ArrayRef<int64_t> stated, Bounds &bounds) {
  auto function = cast<func::FuncOp>(program.procedures[procedure].op);
  auto type = cast<MemRefType>(function.getResultTypes()[index]);
  const TargetSizes &sizes = *program.procedures[procedure].sizes;
  auto exits = llvm::to_vector(function.getOps<func::ReturnOp>());
  ResultBound bound{SmallVector<int64_t, 4>(type.getRank(), 0)};
  uint64_t count = 0;
  for (func::ReturnOp exit : exits) {
    Value result = exit.getOperand(index);
    for (auto [max, extent] :
         llvm::zip_equal(bound.maxShape, getLargestShape(result, bounds)))
      max = std::max(max, extent);
    count = std::max(
        count, bounds.getMaxElements(result, procedure).value_or(kUnlimited));
  }
  for (auto [max, limit] : llvm::zip(bound.maxShape, stated))
    max = std::min(max, limit);

  // The sizes that pass their checks have to multiply without wrapping.
  auto isCountable = [&](ArrayRef<int64_t> shape) {
    return uint64_t(multiplyExtents(shape)) < sizes.getMaxSize();
  };
  bound.maxElements =
      std::min<uint64_t>(count, multiplyExtents(bound.maxShape));
  std::optional<Footprint> element = sizes.getElement(type.getElementType());
  if (!element || !isCountable(bound.maxShape) ||
      (stated.empty() &&
       llvm::SaturatingMultiply<uint64_t>(bound.maxElements, element->size) >
           Bounds::kMaxInferredBytes))
    return std::nullopt;

  if (exits.size() != 1)
    return bound;
  Value result = exits.front().getOperand(index);
  if (memref::AllocOp alloc = getReshapedAlloc(function, result)) {
    SmallVector<int64_t, 4> shape = alloc.getResult() == result
                                        ? bound.maxShape
                                        : getLargestShape(alloc, bounds);
    if (isCountable(shape))
      bound.maxAllocatedShape = shape;
  }
  return bound;
}

static bool isDynamicTensorResult(func::FuncOp function, unsigned index) {
  auto type = dyn_cast<MemRefType>(function.getResultTypes()[index]);
  return type && !type.hasStaticShape() && type.getLayout().isIdentity() &&
         function.getResultAttr(index, kTensorResultMark);
}

FailureOr<ResultBounds> arena::boundResults(ModuleOp module) {
  ResultBounds results;
  FailureOr<Program> collected = Program::collect(module);
  StatedBounds stated;
  if (failed(collected) || failed(stated.read(*collected)))
    return failure();
  const Program &program = *collected;
  Bounds bounds(program, stated);
  // In order, each search is short. From the last buffer alone it would be too
  // deep in a long model.
  for (const Site &site : program.sites)
    if (isa<MemRefType>(site.value.getType()))
      getLargestShape(site.value, bounds);

  for (auto [number, procedure] : llvm::enumerate(program.procedures)) {
    auto function = dyn_cast<func::FuncOp>(procedure.op);
    if (!function || !hasUnseenCallers(function) || !procedure.incoming.empty())
      continue;
    for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
      if (!isDynamicTensorResult(function, index))
        continue;
      FailureOr<SmallVector<int64_t, 4>> maxShape = SmallVector<int64_t, 4>();
      if (Attribute attribute =
              function.getResultAttr(index, kMaxShapeAttrName))
        maxShape = readMaxShape(attribute, type, function.getLoc());
      if (failed(maxShape))
        return failure();
      // Another body would have other bounds.
      if (maxShape->empty() && procedure.isReplaceable)
        continue;
      if (auto bound = boundResult(program, number, index, *maxShape, bounds))
        results[{function, index}] = std::move(*bound);
    }
  }
  return results;
}

//===----------------------------------------------------------------------===//
// Delivering
//===----------------------------------------------------------------------===//

static void checkResultShape(OpBuilder &builder, Location loc,
                             ArrayRef<OpFoldResult> sizes,
                             ArrayRef<int64_t> maxShape) {
  for (auto [dim, size, max] : llvm::enumerate(sizes, maxShape))
    if (auto value = dyn_cast<Value>(size))
      assertExtentFits(builder, loc, value, dim, max, " of a result");
}

/// Views the first elements of `flat` as a `type` of the given sizes, after
/// checking that they fit.
static Value viewWithShape(OpBuilder &builder, Location loc, Value flat,
                           MemRefType type, ArrayRef<OpFoldResult> sizes,
                           ArrayRef<int64_t> maxShape) {
  checkResultShape(builder, loc, sizes, maxShape);
  SmallVector<OpFoldResult> strides(sizes.size());
  Value count = create<arith::ConstantIndexOp>(builder, loc, 1);
  bool isStatic = true;
  for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
    strides[dim] = isStatic ? getAsOpFoldResult(count) : count;
    isStatic &= !type.isDynamicDim(dim);
    auto size = dyn_cast<Value>(sizes[dim]);
    if (!size)
      size = create<arith::ConstantIndexOp>(builder, loc, type.getDimSize(dim));
    count = builder.createOrFold<arith::MulIOp>(loc, count, size);
  }
  int64_t room = cast<MemRefType>(flat.getType()).getNumElements();
  if (multiplyExtents(maxShape) > room)
    assertAtMost(builder, loc, count, builder.getIndexAttr(room),
                 "a result has more than " + Twine(room) + " elements");
  return create<memref::ReinterpretCastOp>(
      builder, loc, type, flat, builder.getIndexAttr(0), sizes, strides);
}

/// Unlike `memref::getMixedSizes`, this leaves each dynamic extent a value.
static SmallVector<OpFoldResult> measureBuffer(OpBuilder &builder, Location loc,
                                               Value buffer) {
  ArrayRef<int64_t> shape = cast<MemRefType>(buffer.getType()).getShape();
  SmallVector<Value> sizes;
  for (auto [dim, extent] : llvm::enumerate(shape))
    if (ShapedType::isDynamic(extent))
      sizes.push_back(create<memref::DimOp>(builder, loc, buffer, dim));
  return getMixedValues(shape, sizes, builder);
}

BlockArgument arena::deliverBounded(func::FuncOp function, unsigned index,
                                    const ResultBound &bound,
                                    memref::AllocOp alloc,
                                    NamedAttrList attributes) {
  OpBuilder builder(function.getContext());
  Location loc = alloc ? alloc.getLoc() : function.getLoc();
  auto append = [&](MemRefType type, NamedAttrList list) {
    list.set(kResultArgumentAttrName, builder.getUnitAttr());
    (void)function.insertArgument(function.getNumArguments(), type,
                                  list.getDictionary(builder.getContext()),
                                  loc);
    return function.getArguments().back();
  };
  auto type = cast<MemRefType>(function.getResultTypes()[index]);
  attributes.erase(kMaxShapeAttrName);
  BlockArgument flat =
      append(MemRefType::Builder(type).setShape(bound.maxElements), attributes);
  NamedAttrList ofShape;
  ofShape.set(kShapeOfAttrName, builder.getI64IntegerAttr(flat.getArgNumber()));
  Value shape =
      append(MemRefType::get(type.getRank(), builder.getI64Type()), ofShape);

  bool isInPlace = alloc && !bound.maxAllocatedShape.empty();
  if (isInPlace) {
    builder.setInsertionPoint(alloc);
    alloc.replaceAllUsesWith(
        viewWithShape(builder, loc, flat, alloc.getType(),
                      getMixedValues(alloc.getType().getShape(),
                                     alloc.getDynamicSizes(), builder),
                      bound.maxAllocatedShape));
    alloc.erase();
  }
  for (auto exit : function.getOps<func::ReturnOp>()) {
    builder.setInsertionPoint(exit);
    Value result = exit.getOperand(index);
    SmallVector<OpFoldResult> sizes = measureBuffer(builder, loc, result);
    if (isInPlace)
      checkResultShape(builder, loc, sizes, bound.maxShape);
    else
      create<memref::CopyOp>(
          builder, loc, result,
          viewWithShape(builder, loc, flat, type, sizes, bound.maxShape));
    for (int64_t dim : llvm::seq(type.getRank())) {
      Value size = create<arith::IndexCastOp>(
          builder, loc, builder.getI64Type(),
          builder.createOrFold<memref::DimOp>(loc, result, dim));
      Value position = create<arith::ConstantIndexOp>(builder, loc, dim);
      create<memref::StoreOp>(builder, loc, size, shape, position);
    }
  }
  return flat;
}
