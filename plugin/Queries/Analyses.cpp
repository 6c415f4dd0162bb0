//===- Analyses.cpp - Lifetimes and the plan, for other passes ------------===//
//
// Each query turns its values into the sites that they may be, and asks the
// timeline or the plan about those. Nothing is cached after construction, so
// nested passes can share an analysis of their parent.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Analyses.h"
#include "Interfaces/Aliasing.h"
#include "Passes/Options.h"
#include "Passes/PlanPasses.h"
#include "Queries/Timeline.h"
#include "Report/Describe.h"

using namespace mlir;
using namespace mlir::arena;

/// The sites that `buffer` may be, sorted. Empty if it may be anything else.
static SmallVector<unsigned, 2> findSites(const Program &program,
                                          Value buffer) {
  if (!buffer || !isBuffer(buffer))
    return {};
  SmallVector<unsigned, 2> sites;
  SmallVector<Value> stack = {buffer};
  SmallPtrSet<Value, 8> seen;
  while (!stack.empty()) {
    Value value = stack.pop_back_val();
    if (!seen.insert(value).second)
      continue;
    // Another thread may be rewriting whatever is outside the root.
    Block *block = value.getParentBlock();
    Operation *owner = block ? block->getParentOp() : nullptr;
    if (!owner || !program.root->isAncestor(owner))
      return {};
    if (std::optional<unsigned> site = program.findSite(value))
      sites.push_back(*site);
    else if (Value source = getViewSource(value))
      stack.push_back(source);
    else if (!program.getSources(value, stack))
      return {};
  }
  llvm::sort(sites);
  return sites;
}

//===----------------------------------------------------------------------===//
// LifetimeAnalysis
//===----------------------------------------------------------------------===//

struct LifetimeAnalysis::Impl {
  explicit Impl(Facts gathered) : facts(std::move(gathered)), timeline(facts) {}

  /// Never empty: a buffer from elsewhere may be needed at any time.
  SmallVector<std::optional<Presence>, 1> locate(Value buffer) const {
    SmallVector<std::optional<Presence>, 1> presences;
    for (unsigned site : findSites(facts.program, buffer))
      presences.push_back(timeline.locateSite(site));
    if (presences.empty())
      presences.emplace_back();
    return presences;
  }

  bool mayMeet(ArrayRef<std::optional<Presence>> presences,
               const std::optional<Presence> &other) const {
    return llvm::any_of(presences, [&](const std::optional<Presence> &one) {
      return timeline.mayMeet(one, other);
    });
  }

  Facts facts;
  Timeline timeline;
};

LifetimeAnalysis::LifetimeAnalysis(Operation *root)
    : LifetimeAnalysis(root, ArenaPlanOptions()) {}

LifetimeAnalysis::LifetimeAnalysis(Operation *root,
                                   const ArenaPlanOptions &options) {
  FailureOr<Settings> settings = parseOptions(options, root);
  if (failed(settings))
    return;
  // The other modes give each activation storage of its own, and so never ask
  // whether two may overlap.
  settings->mode = ArenaMode::Global;
  settings->recordsPoints = true;
  // Nothing will limit them.
  settings->workers = 0;
  settings->hasTail = false;
  settings->overlap = false;
  FailureOr<Facts> facts = Facts::gather(root, *settings);
  if (succeeded(facts))
    impl = std::make_unique<Impl>(std::move(*facts));
}

LifetimeAnalysis::~LifetimeAnalysis() = default;

std::optional<SmallVector<Value>>
LifetimeAnalysis::getAllocations(Value buffer) const {
  SmallVector<Value> allocations;
  if (impl)
    for (unsigned site : findSites(impl->facts.program, buffer))
      allocations.push_back(impl->facts.program.sites[site].value);
  if (allocations.empty())
    return std::nullopt;
  return allocations;
}

bool LifetimeAnalysis::mayConflict(Value lhs, Value rhs) const {
  if (!impl)
    return true;
  auto presences = impl->locate(lhs);
  return llvm::any_of(impl->locate(rhs), [&](const auto &other) {
    return impl->mayMeet(presences, other);
  });
}

bool LifetimeAnalysis::mayBeLiveAt(Value buffer, Operation *op) const {
  return !impl ||
         impl->mayMeet(impl->locate(buffer), impl->timeline.locateOp(op));
}

std::optional<SmallVector<Value>>
LifetimeAnalysis::getLiveAt(Operation *op) const {
  if (!impl)
    return std::nullopt;
  std::optional<Presence> running = impl->timeline.locateOp(op);
  SmallVector<Value> live;
  for (auto [index, site] : llvm::enumerate(impl->facts.program.sites))
    if (impl->timeline.mayMeet(impl->timeline.locateSite(index), running))
      live.push_back(site.value);
  return live;
}

//===----------------------------------------------------------------------===//
// PlanAnalysis
//===----------------------------------------------------------------------===//

struct PlanAnalysis::Impl {
  Impl(Decision decided, Plan described);

  Decision decision;
  Plan plan;
  /// By site. Empty unless these are all the places where it may be.
  std::vector<SmallVector<Placement, 1>> placements;
};

PlanAnalysis::Impl::Impl(Decision decided, Plan described)
    : decision(std::move(decided)), plan(std::move(described)),
      placements(decision.facts.program.sites.size()) {
  std::vector<unsigned> sites;
  for (auto [index, site] : llvm::enumerate(decision.facts.program.sites))
    if (!site.skip || site.kind == Site::Heap)
      sites.push_back(index);
  assert(sites.size() == plan.allocations.size() && "a plan lists just these");
  for (const Arena &arena : plan.arenas)
    for (const Slot &slot : arena.slots)
      for (unsigned allocation : slot.allocations)
        if (!plan.allocations[allocation].hasUnlistedSlots)
          placements[sites[allocation]].push_back({&arena, &slot});
}

PlanAnalysis::PlanAnalysis(Operation *root)
    : PlanAnalysis(root, ArenaPlanOptions()) {}

PlanAnalysis::PlanAnalysis(Operation *root, const ArenaPlanOptions &options) {
  FailureOr<PlanningRun> run =
      PlanningRun::start(root, options, /*recordsPoints=*/true);
  if (failed(run))
    return;
  Plan plan = describe(run->decision, run->settings);
  if (succeeded(run->check(plan)))
    impl = std::make_unique<Impl>(std::move(run->decision), std::move(plan));
}

PlanAnalysis::~PlanAnalysis() = default;

const Plan *PlanAnalysis::getPlan() const {
  return impl ? &impl->plan : nullptr;
}

std::optional<SmallVector<PlanAnalysis::Placement, 1>>
PlanAnalysis::getSlots(Value buffer) const {
  if (!impl)
    return std::nullopt;
  SmallVector<Placement, 1> slots;
  SmallPtrSet<const Slot *, 4> seen;
  for (unsigned site : findSites(impl->decision.facts.program, buffer)) {
    if (impl->placements[site].empty())
      return std::nullopt;
    for (Placement placement : impl->placements[site])
      if (seen.insert(placement.slot).second)
        slots.push_back(placement);
  }
  if (slots.empty())
    return std::nullopt;
  return slots;
}

/// The innermost op that has the point `time` of `procedure`.
static Operation *findOpAt(const Facts &facts, unsigned procedure, Time time) {
  while (true) {
    const ProcedureFacts &own = facts.procedures[procedure];
    const CallFacts *call =
        llvm::partition_point(own.calls, [&](const CallFacts &earlier) {
          return earlier.segment.end <= time;
        });
    if (call == own.calls.end() || !call->isExpanded)
      break;
    // The callee's first point only enters it.
    Time inCallee = time - call->toCallerTime({}).begin;
    if (inCallee <= 0 || inCallee >= facts.procedures[call->callee].duration)
      break;
    procedure = call->callee;
    time = inCallee;
  }
  ArrayRef<Boundary> boundaries = facts.procedures[procedure].boundaries;
  const Boundary *boundary = llvm::partition_point(
      boundaries, [&](Boundary earlier) { return earlier.time <= time; });
  while (boundary != boundaries.begin())
    if (--boundary; time < boundary->end)
      return boundary->next;
  return facts.program.procedures[procedure].op;
}

std::optional<PlanAnalysis::Peak>
PlanAnalysis::getPeak(const Arena &arena) const {
  if (!impl || std::less<>()(&arena, &impl->plan.arenas.front()) ||
      std::less<>()(&impl->plan.arenas.back(), &arena))
    return std::nullopt;
  ArenaPeak found = describePeak(arena);
  Peak peak;
  if (found.times.empty())
    return peak;
  peak.bytes = found.bytes;
  for (unsigned slot : found.slots)
    peak.slots.push_back(&arena.slots[slot]);

  // The points of an arena's entry functions are laid end to end.
  const Facts &facts = impl->decision.facts;
  ArrayRef<unsigned> roots =
      impl->decision.layout.arenas[&arena - impl->plan.arenas.data()].roots;
  Time start = 0;
  SmallPtrSet<Operation *, 4> seen;
  for (Time time : found.times) {
    while (time >= start + facts.procedures[roots.front()].duration) {
      start += facts.procedures[roots.front()].duration;
      roots = roots.drop_front();
    }
    Operation *op = findOpAt(facts, roots.front(), time - start);
    if (seen.insert(op).second)
      peak.ops.push_back(op);
  }
  return peak;
}
