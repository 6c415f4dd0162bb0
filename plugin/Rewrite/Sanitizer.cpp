//===- Sanitizer.cpp - Calls to AddressSanitizer --------------------------===//
//
// A frame is forbidden as a whole, with the frames in it, by the procedure at
// which control enters. Each slot is then allowed for just its lifetime.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Sanitizer.h"
#include "Interfaces/Shapes.h"
#include "Planning/SanitizerRuntime.h"
#include "Rewrite/Poison.h"
#include "Rewrite/SlotEvents.h"
#include "Support/Compat.h"
#include "Support/Passthrough.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

static void requestChecks(Operation *function) {
  constexpr StringLiteral kRequest = "sanitize_address";
  if (hasPassthrough(function, kRequest))
    return;
  Builder builder(function);
  SmallVector<Attribute> entries = {builder.getStringAttr(kRequest)};
  if (auto old = function->getAttrOfType<ArrayAttr>("passthrough"))
    llvm::append_range(entries, old);
  function->setAttr("passthrough", builder.getArrayAttr(entries));
}

void arena::enableSanitizer(const Program &program) {
  SetVector<Operation *> tables;
  for (const Procedure &procedure : program.procedures) {
    if (runsOnGPU(procedure.op))
      continue;
    if (isa<FunctionOpInterface>(procedure.op))
      requestChecks(procedure.op);
    if (procedure.numSites != 0 || !procedure.outgoing.empty() ||
        !procedure.incoming.empty())
      tables.insert(SymbolTable::getNearestSymbolTable(procedure.op));
  }
  for (Operation *table : tables) {
    OpBuilder builder(table->getRegion(0));
    for (StringRef name : kSanitizerFunctions)
      if (!SymbolTable::lookupSymbolIn(table, name))
        create<func::FuncOp>(builder, table->getLoc(), name,
                             getSanitizerFunctionType(name, builder))
            .setPrivate();
  }
}

namespace {
struct Marker {
  void mark(OpBuilder &builder, Location loc, StringRef function,
            unsigned scope, Place place, Value bytes);
  void markFrame(OpBuilder builder, StringRef function);
  Value getBytes(OpBuilder &builder, const SlotEvent &event);
  void markSlot(const SlotEvent &event);

  unsigned index;
  const Facts &facts;
  const Layout &layout;
  const Settings &settings;
  FrameAccess &frames;
  Slicer &slicer;
};
} // namespace

void Marker::mark(OpBuilder &builder, Location loc, StringRef function,
                  unsigned scope, Place place, Value bytes) {
  auto [base, offset] = frames.getAddress(scope, place);
  uint64_t unit = layout.pools[place.pool].unit;
  Value start =
      create<memref::ExtractAlignedPointerAsIndexOp>(builder, loc, base);
  if (!cast<MemRefType>(base.getType()).getLayout().isIdentity()) {
    Value shift = create<memref::ExtractStridedMetadataOp>(builder, loc, base)
                      .getOffset();
    shift = create<arith::MulIOp>(builder, loc, shift, slicer.getIndex(unit));
    start = create<arith::AddIOp>(builder, loc, start, shift);
  }
  start = builder.createOrFold<arith::AddIOp>(loc, start,
                                              slicer.getIndex(offset * unit));
  create<func::CallOp>(builder, loc, function, TypeRange(),
                       ValueRange{start, bytes});
}

void Marker::markFrame(OpBuilder builder, StringRef function) {
  for (const FramePart &part : layout.getFrame(index).parts)
    if (!layout.pools[part.pool].memorySpace)
      mark(builder, facts.program.procedures[index].op->getLoc(), function, 0,
           {part.pool, 0}, slicer.getIndex(part.footprint.size));
}

/// The size of this run's buffer where that is known, or else of its slot.
Value Marker::getBytes(OpBuilder &builder, const SlotEvent &event) {
  Value whole =
      slicer.getIndex(facts.procedures[index].slots[event.slot].footprint.size);
  if (!event.allocation)
    return whole;
  MemRefType type = getStorageType(event.allocation->getResult(0));
  if (type.hasStaticShape() || !type.getLayout().isIdentity() ||
      getSlotNeeds(event.allocation).padding != 0)
    return whole;
  uint64_t factor = facts.program.procedures[index]
                        .sizes->getElement(type.getElementType())
                        .value_or(Footprint{1})
                        .size;
  for (int64_t extent : type.getShape())
    factor *= ShapedType::isDynamic(extent) ? 1 : extent;
  Location loc = event.allocation->getLoc();
  Value bytes = slicer.getIndex(factor);
  for (Value size : getDynamicSizes(builder, event.allocation))
    bytes = create<arith::MulIOp>(builder, loc, bytes, size);
  // If a bound is wrong, the overrun has to be reported.
  return create<arith::MinUIOp>(builder, loc, bytes, whole);
}

void Marker::markSlot(const SlotEvent &event) {
  const SlotRequest &slot = facts.procedures[index].slots[event.slot];
  Place place = layout.procedures[index].slots[event.slot];
  OpBuilder builder(event.before);
  Location loc = event.before->getLoc();
  Value whole = slicer.getIndex(slot.footprint.size);
  const Occupant &first = facts.procedures[index].occupants[slot.occupants[0]];
  bool isPort =
      first.isSite() && facts.program.sites[first.index].kind == Site::Port;
  if (settings.poison && !isPort && event.kind != SlotEvent::Resume) {
    mark(builder, loc, kAllowFunction, slot.scope, place, whole);
    emitFill(
        builder, loc,
        slicer.sliceRange(builder, loc, frames.getAddress(slot.scope, place),
                          slot.footprint.size / layout.pools[place.pool].unit),
        slicer);
  }
  Value allowed =
      event.kind == SlotEvent::End ? nullptr : getBytes(builder, event);
  if (allowed != whole)
    mark(builder, loc, kForbidFunction, slot.scope, place, whole);
  if (allowed)
    mark(builder, loc, kAllowFunction, slot.scope, place, allowed);
}

void arena::sanitizeProcedure(unsigned index, const Decision &decision,
                              const Settings &settings, FrameAccess &frames,
                              Slicer &slicer) {
  const Procedure &procedure = decision.facts.program.procedures[index];
  const Hosting &hosting = decision.facts.hierarchy.hosting[index];
  if (runsOnGPU(procedure.op))
    return;
  std::vector<SlotEvent> events = findSlotEvents(decision.facts, index);
  Marker marker{index,    decision.facts, decision.layout,
                settings, frames,         slicer};
  bool ownsFrame = hosting.frame == FrameKind::Root || procedure.isEntry;
  if (ownsFrame)
    marker.markFrame(slicer.getPrologue(), kForbidFunction);
  for (const SlotEvent &event : events)
    marker.markSlot(event);
  // A global frame stays forbidden, unless a caller has a use for its bytes.
  if (ownsFrame && (settings.mode != ArenaMode::Global || settings.ioInArena ||
                    hosting.isRecursive))
    for (OpBuilder &exit : getExits(*procedure.body))
      marker.markFrame(exit, kAllowFunction);
}
