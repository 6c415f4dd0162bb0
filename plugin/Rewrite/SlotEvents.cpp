//===- SlotEvents.cpp - Where slots start and end -------------------------===//
//
// Lifetimes are sets of points in a line, but control jumps between points. So
// before each op, its live slots are compared with those of every op that may
// have run just before it. A call, and a region that runs concurrently, counts
// as one op, at which a slot is live if it is so at any of its points.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/SlotEvents.h"
#include "Interfaces/Aliasing.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::arena;

bool arena::isSanitized(const SlotRequest &slot, const Procedure &owner) {
  return !slot.memorySpace && !slot.results && !runsOnGPU(owner.op);
}

namespace {
class EventFinder {
public:
  EventFinder(const Facts &all, unsigned index);

  std::vector<SlotEvent> run();

private:
  using Segments = SmallVector<Segment, 2>;

  bool isLive(unsigned slot, Segment segment) const;
  Operation *getSoleAllocation(unsigned slot) const;
  void add(SlotEvent::Kind kind, Operation *before, unsigned slot);
  void step(ArrayRef<Segment> from, Operation *op, Segment to, unsigned scope);
  void appendExit(Block *block, Segments &exits) const;
  void visit(Region &region, const Segments &entries, unsigned scope);
  void followAllocation(unsigned slot, Operation *allocation);

  const Program &program;
  const Procedure &procedure;
  const ProcedureFacts &facts;
  DominanceInfo dominance;
  /// Of the ops that have any points.
  DenseMap<Operation *, Segment> segments;
  DenseMap<Operation *, unsigned> scopes;
  /// By scope, sorted: each time at which a slot starts or ends.
  std::vector<std::vector<std::pair<Time, unsigned>>> changes;
  std::vector<SlotEvent> events;
};
} // namespace

EventFinder::EventFinder(const Facts &all, unsigned index)
    : program(all.program), procedure(program.procedures[index]),
      facts(all.procedures[index]), changes(facts.scopes.size()) {
  for (Boundary boundary : facts.boundaries)
    segments.try_emplace(boundary.next, Segment{boundary.time})
        .first->second.end = boundary.end;
  for (auto [number, scope] : llvm::enumerate(facts.scopes))
    scopes[scope.op] = number;
  for (auto [number, slot] : llvm::enumerate(facts.slots))
    if (isSanitized(slot, procedure))
      for (Segment segment : slot.lifetime.getSegments())
        for (Time time : {segment.begin, segment.end})
          changes[slot.scope].emplace_back(time, number);
  for (auto &inScope : changes)
    llvm::sort(inScope);
}

bool EventFinder::isLive(unsigned slot, Segment segment) const {
  return llvm::any_of(
      facts.slots[slot].lifetime.getSegments(), [&](Segment live) {
        return live.begin < segment.end && segment.begin < live.end;
      });
}

/// If the slot only ever holds the latest result of one op: that op.
Operation *EventFinder::getSoleAllocation(unsigned slot) const {
  ArrayRef<unsigned> occupants = facts.slots[slot].occupants;
  const Occupant &first = facts.occupants[occupants.front()];
  return occupants.size() == 1 && first.isSite() && first.holders.empty()
             ? program.sites[first.index].value.getDefiningOp()
             : nullptr;
}

void EventFinder::add(SlotEvent::Kind kind, Operation *before, unsigned slot) {
  Operation *allocation = getSoleAllocation(slot);
  if (allocation && !dominance.dominates(allocation, before))
    allocation = nullptr;
  events.push_back({kind, before, slot, allocation});
}

/// Adds what changes on the way from any of `from` to `op`, which is at `to`.
void EventFinder::step(ArrayRef<Segment> from, Operation *op, Segment to,
                       unsigned scope) {
  Segment hull = to;
  for (Segment segment : from)
    hull = getHull(hull, segment);
  SetVector<unsigned> slots;
  for (auto change =
           llvm::lower_bound(changes[scope], std::pair(hull.begin, 0U));
       change != changes[scope].end() && change->first <= hull.end; ++change)
    slots.insert(change->second);
  for (unsigned slot : slots) {
    size_t liveWays = llvm::count_if(
        from, [&](Segment segment) { return isLive(slot, segment); });
    bool isLiveNow = isLive(slot, to);
    if (isLiveNow && liveWays != from.size())
      add(liveWays == 0 ? SlotEvent::Start : SlotEvent::Resume, op, slot);
    else if (!isLiveNow && liveWays != 0)
      add(SlotEvent::End, op, slot);
  }
}

/// A block without points never runs, or passes on the state of its entry.
void EventFinder::appendExit(Block *block, Segments &exits) const {
  for (Operation &op : llvm::reverse(*block))
    if (auto exit = segments.find(&op); exit != segments.end())
      return exits.push_back(exit->second);
}

void EventFinder::visit(Region &region, const Segments &entries,
                        unsigned scope) {
  for (Block &block : region) {
    Segments from = block.isEntryBlock() ? entries : Segments();
    for (Block *predecessor : block.getPredecessors())
      appendExit(predecessor, from);
    for (Operation &op : block) {
      auto found = segments.find(&op);
      if (found == segments.end())
        continue;
      bool isLoop = isSequentialLoop(&op);
      bool isEntered = isLoop || isSequentialBranch(&op);
      Segment segment = found->second;
      if (isEntered)
        segment.end = segment.begin + 1;
      step(from, &op, segment, scope);
      from = {segment};
      if (unsigned inner = scopes.lookup(&op))
        visit(op.getRegion(0), {Segment()}, inner);
      if (!isEntered)
        continue;
      for (Region &nested : op.getRegions())
        for (Block &last : nested)
          if (last.hasNoSuccessors())
            appendExit(&last, from);
      for (Region &nested : op.getRegions())
        visit(nested, isLoop ? from : Segments{segment}, scope);
    }
  }
}

/// A lifetime runs to the last use, even one that comes after a dealloc. So the
/// slot also ends at each dealloc, and starts again with each new buffer.
void EventFinder::followAllocation(unsigned slot, Operation *allocation) {
  if (isLive(slot, segments.lookup(allocation)))
    add(SlotEvent::Resume, allocation, slot);
  SmallVector<Value> views = {allocation->getResult(0)};
  while (!views.empty()) {
    Value view = views.pop_back_val();
    for (Operation *user : view.getUsers()) {
      if (isPlainFree(user, program.trustedDialects))
        add(SlotEvent::End, user, slot);
      for (Value result : user->getResults())
        if (getViewSource(result) == view)
          views.push_back(result);
    }
  }
}

std::vector<SlotEvent> EventFinder::run() {
  visit(*procedure.body, {Segment()}, 0);
  for (auto [number, slot] : llvm::enumerate(facts.slots))
    if (Operation *allocation = getSoleAllocation(number);
        allocation && isSanitized(slot, procedure))
      followAllocation(number, allocation);
  return std::move(events);
}

std::vector<SlotEvent> arena::findSlotEvents(const Facts &facts,
                                             unsigned procedure) {
  return EventFinder(facts, procedure).run();
}
