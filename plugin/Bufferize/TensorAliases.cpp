//===- TensorAliases.cpp - Which tensors may share a buffer ---------------===//
//
// Functions are summed up callees first: for each tensor argument, whether it
// is written and which results it may become. A call then costs one lookup.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/TensorAliases.h"
#include "Bufferize/Marks.h"
#include "Support/Linkage.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;

/// TOSA has no destinations, but its scatter lowers to updates of its input.
static bool isScatteredInto(OpOperand &use) {
  return use.getOperandNumber() == 0 &&
         use.getOwner()->getName().getStringRef() == "tosa.scatter";
}

TensorAliases::TensorAliases(const Functions &functions)
    : functions(functions), state(options) {
  for (func::FuncOp function : functions.getCalleesFirst()) {
    if (mayBeReplaced(function))
      continue;
    for (Value argument : function.getArguments())
      if (isTensor(argument))
        fates.try_emplace(argument, findFate(argument));
    if (!function.getBody().hasOneBlock())
      continue;
    for (OpOperand &result : function.front().back().getOpOperands()) {
      auto argument = dyn_cast_if_present<BlockArgument>(
          findUpdated(result.get(), function.getBody()));
      if (argument && argument.getType() == result.get().getType())
        updatedArguments[{function, result.getOperandNumber()}] =
            argument.getArgNumber();
    }
  }
}

//===----------------------------------------------------------------------===//
// What may happen
//===----------------------------------------------------------------------===//

const TensorAliases::Fate *
TensorAliases::getFateInCallee(OpOperand &use) const {
  func::FuncOp callee = functions.getCallee(use.getOwner());
  if (!callee || callee.isExternal())
    return nullptr;
  auto found = fates.find(callee.getArgument(use.getOperandNumber()));
  return found == fates.end() ? nullptr : &found->second;
}

SmallVector<Value> TensorAliases::getAliases(OpOperand &use) const {
  Operation *op = use.getOwner();
  SmallVector<Value> aliases;
  if (const Fate *fate = getFateInCallee(use)) {
    for (unsigned result : fate->results)
      aliases.push_back(op->getResult(result));
  } else if (isa<func::CallOp>(op) || isScatteredInto(use)) {
    llvm::copy_if(op->getResults(), std::back_inserter(aliases), isTensor);
  } else if (options.dynCastBufferizableOp(op)) {
    for (bufferization::AliasingValue alias : state.getAliasingValues(use))
      aliases.push_back(alias.value);
  }
  return aliases;
}

bool TensorAliases::isWrite(OpOperand &use) const {
  if (func::FuncOp callee = functions.getCallee(use.getOwner())) {
    unsigned number = use.getOperandNumber();
    if (auto access = callee.getArgAttrOfType<StringAttr>(number, kAccessMark))
      return access.getValue().contains("write");
    auto writable =
        callee.getArgAttrOfType<BoolAttr>(number, kWritableAttrName);
    const Fate *fate = getFateInCallee(use);
    return !fate || (fate->isWritten && (!writable || writable.getValue()));
  }
  return isScatteredInto(use) ||
         (options.dynCastBufferizableOp(use.getOwner()) &&
          state.bufferizesToMemoryWrite(use));
}

TensorAliases::Fate TensorAliases::findFate(Value tensor) const {
  Fate fate;
  SetVector<Value> aliases;
  aliases.insert(tensor);
  for (unsigned next = 0; next != aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      fate.isWritten |= isWrite(use);
      if (isa<func::ReturnOp>(use.getOwner()))
        fate.results.push_back(use.getOperandNumber());
      for (Value alias : getAliases(use))
        aliases.insert(alias);
    }
  }
  return fate;
}

//===----------------------------------------------------------------------===//
// What is sure to happen
//===----------------------------------------------------------------------===//

std::optional<unsigned>
TensorAliases::getUpdatedArgument(Operation *function, unsigned result) const {
  auto found = updatedArguments.find({function, result});
  return found == updatedArguments.end() ? std::nullopt
                                         : std::optional(found->second);
}

/// Follows updates in place backwards, to an argument of `scope` or out of it.
/// Null if `tensor` has another origin.
Value TensorAliases::findUpdated(Value tensor, Region &scope) const {
  if (!isTensor(tensor))
    return {};
  while (tensor && tensor.getParentRegion() == &scope &&
         isa<OpResult>(tensor)) {
    Operation *update = tensor.getDefiningOp();
    tensor = findUpdatedBy(cast<OpResult>(tensor));
    if (tensor && isNeededAfterUpdate(tensor, update))
      return {};
  }
  return tensor;
}

Value TensorAliases::findUpdatedBy(OpResult result) const {
  Operation *op = result.getOwner();
  unsigned number = result.getResultNumber();
  if (isa<tensor::CastOp>(op))
    return op->getOperand(0);
  if (func::FuncOp callee = functions.getCallee(op)) {
    std::optional<unsigned> argument = getUpdatedArgument(callee, number);
    return argument ? op->getOperand(*argument) : Value();
  }
  if (isa<scf::IfOp>(op)) {
    auto sources = llvm::map_to_vector(op->getRegions(), [&](Region &branch) {
      return findUpdated(branch.front().back().getOperand(number), branch);
    });
    return llvm::all_equal(sources) ? sources.front() : Value();
  }
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    BlockArgument carried = loop.getTiedLoopRegionIterArg(result);
    OpOperand *next = carried ? loop.getTiedLoopYieldedValue(carried) : nullptr;
    if (next && findUpdated(next->get(), *carried.getParentRegion()) != carried)
      return {};
  }
  return getDestination(result);
}

/// If so, bufferization lets `update` work on a copy.
bool TensorAliases::isNeededAfterUpdate(Value tensor, Operation *update) const {
  SmallVector<OpOperand *> operands;
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    Operation *place = update->getBlock()->findAncestorOpInBlock(*user);
    if (user == update)
      operands.push_back(&use);
    else if (place == update ? !isa<scf::IfOp>(update)
                             : place && update->isBeforeInBlock(place))
      return true;
  }
  auto bufferizable = options.dynCastBufferizableOp(update);
  return operands.size() > 1 &&
         !(bufferizable &&
           bufferizable.bufferizesToElementwiseAccess(state, operands));
}
