//===- ProgramCollector.cpp - Takes the inventory -------------------------===//
//
// One walk lists the procedures, sites and frees, and notes every symbol that
// is named. Calls are resolved afterwards. A function that anything but a
// direct call names has callers that we cannot see.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Program.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Calls.h"
#include "Interfaces/Deallocation.h"
#include "Interfaces/Shapes.h"
#include "Support/Linkage.h"
#include "Support/Passthrough.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

namespace mlir::arena {
class ProgramCollector {
public:
  ProgramCollector(Program &program, const Settings &settings)
      : program(program), settings(settings) {}

  LogicalResult visitProcedures(Operation *op, const TargetSizes *sizes,
                                unsigned depth);
  void resolveSymbols();
  void classifySites();

private:
  /// A call of any dialect, whose callee is yet to be looked up.
  struct DirectCall {
    Operation *op;
    unsigned caller;
    Operation *symbolTable;
    SymbolRefAttr name;
  };

  LogicalResult visitRegion(Region &region, unsigned procedure, unsigned depth);
  void visitOp(Operation *op, unsigned procedure);
  void visitAllocation(Operation *op, unsigned procedure);
  void visitOperands(Operation *op, unsigned procedure);
  void visitUncommonOp(Operation *op, unsigned procedure);
  void noteReferences(Attribute attributes);
  void noteNameAsText(Operation *op, StringRef attribute);
  void resolveCall(const DirectCall &call, SymbolTableCollection &tables);
  void addSite(Value value, unsigned procedure, Site::Kind kind);
  void addArgumentSites(unsigned index);

  Program &program;
  const Settings &settings;
  SmallVector<DirectCall, 0> directCalls;
  /// Symbols are compared by name alone, which errs on the safe side.
  DenseSet<StringAttr> namedByConstants;
  DenseSet<StringAttr> namedByOthers;
  /// Functions like `setjmp`.
  DenseSet<StringAttr> returningTwice;
  bool functionValuesEscape = false;
  bool isForGPU = false;
  Dialect *lastCoreDialect = nullptr;
};
} // namespace mlir::arena

void ProgramCollector::addSite(Value value, unsigned procedure,
                               Site::Kind kind) {
  ++program.procedures[procedure].numSites;
  program.sites.push_back({value, procedure, kind});
}

void ProgramCollector::addArgumentSites(unsigned index) {
  const Procedure &procedure = program.procedures[index];
  if (procedure.isKernel && !settings.writesOffsets())
    for (Value buffer : getWorkgroupAttributions(procedure.op))
      addSite(buffer, index, Site::WorkgroupAttribution);
  if (!settings.ioInArena || !procedure.isEntry || procedure.isReplaceable ||
      !isFunction(procedure.op))
    return;
  auto function = cast<FunctionOpInterface>(procedure.op);
  for (BlockArgument argument : function.getArguments()) {
    unsigned number = argument.getArgNumber();
    bool isArena = (settings.mode == ArenaMode::Arg && number == 0) ||
                   function.getArgAttr(number, kStorageAttrName);
    if (isBuffer(argument) && !isArena)
      addSite(argument, index, Site::Port);
  }
}

LogicalResult ProgramCollector::visitProcedures(Operation *op,
                                                const TargetSizes *sizes,
                                                unsigned depth) {
  if (!sizes || isa<ModuleOp, DataLayoutOpInterface>(op))
    sizes = program.targetSizes.emplace_back(std::make_unique<TargetSizes>(op))
                .get();
  if (isFunction(op)) {
    auto function = cast<FunctionOpInterface>(op);
    noteReferences(function.getArgAttrsAttr());
    noteReferences(function.getResAttrsAttr());
    noteReferences(op->getRawDictionaryAttrs());
  } else {
    noteReferences(op->getAttrDictionary());
  }
  if (isa<FunctionOpInterface>(op) && hasPassthrough(op, "returns_twice"))
    returningTwice.insert(SymbolTable::getSymbolName(op));
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    unsigned index = program.procedures.size();
    Procedure &procedure =
        program.procedures.emplace_back(Procedure{op, &region, sizes});
    procedure.isEntry =
        op == program.root || !isFunction(op) || hasUnseenCallers(op);
    procedure.isReplaceable = mayBeReplaced(op);
    procedure.isResumable =
        isCoroutineOp(op) || hasPassthrough(op, "presplitcoroutine");
    procedure.isKernel = isKernelFunction(op);
    program.procedureIndices[&region] = index;
    addArgumentSites(index);
    if (failed(visitRegion(region, index, depth)))
      return failure();
  }
  return success();
}

LogicalResult ProgramCollector::visitRegion(Region &region, unsigned procedure,
                                            unsigned depth) {
  if (depth > kMaxNesting)
    return emitError(region.getLoc())
           << "regions are nested more than " << kMaxNesting
           << " deep, which is the limit for arena planning";
  for (Operation &op : region.getOps()) {
    visitOp(&op, procedure);
    if (op.getNumRegions() == 0)
      continue;
    // An offset needs no value from above, so then isolation is no obstacle.
    if (op.hasTrait<OpTrait::IsIsolatedFromAbove>() &&
        !(settings.writesOffsets() && getRegionExecution(&op))) {
      if (failed(visitProcedures(&op, program.procedures[procedure].sizes,
                                 depth + 1)))
        return failure();
      continue;
    }
    for (Region &nested : op.getRegions())
      if (failed(visitRegion(nested, procedure, depth + 1)))
        return failure();
  }
  return success();
}

void ProgramCollector::noteReferences(Attribute attributes) {
  auto dictionary = dyn_cast_if_present<DictionaryAttr>(attributes);
  if (!attributes || (dictionary && dictionary.empty()))
    return;
  attributes.walk([&](SymbolRefAttr symbol) {
    namedByOthers.insert(symbol.getLeafReference());
  });
}

void ProgramCollector::noteNameAsText(Operation *op, StringRef attribute) {
  if (auto name = op->getAttrOfType<StringAttr>(attribute))
    namedByOthers.insert(name);
}

void ProgramCollector::visitAllocation(Operation *op, unsigned procedure) {
  Value buffer = op->getResult(0);
  addSite(buffer, procedure, Site::Heap);
  // The slice will need each of its sizes.
  if (auto type = dyn_cast<MemRefType>(buffer.getType()))
    for (unsigned dim : llvm::seq<unsigned>(type.getRank()))
      if (type.isDynamicDim(dim) && !getExtent({buffer, dim}))
        program.sites.back().skip = Skip{SkipReason::UnboundedSize};
}

void ProgramCollector::visitOperands(Operation *op, unsigned procedure) {
  unsigned numFreed =
      isPlainFree(op, program.trustedDialects) || isReallocation(op);
  if (isConditionalDealloc(op)) {
    program.conditionalDeallocs.push_back(op);
    numFreed = readConditionalDealloc(op).buffers.size();
  }
  program.procedures[procedure].hasFrees |= numFreed != 0;
  for (unsigned operand : llvm::seq(numFreed))
    program.frees.push_back({op, operand});
  if (numFreed != 0)
    return;
  for (OpOperand &operand : op->getOpOperands())
    if (auto use =
            isBuffer(operand.get()) ? getBufferUse(operand, {}) : std::nullopt;
        use && use->kind == BufferUse::Kind::Held)
      program.heldOperands.push_back(&operand);
}

void ProgramCollector::visitOp(Operation *op, unsigned procedure) {
  noteReferences(op->getRawDictionaryAttrs());
  visitOperands(op, procedure);
  if (isAllocation(op))
    visitAllocation(op, procedure);
  if (op->getNumRegions() != 0) {
    noteNameAsText(op, "library_call");
    isForGPU = isForGPU || suggestsGPU(op);
  }
  if (op->getDialect() && op->getDialect() == lastCoreDialect)
    return;
  if (isInCoreDialect(op))
    lastCoreDialect = op->getDialect();
  else
    visitUncommonOp(op, procedure);
}

void ProgramCollector::visitUncommonOp(Operation *op, unsigned procedure) {
  if (SymbolRefAttr name = getCalledSymbol(op))
    directCalls.push_back(
        {op, procedure, SymbolTable::getNearestSymbolTable(op), name});
  if (isDirectCall(op)) {
    noteReferences(op->getAttr("arg_attrs"));
    noteReferences(op->getAttr("res_attrs"));
    return;
  }
  if (StringAttr name = getAddressedFunction(op)) {
    namedByConstants.insert(name);
    return;
  }

  if (llvm::any_of(op->getOperands().drop_front(isIndirectCall(op)).getTypes(),
                   llvm::IsaPred<FunctionType>))
    functionValuesEscape = true;
  if (isIndirectCall(op))
    return program.procedures[procedure].indirectCalls.push_back(op);
  if (isReturn(op))
    return program.procedures[procedure].returns.push_back(op);
  if (isFunction(op))
    return;

  noteReferences(op->isRegistered() ? op->getAttrDictionary()
                                    : op->getPropertiesAsAttribute());
  noteNameAsText(op, "callee");
  isForGPU = isForGPU || suggestsGPU(op);
  if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return;
  program.procedures[procedure].isResumable |= isCoroutineOp(op);
  for (Value result : op->getResults()) {
    if (!isBuffer(result) || isAllocation(op) ||
        !hasEffect<MemoryEffects::Allocate>(op, result))
      continue;
    // In the default memory space, nothing says which device's memory it is.
    bool hasOwnArena = settings.writesOffsets() ||
                       cast<BaseMemRefType>(result.getType()).getMemorySpace();
    if (hasOwnArena && isTrustedAllocation(op, program.trustedDialects)) {
      visitAllocation(op, procedure);
    } else {
      addSite(result, procedure, Site::Heap);
      program.sites.back().skip = Skip{SkipReason::OtherAllocator};
    }
  }
}

void ProgramCollector::resolveCall(const DirectCall &call,
                                   SymbolTableCollection &tables) {
  StringAttr name = call.name.getLeafReference();
  program.procedures[call.caller].isResumable |=
      returningTwice.contains(name) || isCoroutineIntrinsic(name);
  // Another thread may be rewriting whatever is outside the root.
  auto callee = call.symbolTable && program.root->isAncestor(call.symbolTable)
                    ? tables.lookupSymbolIn<FunctionOpInterface>(
                          call.symbolTable, call.name)
                    : nullptr;
  if (callee && (callee.getArgAttrsAttr() ||
                 callee->getDiscardableAttr(kBorrowsAttrName)))
    program.annotatedCallees[call.op] = callee;
  if (!isDirectCall(call.op))
    return;
  bool hasBody = callee && isFunction(callee) && !callee.isExternal();
  if (!hasBody || mayBeReplaced(callee))
    functionValuesEscape |=
        llvm::any_of(call.op->getOperandTypes(), llvm::IsaPred<FunctionType>);
  if (!hasBody) {
    namedByOthers.insert(name);
    return;
  }
  unsigned index = program.procedureIndices.at(&callee.getFunctionBody());
  program.procedures[index].incoming.push_back(program.calls.size());
  program.procedures[call.caller].outgoing.push_back(program.calls.size());
  program.calls.push_back({call.op, call.caller, index});
  program.callees[call.op] = index;
}

void ProgramCollector::resolveSymbols() {
  SymbolTableCollection tables;
  program.callees.reserve(directCalls.size());
  for (const DirectCall &call : directCalls)
    resolveCall(call, tables);

  if (namedByConstants.empty() && namedByOthers.empty())
    return;
  for (Procedure &procedure : program.procedures) {
    auto function = dyn_cast<FunctionOpInterface>(procedure.op);
    if (!function)
      continue;
    bool isConstant = namedByConstants.contains(function.getNameAttr());
    procedure.addressEscapes = namedByOthers.contains(function.getNameAttr()) ||
                               (isConstant && functionValuesEscape);
    procedure.isAddressTaken = isConstant || procedure.addressEscapes;
    procedure.isEntry |= procedure.isAddressTaken;
  }
}

void ProgramCollector::classifySites() {
  for (Operation *op = program.root; op; op = op->getParentOp())
    isForGPU = isForGPU || suggestsGPU(op);
  for (Site &site : program.sites)
    site.sharing =
        site.kind == Site::WorkgroupAttribution
            ? Sharing::Workgroup
            : getSharing(
                  cast<BaseMemRefType>(site.value.getType()).getMemorySpace(),
                  isForGPU);
}

FailureOr<Program> Program::collect(Operation *root, const Settings &settings) {
  Program program;
  program.root = root;
  program.trustedDialects = settings.trustedDialects;
  ProgramCollector collector(program, settings);
  if (failed(collector.visitProcedures(root, nullptr, 0)))
    return failure();
  collector.resolveSymbols();
  collector.classifySites();
  program.siteIndices.reserve(program.sites.size());
  for (auto [index, site] : llvm::enumerate(program.sites))
    program.siteIndices[site.value.getAsOpaquePointer()] = index;
  return program;
}
