//===- FlowGraph.cpp - The buffers of one procedure, over time ------------===//

#include "Analysis/FlowGraph.h"
#include "Analysis/Aliasing.h"
#include "Analysis/Alignment.h"
#include "Analysis/BlockOrder.h"
#include "Analysis/Traffic.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionKindInterface.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

/// Later calls get one point each, since a call tree can be exponential.
constexpr Time kMaxExpandedTime = Time(1) << 31;

namespace {
class FlowGraphBuilder {
public:
  FlowGraphBuilder(unsigned index, const AnalysisContext &context,
                   ProcedureFacts &result)
      : context(context), facts(context.facts), program(facts.program),
        procedure(program.procedures[index]), hosting(facts.hierarchy.hosting),
        cycle(hosting[index].cycle),
        discardsResults(hosting[index].discardsResults), result(result) {}

  FlowGraph run();

private:
  using Node = FlowGraph::Node;
  static constexpr unsigned kNone = FlowGraph::kNone;

  void scanRegion(Region &region, const FlowGraph::BlockInfo &inherited);
  void scanBlock(Block &block);
  void scanOp(Operation *op);
  bool scanView(Operation *op);
  void scanAddress(Operation *op);
  void scanQuery(const OwnershipQuery &query);
  void scanCall(Operation *op, unsigned callee);
  void passArgument(OpOperand &argument, const CallFacts &call);
  void scanNest(Operation *op);
  void scanOpaqueNest(Operation *op);
  void scanOperand(OpOperand &operand, Span span);
  void access(OpOperand &operand, unsigned node, Span span);

  Span addPoint(Operation *op);
  void endOp(Time begin);
  unsigned findNode(Value value) const;
  unsigned getOrAddNode(Value value);
  void define(Value value, Time time);
  Demands &addUse(unsigned node, Span span);
  void addFlow(unsigned node, Value target, Span span);
  void escape(unsigned node, Operation *op, Span span);
  void align(unsigned node, uint64_t alignment);
  void alignFor(OpOperand &use, unsigned node);
  void addRelease(Value buffer);
  void addTraffic(unsigned node, uint64_t bytes);

  const AnalysisContext &context;
  const Facts &facts;
  const Program &program;
  const Procedure &procedure;
  ArrayRef<Hosting> hosting;
  unsigned cycle;
  bool discardsResults;
  ProcedureFacts &result;

  FlowGraph graph;
  ValueIndices nodes;
  Time now = 0;
  unsigned currentBlock = 0;
  /// Counts what is recorded, to tell when a region holds nothing of interest.
  size_t activity = 0;
  /// By op: what to do with the time at which that op ends.
  DenseMap<Operation *, SmallVector<std::function<void(Time)>, 1>> waiting;
  /// By comparison: the nodes whose addresses it is yet to be seen to use.
  llvm::MapVector<Operation *, SmallVector<unsigned, 2>> compared;
};
} // namespace

//===----------------------------------------------------------------------===//
// Recording
//===----------------------------------------------------------------------===//

Span FlowGraphBuilder::addPoint(Operation *op) {
  if (context.settings.poison || context.settings.sanitize)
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
  if (!isBuffer(value))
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
  ++activity;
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

Demands &FlowGraphBuilder::addUse(unsigned node, Span span) {
  ++activity;
  graph.uses.push_back({node, currentBlock, kNone, span});
  graph.nodes[node].demands.isUsed = true;
  return graph.nodes[node].demands;
}

void FlowGraphBuilder::addFlow(unsigned node, Value target, Span span) {
  ++activity;
  unsigned merge = getOrAddNode(target);
  graph.uses.push_back({node, currentBlock, merge, span});
  graph.edges.push_back({node, merge});
}

void FlowGraphBuilder::escape(unsigned node, Operation *op, Span span) {
  Demands demands;
  demands.escape = op;
  demands.alignment = kMallocAlignment;
  demands.isWritten = true;
  addUse(node, span).include(demands);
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
    ++activity;
    graph.releases.push_back({node, currentBlock, now});
  }
}

void FlowGraphBuilder::addTraffic(unsigned node, uint64_t bytes) {
  uint64_t &traffic = graph.nodes[node].demands.traffic;
  traffic = llvm::SaturatingMultiplyAdd(
      bytes, graph.blocks[currentBlock].frequency, traffic);
}

//===----------------------------------------------------------------------===//
// Ops without regions
//===----------------------------------------------------------------------===//

static bool mayWrite(OpOperand &operand) {
  auto op = dyn_cast<MemoryEffectOpInterface>(operand.getOwner());
  return !op || op.getEffectOnValue<MemoryEffects::Write>(operand.get());
}

void FlowGraphBuilder::access(OpOperand &operand, unsigned node, Span span) {
  Operation *op = operand.getOwner();
  if (!context.settings.tiers.empty())
    addTraffic(node, estimateTraffic(operand, *procedure.sizes));
  // A coroutine may not have finished, whatever it promises.
  std::optional<unsigned> callee = program.findCallee(op);
  bool isBorrowed = program.getArgumentAttr(operand, "llvm.nocapture") &&
                    program.getArgumentAttr(operand, "llvm.nofree") &&
                    !(callee && program.procedures[*callee].isResumable);
  Operation *completion = isBorrowed ? op : findCompletion(op);
  if (!completion || isStoredAsElement(operand))
    return escape(node, op, span);
  if (completion != op)
    waiting[completion].push_back([this, use = graph.uses.size()](Time end) {
      graph.uses[use].span.end = end;
    });
  Demands &demands = addUse(node, span);
  if (isBorrowed)
    align(node, kMallocAlignment);
  if (context.settings.ioInArena)
    demands.isWritten |= completion != op || mayWrite(operand);
}

void FlowGraphBuilder::scanOperand(OpOperand &operand, Span span) {
  unsigned node = findNode(operand.get());
  if (node == kNone)
    return;
  Operation *op = operand.getOwner();
  SmallVector<Value, 2> targets = getMergeTargets(operand);
  for (Value target : targets)
    addFlow(node, target, {span.begin, std::min(span.end, span.begin + 1)});
  if (!targets.empty())
    return;
  alignFor(operand, node);
  if (isa<func::ReturnOp>(op))
    addUse(node, span).results |=
        discardsResults ? 0 : Demands::getResultBit(operand.getOperandNumber());
  else if (op->hasTrait<OpTrait::IsTerminator>())
    escape(node, op, span);
  else
    access(operand, node, span);
}

/// Returns whether `op` does nothing but view or measure buffers.
bool FlowGraphBuilder::scanView(Operation *op) {
  bool isView = isa<memref::DimOp, memref::RankOp>(op);
  for (Value view : op->getResults()) {
    Value source = getViewSource(view);
    isView |= bool(source);
    unsigned node = source ? findNode(source) : kNone;
    if (node == kNone)
      continue;
    nodes[view.getAsOpaquePointer()] = node;
    align(node, readAlignment(op->getAttr("alignment")));
    if (std::optional<Footprint> element = procedure.sizes->getElement(
            cast<BaseMemRefType>(view.getType()).getElementType()))
      align(node, element->alignment);
    if (op->getName().getStringRef() == "memref.distinct_objects")
      graph.nodes[node].demands.veto = op;
  }
  // A reshape also reads its shape.
  if (auto reshape = dyn_cast<memref::ReshapeOp>(op))
    scanOperand(reshape.getShapeMutable(), addPoint(op));
  else if (isView && op->getNumResults() == 1 &&
           op->getName().getDialectNamespace() != "memref")
    for (Value operand : op->getOperands())
      if (unsigned node = findNode(operand);
          node != kNone && operand != getViewSource(op->getResult(0)))
        escape(node, op, addPoint(op));
  return isView;
}

/// An address that is only compared has to stay apart from the others until
/// then. Any other use of it is an escape.
void FlowGraphBuilder::scanAddress(Operation *op) {
  unsigned node = findNode(op->getOperand(0));
  if (node == kNone)
    return;
  for (OpOperand &use : op->getUses()) {
    Operation *user = use.getOwner();
    if (facts.dead.isDead(use) ||
        (isa<memref::StoreOp>(user) && context.queries.find(user)))
      continue;
    graph.nodes[node].demands.isAddressUsed = true;
    auto comparisons = findComparisons(use);
    if (!comparisons) {
      escape(node, user, addPoint(op));
      continue;
    }
    for (Operation *comparison : *comparisons)
      if (!facts.dead.ops.contains(comparison))
        compared[comparison].push_back(node);
  }
}

void FlowGraphBuilder::scanQuery(const OwnershipQuery &query) {
  // A buffer that is retained is not freed. Only two different allocations are
  // known to be different buffers.
  auto isAllocation = [&](Value value) {
    return value.getDefiningOp() && program.findSite(value);
  };
  auto mayBeRetained = [&](Value buffer) {
    Value origin = stripViews(buffer);
    return llvm::any_of(query.retained, [&](Value retained) {
      Value other = stripViews(retained);
      return other == origin || !isAllocation(other) || !isAllocation(origin);
    });
  };
  for (auto [buffer, condition] : llvm::zip(query.buffers, query.conditions))
    if (matchPattern(condition, m_One()) && !mayBeRetained(buffer))
      addRelease(buffer);

  // Whether to free a planned buffer matters no more, and its address differs
  // from any on the heap. Only ownership can depend on where it is placed.
  if (llvm::none_of(query.answers, [&](Value flag) {
        return context.queries.findAnswer(flag)->isOwnership() &&
               facts.dead.hasLiveUse(flag);
      }))
    return;
  Span span = addPoint(query.op);
  for (Value buffer : llvm::concat<const Value>(query.buffers, query.retained))
    if (unsigned node = findNode(buffer); node != kNone)
      addUse(node, span).isAddressUsed = true;
}

void FlowGraphBuilder::passArgument(OpOperand &argument,
                                    const CallFacts &call) {
  unsigned node = findNode(argument.get());
  if (node == kNone)
    return;
  const ParameterFacts &parameter =
      facts.procedures[call.callee].parameters[argument.getOperandNumber()];
  Demands demands = parameter.demands;
  for (OpResult value : call.op->getResults())
    if (isBuffer(value) &&
        demands.results & Demands::getResultBit(value.getResultNumber()))
      addFlow(node, value, call.span);
  addTraffic(node, std::exchange(demands.traffic, 0));
  demands.results = 0;
  demands.isCarried = false;
  graph.nodes[node].demands.include(demands);
  alignFor(argument, node);
  if (!program.procedures[call.callee].isTransparent())
    return access(argument, node, call.span);
  // LLVM may move accesses through a `noalias` argument past any others.
  if (demands.isUsed)
    addUse(node, program.getArgumentAttr(argument, "llvm.noalias")
                     ? call.span
                     : call.toCallerTime(parameter.lifetime));
}

void FlowGraphBuilder::scanCall(Operation *op, unsigned callee) {
  ++activity;
  const ProcedureFacts &summary = facts.procedures[callee];
  Time begin = addPoint(op).begin;
  bool isExpanded = hosting[callee].frame == FrameKind::Merged ||
                    now + summary.duration < kMaxExpandedTime;
  now += (isExpanded ? summary.duration : 0) + 1;
  endOp(begin);
  const FlowGraph::BlockInfo &block = graph.blocks[currentBlock];
  CallFacts call{op,           callee,     block.scope,
                 {begin, now}, isExpanded, block.frequency};
  for (OpOperand &argument : op->getOpOperands())
    passArgument(argument, call);

  for (unsigned index : summary.resultSlots) {
    const SlotRequest &slot = summary.slots[index];
    unsigned node = graph.nodes.size();
    graph.nodes.push_back({Value(), Node::CallSlot, currentBlock, index,
                           unsigned(result.calls.size()), begin});
    addUse(node, {call.toCallerTime(slot.lifetime.getHull()).begin, now});
    addTraffic(node, slot.traffic);
    for (OpResult value : op->getResults())
      if (isBuffer(value) &&
          slot.results & Demands::getResultBit(value.getResultNumber()))
        addFlow(node, value, {now - 1, now});
  }
  for (OpResult value : op->getResults()) {
    define(value, now - 1);
    if (unsigned node = findNode(value); node != kNone)
      align(node, readAlignment(getListedAttr(
                      op, "res_attrs", value.getResultNumber(), "llvm.align")));
  }
  result.calls.push_back(call);
}

void FlowGraphBuilder::scanOp(Operation *op) {
  if (isa<memref::DeallocOp>(op))
    return addRelease(op->getOperand(0));
  if (const OwnershipQuery *query = context.queries.find(op);
      query && query->op == op)
    scanQuery(*query);
  // A dead branch still forwards its operands.
  if (scanView(op) || isa<bufferization::DeallocOp>(op) ||
      (op->getNumSuccessors() == 0 && facts.dead.ops.contains(op)))
    return;
  if (op->getNumRegions() != 0)
    return scanNest(op);
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op))
    return scanAddress(op);

  std::optional<unsigned> callee = program.findCallee(op);
  if (callee && hosting[*callee].cycle != cycle)
    return scanCall(op, *callee);
  bool reenters = callee || (isa<func::CallIndirectOp>(op) &&
                             facts.hierarchy.indirectCycle == cycle);
  // A barrier that names address spaces may not order workgroup memory.
  bool isBarrier = procedure.isKernel &&
                   op->getName().getStringRef() == "gpu.barrier" &&
                   !op->hasAttr("address_spaces");
  auto awaited = waiting.find(op);
  auto *comparison = compared.find(op);
  if (!reenters && !isBarrier && awaited == waiting.end() &&
      comparison == compared.end() && !op->hasTrait<OpTrait::IsTerminator>() &&
      llvm::none_of(op->getOperands(), isBuffer) &&
      llvm::none_of(op->getResults(), isBuffer))
    return;

  Span span = addPoint(op);
  activity += reenters || isBarrier;
  if (reenters)
    graph.reentries.emplace_back(span.begin, op);
  if (isBarrier)
    graph.barriers.push_back({kNone, currentBlock, span.begin});
  if (awaited != waiting.end()) {
    ++activity;
    for (const std::function<void(Time)> &finish : awaited->second)
      finish(span.end);
    waiting.erase(awaited);
  }
  if (comparison != compared.end())
    for (unsigned node : std::exchange(comparison->second, {}))
      addUse(node, span);
  for (OpOperand &operand : op->getOpOperands())
    scanOperand(operand, span);
  for (Value value : op->getResults())
    define(value, span.begin);
  // These fill the buffer that they allocate.
  if (isa<bufferization::CloneOp, memref::ReallocOp>(op))
    if (unsigned node = findNode(op->getResult(0)); node != kNone)
      addUse(node, span);
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

/// Views are not followed in there, so any use may be of any buffer.
void FlowGraphBuilder::scanOpaqueNest(Operation *op) {
  Span span = addPoint(op);
  SmallVector<unsigned> used;
  uint64_t alignment = 1;
  op->walk([&](Operation *nested) {
    for (OpOperand &use : nested->getOpOperands()) {
      if (!isBuffer(use.get()))
        continue;
      alignment = std::max(alignment,
                           getAssumedAlignment(use, program, *procedure.sizes));
      if (unsigned node = findNode(use.get()); node != kNone)
        used.push_back(node);
    }
  });
  for (unsigned node : used) {
    escape(node, op, span);
    align(node, alignment);
  }
}

void FlowGraphBuilder::scanNest(Operation *op) {
  Execution execution = context.concurrency.getExecution(op);
  if (execution.kind == Execution::Unknown ||
      op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return scanOpaqueNest(op);

  Time begin = addPoint(op).begin;
  size_t oldActivity = activity, oldBlocks = graph.blocks.size();
  size_t oldBoundaries = result.boundaries.size();
  unsigned nest = graph.nests.size(), scope = result.scopes.size();
  FlowGraph::BlockInfo inherited = graph.blocks[currentBlock];
  inherited.nest = nest;
  inherited.repeats |= execution.kind == Execution::Loop;
  if (!context.settings.tiers.empty())
    inherited.frequency = llvm::SaturatingMultiply(
        inherited.frequency, estimateTripCount(op, context.bounds));
  graph.nests.push_back(
      {currentBlock, execution.kind != Execution::Branch ||
                         llvm::any_of(op->getRegions(), [](Region &region) {
                           return !region.empty() && !region.hasOneBlock();
                         })});
  if (execution.counters) {
    result.scopes.push_back(
        {op,
         std::exchange(inherited.scope, scope),
         {},
         {execution.counters->begin(), execution.counters->end()},
         execution.getCopies()});
  }
  for (Region &region : op->getRegions())
    scanRegion(region, inherited);

  if (activity == oldActivity) {
    now = begin + 1;
    for (size_t index : llvm::seq(oldBlocks, graph.blocks.size()))
      graph.blockIndices.erase(graph.blocks[index].block);
    graph.blocks.resize(oldBlocks, inherited);
    graph.nests.resize(nest, graph.nests.back());
    result.scopes.resize(scope);
    result.boundaries.resize(oldBoundaries);
  } else {
    ++now;
    endOp(begin);
    graph.nests[nest].span = {begin, now};
    if (execution.counters)
      result.scopes[scope].span = {begin, now};
    // The wait is outside the loops that start tasks, so these are complete.
    if (execution.completion)
      waiting[execution.completion].push_back(
          [this, nest, scope, hasScope = bool(execution.counters)](Time end) {
            graph.nests[nest].span.end = end;
            unsigned outer = nest;
            while (graph.nests[outer].block != currentBlock)
              outer = graph.blocks[graph.nests[outer].block].nest;
            if (hasScope)
              result.scopes[scope].span = {graph.nests[outer].span.begin, end};
          });
  }
  for (OpOperand &operand : op->getOpOperands())
    scanOperand(operand, {begin, now});
  for (Value value : op->getResults())
    define(value, now - 1);
}

/// If `op` is a branch: what it frees whichever way it goes.
static SetVector<Value> findFreedInEveryArm(Operation *op) {
  SetVector<Value> common;
  if (!isSequentialBranch(op))
    return common;
  for (Region &arm : op->getRegions()) {
    if (!arm.hasOneBlock())
      return {};
    SetVector<Value> freed;
    for (Operation &nested : arm.front()) {
      if (isa<memref::DeallocOp>(nested))
        freed.insert(stripViews(nested.getOperand(0)));
      else
        freed.set_union(findFreedInEveryArm(&nested));
    }
    if (arm.getRegionNumber() == 0)
      common = std::move(freed);
    else
      common.remove_if([&](Value buffer) { return !freed.contains(buffer); });
    if (common.empty())
      break;
  }
  return common;
}

void FlowGraphBuilder::scanBlock(Block &block) {
  Time begin = now;
  // A branch that only yields takes no time, and so leaves no hole in a life.
  if (isSequentialBranch(block.getParentOp()) &&
      block.getParent()->hasOneBlock() && llvm::hasSingleElement(block)) {
    for (OpOperand &operand : block.front().getOpOperands())
      scanOperand(operand, {now, now});
  } else {
    ++now;
    for (Value argument : block.getArguments())
      define(argument, begin);
    for (Operation &op : block) {
      scanOp(&op);
      if (op.getNumRegions() != 0)
        for (Value buffer : findFreedInEveryArm(&op))
          addRelease(buffer);
    }
  }
  graph.blocks[currentBlock].span = {begin, now};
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
        {entry.block, inherited.nest, inherited.scope, Span(), Span(),
         inherited.repeats || entry.isInCycle(), inherited.frequency});
    if (entry.isInCycle())
      graph.blocks.back().frequency =
          llvm::SaturatingMultiply(inherited.frequency, kGuessedCount);
    scanBlock(*entry.block);
  }
  for (auto [entry, index] : llvm::zip_equal(order, indices))
    if (entry.isInCycle())
      graph.blocks[index].cycle = {
          graph.blocks[indices[entry.cycleBegin]].span.begin,
          graph.blocks[indices[entry.cycleEnd - 1]].span.end};
}

FlowGraph FlowGraphBuilder::run() {
  result.scopes.emplace_back();
  nodes.reserve(procedure.numSites);
  graph.nodes.reserve(procedure.numSites + procedure.body->getNumArguments());
  if (mayHaveSSADominance(*procedure.body))
    scanRegion(*procedure.body, {nullptr, kNone, 0});
  // These comparisons are in regions that may run at any time.
  for (const auto &[comparison, addressed] : compared) {
    for (unsigned node : addressed) {
      graph.nodes[node].demands.escape = comparison;
      graph.nodes[node].demands.isUsed = true;
    }
  }
  result.duration = now;
  result.scopes.front().span = {0, now};
  return std::move(graph);
}

FlowGraph arena::buildFlowGraph(unsigned procedure,
                                const AnalysisContext &context,
                                ProcedureFacts &result) {
  return FlowGraphBuilder(procedure, context, result).run();
}
