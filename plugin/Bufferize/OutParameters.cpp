//===- OutParameters.cpp - Lets the caller own a function's results -------===//
//
// MLIR's buffer-results-to-out-params copies a result that is reshaped before
// it is returned, and before release 22 treats all functions alike.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Steps.h"
#include "Support/Compat.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::arena;

static bool isStaticAndDense(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.hasStaticShape() && memref.getLayout().isIdentity();
}

static BlockArgument getReturnedArgument(func::FuncOp function, Value result) {
  Value source = result;
  while (auto cast = source.getDefiningOp<memref::CastOp>())
    source = cast.getSource();
  auto argument = dyn_cast<BlockArgument>(source);
  return argument && argument.getOwner() == &function.front() &&
                 argument.getType() == result.getType()
             ? argument
             : BlockArgument();
}

/// Whether some op is known to write `buffer`, here or in a callee.
static bool isWritten(Value buffer) {
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (unsigned next = 0; next != aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (hasEffect<MemoryEffects::Write>(user, use.get()))
        return true;
      if (isa<ViewLikeOpInterface>(user)) {
        aliases.insert(user->getResult(0));
      } else if (auto call = dyn_cast<func::CallOp>(user)) {
        auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
            call, call.getCalleeAttr());
        if (!callee.isExternal())
          aliases.insert(callee.getArgument(use.getOperandNumber()));
      }
    }
  }
  return false;
}

/// The allocation that `result` is, apart from its shape, if it is made once.
static memref::AllocOp getReturnedAlloc(func::FuncOp function, Value result) {
  while (isa_and_present<memref::CollapseShapeOp, memref::ExpandShapeOp>(
      result.getDefiningOp()))
    result = result.getDefiningOp()->getOperand(0);
  auto alloc = result.getDefiningOp<memref::AllocOp>();
  return alloc && alloc->getBlock() == &function.front() &&
                 isStaticAndDense(alloc.getType()) && !alloc.getAlignment()
             ? alloc
             : memref::AllocOp();
}

/// Replaces the allocation behind `result` with `buffer`, reshaped backwards.
static void computeInto(Value result, memref::AllocOp alloc, Value buffer) {
  OpBuilder builder(alloc);
  while (result != alloc.getResult()) {
    Operation *reshape = result.getDefiningOp();
    result = reshape->getOperand(0);
    if (auto collapse = dyn_cast<memref::CollapseShapeOp>(reshape))
      buffer = create<memref::ExpandShapeOp>(
          builder, reshape->getLoc(), result.getType(), buffer,
          collapse.getReassociationIndices());
    else
      buffer = create<memref::CollapseShapeOp>(
          builder, reshape->getLoc(), buffer,
          cast<memref::ExpandShapeOp>(reshape).getReassociationIndices());
  }
  alloc.replaceAllUsesWith(buffer);
  alloc.erase();
}

/// `arguments` has, for each old result, the argument that now holds it.
static void updateCall(func::CallOp call, func::FuncOp callee,
                       ArrayRef<BlockArgument> arguments) {
  OpBuilder builder(call);
  SmallVector<Value> operands = call.getOperands();
  for (Type type : callee.getArgumentTypes().drop_front(operands.size()))
    operands.push_back(create<memref::AllocOp>(builder, call.getLoc(),
                                               cast<MemRefType>(type)));
  auto updated = create<func::CallOp>(builder, call.getLoc(), callee, operands);
  updated->setDiscardableAttrs(call->getDiscardableAttrDictionary());
  unsigned numKept = 0;
  for (auto [result, argument] : llvm::zip(call.getResults(), arguments))
    result.replaceAllUsesWith(argument ? operands[argument.getArgNumber()]
                                       : updated.getResult(numKept++));
  call.erase();
}

/// Returns whether all of `isTensor` are gone from the results.
static bool convertFunction(func::FuncOp function, const BitVector &isTensor,
                            ArrayRef<func::CallOp> calls, bool ioInArena) {
  auto returns = llvm::to_vector(function.getOps<func::ReturnOp>());
  bool hasOneExit = returns.size() == 1;
  OpBuilder builder(function.getContext());
  SmallVector<BlockArgument> arguments(isTensor.size());
  BitVector removed(isTensor.size());
  unsigned numInputs = function.getNumArguments();
  auto canStandForResult = [&](BlockArgument argument) {
    if (!function.isPublic())
      return true;
    // Outside callers expect one buffer for each new result. In the arena, the
    // bytes of an input that is only read are reused.
    return argument.getArgNumber() < numInputs &&
           (!ioInArena || isWritten(argument));
  };

  for (unsigned index : isTensor.set_bits()) {
    Value result = hasOneExit ? returns.front().getOperand(index) : Value();
    BlockArgument &argument = arguments[index];
    argument = result ? getReturnedArgument(function, result) : BlockArgument();
    if (argument && canStandForResult(argument)) {
      removed.set(index);
      continue;
    }
    argument = {};

    Type type = function.getResultTypes()[index];
    memref::AllocOp alloc =
        result ? getReturnedAlloc(function, result) : memref::AllocOp();
    if (!isStaticAndDense(type) || (!alloc && !function.isPublic()))
      continue;
    NamedAttrList attributes(function.getResultAttrDict(index));
    attributes.set("bufferize.result", builder.getUnitAttr());
    (void)function.insertArgument(
        function.getNumArguments(), type,
        attributes.getDictionary(builder.getContext()),
        alloc ? alloc.getLoc() : function.getLoc());
    argument = function.getArguments().back();
    removed.set(index);
    if (alloc) {
      computeInto(result, alloc, argument);
      continue;
    }
    for (func::ReturnOp exit : returns) {
      builder.setInsertionPoint(exit);
      create<memref::CopyOp>(builder, exit.getLoc(), exit.getOperand(index),
                             argument);
    }
  }

  for (func::ReturnOp exit : returns)
    exit->eraseOperands(removed);
  (void)function.eraseResults(removed);
  if (removed.any())
    for (func::CallOp call : calls)
      updateCall(call, function, arguments);
  return removed == isTensor;
}

static SmallVector<func::FuncOp> getCalleesFirst(ModuleOp module) {
  const CallGraph graph(module);
  SmallVector<func::FuncOp> functions;
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode *node : *cycle)
      if (!node->isExternal())
        if (auto function = dyn_cast<func::FuncOp>(
                node->getCallableRegion()->getParentOp()))
          functions.push_back(function);
  return functions;
}

TensorResults arena::findTensorResults(ModuleOp module) {
  TensorResults results;
  for (auto function : module.getOps<func::FuncOp>()) {
    BitVector isTensor;
    for (Type type : function.getResultTypes())
      isTensor.push_back(isa<TensorType>(type));
    if (isTensor.any() && !function.isExternal())
      results[function] = std::move(isTensor);
  }
  return results;
}

bool arena::convertToOutParameters(ModuleOp module,
                                   const TensorResults &results,
                                   bool ioInArena) {
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  bool returnsBuffers = false;
  // Callees first: their results become allocations that a caller may return.
  for (func::FuncOp function : getCalleesFirst(module)) {
    auto found = results.find(function);
    if (found == results.end())
      continue;
    SmallVector<func::CallOp> calls;
    for (Operation *user : users.getUsers(function))
      calls.push_back(dyn_cast<func::CallOp>(user));
    // The signature of a function whose address is taken is not ours to change.
    if (llvm::is_contained(calls, nullptr))
      returnsBuffers = true;
    else if (!convertFunction(function, found->second, calls, ioInArena))
      returnsBuffers |= function.isPublic();
  }
  return returnsBuffers;
}
