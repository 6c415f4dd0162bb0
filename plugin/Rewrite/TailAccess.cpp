//===- TailAccess.cpp - How a procedure reaches its tails -----------------===//
//
// Every size and offset is computed in the prologue. A root sizes its arena
// with them, and a callee gets its tail as an argument, which its caller has
// sized by the same formula.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/TailAccess.h"
#include "Rewrite/Checks.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

static void addSizeFunction(const ArenaLayout &arena, const Procedure &owner) {
  OpBuilder builder(owner.op);
  Location loc = owner.op->getLoc();
  SmallVector<Formula> leaves = listLeaves(arena.sizeWithTail);
  Type index = builder.getIndexType();
  auto function = create<func::FuncOp>(
      builder, loc, arena.sizeFunction,
      builder.getFunctionType(SmallVector<Type>(leaves.size(), index), index));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  FormulaEmitter emitter(builder, loc, owner.sizes->getMaxSize());
  for (auto [leaf, argument] :
       llvm::zip_equal(leaves, function.getArguments())) {
    Type type = leaf->isCount() ? index : leaf->parameter.getType();
    emitter.bind(leaf, type == index ? Value(argument)
                                     : create<arith::IndexCastOp>(
                                           builder, loc, type, argument));
  }
  create<func::ReturnOp>(builder, loc, emitter.emit(arena.sizeWithTail));
}

void arena::addSizeFunctions(const Decision &decision) {
  for (const ArenaLayout &arena : decision.layout.arenas)
    if (!arena.sizeFunction.empty())
      addSizeFunction(arena,
                      decision.facts.program.procedures[arena.roots.front()]);
}

TailAccess::TailAccess(unsigned index, const Decision &decision,
                       FrameAccess &frames, Slicer &slicer)
    : index(index), decision(decision),
      procedure(decision.facts.program.procedures[index]),
      facts(decision.facts.procedures[index]), frames(frames), slicer(slicer),
      emitter(slicer.getPrologue(), procedure.op->getLoc(),
              procedure.sizes->getMaxSize()) {}

void TailAccess::addTails(const DenseMap<Value, SmallVector<Value>> &extents) {
  for (const TailLayout &tail : decision.layout.procedures[index].tails) {
    for (Formula leaf : listLeaves(tail.size))
      if (auto port = extents.find(leaf->parameter); port != extents.end())
        emitter.bind(leaf, port->second[cast<MemRefType>(port->first.getType())
                                            .getDynamicDimIndex(leaf->number)]);

    Value bytes;
    if (const ArenaLayout *arena = frames.findOwnArena(tail.pool)) {
      Value needed = emitter.emit(arena->sizeWithTail);
      assertNoOverflow(needed, procedure.op->getLoc(), slicer);
      Value whole = frames.createArenaWithTail(tail.pool, needed);
      Value size = emitter.emit(tail.size);
      OpBuilder prologue = slicer.getPrologue();
      bytes = slicer.sliceBytes(prologue, procedure.op->getLoc(),
                                {whole, arena->tailOffset}, size);
    } else {
      bytes = appendArgument(
          procedure,
          getBytesType(procedure.op->getContext(),
                       decision.layout.pools[tail.pool].memorySpace));
    }
    for (auto [number, entry] : llvm::enumerate(tail.entries)) {
      if (entry.tenant.kind == Tenant::Slot)
        slots[entry.tenant.index] = {bytes, &entry, number};
      else
        calls[entry.tenant.index].push_back({bytes, &entry, number});
    }
  }
}

Value TailAccess::slice(OpBuilder &builder, Location loc, InTail place,
                        unsigned scope) {
  Value offset = emitter.emit(place.entry->offset);
  Value size = emitter.emit(place.entry->size);
  for (uint64_t stride = 1; scope != 0; scope = facts.scopes[scope].parent) {
    if (facts.scopes[scope].copies == 1)
      continue;
    Value skipped = builder.createOrFold<arith::MulIOp>(
        loc, frames.getInstance(scope), slicer.getIndex(stride));
    offset = create<arith::AddIOp>(
        builder, loc, offset,
        create<arith::MulIOp>(builder, loc, skipped, size));
    stride *= facts.scopes[scope].copies;
  }
  Value bytes = slicer.sliceBytes(builder, loc, {place.tail}, size, offset);
  SmallVector<int64_t> tenant = {int64_t(place.number)};
  for (Segment segment : place.entry->lifetime.getSegments())
    tenant.append({segment.begin, segment.end});
  bytes.getDefiningOp()->setAttr(kTailSlotAttrName,
                                 builder.getDenseI64ArrayAttr(tenant));
  return bytes;
}

Value TailAccess::getSlot(OpBuilder &builder, Location loc, unsigned slot) {
  return slice(builder, loc, slots.at(slot), facts.slots[slot].scope);
}

SmallVector<Value> TailAccess::getTailsOfCall(OpBuilder &builder,
                                              unsigned call) {
  return llvm::map_to_vector(calls.lookup(call), [&](InTail place) {
    return slice(builder, facts.calls[call].op->getLoc(), place,
                 facts.calls[call].scope);
  });
}
