//===- Alignment.cpp - The alignment that a use relies on -----------------===//
//
// `malloc` aligns every buffer, so programs rely on that without saying so. A
// slot gets only what its uses could rely on: what an attribute states, the
// size of a vector access, or what an op says in its `BufferUse`.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Alignment.h"
#include "Interfaces/Calls.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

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
  // The attribute of an allocation is about its result.
  if (isAllocation(op))
    return 1;
  if (isa<CallOpInterface>(op))
    return std::max(
        readAlignment(program.getArgumentAttr(use, "llvm.align")),
        readAlignment(getListedAttr(op, "arg_attrs", use.getOperandNumber(),
                                    "llvm.align")));
  if (isReturn(op))
    return readAlignment(getListedAttr(op->getParentOp(), "res_attrs",
                                       use.getOperandNumber(), "llvm.align"));
  return std::max(readAlignment(op->getAttr("alignment")),
                  getVectorAlignment(use, sizes));
}
