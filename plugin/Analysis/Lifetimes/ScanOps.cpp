//===- ScanOps.cpp - What one op does to the flow graph -------------------===//
//
// A view joins the node of its source. A call replays the summary of its
// callee. Any other op that touches a buffer takes one program point, at which
// each operand flows into a merge, is used, or escapes.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/FlowGraphBuilder.h"
#include "Analysis/Lifetimes/Traffic.h"
#include "Analysis/Sizes/Alignment.h"
#include "Interfaces/Addresses.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Calls.h"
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
  BufferUse use = program.getUse(operand);
  align(node, use.alignment);
  bool isFinished = use.kind == BufferUse::Kind::Borrowed ||
                    context.transfers.awaited.contains(&operand);
  if (!isFinished || isStoredAsElement(operand))
    return escape(node, op, segment);
  addUse(node, segment);
  // An op in destination-passing style may return what it borrowed.
  if (program.isMarkedAsBorrowing(op))
    for (Value value : op->getResults())
      if (isBuffer(value) && !getViewSource(value) && !program.findSite(value))
        addFlow(node, value, segment);
}

void FlowGraphBuilder::scanOperand(OpOperand &operand, Segment segment) {
  unsigned node = findNode(operand.get());
  if (node == kNone || onlyDescribes(operand))
    return;
  Operation *op = operand.getOwner();
  SmallVector<Value, 2> targets = getMergeTargets(operand);
  for (Value target : targets)
    addFlow(node, target,
            {segment.begin, std::min(segment.end, segment.begin + 1)});
  if (!targets.empty())
    return;
  alignFor(operand, node);
  if (isReturn(op))
    addUse(node, segment).results |=
        discardsResults ? 0 : Demands::getResultBit(operand.getOperandNumber());
  else if (op->hasTrait<OpTrait::IsTerminator>())
    escape(node, op, segment);
  else
    access(operand, node, segment);
}

/// Joins each view that `op` makes with its source. Returns whether it does
/// nothing else with a buffer.
bool FlowGraphBuilder::scanViews(Operation *op) {
  for (Value view : op->getResults()) {
    Value source = getViewSource(view);
    unsigned node = source ? findNode(source) : kNone;
    if (node == kNone)
      continue;
    nodes[view.getAsOpaquePointer()] = node;
    numMovingViews += op->getNumOperands() > 1;
    align(node, readAlignment(op->getAttr("alignment")));
    if (std::optional<Footprint> element = procedure.sizes->getElement(
            cast<BaseMemRefType>(view.getType()).getElementType()))
      align(node, element->alignment);
    if (forbidsSlices(op))
      graph.nodes[node].demands.veto = op;
  }
  auto isOtherBuffer = [](OpOperand &operand) {
    return isBuffer(operand.get()) && !onlyDescribes(operand);
  };
  return op->getNumResults() != 0 && op->getNumRegions() == 0 &&
         llvm::any_of(op->getOperands(), isBuffer) &&
         llvm::none_of(op->getOpOperands(), isOtherBuffer);
}

/// The ops that a raw address reaches through casts and offsets, if all of them
/// only borrow it.
std::optional<SmallVector<Operation *, 1>>
FlowGraphBuilder::findBorrowers(OpOperand &address) const {
  SmallVector<Operation *, 1> borrowers;
  SetVector<OpOperand *> uses;
  uses.insert(&address);
  for (size_t next = 0; next < uses.size(); ++next) {
    OpOperand &use = *uses[next];
    if (passesAddressOn(use))
      for (OpOperand &further : use.getOwner()->getUses())
        uses.insert(&further);
    else if (accessesAddress(use) || program.isSaidToBorrow(use))
      borrowers.push_back(use.getOwner());
    else
      return std::nullopt;
  }
  return borrowers;
}

/// An address that is only compared or borrowed has to stay the buffer's own
/// until then. Any other use of it is an escape.
void FlowGraphBuilder::scanAddress(Operation *op) {
  unsigned node = findNode(op->getOperand(0));
  if (node == kNone)
    return;
  for (OpOperand &use : op->getUses()) {
    if (context.dead.isDead(use) || context.queries.find(use.getOwner()))
      continue;
    Demands &demands = graph.nodes[node].demands;
    demands.isAddressUsed = true;
    auto users = findComparisons(use);
    if (!users) {
      users = findBorrowers(use);
      demands.isLent = true;
      align(node, kMallocAlignment);
    }
    if (!users) {
      escape(node, use.getOwner(), addPoint(op));
      continue;
    }
    for (Operation *user : *users) {
      if (context.dead.ops.contains(user))
        continue;
      addressUsers[user].push_back(node);
      for (OpOperand &operand : user->getOpOperands())
        align(node,
              readAlignment(program.getArgumentAttr(operand, "llvm.align")));
      align(node, readAlignment(user->getAttr("alignment")));
    }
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
  if (llvm::none_of(query.answers, [&](const OwnershipAnswer &answer) {
        return answer.isOwnership() && context.dead.hasLiveUse(answer.flag);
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
  // A promise stands in for a body that cannot be seen through.
  bool isVouchedFor = demands.escape && program.isSaidToBorrow(argument);
  if (isVouchedFor) {
    demands.escape = nullptr;
    demands.isLent = true;
  }
  graph.nodes[node].demands.include(demands);
  alignFor(argument, node);
  if (isVouchedFor || !program.procedures[call.callee].isTransparent())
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
  addPendingUses(op, call.segment);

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
  return isIndirectCall(op) && context.hierarchy.indirectCycle == cycle;
}

bool FlowGraphBuilder::needsPoint(Operation *op) const {
  return llvm::any_of(op->getOperands(), isBuffer) ||
         llvm::any_of(op->getResults(), isBuffer) ||
         op->hasTrait<OpTrait::IsTerminator>() || mayReenter(op) ||
         isBarrier(op) || hasPendingUses(op);
}

bool FlowGraphBuilder::hasPendingUses(Operation *op) const {
  return waiting.contains(op) || addressUsers.count(op) ||
         context.transfers.heldUntil.contains(op);
}

/// Adds the uses that `op` has without naming a buffer: of the tasks and the
/// transfers that it waits for, and through raw addresses.
void FlowGraphBuilder::addPendingUses(Operation *op, Segment segment) {
  if (auto awaited = waiting.find(op); awaited != waiting.end()) {
    ++numRecords;
    for (const std::function<void(Time)> &finish : awaited->second)
      finish(segment.end);
    waiting.erase(awaited);
  }
  for (Value buffer : context.transfers.heldUntil.lookup(op))
    if (unsigned node = findNode(buffer); node != kNone)
      addUse(node, segment);
  if (auto *user = addressUsers.find(op); user != addressUsers.end())
    for (unsigned node : std::exchange(user->second, {}))
      addUse(node, segment);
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
  addPendingUses(op, segment);
  for (OpOperand &operand : op->getOpOperands())
    scanOperand(operand, segment);
  for (Value value : op->getResults())
    define(value, segment.begin);
  if (isAllocation(op) && getSlotNeeds(op).isInitialized)
    if (unsigned node = findNode(op->getResult(0)); node != kNone)
      addUse(node, segment);
}

void FlowGraphBuilder::scanOp(Operation *op) {
  if (isPlainFree(op, program.trustedDialects))
    return addRelease(op->getOperand(0));
  if (const OwnershipQuery *query = context.queries.find(op);
      query && query->op == op)
    scanQuery(*query);
  if ((scanViews(op) && !hasPendingUses(op)) || isConditionalDealloc(op))
    return;
  // A dead branch still forwards its operands.
  if (context.dead.ops.contains(op) && op->getNumSuccessors() == 0)
    return;
  if (op->getNumRegions() != 0)
    return scanNest(op);
  if (takesAddress(op))
    return scanAddress(op);
  if (std::optional<unsigned> callee = program.findCallee(op);
      callee && !mayReenter(op))
    return scanCall(op, *callee);
  if (needsPoint(op))
    scanPlainOp(op);
}
