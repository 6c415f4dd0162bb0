//===- Claims.cpp - Attributes that planning makes false ------------------===//
//
// A function whose only memory was its own heap buffers may say that it touches
// none. Once they are slots, it writes bytes that its callers use too. LLVM
// infers again whatever is still true.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Claims.h"
#include "Interfaces/Aliasing.h"
#include "Support/Linkage.h"
#include "Support/Passthrough.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

/// Of a function or a call, as an attribute or an entry of `passthrough`.
static bool isClaimOnMemory(StringRef name) {
  name.consume_front("llvm.");
  return llvm::is_contained<StringRef>(
      {"access_groups", "alias_scopes", "alloc-family", "allockind",
       "allocsize", "argmemonly", "inaccessiblemem_or_argmemonly",
       "inaccessiblememonly", "memory", "memory_effects", "noalias_scopes",
       "readnone", "readonly", "speculatable", "tbaa", "writeonly"},
      name);
}

/// Removes `names` from those entries of `list` whose type passes `test`.
static void dropListed(Operation *op, StringRef list, TypeRange types,
                       function_ref<bool(Type)> test,
                       ArrayRef<StringRef> names) {
  auto old = op->getAttrOfType<ArrayAttr>(list);
  if (!old)
    return;
  auto entries = llvm::to_vector(old);
  for (auto [entry, type] : llvm::zip(entries, types)) {
    auto dictionary = dyn_cast<DictionaryAttr>(entry);
    if (!dictionary || !test(type))
      continue;
    NamedAttrList attributes(dictionary);
    for (StringRef name : names)
      attributes.erase(name);
    entry = attributes.getDictionary(op->getContext());
  }
  op->setAttr(list, ArrayAttr::get(op->getContext(), entries));
}

static void dropClaims(Operation *op, TypeRange arguments, TypeRange results,
                       const Settings &settings) {
  for (NamedAttribute attribute : llvm::to_vector(op->getAttrs()))
    if (isClaimOnMemory(attribute.getName()))
      op->removeAttr(attribute.getName());
  for (StringRef name : kPassthroughAttrNames) {
    auto list = op->getAttrOfType<ArrayAttr>(name);
    if (!list)
      continue;
    auto entries = llvm::to_vector(list);
    llvm::erase_if(entries, [](Attribute entry) {
      return isClaimOnMemory(getPassthroughName(entry));
    });
    op->setAttr(name, ArrayAttr::get(op->getContext(), entries));
  }
  // A slot is not a new object, as a result of `malloc` is.
  dropListed(op, "res_attrs", results, [](Type) { return true; },
             {"llvm.noalias"});
  if (settings.mode == ArenaMode::Arg)
    dropListed(op, "arg_attrs", arguments, isArenaType,
               {"llvm.readnone", "llvm.readonly", "llvm.writeonly"});
}

/// Another module's copy has other offsets, and perhaps other arguments.
static void stopSharingCopies(Operation *function) {
  if (mayBeReplaced(function) ||
      getStatedLinkage(function) != LLVM::Linkage::LinkonceODR)
    return;
  for (StringRef name : kLinkageAttrNames)
    if (function->hasAttr(name))
      function->setAttr(name, LLVM::LinkageAttr::get(function->getContext(),
                                                     LLVM::Linkage::Internal));
  function->removeAttr("comdat");
}

/// The procedures that have a slot or may lose a dealloc, and all their
/// callers.
static SetVector<unsigned> findAffected(const Facts &facts) {
  const Program &program = facts.program;
  SetVector<unsigned> affected;
  for (auto [index, procedure] : llvm::enumerate(facts.procedures))
    if (!procedure.slots.empty())
      affected.insert(index);
  if (affected.empty())
    return affected;
  for (auto [index, procedure] : llvm::enumerate(program.procedures))
    if (procedure.hasFrees || !procedure.indirectCalls.empty())
      affected.insert(index);
  for (size_t next = 0; next < affected.size(); ++next)
    for (unsigned call : program.procedures[affected[next]].incoming)
      affected.insert(program.calls[call].caller);
  return affected;
}

void arena::dropFalseClaims(const Facts &facts, const Settings &settings) {
  auto dropFromCall = [&](Operation *call) {
    dropClaims(call, cast<CallOpInterface>(call).getArgOperands().getTypes(),
               call->getResultTypes(), settings);
  };
  for (unsigned index : findAffected(facts)) {
    const Procedure &procedure = facts.program.procedures[index];
    llvm::for_each(procedure.indirectCalls, dropFromCall);
    for (unsigned call : procedure.incoming)
      dropFromCall(facts.program.calls[call].op);
    if (auto function = dyn_cast<FunctionOpInterface>(procedure.op)) {
      dropClaims(function, function.getArgumentTypes(),
                 function.getResultTypes(), settings);
      stopSharingCopies(function);
    }
  }
}
