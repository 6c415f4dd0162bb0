//===- Program.cpp - An inventory of what is being planned ----------------===//
//
// One walk lists the procedures, sites and frees, and notes every symbol that
// is named. Calls are resolved afterwards. A function that anything but a
// direct call names has callers that we cannot see.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Program.h"
#include "Analysis/Program/Aliasing.h"
#include "Analysis/Program/Passthrough.h"
#include "Support/Linkage.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

/// Whether `op` is a coroutine or part of one, at any stage of its lowering.
static bool isCoroutineOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "llvm.call_intrinsic")
    name = op->getAttrOfType<StringAttr>("intrin");
  return name == "async.func" || name.starts_with("async.coro.") ||
         name.starts_with("llvm.coro.") ||
         name.starts_with("llvm.intr.coro.") ||
         (name.starts_with("async.runtime.") && name.ends_with("resume"));
}

/// Building an op's attribute dictionary is slow, and these dialects make up
/// most programs. They hide no allocator, and only `library_call` names a
/// function.
static bool isInCoreDialect(Operation *op) {
  return llvm::is_contained<StringRef>(
      {"memref", "arith", "scf", "cf", "affine", "linalg", "vector"},
      op->getName().getDialectNamespace());
}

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
  /// A call whose callee is yet to be looked up.
  struct DirectCall {
    func::CallOp op;
    unsigned caller;
    Operation *symbolTable;
    StringAttr name;
  };

  LogicalResult visitRegion(Region &region, unsigned procedure, unsigned depth);
  void visitOp(Operation *op, unsigned procedure);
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
  /// Functions like `setjmp`, and what each call of any dialect names.
  DenseSet<StringAttr> returningTwice;
  SmallVector<std::pair<unsigned, StringAttr>, 0> calledNames;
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
  if (procedure.isKernel)
    for (Value buffer :
         cast<gpu::GPUFuncOp>(procedure.op).getWorkgroupAttributions())
      addSite(buffer, index, Site::WorkgroupAttribution);
  auto function = dyn_cast<func::FuncOp>(procedure.op);
  if (!settings.ioInArena || !procedure.isEntry || procedure.isReplaceable ||
      !function)
    return;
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
  auto function = dyn_cast<func::FuncOp>(op);
  if (function) {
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
    procedure.isEntry = op == program.root || !function || hasUnseenCallers(op);
    procedure.isReplaceable = mayBeReplaced(op);
    procedure.isResumable =
        isCoroutineOp(op) || hasPassthrough(op, "presplitcoroutine");
    auto gpuFunction = dyn_cast<gpu::GPUFuncOp>(op);
    procedure.isKernel = gpuFunction && gpuFunction.isKernel();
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
    if (op.hasTrait<OpTrait::IsIsolatedFromAbove>()) {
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

void ProgramCollector::visitOp(Operation *op, unsigned procedure) {
  noteReferences(op->getRawDictionaryAttrs());
  if (isa<memref::DeallocOp, memref::ReallocOp>(op)) {
    program.frees.push_back({op, 0});
    program.procedures[procedure].hasFrees = true;
  }
  if (isa<memref::AllocOp, memref::ReallocOp, bufferization::CloneOp>(op))
    return addSite(op->getResult(0), procedure, Site::Heap);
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
  if (auto call = dyn_cast<CallOpInterface>(op))
    if (auto name =
            dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee()))
      calledNames.emplace_back(procedure, name.getLeafReference());
  if (auto call = dyn_cast<func::CallOp>(op)) {
    noteReferences(op->getAttr("arg_attrs"));
    noteReferences(op->getAttr("res_attrs"));
    directCalls.push_back({call, procedure,
                           SymbolTable::getNearestSymbolTable(call),
                           call.getCalleeAttr().getAttr()});
    return;
  }
  if (auto constant = dyn_cast<func::ConstantOp>(op)) {
    namedByConstants.insert(constant.getValueAttr().getAttr());
    return;
  }
  if (auto dealloc = dyn_cast<bufferization::DeallocOp>(op)) {
    program.conditionalDeallocs.push_back(op);
    program.procedures[procedure].hasFrees = true;
    for (unsigned index : llvm::seq<unsigned>(dealloc.getMemrefs().size()))
      program.frees.push_back({op, index});
    return;
  }

  bool isIndirectCall = isa<func::CallIndirectOp>(op);
  if (llvm::any_of(op->getOperands().drop_front(isIndirectCall).getTypes(),
                   llvm::IsaPred<FunctionType>))
    functionValuesEscape = true;
  if (isIndirectCall)
    return program.procedures[procedure].indirectCalls.push_back(op);
  if (isa<func::ReturnOp>(op))
    return program.procedures[procedure].returns.push_back(op);
  if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return;

  noteReferences(op->isRegistered() ? op->getAttrDictionary()
                                    : op->getPropertiesAsAttribute());
  noteNameAsText(op, "callee");
  isForGPU = isForGPU || suggestsGPU(op);
  program.procedures[procedure].isResumable |= isCoroutineOp(op);
  for (Value result : op->getResults()) {
    if (isBuffer(result) && hasEffect<MemoryEffects::Allocate>(op, result)) {
      addSite(result, procedure, Site::Heap);
      program.sites.back().skip = Skip{SkipReason::OtherAllocator};
    }
  }
}

void ProgramCollector::resolveCall(const DirectCall &call,
                                   SymbolTableCollection &tables) {
  // Another thread may be rewriting whatever is outside the root.
  auto callee =
      call.symbolTable && program.root->isAncestor(call.symbolTable)
          ? tables.lookupSymbolIn<func::FuncOp>(call.symbolTable, call.name)
          : nullptr;
  if (callee && callee.getArgAttrsAttr())
    program.annotatedCallees[call.op] = callee;
  bool hasBody = callee && !callee.isExternal();
  if (!hasBody || mayBeReplaced(callee))
    functionValuesEscape |=
        llvm::any_of(call.op->getOperandTypes(), llvm::IsaPred<FunctionType>);
  if (!hasBody) {
    namedByOthers.insert(call.name);
    return;
  }
  unsigned index = program.procedureIndices.at(&callee.getBody());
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
  for (auto [caller, name] : calledNames)
    program.procedures[caller].isResumable |=
        returningTwice.contains(name) ||
        name.getValue().starts_with("llvm.coro.");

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
  return isa<func::CallOp>(op) ? findIndex(callees, op) : std::nullopt;
}

const Procedure *Program::findOwnerOfParameter(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return nullptr;
  std::optional<unsigned> index =
      findIndex(procedureIndices, argument.getParentRegion());
  return index ? &procedures[*index] : nullptr;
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
  if (!isa<func::CallOp>(call))
    return {};
  unsigned number = argument.getOperandNumber();
  if (Operation *callee = annotatedCallees.lookup(call))
    if (Attribute stated = getListedAttr(callee, "arg_attrs", number, name))
      return stated;
  return getListedAttr(call, "arg_attrs", number, name);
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
