//===- Facts.cpp - All that planning needs to know of the IR --------------===//
//
// Starts from the hope that everything can be planned. A site that cannot keeps
// its deallocs, which keep their ownership flags, which keep other buffers
// alive; so the procedures are analysed again until no more sites are skipped.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Facts.h"
#include "Analysis/Lifetimes/FlowGraphBuilder.h"
#include "Analysis/Lifetimes/SlotSharing.h"
#include "Analysis/Overlaps.h"
#include "Analysis/Sizes/SiteSizes.h"
#include "Analysis/Tail/TailSizes.h"
#include "Interfaces/Aliasing.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "arena-plan"

using namespace mlir;
using namespace mlir::arena;

void Facts::forEachSiteIn(unsigned procedure, ArrayRef<unsigned> occupants,
                          function_ref<void(unsigned)> visit) const {
  llvm::SmallSetVector<std::pair<unsigned, unsigned>, 4> calleeSlots;
  auto visitAll = [&](const ProcedureFacts &owner, ArrayRef<unsigned> indices) {
    for (unsigned index : indices) {
      const Occupant &occupant = owner.occupants[index];
      if (occupant.isSite())
        visit(occupant.index);
      else
        calleeSlots.insert({owner.calls[occupant.call].callee, occupant.index});
    }
  };
  visitAll(procedures[procedure], occupants);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < calleeSlots.size(); ++next) {
    const ProcedureFacts &callee = procedures[calleeSlots[next].first];
    visitAll(callee, callee.slots[calleeSlots[next].second].occupants);
  }
}

/// With `arena-mode=arg`, what a caller passes first may become an arena.
static void reserveArenaArgument(const Procedure &procedure,
                                 ProcedureFacts &result) {
  if (result.parameters.empty() ||
      (result.slots.empty() && procedure.outgoing.empty()))
    return;
  if (isArenaType(procedure.body->getArgument(0).getType()))
    result.parameters.front().demands.veto = procedure.op;
}

[[maybe_unused]] static void traceLifetimes(const Procedure &procedure,
                                            const FlowGraph &graph,
                                            const Lifetimes &lifetimes) {
  raw_ostream &os = llvm::dbgs();
  os << "lifetimes in " << procedure.op->getLoc() << "\n";
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    os << "  node " << index << ", ";
    if (node.value)
      os << node.value.getLoc();
    else
      os << "a slot for call " << node.call;
    os << ": " << lifetimes.ofBuffer[index];
    if (node.demands.escape)
      os << ", escapes at " << node.demands.escape->getLoc();
    os << "\n";
  }
  for (FlowGraph::Edge edge : graph.edges)
    os << "  node " << edge.source << " flows into " << edge.target << "\n";
  for (const auto &[node, skip] : lifetimes.skips)
    os << "  node " << node << " is skipped: " << describe(skip.reason).id
       << "\n";
}

/// Returns whether any site was skipped.
static bool analyzeProcedure(unsigned index, const AnalysisContext &context,
                             Facts &facts) {
  ProcedureFacts &result = facts.procedures[index] = {};
  FlowGraph graph = FlowGraphBuilder(index, context, result).run();
  Lifetimes lifetimes = computeLifetimes(graph, index, context, result);
  requestSlots(graph, lifetimes, context, result);
  LLVM_DEBUG(traceLifetimes(facts.program.procedures[index], graph, lifetimes));
  if (context.settings.mode == ArenaMode::Arg &&
      facts.hierarchy.hosting[index].frame == FrameKind::Root)
    reserveArenaArgument(facts.program.procedures[index], result);

  for (const FlowGraph::Node &node : graph.nodes)
    facts.usesAddresses |= node.needsSlot() && node.demands.isAddressUsed;
  for (const Occupant &occupant : result.occupants)
    facts.usesAddresses |= !occupant.holders.empty();

  for (const std::pair<unsigned, Skip> &skipped : lifetimes.skips) {
    auto skipSite = [&](unsigned site) {
      std::optional<Skip> &skip = facts.program.sites[site].skip;
      skip = skip.value_or(skipped.second);
    };
    const FlowGraph::Node &node = graph.nodes[skipped.first];
    if (node.kind == FlowGraph::Node::Site) {
      skipSite(node.index);
      continue;
    }
    unsigned callee = result.calls[node.call].callee;
    facts.forEachSiteIn(
        callee, facts.procedures[callee].slots[node.index].occupants, skipSite);
  }
  return !lifetimes.skips.empty();
}

/// Returns whether any site was skipped.
static bool skipSitesThatNeedIdentityLayout(Facts &facts) {
  bool skippedAny = false;
  for (Site &site : facts.program.sites) {
    if (site.skip || facts.isRemoved(site) ||
        acceptsOffset(site.value, facts.dead))
      continue;
    site.skip = Skip{SkipReason::NeedsIdentityLayout};
    skippedAny = true;
  }
  return skippedAny;
}

/// A port has no heap to stay on.
static LogicalResult checkPorts(const Program &program) {
  for (const Site &site : program.sites) {
    if (site.kind != Site::Port)
      continue;
    const Procedure &owner = program.procedures[site.procedure];
    auto type = dyn_cast<MemRefType>(site.value.getType());
    StringRef obstacle;
    if (!owner.incoming.empty() || owner.isAddressTaken)
      obstacle = "its function is also called from within the module; make "
                 "that function private, or remove its callers";
    else if (!type || !type.getLayout().isIdentity() ||
             (site.skip && site.skip->reason == SkipReason::UnboundedSize))
      obstacle = "it needs the identity layout, and a static shape or an "
                 "arena.max_shape";
    else if (site.skip && site.skip->reason == SkipReason::FreedWithForeign)
      obstacle = "its function may free it";
    else if (site.skip)
      obstacle = describe(site.skip->reason).explanation;
    if (!obstacle.empty())
      return emitError(site.value.getLoc())
             << "io-in-arena cannot place argument "
             << cast<BlockArgument>(site.value).getArgNumber() << ": "
             << obstacle;
  }
  return success();
}

static LogicalResult checkPinsArePlanned(const Facts &facts) {
  bool isValid = true;
  for (const Site &site : facts.program.sites) {
    if (!site.pin || !site.skip || facts.isRemoved(site))
      continue;
    SkipText text = describe(site.skip->reason);
    InFlightDiagnostic error =
        emitError(site.value.getLoc())
        << kOffsetAttrName << " = " << *site.pin
        << " cannot hold, since the buffer gets no slot [" << text.id
        << "]: " << text.explanation << "; " << text.remedy;
    if (site.skip->cause)
      error.attachNote(site.skip->cause->getLoc())
          << "because of this operation";
    isValid = false;
  }
  return success(isValid);
}

static bool hasPlannedDynamicSite(const Facts &facts) {
  return llvm::any_of(facts.program.sites, [](const Site &site) {
    return !site.skip &&
           !cast<BaseMemRefType>(site.value.getType()).hasStaticShape();
  });
}

FailureOr<Facts> Facts::gather(Operation *root, const Settings &settings) {
  FailureOr<Program> collected = Program::collect(root, settings);
  if (failed(collected))
    return failure();
  Facts facts;
  Program &program = facts.program = std::move(*collected);
  StatedBounds stated;
  if (failed(stated.read(program)))
    return failure();
  Bounds bounds(program, stated);
  if (failed(measureSites(program, bounds, settings)))
    return failure();
  Concurrency concurrency(program, bounds, settings.workers);
  std::vector<TailCandidate> candidates;
  if (settings.hasTail)
    candidates = takeTailCandidates(program);
  facts.hierarchy = assignFrames(program, concurrency, settings);
  sizeTail(candidates, program, facts.hierarchy, bounds, settings,
           *facts.formulas);
  facts.procedures.resize(program.procedures.size());

  OwnershipQueries queries(program);
  FreeGroups groups(program, queries);
  Transfers transfers = Transfers::find(program);
  SymbolTableCollection symbols;
  AnalysisContext context{program,          facts.hierarchy, facts.dead,
                          facts.procedures, settings,        queries,
                          transfers,        concurrency,     bounds,
                          *facts.formulas,  symbols};
  for (bool skippedAny = true; skippedAny;) {
    LLVM_DEBUG(llvm::dbgs() << "analysing all procedures\n");
    groups.spreadSkips(program);
    if (!settings.writesOffsets())
      facts.dead = DeadCode::find(program, groups, queries);
    facts.usesAddresses = false;
    skippedAny = settings.isTyped() && skipSitesThatNeedIdentityLayout(facts);
    if (skippedAny)
      continue;
    for (unsigned procedure : facts.hierarchy.bottomUp)
      skippedAny |= analyzeProcedure(procedure, context, facts);
  }
  if (failed(checkPorts(program)) || failed(checkPinsArePlanned(facts)))
    return failure();
  if (settings.overlap)
    findOverlaps(program, facts.dead, facts.procedures);

  bool hasCopies = llvm::any_of(facts.procedures, [](const auto &procedure) {
    return procedure.scopes.size() > 1;
  });
  bool plansAnything =
      llvm::any_of(program.sites, [](const Site &site) { return !site.skip; });
  if (hasPlannedDynamicSite(facts) || (hasCopies && plansAnything))
    facts.boundsToCheck = stated.getAll();
  return facts;
}
