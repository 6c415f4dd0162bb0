//===- SharedResults.cpp - Results that a caller may not write ------------===//
//
// Bufferization lets a caller write to any result of a call, even a constant or
// one that is returned twice. A caller that does so gets a copy.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Uses.h"
#include "ArenaPlanner/Passes.h"
#include "Bufferize/Functions.h"
#include "Bufferize/Marks.h"
#include "Interfaces/Aliasing.h"
#include "Support/Compat.h"
#include "Support/Linkage.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENACOPYSHAREDRESULTS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// The values of its function that `buffer` may stem from, itself included.
static SetVector<Value> findSources(Value buffer) {
  SetVector<Value> sources;
  auto add = [&](Value value) {
    if (isBuffer(value))
      sources.insert(value);
  };
  add(buffer);
  for (size_t next = 0; next < sources.size();) {
    Value current = sources[next++];
    if (Value viewed = getViewSource(current)) {
      add(viewed);
    } else if (auto merged = getMergeSources(current)) {
      for (OpOperand *source : *merged)
        add(source->get());
    } else if (Operation *op = current.getDefiningOp()) {
      // A call, or an unknown op, may return any buffer that it sees.
      op->walk(
          [&](Operation *inner) { llvm::for_each(inner->getOperands(), add); });
    }
  }
  return sources;
}

/// The tensor results that may be a global, or the buffer of another result.
static BitVector findSharedResults(func::FuncOp function) {
  BitVector shared(function.getNumResults());
  if (shared.empty() || function.isExternal())
    return shared;
  for (auto exit : function.getOps<func::ReturnOp>()) {
    DenseMap<Value, unsigned> firstResults;
    for (auto [index, buffer] : llvm::enumerate(exit.getOperands())) {
      for (Value source : findSources(buffer)) {
        unsigned first = firstResults.try_emplace(source, index).first->second;
        if (first != index || source.getDefiningOp<memref::GetGlobalOp>())
          shared.set(index).set(first);
      }
    }
  }
  for (unsigned index : llvm::seq(shared.size()))
    if (!function.getResultAttr(index, kTensorResultMark))
      shared.reset(index);
  return shared;
}

/// Fails, with an error, if `buffer` is unranked.
static LogicalResult giveCopy(Value buffer, ArrayRef<OpOperand *> uses,
                              Operation *before) {
  OpBuilder builder(before);
  Location loc = buffer.getLoc();
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type)
    return emitError(loc) << "this result needs a copy, and is unranked; "
                             "return a ranked tensor";
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(create<memref::DimOp>(builder, loc, buffer, dim));
  Value copy = create<memref::AllocOp>(builder, loc, type, sizes);
  create<memref::CopyOp>(builder, loc, buffer, copy);
  for (OpOperand *use : uses)
    use->set(copy);
  return success();
}

/// A caller outside the module frees each result of dynamic shape.
static LogicalResult separateHeapResults(func::FuncOp function,
                                         const BitVector &shared) {
  for (unsigned index : shared.set_bits()) {
    if (cast<ShapedType>(function.getResultTypes()[index]).hasStaticShape() ||
        function.getResultAttr(index, kArgumentMark))
      continue;
    for (auto exit : function.getOps<func::ReturnOp>())
      if (failed(giveCopy(exit.getOperand(index), &exit->getOpOperand(index),
                          exit)))
        return failure();
  }
  return success();
}

/// Returning a result counts, so no sharing passes two calls.
static bool mayLeadToWrite(OpOperand &use) {
  return mayWrite(use) || freesOrKeeps(use) ||
         isa<memref::ExtractAlignedPointerAsIndexOp>(use.getOwner());
}

namespace {
struct CopySharedResultsPass
    : arena::impl::ArenaCopySharedResultsBase<CopySharedResultsPass> {
  void runOnOperation() override {
    Functions functions(getOperation());
    SymbolTableCollection symbols;
    DenseMap<Operation *, BitVector> sharedResults;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      BitVector &shared = sharedResults[function] = findSharedResults(function);
      if (hasUnseenCallers(function) &&
          failed(separateHeapResults(function, shared)))
        return signalPassFailure();
    }
    getOperation().walk([&](func::CallOp call) {
      for (unsigned index :
           sharedResults[functions.getCallee(call)].set_bits()) {
        Value result = call.getResult(index);
        auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
        if (hasUse(result, symbols, mayLeadToWrite) &&
            failed(giveCopy(result, uses, call->getNextNode())))
          signalPassFailure();
      }
    });
  }
};
} // namespace
