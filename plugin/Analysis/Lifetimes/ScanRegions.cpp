//===- ScanRegions.cpp - Lays control flow out in a line ------------------===//
//
// The regions of an op are laid end to end between two points of its own, and
// the blocks of a region so that each follows those that dominate it. What this
// line hides, loops and concurrency, is noted on the blocks and nests.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/BlockOrder.h"
#include "Analysis/Lifetimes/FlowGraphBuilder.h"
#include "Analysis/Lifetimes/Traffic.h"
#include "Analysis/Sizes/Alignment.h"
#include "Interfaces/Aliasing.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

/// Views are not followed in there, so any use may be of any buffer.
void FlowGraphBuilder::scanOpaqueNest(Operation *op) {
  Segment segment = addPoint(op);
  SmallVector<OpOperand *> used;
  uint64_t alignment = 1;
  op->walk([&](Operation *nested) {
    for (OpOperand &use : nested->getOpOperands()) {
      if (!isBuffer(use.get()))
        continue;
      alignment =
          std::max({alignment, program.getUse(use).alignment,
                    getAssumedAlignment(use, program, *procedure.sizes)});
      used.push_back(&use);
    }
  });
  for (OpOperand *use : used) {
    unsigned node = findNode(use->get());
    if (node == kNone)
      continue;
    align(node, alignment);
    if (use->getOwner() == op && !isViewSource(*use))
      access(*use, node, segment);
    else
      escape(node, op, segment);
  }
  for (Value value : op->getResults())
    define(value, segment.begin);
}

FlowGraphBuilder::Checkpoint FlowGraphBuilder::getCheckpoint() const {
  return {now,
          numRecords,
          graph.blocks.size(),
          graph.nests.size(),
          result.scopes.size(),
          result.boundaries.size()};
}

void FlowGraphBuilder::rollBack(const Checkpoint &checkpoint) {
  assert(numRecords == checkpoint.numRecords && "records would dangle");
  now = checkpoint.now;
  for (const auto &block : llvm::drop_begin(graph.blocks, checkpoint.numBlocks))
    graph.blockIndices.erase(block.block);
  graph.blocks.truncate(checkpoint.numBlocks);
  graph.nests.truncate(checkpoint.numNests);
  result.scopes.truncate(checkpoint.numScopes);
  result.boundaries.truncate(checkpoint.numBoundaries);
}

/// Adds the nest of `op`, and its scope if it has one. Returns what its blocks
/// have in common.
FlowGraph::BlockInfo FlowGraphBuilder::openNest(Operation *op,
                                                const Execution &execution) {
  FlowGraph::BlockInfo inner = graph.blocks[currentBlock];
  inner.nest = graph.nests.size();
  inner.repeats |= execution.kind == Execution::Loop;
  if (!context.settings.tiers.empty())
    inner.frequency = llvm::SaturatingMultiply(
        inner.frequency, estimateTripCount(op, context.bounds));

  bool hasCFG = llvm::any_of(op->getRegions(), [](Region &region) {
    return !region.empty() && !region.hasOneBlock();
  });
  graph.nests.push_back(
      {currentBlock, hasCFG || execution.kind != Execution::Branch});
  if (execution.counters) {
    Scope &scope = result.scopes.emplace_back();
    scope.op = op;
    scope.parent = std::exchange(inner.scope, result.scopes.size() - 1);
    llvm::append_range(scope.counters, *execution.counters);
    scope.copies = execution.getCopies();
    scope.hasWorkers = execution.workers != 0;
  }
  return inner;
}

/// Lets a task last until `end`, the end of its wait in the current block. Any
/// instance may run from the start of the loops that lie between the two.
void FlowGraphBuilder::finishTask(unsigned nest, std::optional<unsigned> scope,
                                  Time end) {
  graph.nests[nest].segment.end = end;
  if (!scope)
    return;
  while (graph.nests[nest].block != currentBlock)
    nest = graph.blocks[graph.nests[nest].block].nest;
  result.scopes[*scope].segment = {graph.nests[nest].segment.begin, end};
}

void FlowGraphBuilder::closeNest(const FlowGraph::BlockInfo &inner,
                                 const Execution &execution, Time begin) {
  ++now;
  endOp(begin);
  graph.nests[inner.nest].segment = {begin, now};
  std::optional<unsigned> scope;
  if (execution.counters) {
    scope = inner.scope;
    result.scopes[*scope].segment = {begin, now};
  }
  if (execution.completion)
    waiting[execution.completion].push_back(
        [this, nest = inner.nest, scope](Time end) {
          finishTask(nest, scope, end);
        });
}

void FlowGraphBuilder::scanNest(Operation *op) {
  Execution execution = context.concurrency.getExecution(op);
  if (execution.kind == Execution::Unknown)
    return scanOpaqueNest(op);

  Time begin = addPoint(op).begin;
  Checkpoint start = getCheckpoint();
  size_t earlierViews = numMovingViews;
  FlowGraph::BlockInfo inner = openNest(op, execution);
  for (Region &region : op->getRegions())
    scanRegion(region, inner);
  // Regions that touch no buffer, as a linalg op's, take no time.
  if (numRecords == start.numRecords)
    rollBack(start);
  else
    closeNest(inner, execution, begin);
  if (execution.kind == Execution::Loop && numRecords != start.numRecords &&
      numMovingViews != earlierViews)
    result.sweepingLoops.push_back({op, {begin, now}});

  for (OpOperand &operand : op->getOpOperands())
    scanOperand(operand, {begin, now});
  for (Value value : op->getResults())
    define(value, now - 1);
}

/// If `op` is a branch: what it frees whichever way it goes.
static SetVector<Value> findFreedInEveryArm(Operation *op,
                                            TrustedDialects trusted) {
  SetVector<Value> common;
  if (!isSequentialBranch(op))
    return common;
  for (Region &arm : op->getRegions()) {
    if (!arm.hasOneBlock())
      return {};
    SetVector<Value> freed;
    for (Operation &nested : arm.front()) {
      if (isPlainFree(&nested, trusted))
        freed.insert(stripViews(nested.getOperand(0)));
      else
        freed.set_union(findFreedInEveryArm(&nested, trusted));
    }
    if (arm.getRegionNumber() == 0)
      common = std::move(freed);
    else
      common.remove_if([&](Value buffer) { return !freed.contains(buffer); });
    if (common.empty())
      return common;
  }
  SmallVector<ControlEdge, 4> edges = getControlEdges(op);
  bool mayRunNone = edges.empty() || llvm::any_of(edges, [&](ControlEdge edge) {
                      return edge.from == op && !edge.to;
                    });
  return mayRunNone ? SetVector<Value>() : common;
}

void FlowGraphBuilder::scanBlock(Block &block) {
  Time begin = now;
  // A branch that only yields takes no time, and so leaves no hole in a life.
  if (llvm::hasSingleElement(block) && block.getNumArguments() == 0 &&
      block.front().hasTrait<OpTrait::ReturnLike>() && currentBlock != 0 &&
      !hasPendingUses(&block.front()) && block.getParent()->hasOneBlock() &&
      isSequentialBranch(block.getParentOp())) {
    for (OpOperand &operand : block.front().getOpOperands())
      scanOperand(operand, {now, now});
  } else {
    ++now;
    for (Value argument : block.getArguments())
      define(argument, begin);
    for (Operation &op : block) {
      scanOp(&op);
      if (op.getNumRegions() != 0)
        for (Value buffer : findFreedInEveryArm(&op, program.trustedDialects))
          addRelease(buffer);
    }
  }
  graph.blocks[currentBlock].segment = {begin, now};
}

void FlowGraphBuilder::scanRegion(Region &region,
                                  const FlowGraph::BlockInfo &inherited) {
  llvm::SaveAndRestore restore(currentBlock);
  SmallVector<OrderedBlock, 1> order = orderBlocks(region);
  SmallVector<unsigned, 1> indices;
  for (const OrderedBlock &entry : order) {
    currentBlock = graph.blocks.size();
    indices.push_back(currentBlock);
    if (!region.hasOneBlock())
      graph.blockIndices[entry.block] = currentBlock;
    graph.blocks.push_back(
        {entry.block, inherited.nest, inherited.scope, Segment(), Segment(),
         inherited.repeats || entry.isInCycle(), inherited.frequency});
    if (entry.isInCycle())
      graph.blocks.back().frequency =
          llvm::SaturatingMultiply(inherited.frequency, kGuessedCount);
    scanBlock(*entry.block);
  }
  for (auto [entry, index] : llvm::zip_equal(order, indices))
    if (entry.isInCycle())
      graph.blocks[index].cycle = {
          graph.blocks[indices[entry.cycleBegin]].segment.begin,
          graph.blocks[indices[entry.cycleEnd - 1]].segment.end};
}
