//===- Program.cpp - An inventory of what is being planned ----------------===//
//
// The questions that the inventory answers. What a user states in attributes
// fills in for an op that is unknown, and never overrules what an op says of
// itself.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Program.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Calls.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

template <typename Map>
static std::optional<unsigned> findIndex(const Map &indices,
                                         typename Map::key_type key) {
  auto found = indices.find(key);
  return found == indices.end() ? std::nullopt : std::optional(found->second);
}

std::optional<unsigned> Program::findSite(Value value) const {
  return findIndex(siteIndices, value.getAsOpaquePointer());
}

std::optional<unsigned> Program::findCallee(Operation *op) const {
  return isDirectCall(op) ? findIndex(callees, op) : std::nullopt;
}

const Procedure *Program::findOwnerOfParameter(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return nullptr;
  return findProcedure(*argument.getParentRegion());
}

const Procedure *Program::findProcedure(Region &body) const {
  std::optional<unsigned> index = findIndex(procedureIndices, &body);
  return index ? &procedures[*index] : nullptr;
}

bool Program::holdsProcedures(Operation *op) const {
  return op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         llvm::any_of(op->getRegions(),
                      [&](Region &region) { return findProcedure(region); });
}

const TargetSizes &Program::getSizes(Region *region) const {
  while (!procedureIndices.contains(region))
    region = region->getParentRegion();
  return *procedures[procedureIndices.at(region)].sizes;
}

Attribute arena::getListedAttr(Operation *op, StringRef list, unsigned index,
                               StringRef name) {
  auto entries = op->getAttrOfType<ArrayAttr>(list);
  auto entry = entries && index < entries.size()
                   ? dyn_cast<DictionaryAttr>(entries[index])
                   : nullptr;
  return entry ? entry.get(name) : nullptr;
}

Attribute Program::getArgumentAttr(OpOperand &argument, StringRef name) const {
  Operation *call = argument.getOwner();
  auto caller = dyn_cast<CallOpInterface>(call);
  if (!caller || caller.getArgOperands().empty())
    return {};
  // This wraps for an operand that comes before the arguments.
  unsigned number = argument.getOperandNumber() -
                    caller.getArgOperands().getBeginOperandIndex();
  if (Operation *callee = annotatedCallees.lookup(call))
    if (Attribute stated = getListedAttr(callee, "arg_attrs", number, name))
      return stated;
  return getListedAttr(call, "arg_attrs", number, name);
}

bool Program::isMarkedAsBorrowing(Operation *op) const {
  auto isMarked = [](Operation *marked) {
    Attribute mark =
        marked ? marked->getDiscardableAttr(kBorrowsAttrName) : nullptr;
    auto flag = dyn_cast_if_present<BoolAttr>(mark);
    return isa_and_present<UnitAttr>(mark) || (flag && flag.getValue());
  };
  return isMarked(op) || isMarked(annotatedCallees.lookup(op));
}

bool Program::isSaidToBorrow(OpOperand &operand) const {
  Operation *op = operand.getOwner();
  if (!isMarkedAsBorrowing(op) &&
      !(getArgumentAttr(operand, "llvm.nocapture") &&
        getArgumentAttr(operand, "llvm.nofree")))
    return false;
  // A coroutine may not have finished, whatever it promises.
  const Procedure *callee = nullptr;
  if (std::optional<unsigned> index = findCallee(op))
    callee = &procedures[*index];
  else if (Operation *function = annotatedCallees.lookup(op))
    callee = findProcedure(function->getRegion(0));
  return !callee || !callee->isResumable;
}

BufferUse Program::getUse(OpOperand &operand) const {
  std::optional<BufferUse> use = getBufferUse(operand, trustedDialects);
  if (use && use->kind != BufferUse::Kind::Kept)
    return *use;
  // A view that says no more is taken to have finished with its source.
  if (isSaidToBorrow(operand) || (!use && isViewSource(operand)))
    return BufferUse::borrowed(
        std::max(use.value_or(BufferUse()).alignment, kMallocAlignment));
  return use.value_or(BufferUse::kept());
}

bool Program::getSources(Value value, SmallVectorImpl<Value> &sources) const {
  auto merged = getMergeSources(value);
  if (!merged)
    return getSourcesAcrossCalls(value, sources);
  for (OpOperand *source : *merged)
    sources.push_back(source->get());
  return true;
}

bool Program::getSourcesAcrossCalls(Value value,
                                    SmallVectorImpl<Value> &sources) const {
  if (const Procedure *owner = findOwnerOfParameter(value)) {
    for (unsigned call : owner->incoming)
      sources.push_back(calls[call].op->getOperand(
          cast<BlockArgument>(value).getArgNumber()));
    return !owner->isEntry;
  }
  auto result = dyn_cast<OpResult>(value);
  std::optional<unsigned> callee =
      result ? findCallee(result.getOwner()) : std::nullopt;
  if (!callee)
    return false;
  for (Operation *exit : procedures[*callee].returns)
    sources.push_back(exit->getOperand(result.getResultNumber()));
  return !procedures[*callee].isReplaceable;
}
