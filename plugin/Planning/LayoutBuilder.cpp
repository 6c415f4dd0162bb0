//===- LayoutBuilder.cpp - Gives every slot its offset --------------------===//
//
// Callees are laid out before their callers, and inner scopes before outer
// ones, so that a nested frame has its size by the time that it becomes a
// tenant. Each frame is split by pool, and each part is one problem for the
// packer. With tiers, the busiest slots of a frame go to the fastest tier that
// has room.
//
//===----------------------------------------------------------------------===//

#include "Planning/LayoutBuilder.h"
#include "Planning/Arenas.h"
#include "Planning/PartPacker.h"
#include "Planning/Tiers.h"
#include "Support/Peak.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "arena-plan"

using namespace mlir;
using namespace mlir::arena;

namespace {
class LayoutBuilder {
public:
  LayoutBuilder(const Facts &facts, const Settings &settings, Strategy strategy)
      : facts(facts), settings(settings), strategy(strategy),
        hosting(facts.hierarchy.hosting),
        packer(facts, settings, strategy.effortFactor), stack(facts, settings),
        pins(facts, settings, layout),
        byteType(IntegerType::get(facts.program.root->getContext(), 8)) {}

  FailureOr<Layout> run();

private:
  void createFrames(unsigned index);
  unsigned getPool(Pool pool);
  Pool getPoolOf(const SlotRequest &slot, unsigned index);
  SmallVector<unsigned> getTierPools(unsigned procedure);
  FramePart &getPart(unsigned frame, unsigned pool);
  void addSlots(unsigned procedure);
  void inheritPins(unsigned procedure, const CallFacts &call);
  void addCalls(unsigned procedure);
  void addScope(unsigned procedure, unsigned index);
  LogicalResult packPart(FramePart &part, unsigned procedure, unsigned scope);
  TierRoom getRoom(const FramePart &part, unsigned procedure, unsigned scope);
  LogicalResult packFrame(unsigned procedure, unsigned scope);
  void recordPlaces(const FramePart &part);
  void boundAcrossFrames(FramePart &part, bool isNested);
  LogicalResult checkAllSlotsArePlaced() const;
  void resolveAddresses();

  const Facts &facts;
  const Settings &settings;
  Strategy strategy;
  ArrayRef<Hosting> hosting;
  PartPacker packer;
  RootStack stack;
  Layout layout;
  Pins pins;
  Type byteType;
  /// By procedure: how often it runs, if each entry function does once.
  std::vector<uint64_t> frequencies;
  /// By frame.
  std::vector<std::vector<TierCandidate>> candidates;
  std::vector<unsigned> packingOrder;
};
} // namespace

static packing::Lifetime toLifetime(ArrayRef<Segment> segments, Time shift) {
  packing::Lifetime lifetime;
  for (Segment segment : segments)
    lifetime.push_back({segment.begin + shift, segment.end + shift});
  return lifetime;
}

/// Callers come first, since they set up the procedures merged into them.
void LayoutBuilder::createFrames(unsigned index) {
  const ProcedureFacts &procedure = facts.procedures[index];
  ProcedureLayout &own = layout.procedures[index];
  while (own.frames.size() < procedure.scopes.size()) {
    own.frames.push_back(layout.frames.size());
    layout.frames.emplace_back();
  }
  frequencies[index] = std::max<uint64_t>(frequencies[index], 1);
  own.slots.resize(procedure.slots.size());
  own.calls.resize(procedure.calls.size());
  own.scopes.resize(procedure.scopes.size());
  for (const CallFacts &call : procedure.calls) {
    frequencies[call.callee] = llvm::SaturatingMultiplyAdd(
        frequencies[index], call.frequency, frequencies[call.callee]);
    if (hosting[call.callee].frame != FrameKind::Merged)
      continue;
    ProcedureLayout &callee = layout.procedures[call.callee];
    assert(callee.frames.empty() && "a merged procedure has one call");
    callee.frames = {own.frames[call.scope]};
    callee.shift = own.shift + call.toCallerTime({}).begin;
  }
}

unsigned LayoutBuilder::getPool(Pool pool) {
  auto found = llvm::find(layout.pools, pool);
  if (found != layout.pools.end())
    return found - layout.pools.begin();
  layout.pools.push_back(pool);
  return layout.pools.size() - 1;
}

Pool LayoutBuilder::getPoolOf(const SlotRequest &slot, unsigned index) {
  const Procedure &procedure = facts.program.procedures[index];
  Pool pool;
  pool.memorySpace = slot.memorySpace;
  pool.isWorkgroupMemory = slot.isWorkgroupMemory;
  if (settings.isTyped()) {
    pool.elementType = slot.elementType;
    pool.unit = procedure.sizes->getElement(slot.elementType)
                    .value_or(Footprint{1})
                    .size;
  } else {
    pool.elementType = byteType;
  }
  if (settings.mode != ArenaMode::Global || slot.isWorkgroupMemory)
    return pool;
  pool.symbolTable = SymbolTable::getNearestSymbolTable(procedure.op);
  Operation *root = facts.program.root;
  if (settings.writesOffsets() &&
      (!pool.symbolTable || !root->isAncestor(pool.symbolTable)))
    pool.symbolTable = root;
  return pool;
}

/// They are made together, since parts are filled in the order of their pools.
SmallVector<unsigned> LayoutBuilder::getTierPools(unsigned procedure) {
  SmallVector<unsigned> pools;
  Pool pool = getPoolOf({}, procedure);
  for (unsigned tier : llvm::seq<unsigned>(settings.tiers.size())) {
    pool.tier = tier;
    pools.push_back(getPool(pool));
  }
  return pools;
}

FramePart &LayoutBuilder::getPart(unsigned frame, unsigned pool) {
  SmallVectorImpl<FramePart> &parts = layout.frames[frame].parts;
  auto *part = llvm::partition_point(
      parts, [&](const FramePart &part) { return part.pool < pool; });
  if (part == parts.end() || part->pool != pool)
    part = parts.insert(part, FramePart{pool});
  return *part;
}

static void addTenant(FramePart &part, Tenant tenant, packing::Buffer buffer) {
  assert(!buffer.lifetime.empty() && "every tenant is live at some point");
  part.tenants.push_back(tenant);
  part.buffers.push_back(std::move(buffer));
}

void LayoutBuilder::addSlots(unsigned procedure) {
  const ProcedureLayout &own = layout.procedures[procedure];
  ArrayRef<SlotRequest> slots = facts.procedures[procedure].slots;
  unsigned pool = 0;
  const SlotRequest *previous = nullptr;
  for (auto [index, slot] : llvm::enumerate(slots)) {
    if (slot.results)
      continue;
    Tenant tenant{Tenant::Slot, procedure, unsigned(index)};
    packing::Buffer buffer{slot.footprint.size, slot.footprint.alignment,
                           toLifetime(slot.lifetime.getSegments(), own.shift),
                           slot.pin};
    if (!settings.tiers.empty() && !slot.memorySpace &&
        !slot.isWorkgroupMemory) {
      if (slot.pin) {
        unsigned last = getTierPools(procedure).back();
        pins.add(own.frames[slot.scope], last, tenant, buffer);
        addTenant(getPart(own.frames[slot.scope], last), tenant, buffer);
        continue;
      }
      candidates[own.frames[slot.scope]].push_back(
          {tenant, std::move(buffer),
           llvm::SaturatingMultiply(slot.traffic, frequencies[procedure])});
      continue;
    }
    if (!previous || previous->memorySpace != slot.memorySpace ||
        previous->elementType != slot.elementType ||
        previous->isWorkgroupMemory != slot.isWorkgroupMemory)
      pool = getPool(getPoolOf(slot, procedure));
    FramePart &part = getPart(own.frames[slot.scope], pool);
    // Most procedures have all their slots in one part.
    if (!std::exchange(previous, &slot) && part.tenants.empty()) {
      part.tenants.reserve(slots.size());
      part.buffers.reserve(slots.size());
    }
    if (slot.pin)
      pins.add(own.frames[slot.scope], pool, tenant, buffer);
    addTenant(part, tenant, std::move(buffer));
  }
}

/// Only in a global arena can a frame that is no root have pins.
void LayoutBuilder::inheritPins(unsigned procedure, const CallFacts &call) {
  const Hosting &callee = hosting[call.callee];
  if (settings.mode != ArenaMode::Global || callee.frame == FrameKind::Merged)
    return;
  const ProcedureLayout &own = layout.procedures[procedure];
  pins.inherit(own.frames[call.scope], layout.procedures[call.callee].frames[0],
               [&](Segment pinned) {
                 // A root may use the bytes of its pins for other slots
                 // meanwhile.
                 Segment held = callee.isNestedInCaller()
                                    ? call.toCallerTime(pinned)
                                    : call.segment;
                 return toLifetime(held, own.shift).front();
               });
}

void LayoutBuilder::addCalls(unsigned procedure) {
  const ProcedureLayout &own = layout.procedures[procedure];
  // By fixed callee and pool: the position of the one tenant for all its calls.
  DenseMap<std::pair<unsigned, unsigned>, size_t> fixed;
  for (auto [index, call] :
       llvm::enumerate(facts.procedures[procedure].calls)) {
    inheritPins(procedure, call);
    if (!hosting[call.callee].isNestedInCaller())
      continue;
    for (const FramePart &nested : layout.getFrame(call.callee).parts) {
      FramePart &part = getPart(own.frames[call.scope], nested.pool);
      packing::Lifetime lifetime =
          toLifetime(call.toCallerTime(nested.segment), own.shift);
      if (hosting[call.callee].frame == FrameKind::Fixed) {
        auto [entry, isNew] =
            fixed.try_emplace({call.callee, nested.pool}, part.tenants.size());
        if (!isNew) {
          part.buffers[entry->second].lifetime.append(lifetime);
          continue;
        }
      }
      addTenant(part, {Tenant::Call, procedure, unsigned(index)},
                {nested.footprint.size, nested.footprint.alignment, lifetime});
    }
  }
}

void LayoutBuilder::addScope(unsigned procedure, unsigned index) {
  const ProcedureLayout &own = layout.procedures[procedure];
  const Scope &scope = facts.procedures[procedure].scopes[index];
  assert(scope.parent < index && scope.copies != 0 && "malformed scope");
  pins.inherit(own.frames[scope.parent], own.frames[index], [&](Segment) {
    return toLifetime(scope.segment, own.shift).front();
  });
  for (const FramePart &part : layout.getFrame(procedure, index).parts)
    addTenant(
        getPart(own.frames[scope.parent], part.pool),
        {Tenant::Scope, procedure, index},
        {llvm::SaturatingMultiplyAdd(layout.getStride(part), scope.copies - 1,
                                     part.footprint.size),
         part.footprint.alignment, toLifetime(scope.segment, own.shift)});
}

LogicalResult LayoutBuilder::packPart(FramePart &part, unsigned procedure,
                                      unsigned scope) {
  const Pool &pool = layout.pools[part.pool];
  const Procedure &owner = facts.program.procedures[procedure];
  uint64_t floor = stack.getFloor(procedure, part.pool).size;
  uint64_t goal = 0;
  if (strategy.aimsAtBudget && scope == 0 &&
      !hosting[procedure].isNestedInCaller()) {
    goal = findBudget(pool, settings).value_or(0);
    if (pool.tier)
      goal = settings.tiers[*pool.tier].bytes;
    goal -= part.isAbsolute ? 0 : std::min(goal, floor);
  }
  bool isCalled = !owner.incoming.empty() || owner.isAddressTaken;
  Obstacles obstacles;
  if (part.isAbsolute) {
    bool sharesArena =
        settings.mode == ArenaMode::Global || settings.mode == ArenaMode::Arg;
    obstacles = pins.getObstacles(layout.procedures[procedure].frames[0],
                                  part.pool, floor, sharesArena && isCalled);
  }
  if (failed(packer.pack(part, pool, goal, obstacles, owner)))
    return failure();
  if (!part.isAbsolute)
    return success();
  // What the packer proves around other frames does not hold for the program.
  size_t numOwnPins = llvm::count_if(
      part.buffers, [](const auto &buffer) { return buffer.pin.has_value(); });
  if (floor != 0 || isCalled || obstacles.pins.size() != numOwnPins)
    part.lowerBound = packing::getLowerBound(
        part.buffers, findReserved(pool, settings), part.overlaps);
  return success();
}

/// What one instance of the frame may take of the tier that `part` is in.
TierRoom LayoutBuilder::getRoom(const FramePart &part, unsigned procedure,
                                unsigned scope) {
  unsigned tier = layout.pools[part.pool].tier.value_or(0);
  uint64_t capacity = settings.tiers[tier].bytes;
  if (!part.isAbsolute)
    capacity -= std::min(capacity, stack.getFloor(procedure, part.pool).size);
  ArrayRef<Scope> scopes = facts.procedures[procedure].scopes;
  uint64_t copies = hosting[procedure].copies;
  for (unsigned outer = scope; outer != 0; outer = scopes[outer].parent)
    copies = llvm::SaturatingMultiply(copies, scopes[outer].copies);
  capacity /= copies;
  const Procedure &owner = facts.program.procedures[procedure];
  if (scope != 0 || !owner.incoming.empty() || owner.isAddressTaken) {
    if (strategy.nestedQuarters != 4)
      capacity = capacity / 4 * strategy.nestedQuarters;
    layout.hasNestedTiers = true;
  }
  unsigned numSlowerTiers = settings.tiers.size() - 1 - tier;
  return {numSlowerTiers ? capacity : UINT64_MAX, copies > 1, numSlowerTiers};
}

[[maybe_unused]] static void tracePart(const Facts &facts, unsigned frame,
                                       const FramePart &part) {
  raw_ostream &os = llvm::dbgs();
  os << "frame " << frame << ", pool " << part.pool << ": "
     << part.footprint.size << " bytes, at least " << part.lowerBound << "\n";
  for (auto [tenant, buffer, offset] :
       llvm::zip_equal(part.tenants, part.buffers, part.offsets)) {
    const ProcedureFacts &owner = facts.procedures[tenant.procedure];
    os << "  bytes [" << offset << ", " << offset + buffer.size << "):";
    if (tenant.kind == Tenant::Call)
      os << " the call at " << owner.calls[tenant.index].op->getLoc();
    else if (tenant.kind == Tenant::Scope)
      os << " the scope at " << owner.scopes[tenant.index].op->getLoc();
    else
      facts.forEachSiteIn(tenant.procedure, owner.slots[tenant.index].occupants,
                          [&](unsigned site) {
                            os << " "
                               << facts.program.sites[site].value.getLoc();
                          });
    os << "\n";
  }
}

LogicalResult LayoutBuilder::packFrame(unsigned procedure, unsigned scope) {
  unsigned frame = layout.procedures[procedure].frames[scope];
  std::vector<TierCandidate> rest = std::move(candidates[frame]);
  rankCandidates(rest, strategy.fillsTiersBySize);
  if (!rest.empty())
    for (unsigned pool : getTierPools(procedure))
      getPart(frame, pool);

  SmallVectorImpl<FramePart> &parts = layout.frames[frame].parts;
  if (failed(pins.check(frame)))
    return failure();
  for (FramePart &part : parts)
    part.isAbsolute = scope == 0 && ownsArena(facts, procedure) &&
                      pins.needsAbsoluteOffsets(part.pool);
  for (FramePart &part : parts) {
    auto pack = [&] { return packPart(part, procedure, scope); };
    if (failed(layout.pools[part.pool].tier && !rest.empty()
                   ? fillTier(layout, part, getRoom(part, procedure, scope),
                              rest, pack)
                   : pack()))
      return failure();
  }
  llvm::erase_if(parts,
                 [](const FramePart &part) { return part.tenants.empty(); });
  for (FramePart &part : parts) {
    recordPlaces(part);
    boundAcrossFrames(part,
                      scope != 0 || hosting[procedure].isNestedInCaller());
    LLVM_DEBUG(tracePart(facts, frame, part));
  }
  packingOrder.push_back(frame);
  return success();
}

void LayoutBuilder::recordPlaces(const FramePart &part) {
  for (auto [tenant, buffer, offset] :
       llvm::zip_equal(part.tenants, part.buffers, part.offsets)) {
    ProcedureLayout &owner = layout.procedures[tenant.procedure];
    Place place{part.pool, offset, buffer.pin.has_value()};
    if (tenant.kind == Tenant::Slot)
      owner.slots[tenant.index] = place;
    else
      (tenant.kind == Tenant::Call ? owner.calls : owner.scopes)[tenant.index]
          .push_back(place);
  }
}

/// A nested frame is not full for all its time, so what the packer proves of
/// its range does not hold for the program. Count only its load at its peak.
void LayoutBuilder::boundAcrossFrames(FramePart &part, bool isNested) {
  bool hasNested = llvm::any_of(
      part.tenants, [](Tenant tenant) { return tenant.kind != Tenant::Slot; });
  if (!hasNested && !isNested)
    return;
  std::vector<packing::Buffer> certain = part.buffers;
  uint64_t nestedBound = 0;
  for (auto [tenant, buffer] : llvm::zip_equal(part.tenants, certain)) {
    if (tenant.kind == Tenant::Slot)
      continue;
    const FramePart &nested = layout.getNestedPart(facts, tenant, part.pool);
    const ProcedureFacts &owner = facts.procedures[tenant.procedure];
    nestedBound = std::max(nestedBound, nested.lowerBound);
    buffer.alignment = 1;
    buffer.size = nested.peakLoad;
    if (tenant.kind == Tenant::Scope)
      buffer.size *= owner.scopes[tenant.index].copies;
    else if (owner.calls[tenant.index].isExpanded)
      buffer.lifetime = toLifetime(owner.calls[tenant.index].toCallerTime(
                                       {nested.peakTime, nested.peakTime + 1}),
                                   layout.procedures[tenant.procedure].shift);
  }
  if (hasNested || pins.needsAbsoluteOffsets(part.pool))
    part.lowerBound =
        std::max(nestedBound,
                 packing::getLowerBound(
                     certain, findReserved(layout.pools[part.pool], settings),
                     part.overlaps));
  if (!isNested)
    return;

  // A consumed slot may lie wholly within its producers.
  for (packing::Overlap overlap : part.overlaps)
    certain[overlap.consumed].size = 0;
  SmallVector<Load> loads;
  for (const packing::Buffer &buffer : certain)
    for (Segment segment : buffer.lifetime)
      loads.push_back({segment, buffer.size});
  Peak peak = findPeak(loads);
  part.peakLoad = peak.bytes;
  part.peakTime = peak.times.empty() ? 0 : peak.times.front();
}

/// `packing::verify` only sees the slots that were given to it.
LogicalResult LayoutBuilder::checkAllSlotsArePlaced() const {
  size_t requested = 0, placed = 0;
  for (const ProcedureFacts &procedure : facts.procedures)
    requested += procedure.slots.size() - procedure.resultSlots.size();
  for (const Frame &frame : layout.frames)
    for (const FramePart &part : frame.parts)
      for (Tenant tenant :
           ArrayRef(part.tenants).take_front(part.offsets.size()))
        placed += tenant.kind == Tenant::Slot;
  if (placed == requested)
    return success();
  return emitError(facts.program.root->getLoc())
         << "internal error: the plan places " << placed << " of " << requested
         << " slots";
}

/// Finds the nested frames that are at one address whoever calls them. In a
/// global arena, those need no argument.
void LayoutBuilder::resolveAddresses() {
  DenseSet<const FramePart *> seen;
  for (unsigned frame : llvm::reverse(packingOrder)) {
    for (const FramePart &part : layout.frames[frame].parts) {
      for (auto [tenant, offset] :
           llvm::zip_equal(part.tenants, part.offsets)) {
        if (tenant.kind == Tenant::Slot)
          continue;
        std::optional<uint64_t> address;
        if (part.address &&
            (tenant.kind == Tenant::Call ||
             facts.procedures[tenant.procedure].scopes[tenant.index].copies ==
                 1))
          address = *part.address + offset;
        FramePart &nested =
            getPart(layout.getNestedFrame(facts, tenant), part.pool);
        if (seen.insert(&nested).second)
          nested.address = address;
        else if (nested.address != address)
          nested.address.reset();
      }
    }
  }
}

FailureOr<Layout> LayoutBuilder::run() {
  ArrayRef<unsigned> bottomUp = facts.hierarchy.bottomUp;
  layout.procedures.resize(bottomUp.size());
  frequencies.resize(bottomUp.size());
  for (unsigned procedure : llvm::reverse(bottomUp))
    createFrames(procedure);
  candidates.resize(layout.frames.size());

  for (unsigned procedure : bottomUp) {
    stack.enter(procedure);
    addSlots(procedure);
    addCalls(procedure);
    for (unsigned scope = facts.procedures[procedure].scopes.size() - 1;
         scope != 0; --scope) {
      if (failed(packFrame(procedure, scope)))
        return failure();
      addScope(procedure, scope);
    }
    if (hosting[procedure].frame == FrameKind::Merged)
      continue;
    if (failed(packFrame(procedure, 0)))
      return failure();
    if (!hosting[procedure].isNestedInCaller() &&
        failed(stack.placeRoot(procedure, layout)))
      return failure();
  }
  if (failed(checkAllSlotsArePlaced()))
    return failure();
  resolveAddresses();
  collectArenas(facts, settings, stack, layout);
  return std::move(layout);
}

FailureOr<Layout> arena::layOut(const Facts &facts, const Settings &settings,
                                Strategy strategy) {
  return LayoutBuilder(facts, settings, strategy).run();
}
