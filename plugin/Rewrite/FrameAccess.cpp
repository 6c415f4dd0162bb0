//===- FrameAccess.cpp - How a procedure reaches its frames ---------------===//
//
// A frame whose address is constant is reached through its arena. Any other
// comes in as an argument. The frame of a scope is found from the loop counters
// of the running instance.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/FrameAccess.h"
#include "Planning/SanitizerRuntime.h"
#include "Rewrite/Checks.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

FrameAccess::FrameAccess(unsigned index, const Decision &decision,
                         const Settings &settings, const Storage &storage,
                         Slicer &slicer)
    : layout(decision.layout), settings(settings), storage(storage),
      slicer(slicer), index(index),
      procedure(decision.facts.program.procedures[index]),
      facts(decision.facts.procedures[index]),
      hosting(decision.facts.hierarchy.hosting[index]) {}

Type FrameAccess::getFrameType(const FramePart &part) const {
  const Pool &pool = layout.pools[part.pool];
  if (findOwnArena(part.pool) && layout.findTail(index, part.pool))
    return getBytesType(procedure.op->getContext(), pool.memorySpace);
  if (procedure.isEntry && hosting.frame == FrameKind::Root)
    return MemRefType::get({int64_t(part.footprint.size / pool.unit)},
                           pool.elementType, AffineMap(), pool.memorySpace);
  return slicer.getRangeType(part.footprint.size / pool.unit, pool.elementType,
                             pool.memorySpace);
}

void FrameAccess::addArenaArguments() {
  if (settings.mode != ArenaMode::AddArg || !procedure.isEntry ||
      hosting.frame == FrameKind::None)
    return;

  for (const FramePart &part : layout.getFrame(index).parts) {
    frames[{0, part.pool}] = {
        addArenaArgument(procedure, argumentPools.size(), getFrameType(part))};
    argumentPools.push_back(part.pool);
  }
  // The signature that callers see should not depend on the function's needs.
  auto function = cast<FunctionOpInterface>(procedure.op);
  if (procedure.incoming.empty() && (function.getNumArguments() == 0 ||
                                     !function.getArgAttr(0, kStorageAttrName)))
    addArenaArgument(procedure, 0,
                     MemRefType::get({0}, Builder(procedure.op).getI8Type()));
}

SmallVector<Worker, 0> FrameAccess::addWorkers() {
  SmallVector<Worker, 0> added;
  for (auto [number, scope] : llvm::enumerate(facts.scopes)) {
    if (!scope.hasWorkers || layout.getFrame(index, number).parts.empty())
      continue;
    OpBuilder builder(scope.op->getRegion(0));
    Operation *placeholder = create<UnrealizedConversionCastOp>(
        builder, scope.op->getLoc(), TypeRange(builder.getIndexType()),
        ValueRange());
    instances[number] = placeholder->getResult(0);
    added.push_back({placeholder, unsigned(scope.copies)});
  }
  return added;
}

/// All of `arena`, at an address that LLVM cannot trace. The sanitizer does not
/// check an access that is known to be inside a global or an `alloca`.
static Value hideOrigin(Value arena, Slicer &slicer) {
  OpBuilder prologue = slicer.getPrologue();
  Value zero = slicer.getIndex(0);
  // No byte of an empty region is poisoned, so the answer is zero.
  Value shift = create<func::CallOp>(prologue, arena.getLoc(), kQueryFunction,
                                     zero.getType(), ValueRange{zero, zero})
                    .getResult(0);
  return slicer.sliceRange(prologue, arena.getLoc(), {arena},
                           cast<MemRefType>(arena.getType()).getDimSize(0),
                           shift);
}

Address FrameAccess::createBodyFrame(unsigned poolIndex, Value size) {
  const Pool &pool = layout.pools[poolIndex];
  const FramePart &part = layout.getFrame(index).getPart(poolIndex);
  if (part.address) {
    if (Value arena = storage.materialize(index, poolIndex, slicer, size)) {
      if (settings.mode == ArenaMode::Allocate && !pool.isWorkgroupMemory)
        heapArenas.push_back(arena);
      hasStackArena |=
          settings.mode == ArenaMode::Stack && !pool.isWorkgroupMemory;
      if (settings.sanitize && !pool.memorySpace && !runsOnGPU(procedure.op) &&
          (settings.mode == ArenaMode::Global || hasStackArena))
        arena = hideOrigin(arena, slicer);
      return {arena, *part.address / pool.unit};
    }
  }
  argumentPools.push_back(poolIndex);
  return {appendArgument(procedure, getFrameType(part))};
}

Value FrameAccess::createArenaWithTail(unsigned pool, Value size) {
  if (!frames.contains({0, pool})) {
    Address frame = createBodyFrame(pool, size);
    frames[{0, pool}] = frame;
  }
  Value arena = frames[{0, pool}].base;
  if (settings.mode != ArenaMode::Allocate)
    assertArenaHolds(arena, size,
                     "what " + findOwnArena(pool)->sizeFunction + " returns",
                     slicer);
  return arena;
}

Value FrameAccess::getInstance(unsigned scopeIndex) {
  Value &instance = instances[scopeIndex];
  if (instance)
    return instance;
  const Scope &scope = facts.scopes[scopeIndex];
  OpBuilder builder(scope.op->getRegion(0));
  Location loc = scope.op->getLoc();
  uint64_t stride = 1;
  for (const LoopCounter &counter : scope.counters) {
    auto start = dyn_cast<Value>(counter.first);
    if (!start)
      start = create<arith::ConstantOp>(
          builder, loc, cast<IntegerAttr>(cast<Attribute>(counter.first)));
    Value term =
        builder.createOrFold<arith::SubIOp>(loc, counter.variable, start);
    term = builder.createOrFold<arith::DivUIOp>(loc, term,
                                                slicer.getIndex(counter.step));
    term =
        builder.createOrFold<arith::MulIOp>(loc, term, slicer.getIndex(stride));
    instance = instance
                   ? Value(create<arith::AddIOp>(builder, loc, instance, term))
                   : term;
    stride *= counter.count;
  }
  return instance;
}

/// Picks the copy that belongs to the running instance of the scope.
Address FrameAccess::createScopeFrame(unsigned scopeIndex, unsigned pool) {
  const Scope &scope = facts.scopes[scopeIndex];
  const auto *place = llvm::find_if(layout.procedures[index].scopes[scopeIndex],
                                    [&](Place p) { return p.pool == pool; });
  assert(place != layout.procedures[index].scopes[scopeIndex].end() &&
         "the scope is a tenant of its parent");
  Address first = getAddress(scope.parent, *place);
  if (scope.copies == 1)
    return first;

  Value instance = getInstance(scopeIndex);
  OpBuilder builder(scope.op->getRegion(0));
  if (Operation *last = instance.getDefiningOp();
      last && last->getBlock() == builder.getBlock())
    builder.setInsertionPointAfter(last);
  Location loc = scope.op->getLoc();
  const FramePart &part = layout.getFrame(index, scopeIndex).getPart(pool);
  uint64_t unit = layout.pools[pool].unit;
  Value shift = create<arith::MulIOp>(
      builder, loc, instance, slicer.getIndex(layout.getStride(part) / unit));
  return {slicer.sliceRange(builder, loc, first, part.footprint.size / unit,
                            shift)};
}

Address FrameAccess::getFrame(unsigned scope, unsigned pool) {
  if (auto known = frames.find({scope, pool}); known != frames.end())
    return known->second;
  Address frame =
      scope == 0 ? createBodyFrame(pool) : createScopeFrame(scope, pool);
  frames[{scope, pool}] = frame;
  return frame;
}

Address FrameAccess::getAddress(unsigned scope, Place place) {
  if (place.isPinned && layout.pools[place.pool].symbolTable) {
    Value &arena = globals[place.pool];
    if (!arena)
      arena = storage.materialize(index, place.pool, slicer);
    return {arena, place.offset};
  }
  return getFrame(scope, place.pool) +
         place.offset / layout.pools[place.pool].unit;
}
