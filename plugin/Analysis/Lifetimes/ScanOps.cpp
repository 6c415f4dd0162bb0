//===- ScanOps.cpp - What one op does to the flow graph -------------------===//
//
// A view joins the node of its source. A call replays the summary of its
// callee. Any other op that touches a buffer takes one program point, at which
// each operand flows into a merge, is used, or escapes.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/FlowGraphBuilder.h"
#include "Analysis/Lifetimes/Traffic.h"
#include "Analysis/Program/Aliasing.h"
#include "Analysis/Sizes/Alignment.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

/// Later calls get one point each, since a call tree can be exponential.
constexpr Time kMaxExpandedTime = Time(1) << 31;

void FlowGraphBuilder::access(OpOperand &operand, unsigned node,
                              Segment segment) {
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
    return escape(node, op, segment);
  if (completion != op)
    waiting[completion].push_back([this, use = graph.uses.size()](Time end) {
      graph.uses[use].segment.end = end;
    });
  addUse(node, segment);
  if (isBorrowed)
    align(node, kMallocAlignment);
}

void FlowGraphBuilder::scanOperand(OpOperand &operand, Segment segment) {
  unsigned node = findNode(operand.get());
  if (node == kNone)
    return;
  Operation *op = operand.getOwner();
  SmallVector<Value, 2> targets = getMergeTargets(operand);
  for (Value target : targets)
    addFlow(node, target,
            {segment.begin, std::min(segment.end, segment.begin + 1)});
  if (!targets.empty())
    return;
  alignFor(operand, node);
  if (isa<func::ReturnOp>(op))
    addUse(node, segment).results |=
        discardsResults ? 0 : Demands::getResultBit(operand.getOperandNumber());
  else if (op->hasTrait<OpTrait::IsTerminator>())
    escape(node, op, segment);
  else
    access(operand, node, segment);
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
    if (context.dead.isDead(use) ||
        (isa<memref::StoreOp>(user) && context.queries.find(user)))
      continue;
    graph.nodes[node].demands.isAddressUsed = true;
    auto comparisons = findComparisons(use);
    if (!comparisons) {
      escape(node, user, addPoint(op));
      continue;
    }
    for (Operation *comparison : *comparisons)
      if (!context.dead.ops.contains(comparison))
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
               context.dead.hasLiveUse(flag);
      }))
    return;
  Segment segment = addPoint(query.op);
  for (Value buffer : llvm::concat<const Value>(query.buffers, query.retained))
    if (unsigned node = findNode(buffer); node != kNone)
      addUse(node, segment).isAddressUsed = true;
}

void FlowGraphBuilder::passArgument(OpOperand &argument,
                                    const CallFacts &call) {
  unsigned node = findNode(argument.get());
  if (node == kNone)
    return;
  const ParameterFacts &parameter =
      context.procedures[call.callee].parameters[argument.getOperandNumber()];
  Demands demands = parameter.demands;
  for (OpResult value : call.op->getResults())
    if (isBuffer(value) &&
        demands.results & Demands::getResultBit(value.getResultNumber()))
      addFlow(node, value, call.segment);
  addTraffic(node, std::exchange(demands.traffic, 0));
  demands.results = 0;
  demands.isCarried = false;
  graph.nodes[node].demands.include(demands);
  alignFor(argument, node);
  if (!program.procedures[call.callee].isTransparent())
    return access(argument, node, call.segment);
  // LLVM may move accesses through a `noalias` argument past any others.
  if (demands.isUsed)
    addUse(node, program.getArgumentAttr(argument, "llvm.noalias")
                     ? call.segment
                     : call.toCallerTime(parameter.lifetime));
}

void FlowGraphBuilder::scanCall(Operation *op, unsigned callee) {
  ++numRecords;
  const ProcedureFacts &summary = context.procedures[callee];
  assert(!summary.scopes.empty() && "callees are analysed first");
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

/// Whether `op` is a call that may enter this procedure again.
bool FlowGraphBuilder::mayReenter(Operation *op) const {
  if (std::optional<unsigned> callee = program.findCallee(op))
    return hosting[*callee].cycle == cycle;
  return isa<func::CallIndirectOp>(op) &&
         context.hierarchy.indirectCycle == cycle;
}

/// A barrier that names address spaces may not order workgroup memory.
bool FlowGraphBuilder::isBarrier(Operation *op) const {
  return procedure.isKernel && op->getName().getStringRef() == "gpu.barrier" &&
         !op->hasAttr("address_spaces");
}

bool FlowGraphBuilder::needsPoint(Operation *op) const {
  return llvm::any_of(op->getOperands(), isBuffer) ||
         llvm::any_of(op->getResults(), isBuffer) ||
         op->hasTrait<OpTrait::IsTerminator>() || mayReenter(op) ||
         isBarrier(op) || waiting.contains(op) || compared.count(op);
}

/// Ends the work in flight that `op` waits for.
void FlowGraphBuilder::finishWaiting(Operation *op, Time end) {
  auto awaited = waiting.find(op);
  if (awaited == waiting.end())
    return;
  ++numRecords;
  for (const std::function<void(Time)> &finish : awaited->second)
    finish(end);
  waiting.erase(awaited);
}

/// An op that takes one program point.
void FlowGraphBuilder::scanPlainOp(Operation *op) {
  Segment segment = addPoint(op);
  if (mayReenter(op)) {
    ++numRecords;
    graph.reentries.emplace_back(segment.begin, op);
  }
  if (isBarrier(op)) {
    ++numRecords;
    graph.barriers.push_back({kNone, currentBlock, segment.begin});
  }
  finishWaiting(op, segment.end);
  if (auto *comparison = compared.find(op); comparison != compared.end())
    for (unsigned node : std::exchange(comparison->second, {}))
      addUse(node, segment);
  for (OpOperand &operand : op->getOpOperands())
    scanOperand(operand, segment);
  for (Value value : op->getResults())
    define(value, segment.begin);
  // These fill the buffer that they allocate.
  if (isa<bufferization::CloneOp, memref::ReallocOp>(op))
    if (unsigned node = findNode(op->getResult(0)); node != kNone)
      addUse(node, segment);
}

void FlowGraphBuilder::scanOp(Operation *op) {
  if (isa<memref::DeallocOp>(op))
    return addRelease(op->getOperand(0));
  if (const OwnershipQuery *query = context.queries.find(op);
      query && query->op == op)
    scanQuery(*query);
  if (scanView(op) || isa<bufferization::DeallocOp>(op))
    return;
  // A dead branch still forwards its operands.
  if (context.dead.ops.contains(op) && op->getNumSuccessors() == 0)
    return;
  if (op->getNumRegions() != 0)
    return scanNest(op);
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op))
    return scanAddress(op);
  if (std::optional<unsigned> callee = program.findCallee(op);
      callee && !mayReenter(op))
    return scanCall(op, *callee);
  if (needsPoint(op))
    scanPlainOp(op);
}
