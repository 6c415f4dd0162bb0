//===- Synchronous.cpp - Dialects whose ops finish on return --------------===//
//
// A declared memory effect does not say when it happens, so these dialects are
// trusted by name. The other files say more about some of their ops.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Models/ModelTable.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace mlir::arena;

bool arena::returnsOnlyData(Operation *op) {
  return llvm::all_of(op->getResultTypes(), [](Type type) {
    return type.isIntOrIndexOrFloat() || isa<VectorType, ComplexType>(type);
  });
}

namespace {
struct SynchronousUse : BufferUseModel<SynchronousUse> {
  BufferUse getBufferUse(Operation *op, OpOperand &) const {
    if (!returnsOnlyData(op))
      return BufferUse::kept();
    bool callsLibrary = op->getNumRegions() != 0 && op->hasAttr("library_call");
    return BufferUse::borrowed(callsLibrary ? kMallocAlignment : 1);
  }
};

/// The body of a linalg op, say, may be lowered to a parallel loop.
struct SynchronousRegions : RegionModel<SynchronousRegions> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Concurrently;
  }
};

/// An op that returns a memref, which is not the one that it reads.
struct CopyingUse : BufferUseModel<CopyingUse> {
  BufferUse getBufferUse(Operation *, OpOperand &) const {
    return BufferUse::borrowed(1);
  }
};
} // namespace

void arena::addSynchronousModels(ModelTable &table) {
  for (StringRef dialect : {"affine", "bufferization", "linalg", "memref",
                            "scf", "tensor", "vector"}) {
    table.add<SynchronousUse>({dialect});
    table.add<SynchronousRegions>({dialect});
  }
  table.add<CopyingUse>({"affine.load", "bufferization.clone", "memref.load",
                         "memref.realloc", "memref.reshape"});
}
