//===- SharedResults.cpp - Results that a caller may not write ------------===//

#include "Bufferize/Steps.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

/// Whether anything but views and reads may be done with `buffer`.
static bool mayBeWritten(Value buffer, SymbolTableCollection &symbols) {
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (unsigned next = 0; next != aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (isa<ViewLikeOpInterface>(user)) {
        aliases.insert(user->getResult(0));
      } else if (auto call = dyn_cast<func::CallOp>(user)) {
        auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
            call, call.getCalleeAttr());
        if (callee.isExternal())
          return true;
        aliases.insert(callee.getArgument(use.getOperandNumber()));
      } else if (!isa<memref::DimOp>(user) &&
                 (!hasEffect<MemoryEffects::Read>(user, use.get()) ||
                  hasEffect<MemoryEffects::Write>(user, use.get()))) {
        return true;
      }
    }
  }
  return false;
}

/// The values that `buffer` may stem from, itself included.
static SetVector<Value> findSources(Value buffer,
                                    const BufferViewFlowAnalysis &flow) {
  SetVector<Value> sources;
  sources.insert(buffer);
  for (unsigned next = 0; next != sources.size(); ++next) {
    if (auto call = sources[next].getDefiningOp<func::CallOp>())
      sources.insert(call.operand_begin(), call.operand_end());
    sources.set_union(flow.resolveReverse(sources[next]));
  }
  return sources;
}

/// Whether `result` may be a global, or the buffer of another result.
static bool isShared(OpOperand &result, const BufferViewFlowAnalysis &flow) {
  SetVector<Value> others;
  for (OpOperand &other : result.getOwner()->getOpOperands())
    if (&other != &result)
      others.set_union(findSources(other.get(), flow));
  return llvm::any_of(findSources(result.get(), flow), [&](Value source) {
    Operation *op = source.getDefiningOp();
    return isa_and_present<memref::GetGlobalOp>(op) ||
           (isa_and_present<memref::AllocOp, func::CallOp>(op) &&
            others.contains(source));
  });
}

static void returnCopy(OpOperand &result) {
  OpBuilder builder(result.getOwner());
  Location loc = result.getOwner()->getLoc();
  auto type = cast<MemRefType>(result.get().getType());
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(create<memref::DimOp>(builder, loc, result.get(), dim));
  Value copy = create<memref::AllocOp>(builder, loc, type, sizes);
  create<memref::CopyOp>(builder, loc, result.get(), copy);
  result.set(copy);
}

void arena::copySharedResults(ModuleOp module, const TensorResults &results) {
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  for (auto function : module.getOps<func::FuncOp>()) {
    BitVector isTensor = results.lookup(function);
    std::optional<BufferViewFlowAnalysis> flow;
    for (unsigned index : isTensor.set_bits()) {
      auto writesResult = [&](Operation *user) {
        return isa<func::CallOp>(user) &&
               mayBeWritten(user->getResult(index), symbols);
      };
      if (!isa<MemRefType>(function.getResultTypes()[index]) ||
          llvm::none_of(users.getUsers(function), writesResult))
        continue;
      if (!flow)
        flow.emplace(function);
      for (auto exit : function.getOps<func::ReturnOp>())
        if (isShared(exit->getOpOperand(index), *flow))
          returnCopy(exit->getOpOperand(index));
    }
  }
}
