//===- PublicPlan.cpp - From a layout to the public Plan ------------------===//
//
// A layout holds each frame once. A Plan lists each activation, so the tree of
// nested frames is unfolded here, with offsets and times made absolute.
//
//===----------------------------------------------------------------------===//

#include "Planning/Allocas.h"
#include "Planning/Pins.h"
#include "Planning/Planner.h"
#include "Planning/PublicTail.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace mlir::arena;

/// A call tree can be exponential. Once this many slots have been listed again
/// for further calls or copies, each of those is listed as one range.
constexpr size_t kMaxRepeatedSlots = 100000;

static std::string getProcedureName(const Procedure &procedure) {
  auto name =
      procedure.op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  return name ? name.str() : "";
}

namespace {
class Describer {
public:
  Describer(const Decision &decision, const Settings &settings)
      : decision(decision), facts(decision.facts), layout(decision.layout),
        settings(settings) {}

  Plan run();

private:
  /// One activation of a frame.
  struct Instance {
    const FramePart *part;
    uint64_t offset;
    Time shift;
  };

  void listAllocations();
  void describeShape(const Site &site, Port &port) const;
  void listSlot(Tenant tenant, Slot slot, Arena &arena);
  bool expand(Tenant tenant, const Instance &outer,
              SmallVectorImpl<Instance> &stack);
  void listSlots(Instance root, Arena &arena);
  Arena describeArena(const ArenaLayout &source);
  void addEmptyArenas();
  void markUnlistedSlots();
  void listAllocas();

  const Decision &decision;
  const Facts &facts;
  const Layout &layout;
  const Settings &settings;
  Plan plan;
  /// By site.
  std::vector<unsigned> allocations;
  DenseSet<const FramePart *> listed;
  /// The parts of which some activation is not listed.
  SetVector<const FramePart *> abridged;
  size_t repeatedSlots = 0;
};
} // namespace

void Describer::listAllocations() {
  for (const Site &site : facts.program.sites) {
    unsigned index = plan.allocations.size();
    allocations.push_back(index);
    // An attribution that is left alone is not on the heap either.
    if (site.skip && site.kind != Site::Heap)
      continue;
    plan.allocations.push_back(
        {site.value.getLoc(), site.value.getType(),
         getProcedureName(facts.program.procedures[site.procedure])});
    if (facts.isRemoved(site)) {
      plan.removed.push_back(index);
    } else if (site.skip) {
      SkipText text = describe(site.skip->reason);
      Operation *cause = site.skip->cause;
      plan.skipped.push_back({index, text.id, text.explanation, text.remedy,
                              cause ? LocationAttr(cause->getLoc()) : nullptr});
    }
  }
}

void Describer::describeShape(const Site &site, Port &port) const {
  auto type = cast<MemRefType>(site.value.getType());
  for (const StatedBound &bound : facts.boundsToCheck)
    if (bound.value == site.value)
      for (auto [dim, max] : llvm::enumerate(bound.maxShape))
        if (type.isDynamicDim(dim))
          port.dynamicDims.emplace_back(dim, max);
  if (auto other = dyn_cast_if_present<IntegerAttr>(
          getListedAttr(facts.program.procedures[site.procedure].op,
                        "arg_attrs", port.argument, kShapeOfAttrName)))
    port.shapeOf = other.getValue().getLimitedValue(UINT_MAX);
}

void Describer::listSlot(Tenant tenant, Slot slot, Arena &arena) {
  const ProcedureFacts &owner = facts.procedures[tenant.procedure];
  if (owner.slots[tenant.index].tailBytes)
    return;
  facts.forEachSiteIn(
      tenant.procedure, owner.slots[tenant.index].occupants,
      [&](unsigned index) {
        slot.allocations.push_back(allocations[index]);
        const Site &site = facts.program.sites[index];
        if (site.kind != Site::Port)
          return;
        unsigned argument = cast<BlockArgument>(site.value).getArgNumber();
        arena.ports.push_back({plan.allocations[allocations[index]].function,
                               argument, owner.parameters[argument].isWritten,
                               slot.offset, site.footprint.size});
        describeShape(site, arena.ports.back());
      });
  llvm::sort(slot.allocations);
  slot.allocations.erase(
      std::unique(slot.allocations.begin(), slot.allocations.end()),
      slot.allocations.end());
  arena.slots.push_back(std::move(slot));
}

/// Pushes the activations that `tenant` stands for, unless they are too many.
/// `outer` has the tenant's offset, and the part and time that it is in.
bool Describer::expand(Tenant tenant, const Instance &outer,
                       SmallVectorImpl<Instance> &stack) {
  const ProcedureFacts &owner = facts.procedures[tenant.procedure];
  const FramePart &nested =
      layout.getNestedPart(facts, tenant, outer.part->pool);
  uint64_t copies = 1;
  SmallVector<Time, 1> shifts;
  if (tenant.kind == Tenant::Scope) {
    copies = owner.scopes[tenant.index].copies;
    shifts.push_back(outer.shift);
  } else {
    unsigned callee = owner.calls[tenant.index].callee;
    ArrayRef<CallFacts> calls = owner.calls;
    if (facts.hierarchy.hosting[callee].frame != FrameKind::Fixed)
      calls = calls.slice(tenant.index, 1);
    for (const CallFacts &call : calls) {
      if (call.callee != callee)
        continue;
      if (!call.isExpanded) {
        abridged.insert(&nested);
        return false;
      }
      shifts.push_back(outer.shift + layout.procedures[tenant.procedure].shift +
                       call.toCallerTime({}).begin);
    }
  }
  bool isNew = listed.insert(&nested).second;
  size_t repeats = (copies * shifts.size() - isNew) * nested.tenants.size();
  if (repeatedSlots + repeats <= kMaxRepeatedSlots) {
    repeatedSlots += repeats;
  } else {
    abridged.insert(&nested);
    if (!isNew)
      return false;
    copies = 1;
    shifts.truncate(1);
  }
  for (Time shift : shifts)
    for (uint64_t copy : llvm::seq(copies))
      stack.push_back(
          {&nested, outer.offset + copy * layout.getStride(nested), shift});
  return true;
}

void Describer::listSlots(Instance root, Arena &arena) {
  SmallVector<Instance> stack = {root};
  while (!stack.empty()) {
    Instance frame = stack.pop_back_val();
    const FramePart &part = *frame.part;
    // By tenant.
    SmallVector<unsigned> positions;
    for (auto [tenant, buffer, offset] :
         llvm::zip_equal(part.tenants, part.buffers, part.offsets)) {
      Slot slot{buffer.pin.value_or(frame.offset + offset), buffer.size,
                buffer.alignment, buffer.lifetime};
      positions.push_back(arena.slots.size());
      slot.isPinned = buffer.pin.has_value();
      for (packing::Segment &segment : slot.lifetime)
        segment = {segment.begin + frame.shift, segment.end + frame.shift};
      if (tenant.kind == Tenant::Slot)
        listSlot(tenant, std::move(slot), arena);
      else if (!expand(tenant, {&part, slot.offset, frame.shift}, stack))
        arena.slots.push_back(std::move(slot));
    }
    for (packing::Overlap overlap : part.overlaps)
      if (part.isUsed(overlap))
        arena.overlaps.push_back({positions[overlap.producer],
                                  positions[overlap.consumed], overlap.lead});
  }
}

static void sortSlotsByStart(Arena &arena) {
  auto order = llvm::to_vector<0>(llvm::seq<unsigned>(arena.slots.size()));
  llvm::stable_sort(order, [&](unsigned a, unsigned b) {
    return arena.slots[a].lifetime.front().begin <
           arena.slots[b].lifetime.front().begin;
  });
  std::vector<Slot> sorted;
  std::vector<unsigned> positions(order.size());
  sorted.reserve(order.size());
  for (unsigned index : order) {
    positions[index] = sorted.size();
    sorted.push_back(std::move(arena.slots[index]));
  }
  arena.slots = std::move(sorted);
  for (packing::Overlap &overlap : arena.overlaps) {
    overlap.producer = positions[overlap.producer];
    overlap.consumed = positions[overlap.consumed];
  }
}

Arena Describer::describeArena(const ArenaLayout &source) {
  const Pool &pool = layout.pools[source.pool];
  const Procedure &owner = facts.program.procedures[source.roots.front()];
  Arena arena;
  arena.name = source.name;
  arena.function = pool.symbolTable ? "" : getProcedureName(owner);
  arena.memorySpace = getMemorySpaceName(pool.memorySpace);
  arena.tier = pool.tier ? settings.tiers[*pool.tier].name : "";
  arena.elementType = pool.elementType;
  arena.location =
      (source.roots.size() > 1 ? pool.symbolTable : owner.op)->getLoc();
  arena.size = source.footprint.size;
  arena.alignment = source.footprint.alignment;
  arena.lowerBound = source.lowerBound;
  llvm::append_range(arena.reserved, findReserved(pool, settings));

  if (source.sizeWithTail)
    arena.tail = describeTail(source, facts, layout, allocations);

  Time start = 0;
  for (unsigned root : source.roots) {
    const FramePart *part = &layout.getFrame(root).getPart(source.pool);
    bool isLent = facts.hierarchy.hosting[root].frame == FrameKind::Lent;
    listSlots({part, isLent ? 0 : part->address.value_or(0), start}, arena);
    start += facts.procedures[root].duration;
  }
  sortSlotsByStart(arena);
  llvm::sort(arena.ports, [](const Port &a, const Port &b) {
    return std::tie(a.function, a.argument) < std::tie(b.function, b.argument);
  });
  return arena;
}

/// A header has to name each tier, and the arena, whatever the program needs.
void Describer::addEmptyArenas() {
  Operation *root = facts.program.root;
  auto add = [&](const std::string &name, const std::string &tier) {
    Arena &arena = plan.arenas.emplace_back();
    arena.name = name;
    arena.memorySpace = getMemorySpaceName({});
    arena.tier = tier;
    arena.elementType = IntegerType::get(root->getContext(), 8);
    arena.location = root->getLoc();
    arena.alignment = settings.alignment;
  };
  for (const NamedSize &tier : settings.tiers)
    if (llvm::none_of(plan.arenas, [&](const Arena &arena) {
          return arena.tier == tier.name;
        }))
      add(settings.name + '_' + tier.name, tier.name);
  if (plan.arenas.empty())
    add(settings.name, "");
}

void Describer::markUnlistedSlots() {
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < abridged.size(); ++next) {
    const FramePart &part = *abridged[next];
    for (Tenant tenant : part.tenants) {
      if (tenant.kind != Tenant::Slot) {
        abridged.insert(&layout.getNestedPart(facts, tenant, part.pool));
        continue;
      }
      facts.forEachSiteIn(
          tenant.procedure,
          facts.procedures[tenant.procedure].slots[tenant.index].occupants,
          [&](unsigned site) {
            plan.allocations[allocations[site]].hasUnlistedSlots = true;
          });
    }
  }
}

void Describer::listAllocas() {
  for (const Procedure &procedure : facts.program.procedures) {
    Allocas total{getProcedureName(procedure), procedure.op->getLoc()};
    countAllocas(procedure, total);
    if (total.count != 0)
      plan.allocas.push_back(std::move(total));
  }
}

Plan Describer::run() {
  listAllocations();
  for (const ArenaLayout &arena : layout.arenas)
    plan.arenas.push_back(describeArena(arena));
  addEmptyArenas();
  markUnlistedSlots();
  listAllocas();
  plan.overruns = decision.overruns;
  return std::move(plan);
}

Plan arena::describe(const Decision &decision, const Settings &settings) {
  return Describer(decision, settings).run();
}
