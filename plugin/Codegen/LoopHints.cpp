//===- LoopHints.cpp - Steers LLVM's loop optimizer -----------------------===//
//
// `noalias` tells LLVM more than aligned heap buffers do, and two of the things
// that it then does to the loop around an integer dot product are losses:
//
// - It unrolls the product first, and vectorizes that loop with strided loads.
// - It hoists one operand out of that loop, widened. The operand then spills,
//   and is narrowed again for each multiplication.
//
//===----------------------------------------------------------------------===//

#include "Codegen/LoopHints.h"
#include "Support/Compat.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::arena;

constexpr llvm::StringLiteral kLoopAnnotationAttrName = "loop_annotation";

/// A product of at most this many terms fills too few vectors of its own.
constexpr uint64_t kMaxShortProduct = 16;

/// The number of iterations of a loop with constant bounds and a unit step.
static std::optional<uint64_t> countUnitSteps(scf::ForOp loop) {
  std::optional<int64_t> begin = getConstantIntValue(loop.getLowerBound());
  std::optional<int64_t> end = getConstantIntValue(loop.getUpperBound());
  if (!begin || !end || *end < *begin || !isConstantIntValue(loop.getStep(), 1))
    return std::nullopt;
  return uint64_t(*end) - uint64_t(*begin);
}

/// Whether `use` is the index of a load along which elements are adjacent.
static bool loadsAdjacentElements(OpOperand &use) {
  auto load = dyn_cast<memref::LoadOp>(use.getOwner());
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  return load && getStridedLayout(load.getMemRefType(), strides, offset) &&
         strides[use.getOperandNumber() -
                 load.getIndices().getBeginOperandIndex()] == 1;
}

/// Floats do not count: their sum may not be reordered, so LLVM can only
/// vectorize the loop around it.
static bool isLongIntegerDotProduct(scf::ForOp loop) {
  auto isIntegerOp = [](Operation &op) {
    return op.getNumRegions() == 0 &&
           llvm::all_of(op.getResultTypes(),
                        [](Type type) { return type.isIntOrIndex(); });
  };
  Value counter = loop.getInductionVar();
  return countUnitSteps(loop) > kMaxShortProduct && !counter.use_empty() &&
         llvm::all_of(counter.getUses(), loadsAdjacentElements) &&
         llvm::all_of(*loop.getBody(), isIntegerOp);
}

/// The loop that LLVM will see directly around `loop`, or null.
static scf::ForOp findRepeatingParent(scf::ForOp loop) {
  do
    loop = dyn_cast<scf::ForOp>(loop->getParentOp());
  while (loop && countUnitSteps(loop) == 1U);
  return loop;
}

static Attribute getNeitherVectorizeNorHoist(MLIRContext *context) {
  auto disable = BoolAttr::get(context, true);
  auto vectorize =
      LLVM::LoopVectorizeAttr::get(context, disable, {}, {}, {}, {}, {}, {});
  auto licm = LLVM::LoopLICMAttr::get(context, disable, {});
  return LLVM::LoopAnnotationAttr::get(context, {}, vectorize, {}, {}, {}, licm,
                                       {}, {}, {}, {}, {}, {}, {}, {}, {});
}

void arena::hintDotProducts(Operation *function) {
  function->walk([](scf::ForOp loop) {
    if (!isLongIntegerDotProduct(loop))
      return;
    scf::ForOp parent = findRepeatingParent(loop);
    if (parent && !parent->hasAttr(kLoopAnnotationAttrName))
      parent->setAttr(kLoopAnnotationAttrName,
                      getNeitherVectorizeNorHoist(loop.getContext()));
  });
}
