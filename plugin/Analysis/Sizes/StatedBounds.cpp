//===- StatedBounds.cpp - The bounds that a user gives --------------------===//

#include "Analysis/Sizes/StatedBounds.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

static std::optional<SmallVector<int64_t, 4>> readIntegers(Attribute list) {
  if (auto array = dyn_cast<DenseI64ArrayAttr>(list))
    return SmallVector<int64_t, 4>(array.asArrayRef());
  if (auto array = dyn_cast<DenseI32ArrayAttr>(list))
    return SmallVector<int64_t, 4>(array.asArrayRef());
  SmallVector<Attribute> elements = {list};
  if (auto array = dyn_cast<ArrayAttr>(list))
    elements.assign(array.begin(), array.end());
  else if (auto dense = dyn_cast<DenseIntElementsAttr>(list))
    elements = llvm::to_vector(dense.getValues<Attribute>());
  SmallVector<int64_t, 4> integers;
  for (Attribute element : elements) {
    auto integer = dyn_cast<IntegerAttr>(element);
    if (!integer || !integer.getValue().isSignedIntN(64))
      return std::nullopt;
    integers.push_back(integer.getValue().getSExtValue());
  }
  return integers;
}

FailureOr<SmallVector<int64_t, 4>>
arena::readMaxShape(Attribute attribute, Type type, Location loc) {
  auto fail = [&] { return emitError(loc) << kMaxShapeAttrName << ' '; };
  auto shaped = dyn_cast<ShapedType>(type);
  std::optional<SmallVector<int64_t, 4>> maxShape = readIntegers(attribute);
  if (!maxShape)
    return fail() << "must be a list of integers, such as array<i64: 4, 16>, "
                  << "but is " << attribute;
  ArrayRef<int64_t> shape =
      shaped ? shaped.getShape() : ArrayRef(ShapedType::kDynamic);
  if (maxShape->size() != shape.size())
    return fail() << "has " << maxShape->size() << " entries, but " << type
                  << " needs " << shape.size();
  for (auto [dim, bound, extent] : llvm::enumerate(*maxShape, shape))
    if (int64_t least = std::max<int64_t>(extent, 0); bound < least)
      return fail() << "gives " << bound << " for dimension " << dim
                    << ", which is at least " << least;
  return std::move(*maxShape);
}

LogicalResult StatedBounds::add(Value value, Attribute attribute,
                                Location loc) {
  if (!attribute)
    return success();
  if (!isa<MemRefType, IndexType>(value.getType()))
    return emitError(loc) << kMaxShapeAttrName
                          << " applies to a ranked memref or an index, not to "
                          << value.getType();
  auto maxShape = readMaxShape(attribute, value.getType(), loc);
  if (failed(maxShape))
    return failure();
  indices[value] = bounds.size();
  bounds.push_back({value, std::move(*maxShape)});
  return success();
}

LogicalResult StatedBounds::read(const Program &program) {
  for (const Procedure &procedure : program.procedures) {
    auto function = dyn_cast<FunctionOpInterface>(procedure.op);
    if (!function || !function.getAllArgAttrs())
      continue;
    for (unsigned index : llvm::seq(function.getNumArguments())) {
      Value argument = function.getArgument(index);
      if (failed(add(argument, function.getArgAttr(index, kMaxShapeAttrName),
                     argument.getLoc())))
        return failure();
    }
  }
  for (const Site &site : program.sites)
    if (Operation *op = site.value.getDefiningOp(); op && !site.skip)
      if (failed(add(site.value, op->getDiscardableAttr(kMaxShapeAttrName),
                     op->getLoc())))
        return failure();
  return success();
}

const StatedBound *StatedBounds::find(Value value) const {
  auto found = indices.find(value);
  return found == indices.end() ? nullptr : &bounds[found->second];
}
