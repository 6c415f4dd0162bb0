//===- Timeline.cpp - What can happen at the same time --------------------===//
//
// Each procedure has its own points. So a buffer or an op is followed up the
// call graph, and leaves a stay at each call that leads to it:
//
//   @main  [-------- a --------]
//              [ call @f ]   [ call @f ]     b has two stays in @main,
//   @f           [- b -]       [- b -]       and the first meets a
//
// Two things can happen at once only if two of their stays in one procedure
// meet. No call tree is unfolded, and no conflict graph is built.
//
//===----------------------------------------------------------------------===//

#include "Queries/Timeline.h"
#include "Analysis/Frames/Concurrency.h"

using namespace mlir;
using namespace mlir::arena;

Timeline::Timeline(const Facts &facts)
    : facts(facts), ranks(facts.procedures.size()),
      occupants(facts.program.sites.size()) {
  // Without the stated bounds, a task at worst seems to run at any time.
  StatedBounds stated;
  Bounds bounds(facts.program, stated);
  Concurrency concurrency(facts.program, bounds, /*workers=*/0);
  for (auto [rank, index] : llvm::enumerate(facts.hierarchy.bottomUp)) {
    ranks[index] = rank;
    const ProcedureFacts &procedure = facts.procedures[index];
    for (const Occupant &occupant : procedure.occupants) {
      if (occupant.isSite())
        occupants[occupant.index] = &occupant;
      else
        resultSlots[{procedure.calls[occupant.call].op, occupant.index}] =
            &occupant;
    }
    for (const CallFacts &call : procedure.calls)
      calls[call.op] = &call;
    llvm::append_range(indirectCalls,
                       facts.program.procedures[index].indirectCalls);
    if (facts.hierarchy.hosting[index].frame != FrameKind::None)
      addOps(index, concurrency);
  }
}

void Timeline::addOps(unsigned procedure, Concurrency &concurrency) {
  const ProcedureFacts &own = facts.procedures[procedure];
  if (own.duration == 0)
    return;
  DenseMap<Operation *, Segment> segments;
  for (Boundary boundary : own.boundaries)
    segments.try_emplace(boundary.next, Segment{boundary.time})
        .first->second.end = boundary.end;
  DenseMap<Operation *, unsigned> scopes;
  for (auto [index, scope] : llvm::enumerate(own.scopes))
    scopes[scope.op] = index;

  SmallVector<std::pair<Region *, Position>> stack = {
      {facts.program.procedures[procedure].body,
       {procedure, 0, {0, own.duration}}}};
  auto add = [&](Operation *op, Position position) {
    if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return;
    positions[op] = position;
    if (op->getNumRegions() == 0)
      return;
    if (auto scope = scopes.find(op); scope != scopes.end()) {
      position.scope = scope->second;
    } else if (Execution execution = concurrency.getExecution(op);
               execution.kind == Execution::Unknown || execution.completion) {
      return;
    }
    for (Region &region : op->getRegions())
      stack.emplace_back(&region, position);
  };
  while (!stack.empty()) {
    auto [region, outer] = stack.pop_back_val();
    for (Block &block : *region) {
      // An op with no point counts as part of the one before it. What ends
      // there may be in use until a dealloc, which has no point either.
      Segment gap = outer.segment;
      for (Operation &op : llvm::reverse(block)) {
        Segment segment = segments.lookup(&op);
        if (isEmpty(segment))
          segment = gap;
        else
          gap = {segment.begin - 1, segment.begin};
        add(&op, {procedure, outer.scope, segment});
      }
    }
  }
}

static Stay getStayOf(const Occupant &occupant, const ProcedureFacts &owner) {
  // Each of its other slots is live only when the first is.
  const SlotRequest &slot = owner.slots[occupant.firstSlot];
  return {slot.scope, slot.lifetime, &occupant};
}

/// The points of `stay` as a scope around it sees them.
static Lifetime liftTo(unsigned outer, const Stay &stay,
                       ArrayRef<Scope> scopes) {
  unsigned scope = stay.scope;
  if (scope == outer)
    return stay.lifetime;
  while (scopes[scope].parent != outer)
    scope = scopes[scope].parent;
  return Lifetime(scopes[scope].segment);
}

/// Gives each caller the stays that those in `procedure` amount to. Fails if a
/// call may run at any time.
LogicalResult Timeline::addCallers(unsigned procedure, Presence &presence,
                                   std::set<unsigned> &pending) const {
  const ProcedureFacts &own = facts.procedures[procedure];
  const Hosting &hosting = facts.hierarchy.hosting[procedure];
  Lifetime inFrame;
  llvm::SmallSetVector<unsigned, 2> provided;
  for (const Stay &stay : presence.stays[ranks[procedure]]) {
    bool isInFrame = !stay.occupant;
    for (unsigned i = 0; stay.occupant && i < stay.occupant->getNumSlots();
         ++i) {
      unsigned slot = stay.occupant->firstSlot + i;
      if (own.slots[slot].results)
        provided.insert(slot);
      else
        isInFrame = true;
    }
    if (isInFrame)
      inFrame.unite(liftTo(0, stay, own.scopes));
  }
  // The rest of the recursion may yet add stays here.
  if (hosting.isRecursive)
    inFrame = Lifetime(Segment{0, own.duration});

  auto addCall = [&](Operation *op) {
    auto found = positions.find(op);
    if (found == positions.end())
      return false;
    auto [caller, scope, whole] = found->second;
    auto [entry, isNew] = presence.stays.try_emplace(ranks[caller]);
    if (isNew)
      pending.insert(ranks[caller]);
    for (unsigned slot : provided) {
      const Occupant *occupant = resultSlots.lookup({op, slot});
      if (!occupant)
        return false;
      entry->second.push_back(getStayOf(*occupant, facts.procedures[caller]));
    }
    const CallFacts *call = calls.lookup(op);
    SmallVector<Segment> segments;
    for (Segment segment : inFrame.getSegments())
      segments.push_back(call ? call->toCallerTime(segment) : whole);
    if (!segments.empty())
      entry->second.push_back({scope, Lifetime(segments), nullptr, op});
    return true;
  };
  const Procedure &callee = facts.program.procedures[procedure];
  for (unsigned call : callee.incoming)
    if (!addCall(facts.program.calls[call].op))
      return failure();
  return success(!callee.isAddressTaken ||
                 llvm::all_of(indirectCalls, addCall));
}

std::optional<Presence> Timeline::spread(unsigned procedure, Stay stay) const {
  Presence presence;
  presence.stays[ranks[procedure]].push_back(std::move(stay));
  for (std::set<unsigned> pending = {ranks[procedure]}; !pending.empty();) {
    unsigned index = facts.hierarchy.bottomUp[*pending.begin()];
    pending.erase(pending.begin());
    const Procedure &current = facts.program.procedures[index];
    if (facts.hierarchy.hosting[index].frame == FrameKind::None ||
        current.op->getNumRegions() > 1) {
      if (std::exchange(presence.island, &current))
        return std::nullopt;
    } else if (failed(addCallers(index, presence, pending))) {
      return std::nullopt;
    }
  }
  return presence;
}

std::optional<Presence> Timeline::locateSite(unsigned site) const {
  if (!occupants[site])
    return std::nullopt;
  unsigned procedure = facts.program.sites[site].procedure;
  return spread(procedure,
                getStayOf(*occupants[site], facts.procedures[procedure]));
}

std::optional<Presence> Timeline::locateOp(Operation *op) const {
  auto found = positions.find(op);
  if (found == positions.end())
    return std::nullopt;
  auto [procedure, scope, segment] = found->second;
  return spread(procedure, {scope, Lifetime(segment)});
}

static bool overlap(Segment lhs, Segment rhs) {
  return lhs.begin < rhs.end && rhs.begin < lhs.end;
}

static bool staysMeet(const Stay &lhs, const Stay &rhs,
                      ArrayRef<Scope> scopes) {
  unsigned common = lhs.scope;
  for (unsigned other = rhs.scope; common != other;) {
    unsigned &inner = common > other ? common : other;
    inner = scopes[inner].parent;
  }
  for (unsigned scope = common; scope != 0; scope = scopes[scope].parent)
    if (scopes[scope].copies > 1)
      return true;
  // The callee's own points tell.
  if (lhs.call && lhs.call == rhs.call)
    return false;
  // A family has one lifetime, but its buffers take turns unless one is held.
  if (lhs.occupant && rhs.occupant &&
      lhs.occupant->firstSlot == rhs.occupant->firstSlot)
    return !lhs.occupant->holders.empty() || !rhs.occupant->holders.empty();
  Lifetime first = liftTo(common, lhs, scopes);
  Lifetime second = liftTo(common, rhs, scopes);
  for (Segment a : first.getSegments())
    for (Segment b : second.getSegments())
      if (overlap(a, b))
        return true;
  return false;
}

/// Sweeps over time, since a callee has a stay for each of its many calls.
static bool anyStaysMeet(ArrayRef<Stay> lhs, ArrayRef<Stay> rhs,
                         ArrayRef<Scope> scopes) {
  struct Entry {
    Segment hull;
    const Stay *stay;
    bool isLeft;
  };
  SmallVector<Entry> entries, active;
  for (bool isLeft : {true, false})
    for (const Stay &stay : isLeft ? lhs : rhs)
      entries.push_back({liftTo(0, stay, scopes).getHull(), &stay, isLeft});
  llvm::sort(entries, [](const Entry &a, const Entry &b) {
    return a.hull.begin < b.hull.begin;
  });
  for (const Entry &entry : entries) {
    llvm::erase_if(active, [&](const Entry &earlier) {
      return earlier.hull.end <= entry.hull.begin;
    });
    for (const Entry &earlier : active)
      if (earlier.isLeft != entry.isLeft &&
          staysMeet(*earlier.stay, *entry.stay, scopes))
        return true;
    active.push_back(entry);
  }
  return false;
}

bool Timeline::mayMeet(const std::optional<Presence> &lhs,
                       const std::optional<Presence> &rhs) const {
  if (!lhs || !rhs || lhs->island != rhs->island)
    return true;
  for (const auto &[rank, stays] : lhs->stays)
    if (auto others = rhs->stays.find(rank);
        others != rhs->stays.end() &&
        anyStaysMeet(stays, others->second,
                     facts.procedures[facts.hierarchy.bottomUp[rank]].scopes))
      return true;
  return false;
}
