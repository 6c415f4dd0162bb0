//===- SlotSharing.cpp - How many slots each buffer needs -----------------===//
//
// When an allocation runs, its earlier instances can only be reached through
// the values that are live there: its holders. With n holders, one of n + 1
// slots is free, and the program finds it by comparing addresses.
//
//   scf.for iter_args(%old = %first) {
//     %new = memref.alloc       // one holder, %old: two slots
//     use(%old, %new)
//     scf.yield %new
//   }
//
// Buffers that flow into one merge, as %first and %new do, would both count as
// live wherever the merge is, although it holds only one of them. So buffers of
// similar size that meet in merges form a family, which shares its slots. This
// is the coalescing of a register allocator.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/SlotSharing.h"
#include "Support/Buckets.h"
#include "Support/Peak.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxSlotsPerBuffer = 16;
constexpr size_t kMaxExtraResultSlots = 64;
/// Below this, a choice at run time costs more in code than it saves in data.
constexpr uint64_t kMinSizeWorthChoosing = 256;
/// Related values that are live at once are listed only up to this number.
constexpr size_t kMaxListedValues = 1024;

namespace {
/// A node at which a buffer starts, and which so needs a slot.
struct NewBuffer {
  unsigned node;
  Footprint footprint;
  Attribute memorySpace;
  Type elementType;
  std::optional<uint64_t> pin = std::nullopt;
  bool isWorkgroupMemory = false;
  Formula tailBytes = nullptr;
  /// Whether `live` is complete.
  bool isListed = true;
  /// The other nodes of its component, all that merges connect it with, that
  /// are live at its definition.
  SmallVector<unsigned, 2> live = {};
  /// Those of them that it has to keep clear of at run time.
  SmallVector<Value, 0> holders = {};
};

class SlotSharer {
public:
  SlotSharer(const FlowGraph &graph, Lifetimes &lifetimes,
             const AnalysisContext &context, ProcedureFacts &result)
      : graph(graph), lifetimes(lifetimes), context(context), result(result),
        isSkipped(graph.nodes.size()) {}

  void run();

private:
  using Node = FlowGraph::Node;
  using Family = SmallVector<NewBuffer *, 2>;

  NewBuffer describe(unsigned index) const;
  bool mayOutliveIteration(const NewBuffer &buffer) const;
  bool mayJoinFamily(const NewBuffer &buffer) const;
  bool needsOneOffset(const NewBuffer &buffer) const {
    return buffer.pin || context.settings.writesOffsets();
  }
  void listLiveNodes(ArrayRef<unsigned> component,
                     MutableArrayRef<NewBuffer> buffers);
  std::optional<SmallVector<Value, 0>> findHolders(const NewBuffer &buffer,
                                                   uint64_t familyBits);
  bool findOwnHolders(NewBuffer &buffer);
  uint64_t getPeakApart(const Family &family) const;
  bool tryToChooseTogether(const Family &family, uint64_t familyBits);
  void shareAmong(const Family &family);
  void shareInComponent(ArrayRef<unsigned> component);
  void addSlots(ArrayRef<NewBuffer *> family);
  void limitResultSlots();

  const FlowGraph &graph;
  Lifetimes &lifetimes;
  const AnalysisContext &context;
  ProcedureFacts &result;
  DominanceInfo dominance;
  llvm::BitVector isSkipped;
  /// By node: its own bit, and those of the buffers that it may hold. Buffers
  /// of one component share a bit from the 64th on, which only adds holders.
  SmallVector<uint64_t> ownBits, heldBits;
  /// The node of each occupant.
  SmallVector<unsigned> occupantNodes;
};
} // namespace

NewBuffer SlotSharer::describe(unsigned index) const {
  const Node &node = graph.nodes[index];
  NewBuffer buffer{index};
  if (node.kind == Node::Site) {
    const Site &site = context.program.sites[node.index];
    auto type = cast<MemRefType>(site.value.getType());
    buffer = {index,
              site.footprint,
              type.getMemorySpace(),
              type.getElementType(),
              site.pin,
              site.sharing == Sharing::Workgroup,
              site.tailBytes};
  } else {
    const SlotRequest &slot =
        context.procedures[result.calls[node.call].callee].slots[node.index];
    buffer = {index, slot.footprint, slot.memorySpace, slot.elementType,
              slot.pin};
    if (slot.tailBytes)
      buffer.tailBytes = context.formulas.getBytesAtCall(
          slot.tailBytes, result.calls[node.call].op);
  }
  buffer.footprint.alignment =
      std::max(buffer.footprint.alignment, node.demands.alignment);
  // Only bytes can keep addresses apart.
  if (node.demands.isAddressUsed)
    buffer.footprint.size = std::max<uint64_t>(buffer.footprint.size, 1);
  if (Formula &bytes = buffer.tailBytes) {
    bytes = context.formulas.get(
        {FormulaNode::Max,
         {bytes, context.formulas.getNumber(buffer.footprint.size)}});
    // A family in the tail has one formula, so any size serves to weigh it.
    buffer.footprint.size = kMinSizeWorthChoosing;
  }
  return buffer;
}

bool SlotSharer::mayOutliveIteration(const NewBuffer &buffer) const {
  const Node &node = graph.nodes[buffer.node];
  return node.demands.isCarried && graph.blocks[node.block].repeats;
}

/// Ports and workgroup memory are live at times when no value holds them.
bool SlotSharer::mayJoinFamily(const NewBuffer &buffer) const {
  return buffer.isListed && !buffer.isWorkgroupMemory &&
         !isa_and_present<BlockArgument>(graph.nodes[buffer.node].value);
}

void SlotSharer::listLiveNodes(ArrayRef<unsigned> component,
                               MutableArrayRef<NewBuffer> buffers) {
  struct Piece {
    Segment segment;
    unsigned node;
  };
  SmallVector<Piece> pieces, active;
  for (unsigned node : component)
    for (Segment segment : lifetimes.ofValue[node].getSegments())
      pieces.push_back({segment, node});
  auto beginsEarlier = [](const Piece &a, const Piece &b) {
    return a.segment.begin < b.segment.begin;
  };
  if (!llvm::is_sorted(pieces, beginsEarlier))
    llvm::stable_sort(pieces, beginsEarlier);
  auto endsLater = [](const Piece &a, const Piece &b) {
    return a.segment.end > b.segment.end;
  };

  const Piece *next = pieces.begin();
  for (NewBuffer &buffer : buffers) {
    Time time = graph.nodes[buffer.node].defined;
    for (; next != pieces.end() && next->segment.begin <= time; ++next) {
      active.push_back(*next);
      std::push_heap(active.begin(), active.end(), endsLater);
    }
    while (!active.empty() && active.front().segment.end <= time) {
      std::pop_heap(active.begin(), active.end(), endsLater);
      active.pop_back();
    }
    buffer.isListed =
        active.size() <=
        (mayOutliveIteration(buffer) ? kMaxListedValues : kMaxSlotsPerBuffer);
    if (!buffer.isListed)
      continue;
    for (const Piece &piece : active)
      if (piece.node != buffer.node)
        buffer.live.push_back(piece.node);
    llvm::sort(buffer.live);
  }
}

/// The values live at `buffer` that may hold a buffer of its family. Nothing if
/// one of them has no address to compare.
std::optional<SmallVector<Value, 0>>
SlotSharer::findHolders(const NewBuffer &buffer, uint64_t familyBits) {
  const Node &node = graph.nodes[buffer.node];
  Operation *op = node.kind == Node::Site ? node.value.getDefiningOp()
                                          : result.calls[node.call].op;
  SmallVector<Value, 0> holders;
  for (unsigned live : buffer.live) {
    Value value = graph.nodes[live].value;
    // Lifetimes may be too long, but no value is live where it is undefined.
    if (!(heldBits[live] & familyBits) || !value ||
        !dominance.properlyDominates(value, op))
      continue;
    if (cast<BaseMemRefType>(value.getType()).getMemorySpace() !=
        buffer.memorySpace)
      return std::nullopt;
    holders.push_back(value);
  }
  return holders;
}

/// Returns false if the buffer has to be skipped.
bool SlotSharer::findOwnHolders(NewBuffer &buffer) {
  if (!mayOutliveIteration(buffer))
    return true;
  auto holders = findHolders(buffer, ownBits[buffer.node]);
  std::optional<SkipReason> reason;
  if (!holders)
    reason = SkipReason::MovedBetweenSpaces;
  else if (!buffer.isListed || holders->size() >= kMaxSlotsPerBuffer)
    reason = SkipReason::TooManySlots;
  else if (buffer.isWorkgroupMemory && !holders->empty())
    reason = SkipReason::WorkgroupMemory;
  else if (needsOneOffset(buffer) && !holders->empty())
    reason = SkipReason::SeveralSlots;
  if (reason)
    lifetimes.skips.emplace_back(buffer.node, Skip{*reason});
  else
    buffer.holders = std::move(*holders);
  return !reason;
}

/// The most bytes that the buffers would need at once in slots of their own.
uint64_t SlotSharer::getPeakApart(const Family &family) const {
  SmallVector<Load> loads;
  for (NewBuffer *buffer : family)
    for (Segment segment : lifetimes.ofBuffer[buffer->node].getSegments())
      loads.push_back(
          {segment, llvm::SaturatingMultiply<uint64_t>(
                        buffer->footprint.size, buffer->holders.size() + 1)});
  return findPeak(loads).bytes;
}

/// Lets the whole family choose from one set of slots, if that is smaller.
bool SlotSharer::tryToChooseTogether(const Family &family,
                                     uint64_t familyBits) {
  uint64_t largest = 0, numSlots = 0;
  bool choosesAnyway = false;
  for (NewBuffer *buffer : family) {
    if (needsOneOffset(*buffer))
      return false;
    largest = std::max(largest, buffer->footprint.size);
    choosesAnyway |= !buffer->holders.empty();
  }
  if (family.size() < 2 || (!choosesAnyway && largest < kMinSizeWorthChoosing))
    return false;

  SmallVector<SmallVector<Value, 0>> allHolders;
  for (NewBuffer *buffer : family) {
    auto holders = findHolders(*buffer, familyBits);
    if (!holders || holders->size() >= kMaxSlotsPerBuffer)
      return false;
    numSlots = std::max<uint64_t>(numSlots, holders->size() + 1);
    allHolders.push_back(std::move(*holders));
  }
  if (llvm::SaturatingMultiply(largest, numSlots) >= getPeakApart(family))
    return false;
  for (auto [buffer, holders] : llvm::zip_equal(family, allHolders))
    buffer->holders = std::move(holders);
  addSlots(family);
  return true;
}

void SlotSharer::shareAmong(const Family &family) {
  uint64_t familyBits = 0;
  for (NewBuffer *buffer : family)
    familyBits |= ownBits[buffer->node];
  if (tryToChooseTogether(family, familyBits))
    return;

  // Those that never meet another take one slot, or one for each pin.
  std::map<std::optional<uint64_t>, Family> exclusive;
  for (NewBuffer *buffer : family) {
    if (llvm::none_of(buffer->live, [&](unsigned live) {
          return heldBits[live] & familyBits;
        }))
      exclusive[buffer->pin].push_back(buffer);
    else
      addSlots(buffer);
  }
  for (const auto &[pin, buffers] : exclusive)
    addSlots(buffers);
}

void SlotSharer::shareInComponent(ArrayRef<unsigned> component) {
  SmallVector<NewBuffer, 1> buffers;
  buffers.reserve(component.size());
  for (unsigned node : component)
    if (graph.nodes[node].needsSlot() && !isSkipped[node])
      buffers.push_back(describe(node));
  if (buffers.size() == 1 && !mayOutliveIteration(buffers.front()))
    return addSlots(&buffers.front());
  listLiveNodes(component, buffers);

  using Kind = std::tuple<unsigned, Attribute, unsigned, Formula>;
  llvm::MapVector<Kind, Family> families;
  for (NewBuffer &buffer : buffers) {
    if (!findOwnHolders(buffer))
      continue;
    const Node &node = graph.nodes[buffer.node];
    Family &family =
        families[{graph.blocks[node.block].scope, buffer.memorySpace,
                  llvm::bit_width(buffer.footprint.size), buffer.tailBytes}];
    // The slots of one call are in use together, before any value holds them.
    bool sharesCall = node.kind == Node::CallSlot && !family.empty() &&
                      graph.nodes[family.back()->node].call == node.call;
    if (mayJoinFamily(buffer) && !sharesCall)
      family.push_back(&buffer);
    else
      addSlots(&buffer);
  }
  for (const auto &[kind, family] : families)
    shareAmong(family);
}

void SlotSharer::addSlots(ArrayRef<NewBuffer *> family) {
  unsigned firstSlot = result.slots.size();
  for (NewBuffer *buffer : family) {
    const Node &node = graph.nodes[buffer->node];
    Occupant occupant{node.index, node.call, firstSlot,
                      std::move(buffer->holders)};
    result.slots.resize(std::max<size_t>(result.slots.size(),
                                         firstSlot + occupant.getNumSlots()));
    for (SlotRequest &slot : MutableArrayRef(result.slots)
                                 .slice(firstSlot, occupant.getNumSlots())) {
      assert((slot.occupants.empty() ||
              (slot.memorySpace == buffer->memorySpace &&
               slot.scope == graph.blocks[node.block].scope)) &&
             "a family is in one memory space and one scope");
      slot.footprint.enlarge({buffer->tailBytes ? 0 : buffer->footprint.size,
                              buffer->footprint.alignment});
      slot.tailBytes = buffer->tailBytes;
      slot.memorySpace = buffer->memorySpace;
      slot.elementType = buffer->elementType;
      slot.pin = buffer->pin;
      slot.isWorkgroupMemory = buffer->isWorkgroupMemory;
      slot.isAddressUsed |= node.demands.isAddressUsed;
      slot.scope = graph.blocks[node.block].scope;
      slot.lifetime.unite(lifetimes.ofBuffer[buffer->node]);
      // A slot that is chosen at run time is poisoned at once.
      if (!occupant.holders.empty() && occupant.isSite())
        slot.lifetime.unite(lifetimes.ofValue[buffer->node]);
      slot.traffic = llvm::SaturatingAdd(
          slot.traffic, node.demands.traffic / occupant.getNumSlots());
      if (!isa_and_present<BlockArgument>(node.value))
        slot.results |= node.demands.results;
      slot.occupants.push_back(result.occupants.size());
    }
    result.occupants.push_back(std::move(occupant));
    occupantNodes.push_back(buffer->node);
  }
}

/// Without a limit, a chain of calls could double their number at each step.
void SlotSharer::limitResultSlots() {
  for (auto [index, slot] : llvm::enumerate(result.slots))
    if (slot.results)
      result.resultSlots.push_back(index);
  if (result.resultSlots.empty())
    return;
  auto function =
      cast<FunctionOpInterface>(graph.blocks.front().block->getParentOp());
  if (result.resultSlots.size() <=
      function.getNumResults() + kMaxExtraResultSlots)
    return;
  for (unsigned slot : std::exchange(result.resultSlots, {}))
    for (unsigned occupant : result.slots[slot].occupants)
      lifetimes.skips.emplace_back(occupantNodes[occupant],
                                   Skip{SkipReason::TooManySlots});
}

void SlotSharer::run() {
  for (const auto &[node, skip] : lifetimes.skips)
    isSkipped[node] = true;
  unsigned count = graph.nodes.size();
  size_t numBuffers =
      llvm::count_if(graph.nodes, std::mem_fn(&Node::needsSlot));
  result.slots.reserve(numBuffers);
  result.occupants.reserve(numBuffers);
  occupantNodes.reserve(numBuffers);
  llvm::IntEqClasses components(count);
  for (FlowGraph::Edge edge : graph.edges)
    components.join(edge.source, edge.target);
  components.compress();

  ownBits.resize(count);
  SmallVector<unsigned> numNewBuffers(components.getNumClasses());
  for (unsigned node : llvm::seq(count))
    if (graph.nodes[node].needsSlot())
      ownBits[node] = uint64_t(1) << (numNewBuffers[components[node]]++ % 64);
  heldBits = ownBits;
  propagate(graph, Direction::Forward, [&](unsigned to, unsigned from) {
    uint64_t added = heldBits[from] & ~heldBits[to];
    heldBits[to] |= added;
    return added != 0;
  });

  Buckets nodesOf(count, components.getNumClasses(),
                  [&](unsigned node) { return components[node]; });
  for (unsigned component : llvm::seq(components.getNumClasses()))
    if (numNewBuffers[component] != 0)
      shareInComponent(nodesOf[component]);
  limitResultSlots();
}

void arena::requestSlots(const FlowGraph &graph, Lifetimes &lifetimes,
                         const AnalysisContext &context,
                         ProcedureFacts &result) {
  SlotSharer(graph, lifetimes, context, result).run();
}
