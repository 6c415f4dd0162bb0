//===- Footprint.cpp - The bytes that a memref addresses ------------------===//
//
// MLIR's DataLayout and LLVM disagree on odd integers, vectors and pointers.
// The lowered program indexes by LLVM's rules, so those are the ones applied
// here.
//
//===----------------------------------------------------------------------===//

#include "Support/Footprint.h"
#include "Support/Compat.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::arena;

/// No target aligns a scalar to more.
constexpr uint64_t kMaxScalarAlignment = 16;
/// No pointer or index in a memref descriptor is larger.
constexpr uint64_t kDescriptorFieldSize = 8;

TargetSizes::TargetSizes(Operation *scope)
    : scope(scope), layout(DataLayout::closest(scope)),
      indexWidth(
          layout.getTypeSizeInBits(IndexType::get(scope->getContext()))) {}

uint64_t TargetSizes::getMaxSize() const {
  return llvm::maxIntN(std::clamp(indexWidth, 1U, 64U));
}

/// DataLayout lends the entry of a wider integer to one that has none, which
/// LLVM does not.
bool TargetSizes::hasLayoutEntry(Type type) const {
  for (Operation *op = scope; op; op = op->getParentOp()) {
    DataLayoutSpecInterface spec;
    if (auto module = dyn_cast<ModuleOp>(op))
      spec = module.getDataLayoutSpec();
    else if (auto owner = dyn_cast<DataLayoutOpInterface>(op))
      spec = owner.getDataLayoutSpec();
    if (spec && llvm::any_of(spec.getEntries(), [&](auto entry) {
          return dyn_cast<Type>(entry.getKey()) == type;
        }))
      return true;
  }
  return false;
}

std::optional<Footprint> TargetSizes::getElement(Type type) const {
  if (auto known = elements.find(type); known != elements.end())
    return known->second;
  std::optional<Footprint> element = computeElement(type);
  elements[type] = element;
  return element;
}

bool TargetSizes::isUpperBound(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isUpperBound(complex.getElementType());
  if (auto vector = dyn_cast<VectorType>(type))
    return !vector.getElementType().isIntOrFloat();
  // Targets differ in how they pad a scalar that is wider than this.
  return !type.isIntOrFloat() || type.getIntOrFloatBitWidth() > 64;
}

std::optional<Footprint> TargetSizes::computeElement(Type type) const {
  auto getBits = [&](Type scalar) -> uint64_t {
    return std::max(1U, scalar.isIndex() ? indexWidth
                                         : scalar.getIntOrFloatBitWidth());
  };
  if (type.isIntOrIndexOrFloat()) {
    uint64_t bytes = llvm::divideCeil(getBits(type), 8);
    uint64_t alignment =
        std::min(llvm::PowerOf2Ceil(bytes), kMaxScalarAlignment);
    if (!type.isIndex() && hasLayoutEntry(type))
      alignment = std::max(
          alignment, llvm::PowerOf2Ceil(layout.getTypeABIAlignment(type)));
    return Footprint{llvm::alignTo(bytes, alignment), alignment};
  }
  if (auto complex = dyn_cast<ComplexType>(type)) {
    std::optional<Footprint> part = getElement(complex.getElementType());
    if (part)
      part->size *= 2;
    return part;
  }
  if (auto vector = dyn_cast<VectorType>(type)) {
    if (vector.isScalable() || !vector.getElementType().isIntOrIndexOrFloat())
      return std::nullopt;
    // LLVM pads the innermost dimension to a power of two, and makes arrays of
    // the others. Floats narrower than a byte become integers of a byte.
    uint64_t bits = getBits(vector.getElementType());
    if (isa<FloatType>(vector.getElementType()))
      bits = llvm::PowerOf2Ceil(std::max<uint64_t>(bits, 8));
    ArrayRef<int64_t> shape = vector.getShape();
    bits = llvm::SaturatingMultiply<uint64_t>(bits,
                                              shape.empty() ? 1 : shape.back());
    uint64_t row = llvm::PowerOf2Ceil((bits - 1) / 8 + 1);
    uint64_t size = row;
    for (int64_t extent : shape.drop_back(shape.empty() ? 0 : 1))
      size = llvm::SaturatingMultiply<uint64_t>(size, extent);
    return Footprint{size, row};
  }
  if (auto descriptor = dyn_cast<BaseMemRefType>(type)) {
    uint64_t fields =
        descriptor.hasRank() ? 3 + 2 * descriptor.getShape().size() : 2;
    return Footprint{fields * kDescriptorFieldSize, kDescriptorFieldSize};
  }
  if (!isa<DataLayoutTypeInterface>(type))
    return std::nullopt;
  llvm::TypeSize size = layout.getTypeSize(type);
  if (size.isScalable() || size.isZero())
    return std::nullopt;
  // MLIR's default for a pointer is one byte, but LLVM's is its size.
  uint64_t natural = uint64_t(1) << llvm::countr_zero(size.getFixedValue());
  uint64_t alignment =
      std::max<uint64_t>(std::min(natural, kMaxScalarAlignment),
                         llvm::PowerOf2Ceil(layout.getTypeABIAlignment(type)));
  return Footprint{llvm::alignTo(size.getFixedValue(), alignment), alignment};
}

uint64_t arena::readAlignment(Attribute attribute) {
  // A lowering rounds an address up to any number. For one that is no power of
  // two, nothing can rely on more than its lowest bit.
  auto number = dyn_cast_if_present<IntegerAttr>(attribute);
  return number && !number.getValue().isZero()
             ? uint64_t(1) << std::min(number.getValue().countr_zero(), 62U)
             : 1;
}

std::optional<uint64_t> arena::countSpannedElements(MemRefType type,
                                                    ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  if (type.getLayout().isIdentity()) {
    for (int64_t extent : shape)
      count = llvm::SaturatingMultiply<uint64_t>(count, extent);
    return count;
  }
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  // A dynamic stride or offset is negative too.
  if (!getStridedLayout(type, strides, offset) || offset < 0 ||
      llvm::any_of(strides, [](int64_t stride) { return stride < 0; }))
    return std::nullopt;
  if (llvm::is_contained(shape, 0))
    return 0;
  count += offset;
  for (auto [extent, stride] : llvm::zip_equal(shape, strides))
    count = llvm::SaturatingMultiplyAdd<uint64_t>(extent - 1, stride, count);
  return count;
}

std::string arena::getMemorySpaceName(Attribute space) {
  if (!space)
    return "default";
  if (auto number = dyn_cast<IntegerAttr>(space))
    return llvm::toString(number.getValue(), 10, /*Signed=*/false);
  if (auto name = dyn_cast<StringAttr>(space))
    return name.str();
  // #gpu.address_space<workgroup> and #spirv.storage_class<Workgroup> are both
  // "workgroup".
  std::string text;
  llvm::raw_string_ostream(text) << space;
  StringRef parameter = StringRef(text).rsplit('<').second.rtrim('>');
  return parameter.empty() ? text : parameter.lower();
}
