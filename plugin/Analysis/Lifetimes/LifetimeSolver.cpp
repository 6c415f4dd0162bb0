//===- LifetimeSolver.cpp - When each buffer is needed --------------------===//
//
// A value is live from its definition to its uses. A buffer is needed from its
// first use on, wherever its own value or a merge of it is live. Merges hand
// their lifetimes back along each edge, so no buffer's aliases are ever listed.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/LifetimeSolver.h"
#include "Analysis/Program/Uses.h"
#include "Interfaces/Aliasing.h"
#include "Support/Buckets.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <numeric>

using namespace mlir;
using namespace mlir::arena;

/// Exact liveness in a CFG may visit this many blocks for each node and block.
/// After that, values are taken to be live from definition to last use.
constexpr int64_t kBlockVisitsPerNode = 8;
constexpr int64_t kFreeBlockVisits = 1 << 20;

void arena::propagate(const FlowGraph &graph, Direction direction,
                      function_ref<bool(unsigned, unsigned)> update) {
  if (graph.edges.empty())
    return;
  bool isForward = direction == Direction::Forward;
  size_t count = graph.nodes.size();
  Buckets edgesFrom(graph.edges.size(), count, [&](unsigned edge) {
    return isForward ? graph.edges[edge].source : graph.edges[edge].target;
  });

  // Nodes are nearly in program order, so most are visited only once.
  std::vector<unsigned> stack(count);
  std::iota(stack.begin(), stack.end(), 0);
  if (isForward)
    std::reverse(stack.begin(), stack.end());
  std::vector<bool> isQueued(count, true);
  while (!stack.empty()) {
    unsigned from = stack.back();
    stack.pop_back();
    isQueued[from] = false;
    for (unsigned edge : edgesFrom[from]) {
      unsigned to =
          isForward ? graph.edges[edge].target : graph.edges[edge].source;
      if (update(to, from) && !isQueued[to]) {
        isQueued[to] = true;
        stack.push_back(to);
      }
    }
  }
}

namespace {
class LifetimeSolver {
public:
  LifetimeSolver(FlowGraph &graph, unsigned index,
                 const AnalysisContext &context, ProcedureFacts &result)
      : graph(graph), context(context),
        procedure(context.program.procedures[index]),
        hosting(context.hierarchy.hosting[index]), result(result),
        releasesOf(graph.releases.size(), graph.nodes.size(),
                   [&](unsigned event) { return graph.releases[event].node; }),
        barriersIn(graph.barriers.size(), graph.blocks.size(),
                   [&](unsigned event) { return graph.barriers[event].block; }),
        visitedBy(graph.blocks.size(), FlowGraph::kNone),
        blockVisitsLeft(kFreeBlockVisits +
                        kBlockVisitsPerNode *
                            (graph.nodes.size() + graph.blocks.size())) {}

  Lifetimes run();

private:
  using Node = FlowGraph::Node;
  using Use = FlowGraph::Use;

  Use lift(Use use, SmallVectorImpl<Segment> *segments) const;
  SmallVector<Use, 1> findCertainReleases(unsigned index);
  void completeDemands();
  void addLiveBlocks(const Use &use, SmallVectorImpl<Segment> &segments);
  void computeValueLifetime(unsigned index, ArrayRef<unsigned> uses);
  Segment extendToBarrier(Segment segment) const;
  std::optional<Skip> finishBuffer(unsigned index);
  void finishArgument(const Node &node, const Site &site, Lifetime &lifetime);
  void summarizeParameters();

  FlowGraph &graph;
  const AnalysisContext &context;
  const Procedure &procedure;
  const Hosting &hosting;
  ProcedureFacts &result;
  Lifetimes lifetimes;
  Buckets releasesOf;
  Buckets barriersIn;
  /// By block: the last node that was found to be live throughout it.
  SmallVector<unsigned> visitedBy;
  int64_t blockVisitsLeft;
  PostDominanceInfo postDominance;
};
} // namespace

/// Moves `use` out to the region that defines its node. Its segment then runs
/// from the earliest time that it may happen to the end of what it keeps live
/// there. Appends to `segments` what it keeps live inside branches.
FlowGraph::Use LifetimeSolver::lift(Use use,
                                    SmallVectorImpl<Segment> *segments) const {
  unsigned home = graph.blocks[graph.nodes[use.node].block].nest;
  while (graph.blocks[use.block].nest != home) {
    const FlowGraph::BlockInfo &block = graph.blocks[use.block];
    assert(block.nest != FlowGraph::kNone &&
           "a use is within its value's region");
    const FlowGraph::Nest &nest = graph.nests[block.nest];
    if (nest.holdsThroughout || use.segment.end > block.segment.end) {
      use.segment = {nest.segment.begin,
                     std::max(use.segment.end, nest.segment.end)};
    } else {
      if (segments)
        segments->push_back({block.segment.begin, use.segment.end});
      use.segment.end = nest.segment.begin + 1;
    }
    use.block = nest.block;
  }
  return use;
}

/// If the node is freed on every path, before it is defined again: those
/// places, as uses that keep it live from its definition. Otherwise none.
SmallVector<FlowGraph::Use, 1>
LifetimeSolver::findCertainReleases(unsigned index) {
  const Node &node = graph.nodes[index];
  llvm::SmallDenseMap<Block *, Use> releases;
  for (unsigned release : releasesOf[index]) {
    const FlowGraph::Event &event = graph.releases[release];
    releases.try_emplace(
        graph.blocks[event.block].block,
        Use{index, event.block, FlowGraph::kNone, {node.defined, event.time}});
  }
  if (releases.empty())
    return {};

  Block *home = graph.blocks[node.block].block;
  if (auto [block, use] = *releases.begin();
      releases.size() == 1 && isEmpty(graph.blocks[node.block].cycle) &&
      block->getParent() == home->getParent() &&
      postDominance.postDominates(block, home))
    return {use};

  SmallVector<Use, 1> uses;
  SetVector<Block *> reached, leadToRelease;
  reached.insert(home);
  for (size_t next = 0; next < reached.size(); ++next) {
    Block *block = reached[next];
    if (auto release = releases.find(block); release != releases.end()) {
      uses.push_back(release->second);
      leadToRelease.insert(block);
    } else if (llvm::is_contained(block->getSuccessors(), home) ||
               (next > kBlockVisitsPerNode && --blockVisitsLeft < 0)) {
      return {};
    } else {
      reached.insert(block->succ_begin(), block->succ_end());
    }
  }
  for (size_t next = 0; next < leadToRelease.size(); ++next)
    for (Block *predecessor : leadToRelease[next]->getPredecessors())
      if (reached.contains(predecessor))
        leadToRelease.insert(predecessor);
  if (leadToRelease.size() != reached.size())
    return {};
  return uses;
}

void LifetimeSolver::completeDemands() {
  // A task that outlives the block of a value sees it replaced by the next.
  if (!graph.nests.empty()) {
    for (const Use &use : graph.uses) {
      Use lifted = lift(use, nullptr);
      if (lifted.segment.end <= graph.blocks[lifted.block].segment.end)
        continue;
      Demands &demands = graph.nodes[use.node].demands;
      demands.escape = graph.blocks[use.block].block->getParentOp();
      demands.isUsed = true;
    }
  }

  // Whatever a buffer escaped to can neither free it nor use it after a dealloc
  // that is certain. So there the escape ends, and becomes a plain use.
  SmallVector<std::optional<bool>> isReleased(graph.nodes.size());
  auto settleEscape = [&](unsigned node) {
    Operation *&escape = graph.nodes[node].demands.escape;
    if (escape && !isReleased[node]) {
      SmallVector<Use, 1> releases = findCertainReleases(node);
      llvm::append_range(graph.uses, releases);
      isReleased[node] = !releases.empty();
    }
    if (isReleased[node] == true)
      escape = nullptr;
  };
  llvm::for_each(llvm::seq<unsigned>(graph.nodes.size()), settleEscape);
  propagate(graph, Direction::Backward, [&](unsigned to, unsigned from) {
    Demands before = graph.nodes[to].demands;
    graph.nodes[to].demands.include(graph.nodes[from].demands);
    settleEscape(to);
    return before.include(graph.nodes[to].demands);
  });

  auto isUnused = [&](unsigned node) {
    return node != FlowGraph::kNone && !graph.nodes[node].demands.isUsed;
  };
  llvm::erase_if(graph.uses, [&](Use use) { return isUnused(use.target); });
  llvm::erase_if(graph.edges,
                 [&](FlowGraph::Edge edge) { return isUnused(edge.target); });
}

/// Appends the blocks on the way from a definition to a use in another block.
void LifetimeSolver::addLiveBlocks(const Use &use,
                                   SmallVectorImpl<Segment> &segments) {
  const Node &node = graph.nodes[use.node];
  const FlowGraph::BlockInfo &block = graph.blocks[use.block];
  segments.push_back({block.segment.begin, use.segment.end});
  segments.push_back({node.defined, graph.blocks[node.block].segment.end});
  SmallVector<Block *> stack = {block.block};
  while (!stack.empty() && blockVisitsLeft > 0) {
    for (Block *predecessor : stack.pop_back_val()->getPredecessors()) {
      --blockVisitsLeft;
      auto found = graph.blockIndices.find(predecessor);
      if (found == graph.blockIndices.end() || found->second == node.block ||
          std::exchange(visitedBy[found->second], use.node) == use.node)
        continue;
      segments.push_back(graph.blocks[found->second].segment);
      stack.push_back(predecessor);
    }
  }
  if (blockVisitsLeft <= 0)
    segments.push_back(
        {node.defined, std::max(use.segment.end, block.cycle.end)});
}

void LifetimeSolver::computeValueLifetime(unsigned index,
                                          ArrayRef<unsigned> uses) {
  const Node &node = graph.nodes[index];
  SmallVector<Segment, 8> segments;
  Time firstUse = result.duration;
  for (unsigned use : uses) {
    Use lifted = lift(graph.uses[use], &segments);
    firstUse = std::min(firstUse, lifted.segment.begin);
    if (lifted.block == node.block) {
      segments.push_back({node.defined, lifted.segment.end});
      continue;
    }
    addLiveBlocks(lifted, segments);
    if (Segment cycle = graph.blocks[lifted.block].cycle; !isEmpty(cycle))
      firstUse = std::min(firstUse, cycle.begin);
  }
  lifetimes.ofBuffer[index] = lifetimes.ofValue[index] = Lifetime(segments);
  // Before its first use, a buffer has no contents to keep. It does have an
  // address.
  if (node.kind != Node::Merge && !node.demands.isAddressUsed)
    lifetimes.ofBuffer[index].dropBefore(firstUse);
}

/// Other threads of a workgroup may still be in `segment` until all have passed
/// a barrier that every path from it meets.
Segment LifetimeSolver::extendToBarrier(Segment segment) const {
  // Each block that covers `segment` is the last to start before it, or around
  // that.
  unsigned index =
      llvm::partition_point(graph.blocks,
                            [&](const auto &block) {
                              return block.segment.begin <= segment.begin;
                            }) -
      graph.blocks.begin() - 1;
  while (true) {
    const FlowGraph::BlockInfo &block = graph.blocks[index];
    bool isTop = block.nest == FlowGraph::kNone;
    if (covers(block.segment, segment)) {
      ArrayRef<unsigned> barriers = barriersIn[index];
      const unsigned *next =
          llvm::partition_point(barriers, [&](unsigned barrier) {
            return graph.barriers[barrier].time < segment.end;
          });
      if (next != barriers.end())
        return {segment.begin, graph.barriers[*next].time};
      if (isTop && isEmpty(block.cycle))
        return {segment.begin, result.duration};
      if (!isTop)
        segment = graph.nests[block.nest].segment;
    }
    if (isTop)
      return {0, result.duration};
    index = graph.nests[block.nest].block;
  }
}

void LifetimeSolver::finishArgument(const Node &node, const Site &site,
                                    Lifetime &lifetime) {
  Segment hull = lifetime.getHull();
  if (site.kind == Site::WorkgroupAttribution) {
    if (node.demands.escape)
      lifetime = Lifetime(Segment{0, result.duration});
    return;
  }
  // The caller writes a port before the entry, and reads it after the return.
  auto function = cast<FunctionOpInterface>(procedure.op);
  unsigned number = cast<BlockArgument>(node.value).getArgNumber();
  bool isState = bool(function.getArgAttr(number, kStateAttrName));
  bool isResult =
      !isState && function.getArgAttr(number, kResultArgumentAttrName);
  auto writable =
      function.getArgAttrOfType<BoolAttr>(number, kWritableAttrName);
  bool &isWritten = result.parameters[number].isWritten;
  isWritten = node.demands.escape || node.demands.isLent ||
              hasUse(node.value, context.symbols, mayWrite);
  bool isKept = isState || isResult || isWritten || node.demands.results ||
                (writable && !writable.getValue());
  lifetime = Lifetime(
      Segment{isResult ? hull.begin : 0, isKept ? result.duration : hull.end});
}

std::optional<Skip> LifetimeSolver::finishBuffer(unsigned index) {
  const Node &node = graph.nodes[index];
  const Demands &demands = node.demands;
  const Site *site =
      node.kind == Node::Site ? &context.program.sites[node.index] : nullptr;
  Lifetime &lifetime = lifetimes.ofBuffer[index];
  if (demands.veto)
    return Skip{isa<FunctionOpInterface>(demands.veto)
                    ? SkipReason::UsedAsArena
                    : SkipReason::DistinctObjects,
                demands.veto};
  if (lifetime.empty())
    lifetime = Lifetime(Segment{node.defined, node.defined + 1});

  if (site && site->kind != Site::Heap) {
    finishArgument(node, *site, lifetime);
  } else if (demands.results && !hosting.borrowsResultSlots) {
    return Skip{SkipReason::Returned};
  } else if (demands.escape) {
    return Skip{SkipReason::Escapes, demands.escape};
  }

  if (site && site->sharing == Sharing::Workgroup)
    lifetime = Lifetime(extendToBarrier(lifetime.getHull()));
  if (context.settings.mode == ArenaMode::Global)
    for (auto [time, call] : graph.reentries)
      if (lifetime.contains(time))
        return Skip{SkipReason::Recursion, call};
  return std::nullopt;
}

void LifetimeSolver::summarizeParameters() {
  if (llvm::none_of(procedure.body->getArguments(), isBuffer))
    return;
  result.parameters.resize(procedure.body->getNumArguments());
  for (auto [node, lifetime] : llvm::zip(graph.nodes, lifetimes.ofBuffer)) {
    auto argument = dyn_cast_if_present<BlockArgument>(node.value);
    if (!argument || argument.getOwner() != &procedure.body->front())
      break;
    result.parameters[argument.getArgNumber()] = {node.demands,
                                                  lifetime.getHull()};
  }
}

Lifetimes LifetimeSolver::run() {
  completeDemands();
  lifetimes.ofValue.resize(graph.nodes.size());
  lifetimes.ofBuffer.resize(graph.nodes.size());
  Buckets usesOf(graph.uses.size(), graph.nodes.size(),
                 [&](unsigned use) { return graph.uses[use].node; });
  for (unsigned node : llvm::seq<unsigned>(graph.nodes.size()))
    if (!usesOf[node].empty())
      computeValueLifetime(node, usesOf[node]);

  propagate(graph, Direction::Backward, [&](unsigned to, unsigned from) {
    return lifetimes.ofBuffer[to].unite(lifetimes.ofBuffer[from]);
  });
  summarizeParameters();
  for (unsigned index : llvm::seq<unsigned>(graph.nodes.size()))
    if (graph.nodes[index].needsSlot())
      if (std::optional<Skip> skip = finishBuffer(index))
        lifetimes.skips.emplace_back(index, *skip);
  return std::move(lifetimes);
}

Lifetimes arena::computeLifetimes(FlowGraph &graph, unsigned procedure,
                                  const AnalysisContext &context,
                                  ProcedureFacts &result) {
  return LifetimeSolver(graph, procedure, context, result).run();
}
