//===- Rewrite.cpp - Applies a decision -----------------------------------===//
//
// Callees are rewritten first. Each gets an argument for every slot and frame
// that its callers provide, and the calls in its callers then pass those.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Rewrite.h"
#include "Interfaces/Shapes.h"
#include "Rewrite/Checks.h"
#include "Rewrite/Claims.h"
#include "Rewrite/EraseDeadCode.h"
#include "Rewrite/FrameAccess.h"
#include "Rewrite/Offsets.h"
#include "Rewrite/Poison.h"
#include "Rewrite/Sanitizer.h"
#include "Rewrite/Storage.h"
#include "Rewrite/TailAccess.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::arena;

namespace {
/// What the rewriters of all procedures share.
struct RewriteState {
  const Decision &decision;
  const Settings &settings;
  Storage storage;
  Slicer &slicer;
  /// By procedure: the pools of the frame arguments that it was given.
  std::vector<SmallVector<unsigned, 1>> framePools = {};
  std::vector<std::vector<Fill>> fills = {};
  DenseMap<Attribute, Attribute> freeingSpaces{0};
  std::vector<Worker> workers = {};
};

class ProcedureRewriter {
public:
  ProcedureRewriter(unsigned index, RewriteState &state)
      : state(state), program(state.decision.facts.program),
        allFacts(state.decision.facts.procedures),
        layout(state.decision.layout), settings(state.settings), index(index),
        procedure(program.procedures[index]), facts(allFacts[index]),
        slicer(state.slicer),
        frames(index, state.decision, settings, state.storage, slicer),
        tails(index, state.decision, frames, slicer) {}

  void run();

private:
  void addResultSlots();
  void addPortExtents();
  Address getSlot(OpBuilder &builder, Location loc, unsigned slot);
  Value sliceSlot(OpBuilder &builder, Location loc, Address address,
                  const SlotRequest &slot, uint64_t length);
  Address chooseSlot(OpBuilder &builder, Location loc,
                     const Occupant &occupant);
  void poison(const Fill &fill);
  bool isSoleTenant(const Occupant &occupant) const;
  Value sliceSite(const Occupant &occupant);
  void passFrame(unsigned call, MutableArrayRef<Value> resultSlots);

  RewriteState &state;
  const Program &program;
  ArrayRef<ProcedureFacts> allFacts;
  const Layout &layout;
  const Settings &settings;
  unsigned index;
  const Procedure &procedure;
  const ProcedureFacts &facts;
  Slicer &slicer;
  FrameAccess frames;
  TailAccess tails;
  /// By slot.
  DenseMap<unsigned, Value> resultSlots;
  /// By port: the arguments that give its dynamic extents.
  DenseMap<Value, SmallVector<Value>> portExtents;
};
} // namespace

//===----------------------------------------------------------------------===//
// Slots
//===----------------------------------------------------------------------===//

void ProcedureRewriter::addResultSlots() {
  for (unsigned slotIndex : facts.resultSlots) {
    const SlotRequest &slot = facts.slots[slotIndex];
    resultSlots[slotIndex] = appendArgument(
        procedure,
        slot.tailBytes
            ? getBytesType(procedure.op->getContext(), slot.memorySpace)
            : slicer.getRangeType(slot.footprint.size,
                                  Builder(procedure.op).getI8Type(),
                                  slot.memorySpace));
  }
}

void ProcedureRewriter::addPortExtents() {
  for (const Occupant &occupant : facts.occupants) {
    if (!occupant.isSite() || program.sites[occupant.index].kind != Site::Port)
      continue;
    auto port = cast<BlockArgument>(program.sites[occupant.index].value);
    auto function = cast<FunctionOpInterface>(procedure.op);
    for (int64_t left = cast<MemRefType>(port.getType()).getNumDynamicDims();
         left != 0; --left) {
      unsigned position = port.getArgNumber();
      (void)function.insertArgument(position, IndexType::get(port.getContext()),
                                    {}, port.getLoc());
      portExtents[port].push_back(function.getArgument(position));
    }
  }
}

/// The first `length` elements at `address`. That of a slot in a tail is
/// already a memref of just its bytes.
Value ProcedureRewriter::sliceSlot(OpBuilder &builder, Location loc,
                                   Address address, const SlotRequest &slot,
                                   uint64_t length) {
  return slot.tailBytes ? address.base
                        : slicer.sliceRange(builder, loc, address, length);
}

Address ProcedureRewriter::getSlot(OpBuilder &builder, Location loc,
                                   unsigned slot) {
  if (facts.slots[slot].results)
    return {resultSlots.at(slot)};
  if (facts.slots[slot].tailBytes)
    return {tails.getSlot(builder, loc, slot)};
  return frames.getAddress(facts.slots[slot].scope,
                           layout.procedures[index].slots[slot]);
}

/// Takes the first of the occupant's slots that no holder points into.
Address ProcedureRewriter::chooseSlot(OpBuilder &builder, Location loc,
                                      const Occupant &occupant) {
  if (occupant.holders.empty())
    return getSlot(builder, loc, occupant.firstSlot);
  auto getPointer = [&](Value buffer) -> Value {
    return create<memref::ExtractAlignedPointerAsIndexOp>(builder, loc, buffer);
  };
  SmallVector<Value> held = llvm::map_to_vector(occupant.holders, getPointer);
  // Later slots serve fewer occupants, so the last is the smallest.
  unsigned slot = occupant.firstSlot + occupant.holders.size();
  uint64_t size = facts.slots[slot].footprint.size;
  Value chosen = sliceSlot(builder, loc, getSlot(builder, loc, slot),
                           facts.slots[slot], size);
  while (slot-- != occupant.firstSlot) {
    Value range = sliceSlot(builder, loc, getSlot(builder, loc, slot),
                            facts.slots[slot], size);
    Value start = getPointer(range), isTaken;
    Value length =
        facts.slots[slot].tailBytes
            ? create<memref::DimOp>(builder, loc, range, slicer.getIndex(0))
            : slicer.getIndex(facts.slots[slot].footprint.size);
    for (Value pointer : held) {
      Value isInside = create<arith::CmpIOp>(
          builder, loc, arith::CmpIPredicate::ult,
          create<arith::SubIOp>(builder, loc, pointer, start), length);
      isTaken =
          isTaken ? Value(create<arith::OrIOp>(builder, loc, isTaken, isInside))
                  : isInside;
    }
    chosen = create<arith::SelectOp>(builder, loc, isTaken, chosen, range);
  }
  if (settings.poison && occupant.isSite())
    emitFill(builder, loc, chosen, slicer);
  return {chosen};
}

void ProcedureRewriter::poison(const Fill &fill) {
  const SlotRequest &slot = allFacts[fill.owner].slots[fill.slot];
  Place place = layout.procedures[fill.owner].slots[fill.slot];
  OpBuilder builder(fill.before);
  Location loc = fill.before->getLoc();
  Address address = fill.owner == index ? getSlot(builder, loc, fill.slot)
                                        : frames.getAddress(0, place);
  uint64_t unit = slot.results ? 1 : layout.pools[place.pool].unit;
  address.offset += fill.bytes.begin / unit;
  emitFill(builder, loc,
           sliceSlot(builder, loc, address, slot,
                     (fill.bytes.end - fill.bytes.begin) / unit),
           slicer);
}

/// The size of an allocation can be an affine symbol, also behind casts. So can
/// that of a view, but not that of any other slice.
static void forwardSizes(OpBuilder &builder, Value buffer, ValueRange sizes) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<Operation *> users(buffer.getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isa<memref::CastOp>(user))
      llvm::append_range(users, user->getUsers());
    auto dim = dyn_cast<memref::DimOp>(user);
    std::optional<int64_t> index = dim ? dim.getConstantIndex() : std::nullopt;
    if (!index || *index < 0 || *index >= type.getRank())
      continue;
    dim.replaceAllUsesWith(
        type.isDynamicDim(*index)
            ? sizes[type.getDynamicDimIndex(*index)]
            : Value(create<arith::ConstantIndexOp>(builder, dim.getLoc(),
                                                   type.getDimSize(*index))));
  }
}

/// A dialect may allow its attribute only on an allocation.
static bool isAllowedOn(Operation *op, NamedAttribute attribute) {
  Dialect *dialect = attribute.getNameDialect();
  if (!dialect)
    return true;
  ScopedDiagnosticHandler silence(
      op->getContext(), [thread = llvm::get_threadid()](Diagnostic &) {
        return success(llvm::get_threadid() == thread);
      });
  return succeeded(dialect->verifyOperationAttribute(op, attribute));
}

static void copyOwnAttributes(Operation *allocation, Operation *slice) {
  for (NamedAttribute attribute : allocation->getDiscardableAttrs()) {
    auto isInherentIn = [&](Operation *op) {
      return llvm::is_contained(op->getName().getAttributeNames(),
                                attribute.getName());
    };
    if (!isInherentIn(allocation) && !isInherentIn(slice) &&
        isAllowedOn(slice, attribute))
      slice->setDiscardableAttr(attribute.getName(), attribute.getValue());
  }
}

/// Whether the occupant has a part of its frame all to itself.
bool ProcedureRewriter::isSoleTenant(const Occupant &occupant) const {
  const SlotRequest &slot = facts.slots[occupant.firstSlot];
  unsigned pool = layout.procedures[index].slots[occupant.firstSlot].pool;
  return !slot.results && slot.occupants.size() == 1 &&
         layout.getFrame(index, slot.scope).getPart(pool).tenants.size() == 1;
}

Value ProcedureRewriter::sliceSite(const Occupant &occupant) {
  const Site &site = program.sites[occupant.index];
  assert(!site.skip && "a skipped site has no slot");
  Operation *op = site.value.getDefiningOp();
  OpBuilder builder = op ? OpBuilder(op) : slicer.getPrologue();
  Location loc = site.value.getLoc();
  MemRefType type = getStorageType(site.value);
  Address address = chooseSlot(builder, loc, occupant);
  uint64_t count =
      site.footprint.size / procedure.sizes->getElement(type.getElementType())
                                .value_or(Footprint{1})
                                .size;
  SmallVector<Value> sizes =
      op ? getDynamicSizes(builder, op) : portExtents.lookup(site.value);
  // Such a buffer is the arena, so planning a planned program changes nothing.
  bool isArena = address.offset == 0 && address.base.getType() == type &&
                 type.hasStaticShape() && isSoleTenant(occupant) &&
                 (!op || op->getDiscardableAttrs().empty());
  Value buffer =
      isArena ? address.base
              : slicer.sliceBuffer(builder, loc, address, type, sizes, count);
  if (isArena)
    buffer.setLoc(loc);
  auto view = buffer.getDefiningOp<memref::ViewOp>();
  if (view && !sizes.empty() && !site.tailBytes)
    view->setAttr(kSlotBytesAttrName,
                  builder.getI64IntegerAttr(site.footprint.size));
  if (isa_and_present<memref::AllocOp>(op) && !view)
    forwardSizes(builder, site.value, sizes);
  if (op) {
    copyOwnAttributes(op, buffer.getDefiningOp());
    buffer = materializeSlot(op, builder, buffer);
  }
  if (type != site.value.getType())
    buffer = create<memref::CastOp>(builder, loc, site.value.getType(), buffer);
  return buffer;
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

static void insertCallOperands(Operation *call, unsigned position,
                               ValueRange operands) {
  call->insertOperands(position, operands);
  if (auto old = call->getAttrOfType<ArrayAttr>("arg_attrs")) {
    auto attributes = llvm::to_vector(old);
    attributes.insert(attributes.begin() +
                          std::min<size_t>(position, old.size()),
                      operands.size(), DictionaryAttr::get(call->getContext()));
    call->setAttr("arg_attrs", ArrayAttr::get(call->getContext(), attributes));
  }
}

void ProcedureRewriter::passFrame(unsigned callIndex,
                                  MutableArrayRef<Value> resultSlots) {
  const CallFacts &call = facts.calls[callIndex];
  assert(resultSlots.size() == allFacts[call.callee].resultSlots.size() &&
         llvm::all_of(resultSlots, [](Value slot) { return bool(slot); }) &&
         "a call provides each slot that its callee borrows");
  if (!resultSlots.empty())
    insertCallOperands(call.op, call.op->getNumOperands(), resultSlots);
  OpBuilder builder(call.op);
  if (SmallVector<Value> passed = tails.getTailsOfCall(builder, callIndex);
      !passed.empty())
    insertCallOperands(call.op, call.op->getNumOperands(), passed);
  if (state.framePools[call.callee].empty())
    return;
  ArrayRef<Place> places = layout.procedures[index].calls[callIndex];
  SmallVector<Value> ranges;
  for (unsigned pool : state.framePools[call.callee]) {
    // A merged callee has no place of its own: it works in this very frame.
    const auto *place =
        llvm::find_if(places, [&](Place p) { return p.pool == pool; });
    Address address = frames.getAddress(
        call.scope, place == places.end() ? Place{pool, 0} : *place);
    uint64_t size = layout.getFrame(call.callee).getPart(pool).footprint.size;
    ranges.push_back(slicer.sliceRange(builder, call.op->getLoc(), address,
                                       size / layout.pools[pool].unit));
  }
  bool comesFirst = program.procedures[call.callee].isEntry;
  insertCallOperands(call.op, comesFirst ? 0 : call.op->getNumOperands(),
                     ranges);
}

void ProcedureRewriter::run() {
  addResultSlots();
  frames.addArenaArguments();
  addPortExtents();
  llvm::append_range(state.workers, frames.addWorkers());
  tails.addTails(portExtents);
  if (settings.sanitize)
    sanitizeProcedure(index, state.decision, settings, frames, slicer);
  if (settings.poison)
    for (const Fill &fill : state.fills[index])
      poison(fill);

  // Sites stay until all slices are built, since some are holders. That also
  // keeps the slices together in memory, and not in the holes of erased ops.
  SmallVector<std::pair<Value, Value>> slices;
  slices.reserve(facts.occupants.size());
  SmallVector<SmallVector<Value, 0>> slotArguments(facts.calls.size());
  for (const Occupant &occupant : facts.occupants) {
    if (occupant.isSite()) {
      slices.emplace_back(program.sites[occupant.index].value,
                          sliceSite(occupant));
      continue;
    }
    const CallFacts &call = facts.calls[occupant.call];
    const ProcedureFacts &callee = allFacts[call.callee];
    OpBuilder builder(call.op);
    Address address = chooseSlot(builder, call.op->getLoc(), occupant);
    slotArguments[occupant.call].resize(callee.resultSlots.size());
    size_t position = llvm::lower_bound(callee.resultSlots, occupant.index) -
                      callee.resultSlots.begin();
    slotArguments[occupant.call][position] = sliceSlot(
        builder, call.op->getLoc(), address, callee.slots[occupant.index],
        callee.slots[occupant.index].footprint.size);
  }
  for (auto [call, slots] : llvm::enumerate(slotArguments))
    passFrame(call, slots);
  for (Value arena : frames.getHeapArenas())
    freeOnExit(arena, state.freeingSpaces);
  if (frames.usesStack())
    confineStackArena(procedure, program);
  llvm::append_range(state.framePools[index], frames.getArgumentPools());

  SmallVector<Value> arguments;
  for (auto [site, slice] : slices) {
    replaceBuffer(site, slice);
    if (Operation *op = site.getDefiningOp())
      op->erase();
    else
      arguments.push_back(site);
  }
  if (!arguments.empty())
    eraseArguments(procedure, arguments);
}

/// Returns the loops that are yet to be limited.
static std::vector<Worker> rewriteProcedures(const Decision &decision,
                                             const Settings &settings) {
  const Facts &facts = decision.facts;
  Slicer slicer(facts.program.root->getContext(), settings.isTyped(),
                facts.usesAddresses || settings.sanitize);
  RewriteState state{decision, settings, Storage(decision, settings), slicer};
  state.framePools.resize(facts.procedures.size());
  if (settings.poison)
    state.fills = findFills(decision, settings);
  if (llvm::any_of(decision.layout.pools,
                   [](const Pool &pool) { return pool.memorySpace; }))
    state.freeingSpaces = findFreeingSpaces(facts);

  for (unsigned procedure : facts.hierarchy.bottomUp) {
    if (facts.procedures[procedure].duration == 0)
      continue;
    slicer.enter(*facts.program.procedures[procedure].body);
    ProcedureRewriter(procedure, state).run();
  }
  return std::move(state.workers);
}

void arena::addRewriteDialects(DialectRegistry &registry) {
  registry.insert<func::FuncDialect>();
  if (!kHostHasNoInline)
    registry.insert<LLVM::LLVMDialect>();
}

void arena::rewrite(const Decision &decision, const Settings &settings) {
  assert(decision.overruns.empty() && "a plan over its limits is not applied");
  dropFalseClaims(decision.facts, settings);
  if (settings.writesOffsets())
    return writeOffsets(decision);
  if (settings.sanitize)
    enableSanitizer(decision.facts.program);
  addSizeFunctions(decision);
  llvm::for_each(decision.facts.boundsToCheck, assertStatedBound);
  std::vector<Worker> workers = rewriteProcedures(decision, settings);
  eraseDeadCode(decision.facts);
  // This replaces loops, so it waits until the facts are needed no more.
  for (auto [placeholder, count] : workers) {
    Value worker = limitWorkers(placeholder->getParentOp(), count);
    placeholder->getResult(0).replaceAllUsesWith(worker);
    placeholder->erase();
  }
}
