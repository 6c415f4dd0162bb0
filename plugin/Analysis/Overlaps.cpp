//===- Overlaps.cpp - Buffers that give way to others in a loop -----------===//
//
// Take a loop, a buffer that is not needed after it, and one that is not needed
// before it. At each tick, the first is still to be touched from some byte
// `low` on, and the second has been touched below some byte `high`:
//
//   consumed          |........|#########|
//   producer   |###########|.........|
//              |<---->|    high
//                lead          low
//
// The lead is the most by which `high` ever exceeds `low`. If the producer
// starts that far below, each byte that the two share is done with as the one
// before the tick in which it is first touched as the other.
//
// An op touches all of each view that it is given. A load from the whole buffer
// so rules out an overlap, and scalar loops keep what lets them vectorize.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Overlaps.h"
#include "Analysis/Program/Sweep.h"
#include "Interfaces/Addresses.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Deallocation.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/SaveAndRestore.h"

#define DEBUG_TYPE "arena-plan"

using namespace mlir;
using namespace mlir::arena;

/// For a whole program, of which a network takes a few percent. Later loops get
/// no overlaps.
constexpr uint64_t kMaxOverlapSteps = 1'000'000;
/// Comparing two buffers at this many ticks counts as one step.
constexpr uint64_t kTicksPerStep = 256;
constexpr unsigned kMaxCalleeDepth = 32;

namespace {
/// What an op may touch of a buffer that it is given a view of, from the least
/// to the most.
enum class Reach : uint8_t {
  Nothing,
  View,
  Buffer,
  /// Any of it, also later or under another name.
  Unseen
};

struct Touch {
  Operation *op;
  Value view;
  Reach reach;
};

/// A slot that one loop may consume or produce.
struct SweptSlot {
  unsigned slot = 0;
  bool isConsumed = false;
  bool isProduced = false;
  SmallVector<Touch, 2> touches;
  /// By tick. They are `kNoLow` after the last touch, and `kNoHigh` before the
  /// first.
  std::vector<int64_t> lows, highs;
};

constexpr int64_t kNoLow = INT64_MAX / 2, kNoHigh = -kNoLow;

class OverlapFinder {
public:
  OverlapFinder(const Program &program, const DeadCode &dead)
      : program(program), dead(dead) {}

  void run(const Procedure &procedure, ProcedureFacts &facts);

private:
  Reach getReach(OpOperand &use, Region *home);
  Reach getReachOfParameter(Value parameter);
  SmallVector<Touch> listTouches(Value buffer);
  bool measure(Sweep &sweep, MutableArrayRef<SweptSlot> swept,
               ArrayRef<SlotRequest> slots);
  void addOverlaps(ArrayRef<SweptSlot> swept, ProcedureFacts &facts);

  const Program &program;
  const DeadCode &dead;
  DenseMap<Value, Reach> parameters;
  /// By producer and consumed slot: an index into the procedure's overlaps.
  DenseMap<std::pair<unsigned, unsigned>, unsigned> known;
  unsigned calleeDepth = 0;
  uint64_t steps = 0;
};
} // namespace

/// The buffer is defined in `home`.
Reach OverlapFinder::getReach(OpOperand &use, Region *home) {
  Operation *op = use.getOwner();
  if (dead.isDead(use) || onlyDescribes(use) ||
      isPlainFree(op, program.trustedDialects) || isConditionalDealloc(op))
    return Reach::Nothing;
  // If the address is used, the slot takes part in no overlap anyway.
  if (takesAddress(op))
    return Reach::Buffer;
  if (op->hasTrait<OpTrait::IsTerminator>() || !getMergeTargets(use).empty())
    return Reach::Unseen;
  for (Region *region = op->getParentRegion(); region != home;
       region = region->getParentRegion())
    if (getRegionExecution(region->getParentOp(), program.trustedDialects)
            .value_or(RegionExecution::Later) == RegionExecution::Later)
      return Reach::Unseen;

  if (std::optional<unsigned> index = program.findCallee(op)) {
    const Procedure &callee = program.procedures[*index];
    if (!callee.isTransparent())
      return Reach::Unseen;
    return getReachOfParameter(
        callee.body->getArgument(use.getOperandNumber()));
  }
  bool mayReturnIt = llvm::any_of(op->getResults(), [&](Value result) {
    return isBuffer(result) && !getViewSource(result) &&
           !program.findSite(result);
  });
  // A region may be handed the buffer, and the touches in there go unlisted.
  bool mayPassItIn = llvm::any_of(op->getRegions(), [](Region &region) {
    return !region.empty() && llvm::any_of(region.getArguments(), isBuffer);
  });
  if (program.getUse(use).kind != BufferUse::Kind::Borrowed || mayReturnIt ||
      mayPassItIn || isStoredAsElement(use))
    return Reach::Unseen;
  return Reach::View;
}

Reach OverlapFinder::getReachOfParameter(Value parameter) {
  // A recursive call sees this first entry.
  auto [entry, isNew] = parameters.try_emplace(parameter, Reach::Unseen);
  if (!isNew || calleeDepth == kMaxCalleeDepth)
    return entry->second;
  llvm::SaveAndRestore deeper(calleeDepth, calleeDepth + 1);
  Reach reach = Reach::View;
  for (Touch touch : listTouches(parameter)) {
    reach = std::max(reach, touch.reach);
    for (Value view = touch.view; view != parameter; view = getViewSource(view))
      if (getViewKind(view.getDefiningOp()) == ViewKind::Unbounded)
        reach = std::max(reach, Reach::Buffer);
  }
  return parameters[parameter] = reach;
}

SmallVector<Touch> OverlapFinder::listTouches(Value buffer) {
  SmallVector<Touch> touches;
  SetVector<Value> views;
  views.insert(buffer);
  for (size_t next = 0; next < views.size(); ++next) {
    Value view = views[next];
    for (OpOperand &use : view.getUses()) {
      for (Value result : use.getOwner()->getResults())
        if (getViewSource(result) == view)
          views.insert(result);
      if (Reach reach = getReach(use, buffer.getParentRegion());
          reach != Reach::Nothing)
        touches.push_back({use.getOwner(), view, reach});
    }
  }
  if (Operation *op = buffer.getDefiningOp();
      op && getSlotNeeds(op).isInitialized)
    touches.push_back({op, buffer, Reach::Buffer});
  return touches;
}

/// Sets the lows and highs. Returns false if the steps run out.
bool OverlapFinder::measure(Sweep &sweep, MutableArrayRef<SweptSlot> swept,
                            ArrayRef<SlotRequest> slots) {
  for (unsigned tick : llvm::seq(sweep.getNumTicks())) {
    if (steps + sweep.getSteps() > kMaxOverlapSteps)
      return false;
    sweep.moveTo(tick);
    for (SweptSlot &entry : swept) {
      int64_t size = slots[entry.slot].footprint.size;
      int64_t low = kNoLow, high = tick ? entry.highs.back() : kNoHigh;
      steps += entry.touches.size();
      for (Touch touch : entry.touches) {
        if (!sweep.mayRun(touch.op->getBlock()))
          continue;
        Sweep::Interval bytes = {0, size - 1};
        if (touch.reach == Reach::View)
          bytes = sweep.getBytes(touch.view).value_or(bytes);
        low = std::min(low, std::clamp<int64_t>(bytes.min, 0, size));
        high = std::max(high, std::clamp<int64_t>(bytes.max + 1, 0, size));
      }
      entry.lows.push_back(low);
      entry.highs.push_back(high);
    }
  }
  for (SweptSlot &entry : swept)
    for (size_t tick = entry.lows.size() - 1; tick != 0; --tick)
      entry.lows[tick - 1] = std::min(entry.lows[tick - 1], entry.lows[tick]);
  return true;
}

void OverlapFinder::addOverlaps(ArrayRef<SweptSlot> swept,
                                ProcedureFacts &facts) {
  for (const SweptSlot &producer : swept) {
    for (const SweptSlot &consumed : swept) {
      if (++steps > kMaxOverlapSteps)
        return;
      const SlotRequest &lower = facts.slots[producer.slot];
      const SlotRequest &upper = facts.slots[consumed.slot];
      if (&producer == &consumed || !producer.isProduced ||
          !consumed.isConsumed || !lower.lifetime.meets(upper.lifetime))
        continue;
      int64_t lead = -int64_t(upper.footprint.size);
      for (auto [high, low] : llvm::zip_equal(producer.highs, consumed.lows))
        lead = std::max(lead, high - low);
      steps += producer.highs.size() / kTicksPerStep;
      LLVM_DEBUG(llvm::dbgs()
                 << "slot " << producer.slot << " of " << lower.footprint.size
                 << " bytes leads slot " << consumed.slot << " of "
                 << upper.footprint.size << " by " << lead << "\n");
      if (lead >= int64_t(lower.footprint.size))
        continue;
      // Of two loops in a nest, either may prove more.
      packing::Overlap overlap{producer.slot, consumed.slot, lead};
      auto [entry, isNew] = known.try_emplace({producer.slot, consumed.slot},
                                              facts.overlaps.size());
      if (isNew)
        facts.overlaps.push_back(overlap);
      else if (lead < facts.overlaps[entry->second].lead)
        facts.overlaps[entry->second] = overlap;
    }
  }
}

/// If the slot is at a constant offset that is free to choose, and only ever
/// holds one site: that site's value.
static Value getSoleBuffer(const SlotRequest &slot, const ProcedureFacts &facts,
                           const Program &program) {
  const Occupant &occupant = facts.occupants[slot.occupants.front()];
  if (slot.occupants.size() != 1 || !occupant.isSite() ||
      !occupant.holders.empty() || slot.results || slot.pin || slot.tailBytes ||
      slot.isWorkgroupMemory || slot.isAddressUsed ||
      slot.footprint.size == 0 || slot.footprint.size >= uint64_t(kNoLow))
    return {};
  return program.sites[occupant.index].value;
}

void OverlapFinder::run(const Procedure &procedure, ProcedureFacts &facts) {
  known.clear();
  llvm::MapVector<Operation *, std::pair<Segment, SmallVector<SweptSlot, 0>>>
      loops;
  for (auto [loop, segment] : facts.sweepingLoops)
    loops[loop].first = segment;

  for (auto [index, slot] : llvm::enumerate(facts.slots)) {
    Value buffer = getSoleBuffer(slot, facts, program);
    if (!buffer)
      continue;
    SmallVector<Touch> touches = listTouches(buffer);
    bool isEverUnseen = llvm::any_of(
        touches, [](Touch touch) { return touch.reach == Reach::Unseen; });
    Segment life = slot.lifetime.getHull();
    for (Touch touch : touches) {
      for (Operation *op = touch.op; op != procedure.op;
           op = op->getParentOp()) {
        auto *loop = loops.find(op);
        if (loop == loops.end())
          continue;
        auto &[segment, swept] = loop->second;
        if (swept.empty() || swept.back().slot != index)
          swept.push_back({unsigned(index),
                           life.end <= segment.end && !isEverUnseen,
                           life.begin >= segment.begin});
        // What is done with a producer after the loop does not matter.
        if (touch.reach == Reach::Unseen || op == touch.op)
          swept.back().isConsumed = swept.back().isProduced = false;
        if (swept.back().isConsumed || swept.back().isProduced)
          swept.back().touches.push_back(touch);
      }
    }
  }

  for (auto &[loop, entry] : loops) {
    SmallVector<SweptSlot, 0> swept = std::move(entry.second);
    llvm::erase_if(swept, [](const SweptSlot &slot) {
      return !slot.isConsumed && !slot.isProduced;
    });
    if (swept.size() < 2 ||
        llvm::none_of(swept, std::mem_fn(&SweptSlot::isConsumed)) ||
        llvm::none_of(swept, std::mem_fn(&SweptSlot::isProduced)))
      continue;
    std::optional<Sweep> sweep = Sweep::get(loop, *procedure.sizes);
    if (!sweep)
      continue;
    if (measure(*sweep, swept, facts.slots))
      addOverlaps(swept, facts);
    steps += sweep->getSteps();
    LLVM_DEBUG(llvm::dbgs() << "swept " << loop->getLoc() << ": " << steps
                            << " steps so far\n");
    if (steps > kMaxOverlapSteps)
      return;
  }
}

void arena::findOverlaps(const Program &program, const DeadCode &dead,
                         MutableArrayRef<ProcedureFacts> procedures) {
  OverlapFinder finder(program, dead);
  for (auto [procedure, facts] :
       llvm::zip_equal(program.procedures, procedures))
    if (!facts.sweepingLoops.empty())
      finder.run(procedure, facts);
}
