//===- FlowGraphBuilder.cpp - Walks a procedure once ----------------------===//
//
// Keeps the clock and records nodes, uses and edges. What to record is decided
// in ScanOps.cpp for an op, and in ScanRegions.cpp for control flow.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/FlowGraphBuilder.h"
#include "Analysis/Sizes/Alignment.h"
#include "Interfaces/Aliasing.h"
#include "mlir/IR/RegionKindInterface.h"

using namespace mlir;
using namespace mlir::arena;

Segment FlowGraphBuilder::addPoint(Operation *op) {
  if (context.settings.poison || context.settings.sanitize ||
      context.settings.recordsPoints)
    result.boundaries.push_back({now, op, now + 1});
  ++now;
  return {now - 1, now};
}

/// Notes that the op which started at `begin` has taken all the points since.
void FlowGraphBuilder::endOp(Time begin) {
  auto *boundary = llvm::partition_point(
      result.boundaries, [&](Boundary other) { return other.time < begin; });
  if (boundary != result.boundaries.end())
    boundary->end = now;
}

unsigned FlowGraphBuilder::findNode(Value value) const {
  auto found =
      isBuffer(value) ? nodes.find(value.getAsOpaquePointer()) : nodes.end();
  return found == nodes.end() ? kNone : found->second;
}

unsigned FlowGraphBuilder::getOrAddNode(Value value) {
  auto [entry, isNew] =
      nodes.try_emplace(value.getAsOpaquePointer(), graph.nodes.size());
  if (isNew)
    graph.nodes.push_back({value});
  return entry->second;
}

/// Starts the life of `value`, if it is a buffer that may be planned.
void FlowGraphBuilder::define(Value value, Time time) {
  if (!isBuffer(value) || getViewSource(value))
    return;
  bool isArgument = isa<BlockArgument>(value);
  bool isMergedResult = !isArgument && findNode(value) != kNone;
  std::optional<unsigned> site =
      isMergedResult ? std::nullopt : program.findSite(value);
  if (site && program.sites[*site].skip) {
    if (!isArgument)
      return;
    site.reset();
  }
  // A merge with no source yet can get one only over a back edge.
  if (!site && !isArgument && !isMergedResult)
    return;
  ++numRecords;
  Node &node = graph.nodes[getOrAddNode(value)];
  node.block = currentBlock;
  node.defined = time;
  node.index = site.value_or(0);
  if (site)
    node.kind = Node::Site;
  else if (isArgument && currentBlock == 0)
    node.kind = Node::Parameter;
  else if (isArgument && graph.blocks[currentBlock].repeats)
    node.demands.isCarried = true;
}

Demands &FlowGraphBuilder::addUse(unsigned node, Segment segment) {
  assert(segment.end <= now && "a use lies in the past");
  ++numRecords;
  graph.uses.push_back({node, currentBlock, kNone, segment});
  graph.nodes[node].demands.isUsed = true;
  return graph.nodes[node].demands;
}

void FlowGraphBuilder::addFlow(unsigned node, Value target, Segment segment) {
  ++numRecords;
  unsigned merge = getOrAddNode(target);
  graph.uses.push_back({node, currentBlock, merge, segment});
  graph.edges.push_back({node, merge});
}

void FlowGraphBuilder::escape(unsigned node, Operation *op, Segment segment) {
  Demands demands;
  demands.escape = op;
  demands.alignment = kMallocAlignment;
  addUse(node, segment).include(demands);
}

void FlowGraphBuilder::align(unsigned node, uint64_t alignment) {
  uint64_t &demanded = graph.nodes[node].demands.alignment;
  demanded = std::max(demanded, alignment);
}

void FlowGraphBuilder::alignFor(OpOperand &use, unsigned node) {
  align(node, getAssumedAlignment(use, program, *procedure.sizes));
}

void FlowGraphBuilder::addRelease(Value buffer) {
  if (unsigned node = findNode(buffer); node != kNone) {
    ++numRecords;
    graph.releases.push_back({node, currentBlock, now});
  }
}

void FlowGraphBuilder::addTraffic(unsigned node, uint64_t bytes) {
  uint64_t &traffic = graph.nodes[node].demands.traffic;
  traffic = llvm::SaturatingMultiplyAdd(
      bytes, graph.blocks[currentBlock].frequency, traffic);
}

FlowGraph FlowGraphBuilder::run() {
  result.scopes.emplace_back();
  nodes.reserve(procedure.numSites);
  graph.nodes.reserve(procedure.numSites + procedure.body->getNumArguments());
  if (mayHaveSSADominance(*procedure.body))
    scanRegion(*procedure.body, {nullptr, kNone, 0});
  // These users are in regions that may run at any time.
  for (const auto &[user, addressed] : addressUsers) {
    for (unsigned node : addressed) {
      graph.nodes[node].demands.escape = user;
      graph.nodes[node].demands.isUsed = true;
    }
  }
  result.duration = now;
  result.scopes.front().segment = {0, now};
  return std::move(graph);
}
