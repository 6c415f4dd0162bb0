//===- Alignment.cpp - The alignment that a use relies on -----------------===//
//
// `malloc` aligns every buffer, so programs rely on that without saying so. A
// slot gets only what its uses could rely on: what an attribute states, the
// size of a vector access, or what the instruction behind an op needs.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Alignment.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

/// By the start of its name: ops that become an instruction or a library call
/// which takes the buffer's address.
constexpr std::pair<StringLiteral, uint64_t> kAlignmentOfOps[] = {
    {"affine.dma_", kMallocAlignment},
    {"amx.", 64},
    {"gpu.mem", kMallocAlignment},
    {"gpu.subgroup_mma_", 32},
    {"memref.dma_", kMallocAlignment},
    {"mpi.", kMallocAlignment},
    {"nvgpu.tma.", 128},
    {"nvgpu.warpgroup.", 128},
    {"xegpu.", 64}};

uint64_t arena::readAlignment(Attribute attribute) {
  // A lowering rounds an address up to any number. For one that is no power of
  // two, nothing can rely on more than its lowest bit.
  auto number = dyn_cast_if_present<IntegerAttr>(attribute);
  return number && !number.getValue().isZero()
             ? uint64_t(1) << std::min(number.getValue().countr_zero(), 62U)
             : 1;
}

/// A swizzled tile repeats after eight rows, and starts with the first.
static uint64_t getSwizzleAlignment(Operation *op) {
  std::string types;
  llvm::raw_string_ostream os(types);
  llvm::interleaveComma(op->getOperandTypes(), os);
  StringRef width = StringRef(types).split("swizzle_").second;
  uint64_t bytes = 0;
  return width.consumeInteger(10, bytes) ? 1 : 8 * llvm::bit_floor(bytes);
}

/// A vector access may be lowered with the vector's own alignment. On the heap,
/// that was right only up to what `malloc` gives.
static uint64_t getVectorAlignment(OpOperand &use, const TargetSizes &sizes) {
  Type element = cast<BaseMemRefType>(use.get().getType()).getElementType();
  uint64_t alignment = 1;
  auto include = [&](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    if (!vector || vector.getElementType() != element)
      return;
    std::optional<Footprint> whole = sizes.getElement(vector);
    uint64_t size = whole ? whole->size : kMallocAlignment;
    alignment =
        std::max(alignment, llvm::bit_ceil(std::min(size, kMallocAlignment)));
  };
  llvm::for_each(use.getOwner()->getOperandTypes(), include);
  llvm::for_each(use.getOwner()->getResultTypes(), include);
  return alignment;
}

uint64_t arena::getAssumedAlignment(OpOperand &use, const Program &program,
                                    const TargetSizes &sizes) {
  Operation *op = use.getOwner();
  // The attribute of these is about their result.
  if (isa<bufferization::CloneOp, memref::ReallocOp>(op))
    return 1;
  if (isa<func::CallOp>(op))
    return std::max(
        readAlignment(program.getArgumentAttr(use, "llvm.align")),
        readAlignment(getListedAttr(op, "arg_attrs", use.getOperandNumber(),
                                    "llvm.align")));
  if (isa<func::ReturnOp>(op))
    return readAlignment(getListedAttr(op->getParentOp(), "res_attrs",
                                       use.getOperandNumber(), "llvm.align"));
  uint64_t alignment = std::max(readAlignment(op->getAttr("alignment")),
                                getVectorAlignment(use, sizes));
  if (isa<memref::LoadOp, memref::StoreOp>(op))
    return alignment;
  if (op->hasAttr("library_call"))
    return std::max(alignment, kMallocAlignment);
  for (auto [prefix, needed] : kAlignmentOfOps)
    if (op->getName().getStringRef().starts_with(prefix))
      return std::max({alignment, needed, getSwizzleAlignment(op)});
  return alignment;
}
