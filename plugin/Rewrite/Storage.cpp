//===- Storage.cpp - Creates the arenas themselves ------------------------===//
//
// An arena is a global, an allocation, an `alloca`, an argument or a workgroup
// attribution. This makes each, and what has to happen to it on exit.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Storage.h"
#include "Interfaces/Aliasing.h"
#include "Rewrite/Checks.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

static MemRefType getArenaType(const ArenaLayout &arena, const Pool &pool) {
  return MemRefType::get({int64_t(arena.footprint.size / pool.unit)},
                         pool.elementType, AffineMap(), pool.memorySpace);
}

/// Null where the element type says it all: the attribute blocks EmitC.
static IntegerAttr getAlignmentAttr(const ArenaLayout &arena, const Pool &pool,
                                    const Procedure &user,
                                    const Settings &settings) {
  std::optional<Footprint> element = user.sizes->getElement(pool.elementType);
  if (settings.isTyped() && element &&
      arena.footprint.alignment <= element->alignment)
    return {};
  return Builder(user.op).getI64IntegerAttr(arena.footprint.alignment);
}

Storage::Storage(const Decision &decision, const Settings &settings)
    : program(decision.facts.program), layout(decision.layout),
      settings(settings) {
  for (const ArenaLayout &arena : llvm::reverse(layout.arenas)) {
    if (layout.pools[arena.pool].symbolTable)
      globals[arena.pool] = createGlobal(arena);
    else
      owned[{arena.roots.front(), arena.pool}] = &arena;
  }
}

Storage::Global Storage::createGlobal(const ArenaLayout &arena) const {
  const Pool &pool = layout.pools[arena.pool];
  OpBuilder builder(pool.symbolTable->getRegion(0));
  // A linker script needs a public symbol to place it, but EmitC would only
  // declare a public one.
  StringAttr visibility =
      settings.isTyped() ? builder.getStringAttr("private") : nullptr;
  auto global = create<memref::GlobalOp>(
      builder, pool.symbolTable->getLoc(), arena.name, visibility,
      getArenaType(arena, pool), builder.getUnitAttr(), /*constant=*/false,
      getAlignmentAttr(arena, pool, program.procedures[arena.roots.front()],
                       settings));
  return {global.getType(), FlatSymbolRefAttr::get(global.getSymNameAttr())};
}

static Value addWorkgroupMemory(gpu::GPUFuncOp kernel, MemRefType type,
                                IntegerAttr alignment, bool typed,
                                OpBuilder &prologue) {
  // The SPIR-V lowering takes allocations, and the others take attributions.
  Attribute space = type.getMemorySpace();
  if ((space && space.getDialect().getNamespace() == "spirv") ||
      (typed && kernel.getNumWorkgroupAttributions() == 0))
    return create<memref::AllocOp>(prologue, kernel.getLoc(), type, alignment);
  Value attribution = kernel.addWorkgroupAttribution(type, kernel.getLoc());
  if (alignment)
    kernel.setWorkgroupAttributionAttr(kernel.getNumWorkgroupAttributions() - 1,
                                       prologue.getStringAttr("llvm.align"),
                                       alignment);
  return attribution;
}

Value Storage::createOwned(const ArenaLayout &arena, Slicer &slicer,
                           Value size) const {
  const Pool &pool = layout.pools[arena.pool];
  const Procedure &owner = program.procedures[arena.roots.front()];
  OpBuilder prologue = slicer.getPrologue();
  Location loc = owner.op->getLoc();
  MemRefType type = getArenaType(arena, pool);
  IntegerAttr alignment = getAlignmentAttr(arena, pool, owner, settings);
  if (pool.isWorkgroupMemory)
    return addWorkgroupMemory(cast<gpu::GPUFuncOp>(owner.op), type, alignment,
                              settings.isTyped(), prologue);
  switch (settings.mode) {
  case ArenaMode::Allocate:
    if (!size)
      return create<memref::AllocOp>(prologue, loc, type, alignment);
    return create<memref::AllocOp>(
        prologue, loc, getBytesType(loc.getContext(), pool.memorySpace), size,
        alignment);
  case ArenaMode::Stack:
    return create<memref::AllocaOp>(prologue, loc, type, alignment);
  case ArenaMode::Arg:
    break;
  case ArenaMode::Global:
  case ArenaMode::AddArg:
    llvm_unreachable("these come from createGlobal and addArenaArgument");
  }
  Value argument = owner.body->getArgument(0);
  owner.op->setAttr(kStorageAttrName, prologue.getUnitAttr());
  if (!size && !cast<MemRefType>(argument.getType()).hasStaticShape())
    assertArenaHolds(argument, slicer.getIndex(arena.footprint.size),
                     Twine(arena.footprint.size) + " bytes", slicer);
  return argument;
}

Value Storage::materialize(unsigned procedure, unsigned pool, Slicer &slicer,
                           Value size) const {
  if (auto global = globals.find(pool); global != globals.end()) {
    OpBuilder prologue = slicer.getPrologue();
    auto arena = create<memref::GetGlobalOp>(
        prologue, program.procedures[procedure].op->getLoc(),
        global->second.type, global->second.symbol);
    arena->setAttr(kStorageAttrName, prologue.getUnitAttr());
    return arena;
  }
  const ArenaLayout *arena = findOwned(procedure, pool);
  return arena ? createOwned(*arena, slicer, size) : Value();
}

DenseMap<Attribute, Attribute> arena::findFreeingSpaces(const Facts &facts) {
  auto getSpace = [](Value buffer) {
    return cast<BaseMemRefType>(buffer.getType()).getMemorySpace();
  };
  DenseMap<Attribute, Attribute> spaces;
  for (Free free : facts.program.frees) {
    Value freed = free.op->getOperand(free.operand);
    if (Attribute space = getSpace(stripViews(freed)))
      spaces.try_emplace(space, getSpace(freed));
  }
  return spaces;
}

SmallVector<OpBuilder, 1> arena::getExits(Region &body) {
  SmallVector<OpBuilder, 1> exits;
  for (Block &block : body)
    if (block.getNumSuccessors() == 0)
      exits.push_back(block.mightHaveTerminator()
                          ? OpBuilder::atBlockTerminator(&block)
                          : OpBuilder::atBlockEnd(&block));
  return exits;
}

void arena::confineStackArena(const Procedure &procedure,
                              const Program &program) {
  bool mayBeCalled = !procedure.incoming.empty() || procedure.isAddressTaken ||
                     procedure.op == program.root;
  if (!mayBeCalled || !isa<func::FuncOp>(procedure.op))
    return;
  OpBuilder entry(*procedure.body);
  if (kHostHasNoInline)
    return procedure.op->setAttr("no_inline", entry.getUnitAttr());
  // A memref.alloca_scope would do the same, but cannot hold a CFG.
  Location loc = procedure.op->getLoc();
  Value top = create<LLVM::StackSaveOp>(
      entry, loc, LLVM::LLVMPointerType::get(entry.getContext()));
  for (OpBuilder &exit : getExits(*procedure.body))
    create<LLVM::StackRestoreOp>(exit, loc, top);
}

void arena::freeOnExit(Value arena,
                       const DenseMap<Attribute, Attribute> &freeingSpaces) {
  auto type = cast<MemRefType>(arena.getType());
  MemRefType::Builder freed(type);
  if (auto space = freeingSpaces.find(type.getMemorySpace());
      space != freeingSpaces.end())
    freed.setMemorySpace(space->second);
  for (OpBuilder &exit : getExits(*arena.getParentRegion())) {
    Value buffer = arena;
    if (MemRefType(freed) != type)
      buffer = create<memref::MemorySpaceCastOp>(exit, arena.getLoc(),
                                                 MemRefType(freed), arena);
    create<memref::DeallocOp>(exit, arena.getLoc(), buffer);
  }
}

Value arena::appendArgument(const Procedure &procedure, Type type) {
  auto function = cast<FunctionOpInterface>(procedure.op);
  (void)function.insertArgument(function.getNumArguments(), type, {},
                                function.getLoc());
  return function.getArguments().back();
}

Value arena::addArenaArgument(const Procedure &entry, unsigned position,
                              Type type) {
  Builder builder(entry.op);
  auto function = cast<FunctionOpInterface>(entry.op);
  (void)function.insertArgument(position, type,
                                builder.getDictionaryAttr(builder.getNamedAttr(
                                    kStorageAttrName, builder.getUnitAttr())),
                                function.getLoc());
  return function.getArgument(position);
}

void arena::eraseArguments(const Procedure &procedure,
                           ArrayRef<Value> arguments) {
  llvm::BitVector erased(procedure.body->getNumArguments());
  for (Value argument : arguments)
    erased.set(cast<BlockArgument>(argument).getArgNumber());
  auto kernel = dyn_cast<gpu::GPUFuncOp>(procedure.op);
  if (!kernel) {
    (void)cast<FunctionOpInterface>(procedure.op).eraseArguments(erased);
    return;
  }

  Builder builder(kernel);
  SmallVector<Attribute> kept;
  for (auto [index, attribution] :
       llvm::enumerate(kernel.getWorkgroupAttributions())) {
    if (erased.test(attribution.getArgNumber()))
      continue;
    DictionaryAttr attributes = kernel.getworkgroupAttributionAttrs(index);
    kept.push_back(attributes ? attributes : builder.getDictionaryAttr({}));
  }
  kernel.front().eraseArguments(erased);
  kernel.setWorkgroupAttribAttrsAttr(builder.getArrayAttr(kept));
  kernel->setAttr(gpu::GPUFuncOp::getNumWorkgroupAttributionsAttrName(),
                  builder.getI64IntegerAttr(kept.size()));
}
