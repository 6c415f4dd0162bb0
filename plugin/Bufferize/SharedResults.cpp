//===- SharedResults.cpp - Results that a caller may not write ------------===//
//
// Bufferization lets a caller write to any result of a call, even a constant or
// one that is returned twice. A caller that does so gets a copy.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Functions.h"
#include "Bufferize/Marks.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENACOPYSHAREDRESULTS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// The values that `buffer` may stem from, itself included.
static DenseSet<Value> findSources(Value buffer,
                                   const BufferViewFlowAnalysis &flow) {
  DenseSet<Value> sources;
  SmallVector<Value> worklist = {buffer};
  while (!worklist.empty()) {
    Value next = worklist.pop_back_val();
    if (!isa<BaseMemRefType>(next.getType()) || sources.contains(next))
      continue;
    for (Value source : flow.resolveReverse(next))
      if (auto call = source.getDefiningOp<func::CallOp>();
          sources.insert(source).second && call)
        llvm::append_range(worklist, call.getOperands());
  }
  return sources;
}

/// The results of `function` that may be a global, or the buffer of another.
static BitVector findSharedResults(func::FuncOp function) {
  BitVector shared(function.getNumResults());
  if (shared.empty() || function.isExternal())
    return shared;
  BufferViewFlowAnalysis flow(function);
  for (auto exit : function.getOps<func::ReturnOp>()) {
    DenseMap<Value, unsigned> firstResults;
    for (auto [index, buffer] : llvm::enumerate(exit.getOperands())) {
      for (Value source : findSources(buffer, flow)) {
        unsigned first = firstResults.try_emplace(source, index).first->second;
        if (first != index || source.getDefiningOp<memref::GetGlobalOp>())
          shared.set(index).set(first);
      }
    }
  }
  return shared;
}

static void replaceWithCopy(OpResult result) {
  OpBuilder builder(result.getContext());
  builder.setInsertionPointAfterValue(result);
  Location loc = result.getLoc();
  auto type = cast<MemRefType>(result.getType());
  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(create<memref::DimOp>(builder, loc, result, dim));
  Value copy = create<memref::AllocOp>(builder, loc, type, sizes);
  create<memref::CopyOp>(builder, loc, result, copy);
  for (OpOperand *use : uses)
    use->set(copy);
}

namespace {
struct CopySharedResultsPass
    : arena::impl::ArenaCopySharedResultsBase<CopySharedResultsPass> {
  void runOnOperation() override {
    Functions functions(getOperation());
    DenseMap<Operation *, BitVector> sharedResults;
    for (auto function : getOperation().getOps<func::FuncOp>())
      sharedResults[function] = findSharedResults(function);
    // Returning a result counts as a write, so no sharing passes two calls.
    getOperation().walk([&](func::CallOp call) {
      func::FuncOp callee = functions.getCallee(call);
      for (unsigned index : sharedResults[callee].set_bits()) {
        OpResult result = call->getResult(index);
        if (callee.getResultAttr(index, kTensorResultMark) &&
            isa<MemRefType>(result.getType()) && functions.mayBeWritten(result))
          replaceWithCopy(result);
      }
    });
  }
};
} // namespace
