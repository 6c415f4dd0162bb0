//===- Rewrite.cpp - Applies a decision -----------------------------------===//
//
// Callees are rewritten first. Each gets an argument for every slot and frame
// that its callers provide, and the calls in its callers then pass those.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Rewrite.h"
#include "Rewrite/EraseDeadCode.h"
#include "Rewrite/Poison.h"
#include "Rewrite/Storage.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

constexpr uint64_t kPageSize = 64 << 10;
/// Each page takes a view and a constant of its own.
constexpr uint64_t kMinSlotsPerPage = 8;

/// A view needs a constant for its offset. With more slots than a page has
/// bytes, offsets that count from the start of their page are bound to repeat.
static bool usesPages(const Layout &layout, unsigned procedure,
                      const Settings &settings) {
  size_t numSlots = layout.procedures[procedure].slots.size();
  return !settings.typed && numSlots > kPageSize &&
         llvm::all_of(
             layout.getFrame(procedure).parts, [&](const FramePart &part) {
               return part.footprint.size / kPageSize <=
                      numSlots / kMinSlotsPerPage;
             });
}

namespace {
/// What the rewriters of all procedures share.
struct RewriteState {
  const Facts &facts;
  const Layout &layout;
  const Settings &settings;
  IndexSupply &indices;
  /// By owner, or `kGlobalOwner`, and pool.
  DenseMap<std::pair<unsigned, unsigned>, const ArenaLayout *> arenas{0};
  /// By procedure: the pools of the frame arguments that it was given.
  std::vector<SmallVector<unsigned, 1>> framePools = {};
  std::vector<std::vector<Fill>> fills = {};
  DenseMap<Attribute, Attribute> freeingSpaces{0};

  static constexpr unsigned kGlobalOwner = ~0U;
};

class ProcedureRewriter {
public:
  ProcedureRewriter(unsigned index, RewriteState &state)
      : state(state), layout(state.layout), settings(state.settings),
        index(index), procedure(state.facts.program.procedures[index]),
        facts(state.facts.procedures[index]),
        hosting(state.facts.hierarchy.hosting[index]),
        isPaged(usesPages(layout, index, settings)),
        slicer(*procedure.body, state.indices, settings.typed,
               state.facts.usesAddresses) {}

  void run();

private:
  void addSignature();
  Value appendArgument(Type type);
  Type getFrameType(const FramePart &part) const;
  Address getFrame(unsigned scope, unsigned pool);
  Address createBodyFrame(unsigned pool);
  Address createScopeFrame(unsigned scope, unsigned pool);
  Value getPage(Place start);
  Address getAddress(unsigned scope, Place place);
  Address getSlot(unsigned slot);
  Address chooseSlot(OpBuilder &builder, Location loc,
                     const Occupant &occupant);
  void poison(const Fill &fill);
  Value sliceSite(const Occupant &occupant);
  void passFrame(unsigned call, MutableArrayRef<Value> resultSlots);

  RewriteState &state;
  const Layout &layout;
  const Settings &settings;
  unsigned index;
  const Procedure &procedure;
  const ProcedureFacts &facts;
  const Hosting &hosting;
  bool isPaged;
  Slicer slicer;
  /// By scope and pool.
  llvm::SmallDenseMap<std::pair<unsigned, unsigned>, Address> frames;
  /// By pool and offset.
  DenseMap<std::pair<unsigned, uint64_t>, Value> pages;
  /// By slot.
  DenseMap<unsigned, Value> resultSlots;
  SmallVector<Value, 1> heapArenas;
};
} // namespace

//===----------------------------------------------------------------------===//
// Frames
//===----------------------------------------------------------------------===//

Value ProcedureRewriter::appendArgument(Type type) {
  auto function = cast<FunctionOpInterface>(procedure.op);
  (void)function.insertArgument(function.getNumArguments(), type, {},
                                function.getLoc());
  return function.getArguments().back();
}

Type ProcedureRewriter::getFrameType(const FramePart &part) const {
  const Pool &pool = layout.pools[part.pool];
  if (procedure.isEntry && hosting.frame == FrameKind::Root)
    return MemRefType::get({int64_t(part.footprint.size / pool.unit)},
                           pool.elementType, AffineMap(), pool.memorySpace);
  return slicer.getBlockType(part.footprint.size / pool.unit, pool.elementType,
                             pool.memorySpace);
}

void ProcedureRewriter::addSignature() {
  Type byte = IntegerType::get(procedure.op->getContext(), 8);
  for (unsigned slot : facts.resultSlots)
    resultSlots[slot] = appendArgument(slicer.getBlockType(
        facts.slots[slot].footprint.size, byte, facts.slots[slot].memorySpace));
  if (settings.mode != ArenaMode::AddArg || !procedure.isEntry ||
      hosting.frame == FrameKind::None)
    return;

  SmallVectorImpl<unsigned> &pools = state.framePools[index];
  for (const FramePart &part : layout.getFrame(index).parts) {
    frames[{0, part.pool}] = {
        addArenaArgument(procedure, pools.size(), getFrameType(part))};
    pools.push_back(part.pool);
  }
  // The signature that callers see should not depend on the function's needs.
  auto function = cast<FunctionOpInterface>(procedure.op);
  if (procedure.incoming.empty() &&
      (function.getNumArguments() == 0 ||
       !function.getArgAttr(0, kArenaArgumentAttrName)))
    addArenaArgument(procedure, 0, MemRefType::get({0}, byte));
}

Address ProcedureRewriter::createBodyFrame(unsigned poolIndex) {
  const Pool &pool = layout.pools[poolIndex];
  const FramePart &part = *layout.getFrame(index).findPart(poolIndex);
  const ArenaLayout *arena = state.arenas.lookup(
      {pool.symbolTable ? RewriteState::kGlobalOwner : index, poolIndex});
  if (arena && part.address) {
    Value storage = materializeArena(*arena, pool, procedure, settings, slicer);
    if (settings.mode == ArenaMode::Allocate && !pool.isWorkgroupMemory)
      heapArenas.push_back(storage);
    return {storage, *part.address / pool.unit};
  }
  state.framePools[index].push_back(poolIndex);
  return {appendArgument(getFrameType(part))};
}

/// Picks the copy that belongs to the running instance of the scope.
Address ProcedureRewriter::createScopeFrame(unsigned scopeIndex,
                                            unsigned pool) {
  const Scope &scope = facts.scopes[scopeIndex];
  const auto *place = llvm::find_if(layout.procedures[index].scopes[scopeIndex],
                                    [&](Place p) { return p.pool == pool; });
  Address first = getAddress(scope.parent, *place);
  if (scope.copies == 1)
    return first;

  OpBuilder builder(scope.op->getRegion(0));
  Location loc = scope.op->getLoc();
  const FramePart &part = *layout.getFrame(index, scopeIndex).findPart(pool);
  uint64_t unit = layout.pools[pool].unit;
  uint64_t stride = layout.getStride(part) / unit;
  Value shift;
  for (const LoopCounter &counter : scope.counters) {
    auto start = dyn_cast<Value>(counter.first);
    if (!start)
      start = create<arith::ConstantOp>(
          builder, loc, cast<IntegerAttr>(cast<Attribute>(counter.first)));
    Value term =
        builder.createOrFold<arith::SubIOp>(loc, counter.variable, start);
    term = builder.createOrFold<arith::DivUIOp>(loc, term,
                                                slicer.getIndex(counter.step));
    term = create<arith::MulIOp>(builder, loc, term, slicer.getIndex(stride));
    shift =
        shift ? Value(create<arith::AddIOp>(builder, loc, shift, term)) : term;
    stride *= counter.count;
  }
  return {slicer.sliceBlock(builder, loc, first, part.footprint.size / unit,
                            shift)};
}

Address ProcedureRewriter::getFrame(unsigned scope, unsigned pool) {
  if (auto known = frames.find({scope, pool}); known != frames.end())
    return known->second;
  Address frame =
      scope == 0 ? createBodyFrame(pool) : createScopeFrame(scope, pool);
  frames[{scope, pool}] = frame;
  return frame;
}

/// The view runs to the end of the frame, since a slot may cross pages.
Value ProcedureRewriter::getPage(Place start) {
  Value &page = pages[{start.pool, start.offset}];
  if (!page) {
    OpBuilder prologue = slicer.getPrologue();
    uint64_t end = layout.getFrame(index).findPart(start.pool)->footprint.size;
    page = slicer.sliceBlock(prologue, procedure.op->getLoc(),
                             getFrame(0, start.pool) + start.offset,
                             end - start.offset);
  }
  return page;
}

Address ProcedureRewriter::getAddress(unsigned scope, Place place) {
  if (isPaged && scope == 0 && place.offset >= kPageSize)
    return {getPage({place.pool, llvm::alignDown(place.offset, kPageSize)}),
            place.offset % kPageSize};
  return getFrame(scope, place.pool) +
         place.offset / layout.pools[place.pool].unit;
}

//===----------------------------------------------------------------------===//
// Slots
//===----------------------------------------------------------------------===//

Address ProcedureRewriter::getSlot(unsigned slot) {
  if (facts.slots[slot].results)
    return {resultSlots.at(slot)};
  return getAddress(facts.slots[slot].scope,
                    layout.procedures[index].slots[slot]);
}

/// Takes the first of the occupant's slots that no holder points into.
Address ProcedureRewriter::chooseSlot(OpBuilder &builder, Location loc,
                                      const Occupant &occupant) {
  if (occupant.holders.empty())
    return getSlot(occupant.firstSlot);
  auto getPointer = [&](Value buffer) -> Value {
    return create<memref::ExtractAlignedPointerAsIndexOp>(builder, loc, buffer);
  };
  SmallVector<Value> held = llvm::map_to_vector(occupant.holders, getPointer);
  // Later slots serve fewer occupants, so the last is the smallest.
  unsigned slot = occupant.firstSlot + occupant.holders.size();
  uint64_t size = facts.slots[slot].footprint.size;
  Value chosen = slicer.sliceBlock(builder, loc, getSlot(slot), size);
  while (slot-- != occupant.firstSlot) {
    Value block = slicer.sliceBlock(builder, loc, getSlot(slot), size);
    Value start = getPointer(block), isTaken;
    Value length = slicer.getIndex(facts.slots[slot].footprint.size);
    for (Value pointer : held) {
      Value isInside = create<arith::CmpIOp>(
          builder, loc, arith::CmpIPredicate::ult,
          create<arith::SubIOp>(builder, loc, pointer, start), length);
      isTaken =
          isTaken ? Value(create<arith::OrIOp>(builder, loc, isTaken, isInside))
                  : isInside;
    }
    chosen = create<arith::SelectOp>(builder, loc, isTaken, chosen, block);
  }
  if (settings.poison && occupant.isSite())
    emitFill(builder, loc, chosen, slicer);
  return {chosen};
}

void ProcedureRewriter::poison(const Fill &fill) {
  const SlotRequest &slot = state.facts.procedures[fill.owner].slots[fill.slot];
  Place place = layout.procedures[fill.owner].slots[fill.slot];
  Address address =
      fill.owner == index ? getSlot(fill.slot) : getAddress(0, place);
  uint64_t unit = slot.results ? 1 : layout.pools[place.pool].unit;
  OpBuilder builder(fill.before);
  Location loc = fill.before->getLoc();
  emitFill(builder, loc,
           slicer.sliceBlock(builder, loc, address, slot.footprint.size / unit),
           slicer);
}

/// The sizes that the allocation `op` is given for its dynamic dimensions.
static SmallVector<Value> getDynamicSizes(OpBuilder &builder, Operation *op) {
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return alloc.getDynamicSizes();
  if (isa<memref::ReallocOp>(op))
    return op->getOperands().drop_front();
  SmallVector<Value> sizes;
  auto type = cast<MemRefType>(op->getResult(0).getType());
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(builder.createOrFold<memref::DimOp>(
          op->getLoc(), op->getOperand(0), dim));
  return sizes;
}

/// Copies as much of the one-dimensional `from` as fits in `to`.
static void copyPrefix(OpBuilder &builder, Location loc, Value from, Value to) {
  if (cast<MemRefType>(from.getType()).getDimSize(0) == 0 ||
      cast<MemRefType>(to.getType()).getDimSize(0) == 0)
    return;
  Value length = builder.createOrFold<arith::MinUIOp>(
      loc, builder.createOrFold<memref::DimOp>(loc, from, 0),
      builder.createOrFold<memref::DimOp>(loc, to, 0));
  OpFoldResult size = getAsOpFoldResult(length);
  OpFoldResult zero = builder.getIndexAttr(0), one = builder.getIndexAttr(1);
  auto getPrefix = [&](Value buffer) -> Value {
    return create<memref::SubViewOp>(builder, loc, buffer, ArrayRef(zero),
                                     ArrayRef(size), ArrayRef(one));
  };
  create<memref::CopyOp>(builder, loc, getPrefix(from), getPrefix(to));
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

Value ProcedureRewriter::sliceSite(const Occupant &occupant) {
  const Site &site = state.facts.program.sites[occupant.index];
  Operation *op = site.value.getDefiningOp();
  OpBuilder builder = op ? OpBuilder(op) : slicer.getPrologue();
  Location loc = site.value.getLoc();
  MemRefType type = getStorageType(site.value);
  Address address = chooseSlot(builder, loc, occupant);
  uint64_t count =
      site.footprint.size / procedure.sizes->getElement(type.getElementType())
                                .value_or(Footprint{1})
                                .size;
  SmallVector<Value> sizes;
  if (op)
    sizes = getDynamicSizes(builder, op);
  Value buffer = slicer.sliceBuffer(builder, loc, address, type, sizes, count);
  if (isa_and_present<memref::AllocOp>(op) &&
      !buffer.getDefiningOp<memref::ViewOp>())
    forwardSizes(builder, site.value, sizes);
  if (isa_and_present<memref::ReallocOp>(op))
    copyPrefix(builder, loc, op->getOperand(0), buffer);
  else if (isa_and_present<bufferization::CloneOp>(op))
    create<memref::CopyOp>(builder, loc, op->getOperand(0), buffer);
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
  if (!resultSlots.empty())
    insertCallOperands(call.op, call.op->getNumOperands(), resultSlots);
  OpBuilder builder(call.op);
  ArrayRef<Place> places = layout.procedures[index].calls[callIndex];
  SmallVector<Value> blocks;
  for (unsigned pool : state.framePools[call.callee]) {
    // A merged callee has no place of its own: it works in this very frame.
    const auto *place =
        llvm::find_if(places, [&](Place p) { return p.pool == pool; });
    Address address =
        getAddress(call.scope, place == places.end() ? Place{pool, 0} : *place);
    uint64_t size = layout.getFrame(call.callee).findPart(pool)->footprint.size;
    blocks.push_back(slicer.sliceBlock(builder, call.op->getLoc(), address,
                                       size / layout.pools[pool].unit));
  }
  bool comesFirst = state.facts.program.procedures[call.callee].isEntry;
  if (!blocks.empty())
    insertCallOperands(call.op, comesFirst ? 0 : call.op->getNumOperands(),
                       blocks);
}

void ProcedureRewriter::run() {
  if (!isPaged)
    slicer.reserveIndices(facts.slots.size());
  addSignature();
  if (settings.poison)
    for (const Fill &fill : state.fills[index])
      poison(fill);

  // Sites stay until all slices are built, since some are holders. That also
  // keeps the slices together in memory, and not in the holes of erased ops.
  SmallVector<std::pair<Value, Value>> slices;
  slices.reserve(facts.occupants.size());
  std::vector<SmallVector<Value, 0>> slotArguments(facts.calls.size());
  for (const Occupant &occupant : facts.occupants) {
    if (occupant.isSite()) {
      slices.emplace_back(state.facts.program.sites[occupant.index].value,
                          sliceSite(occupant));
      continue;
    }
    const CallFacts &call = facts.calls[occupant.call];
    const ProcedureFacts &callee = state.facts.procedures[call.callee];
    OpBuilder builder(call.op);
    Address address = chooseSlot(builder, call.op->getLoc(), occupant);
    slotArguments[occupant.call].resize(callee.resultSlots.size());
    size_t position = llvm::lower_bound(callee.resultSlots, occupant.index) -
                      callee.resultSlots.begin();
    slotArguments[occupant.call][position] =
        slicer.sliceBlock(builder, call.op->getLoc(), address,
                          callee.slots[occupant.index].footprint.size);
  }
  for (auto [call, slots] : llvm::enumerate(slotArguments))
    passFrame(call, slots);
  for (Value arena : heapArenas)
    freeOnExit(arena, state.freeingSpaces);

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

static void checkStatedBound(const StatedBound &bound) {
  Operation *op = bound.value.getDefiningOp();
  OpBuilder builder =
      op ? OpBuilder(op) : OpBuilder(*Value(bound.value).getParentRegion());
  Location loc = bound.value.getLoc();
  auto type = dyn_cast<MemRefType>(bound.value.getType());
  SmallVector<Value> sizes =
      op ? getDynamicSizes(builder, op) : SmallVector<Value>();
  for (auto [dim, max] : llvm::enumerate(bound.maxShape)) {
    if (type && !type.isDynamicDim(dim))
      continue;
    Value size = bound.value;
    if (op)
      size = sizes[type.getDynamicDimIndex(dim)];
    else if (type)
      size = create<memref::DimOp>(builder, loc, bound.value, int64_t(dim));
    assertAtMost(
        builder, loc, size,
        create<arith::ConstantOp>(builder, loc, builder.getIndexAttr(max)),
        "dimension " + Twine(dim) + " is over its " + kMaxShapeAttrName +
            " of " + Twine(max));
  }
}

/// An offset counts once in each procedure that has a slot there.
static size_t countOffsets(const Layout &layout, const Settings &settings) {
  size_t count = 0;
  for (auto [index, procedure] : llvm::enumerate(layout.procedures)) {
    if (settings.typed || usesPages(layout, index, settings))
      continue;
    llvm::SmallDenseSet<uint64_t, 32> offsets;
    for (Place place : procedure.slots)
      offsets.insert(place.offset);
    count += offsets.size();
  }
  return count;
}

void arena::rewrite(const Decision &decision, const Settings &settings) {
  const Facts &facts = decision.facts;
  IndexSupply indices(facts.program.root->getContext(),
                      countOffsets(decision.layout, settings));
  RewriteState state{facts, decision.layout, settings, indices};
  for (const ArenaLayout &arena : decision.layout.arenas)
    state.arenas[{decision.layout.pools[arena.pool].symbolTable
                      ? RewriteState::kGlobalOwner
                      : arena.roots.front(),
                  arena.pool}] = &arena;
  state.framePools.resize(facts.procedures.size());
  if (settings.poison)
    state.fills = findFills(facts);
  if (llvm::any_of(decision.layout.pools,
                   [](const Pool &pool) { return pool.memorySpace; }))
    state.freeingSpaces = findFreeingSpaces(facts);

  llvm::for_each(facts.boundsToCheck, checkStatedBound);
  createGlobals(decision.layout, facts, settings);
  for (unsigned procedure : facts.hierarchy.bottomUp)
    if (facts.procedures[procedure].duration != 0)
      ProcedureRewriter(procedure, state).run();
  eraseDeadCode(facts);
}
