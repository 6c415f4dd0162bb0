//===- StorageChecks.cpp - Whether an arena can be stored -----------------===//
//
// The rewrite cannot fail, so whatever could stop it is tested here.
//
//===----------------------------------------------------------------------===//

#include "Planning/StorageChecks.h"
#include "Interfaces/Aliasing.h"
#include "Planning/SanitizerRuntime.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::arena;

/// A use of `arena` other than passing it on as another entry's arena, or null.
static Operation *findOtherUse(Value arena, const Program &program) {
  SetVector<Value> aliases;
  aliases.insert(arena);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      std::optional<unsigned> callee = program.findCallee(user);
      if (user->getName().getStringRef() == "memref.cast")
        aliases.insert(user->getResult(0));
      else if (callee && use.getOperandNumber() == 0 &&
               program.procedures[*callee].isEntry)
        aliases.insert(program.procedures[*callee].body->getArgument(0));
      else
        return user;
    }
  }
  return nullptr;
}

static LogicalResult checkArgument(const ArenaLayout &arena, const Pool &pool,
                                   const Program &program) {
  const Procedure &owner = program.procedures[arena.roots.front()];
  auto needed =
      MemRefType::get({int64_t(arena.footprint.size)}, pool.elementType,
                      AffineMap(), pool.memorySpace);
  auto fail = [&](Location loc) {
    return emitError(loc) << "arena-mode=arg needs a first argument of "
                          << arena.footprint.size << " bytes, such as "
                          << needed << ", but ";
  };
  if (owner.body->getNumArguments() == 0)
    return fail(owner.op->getLoc()) << "the function has no arguments";
  Value argument = owner.body->getArgument(0);
  auto type = dyn_cast<MemRefType>(argument.getType());
  if (!isArenaType(argument.getType()) ||
      type.getMemorySpace() != pool.memorySpace)
    return fail(owner.op->getLoc()) << "it has type " << argument.getType();
  if (type.hasStaticShape() &&
      uint64_t(type.getDimSize(0)) < arena.footprint.size)
    return fail(owner.op->getLoc()) << "it has only " << type.getDimSize(0);
  if (Operation *user = findOtherUse(argument, program)) {
    InFlightDiagnostic error = fail(owner.op->getLoc())
                               << "the function already uses it";
    error.attachNote(user->getLoc()) << "used here";
    return error;
  }
  return success();
}

/// An argument that is updated in place has to survive between calls, which it
/// cannot where another entry function uses the same bytes.
static LogicalResult checkStateIsKept(const Facts &facts,
                                      const Layout &layout) {
  if (llvm::all_of(layout.arenas, [](const ArenaLayout &arena) {
        return arena.roots.size() == 1;
      }))
    return success();
  for (const Site &site : facts.program.sites) {
    if (site.kind != Site::Port)
      continue;
    unsigned number = cast<BlockArgument>(site.value).getArgNumber();
    auto owner =
        cast<FunctionOpInterface>(facts.program.procedures[site.procedure].op);
    if (owner.getArgAttr(number, kStateAttrName) ||
        (facts.procedures[site.procedure].parameters[number].isWritten &&
         !owner.getArgAttr(number, kResultArgumentAttrName)))
      return emitError(site.value.getLoc())
             << "io-in-arena cannot keep argument " << number
             << " between calls, because other entry functions share the "
                "arena; mark it "
             << kResultArgumentAttrName
             << " if it is only an output, or use arena-mode=add-arg";
  }
  return success();
}

/// A function of the sanitizer may be declared already, but only as we would.
static LogicalResult checkSanitizerSymbols(Operation *root) {
  auto check = [](SymbolOpInterface symbol) {
    if (!symbol->hasAttr(SymbolTable::getSymbolAttrName()) ||
        !llvm::is_contained(kSanitizerFunctions, symbol.getName()))
      return WalkResult::advance();
    Type type = getSanitizerFunctionType(symbol.getName(), Builder(symbol));
    auto function = dyn_cast<func::FuncOp>(*symbol);
    if (function && function.getFunctionType() == type)
      return WalkResult::advance();
    emitError(symbol.getLoc()) << "sanitize needs '" << symbol.getName()
                               << "' to be a func.func of type " << type;
    return WalkResult::interrupt();
  };
  return failure(root->walk(check).wasInterrupted());
}

/// A program may well lack a memory space, but a name may also be mistyped.
static void warnOfUnknownNames(const Program &program,
                               const Settings &settings) {
  if (settings.reserved.empty())
    return;
  DenseSet<Attribute> spaces;
  for (const Site &site : program.sites)
    spaces.insert(cast<BaseMemRefType>(site.value.getType()).getMemorySpace());
  llvm::StringSet<> names = {"", getMemorySpaceName({})};
  for (Attribute space : spaces)
    names.insert(getMemorySpaceName(space));
  for (const NamedSize &tier : settings.tiers)
    names.insert(tier.name);
  for (const NamedRange &range : settings.reserved)
    if (names.insert(range.name).second)
      emitWarning(program.root->getLoc())
          << "reserve names '" << range.name
          << "', which is no tier, and the memory space of no allocation";
}

LogicalResult arena::checkStorage(const Facts &facts, const Settings &settings,
                                  const Layout &layout) {
  warnOfUnknownNames(facts.program, settings);
  bool isValid = succeeded(checkStateIsKept(facts, layout));
  if (settings.sanitize)
    isValid &= succeeded(checkSanitizerSymbols(facts.program.root));
  for (const ArenaLayout &arena : layout.arenas) {
    const Pool &pool = layout.pools[arena.pool];
    Operation *owner = facts.program.procedures[arena.roots.front()].op;
    if (pool.isWorkgroupMemory)
      continue;
    if (settings.mode == ArenaMode::Arg) {
      isValid &= succeeded(checkArgument(arena, pool, facts.program));
    } else if (settings.mode == ArenaMode::Global &&
               (!pool.symbolTable ||
                !facts.program.root->isAncestor(pool.symbolTable))) {
      return emitError(owner->getLoc())
             << "arena-mode=global found no symbol table for the arena";
    } else if (settings.mode == ArenaMode::Stack &&
               !owner->hasTrait<OpTrait::AutomaticAllocationScope>() &&
               !owner
                    ->getParentWithTrait<OpTrait::AutomaticAllocationScope>()) {
      return emitError(owner->getLoc())
             << "arena-mode=stack needs a function, or another op that can "
                "hold a memref.alloca";
    }
  }
  return success(isValid);
}
