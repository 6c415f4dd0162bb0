//===- Describe.cpp - What every report says about a Plan -----------------===//
//
// The names, peaks and remedies that diagnostics, JSON and the picture share,
// so that all three agree.
//
//===----------------------------------------------------------------------===//

#include "Report/Describe.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <set>

using namespace mlir;
using namespace mlir::arena;
using llvm::formatv;

std::string arena::describeAllocation(const Plan &plan, unsigned index) {
  const Allocation &allocation = plan.allocations[index];
  LocationAttr location = allocation.location;
  if (auto named = location.findInstanceOf<NameLoc>();
      named && !named.getName().empty())
    return named.getName().str();
  std::string scope =
      allocation.function.empty() ? "buffer" : allocation.function;
  if (auto position = location.findInstanceOf<FileLineColLoc>())
    return scope + ":" + std::to_string(position.getLine());
  return scope + "#" + std::to_string(index);
}

std::string arena::describeSlot(const Plan &plan, const Slot &slot) {
  return slot.allocations.empty()
             ? "call frame"
             : describeAllocation(plan, slot.allocations.front());
}

std::string arena::describeLocation(Location location) {
  if (auto position = location->findInstanceOf<FileLineColLoc>())
    return formatv("{0}:{1}:{2}", position.getFilename().getValue(),
                   position.getLine(), position.getColumn());
  if (isa<UnknownLoc>(location))
    return "unknown";
  std::string text;
  llvm::raw_string_ostream(text) << location;
  return text;
}

std::string arena::describeCount(uint64_t count, StringRef noun) {
  return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::vector<SmallVector<SlotInArena, 1>>
arena::listSlotsOfAllocations(const Plan &plan) {
  std::vector<SmallVector<SlotInArena, 1>> slots(plan.allocations.size());
  for (const Arena &arena : plan.arenas) {
    for (const Slot &slot : arena.slots)
      for (unsigned index : slot.allocations)
        slots[index].push_back({&arena, &slot});
    if (arena.tail)
      for (const Tail::TailSlot &slot : arena.tail->slots)
        for (unsigned index : slot.example.allocations)
          slots[index].push_back({&arena, &slot.example, slot.size});
  }
  return slots;
}

/// The bytes that the slots at `indices` cover, from each change to the next.
static std::vector<Load> measureUnion(const Arena &arena,
                                      const llvm::BitVector &indices) {
  // Segments are half-open, so at one point what ends sorts before what starts.
  std::vector<std::tuple<int64_t, bool, unsigned>> changes;
  for (unsigned index : indices.set_bits())
    for (packing::Segment segment : arena.slots[index].lifetime)
      changes.insert(changes.end(), {{segment.begin, true, index},
                                     {segment.end, false, index}});
  llvm::sort(changes);

  std::vector<Load> loads;
  std::set<std::pair<uint64_t, unsigned>> live;
  int64_t previous = 0;
  for (auto [time, starts, index] : changes) {
    if (time != previous) {
      uint64_t bytes = 0, top = 0;
      for (auto [offset, slot] : live) {
        uint64_t end = std::max(top, offset + arena.slots[slot].size);
        bytes += end - std::max(top, offset);
        top = end;
      }
      loads.push_back({{std::exchange(previous, time), time}, bytes});
    }
    if (starts)
      live.emplace(arena.slots[index].offset, index);
    else
      live.erase({arena.slots[index].offset, index});
  }
  return loads;
}

ArenaPeak arena::describePeak(const Arena &arena) {
  llvm::BitVector overlapping(arena.slots.size());
  for (packing::Overlap overlap : arena.overlaps)
    overlapping.set(overlap.producer).set(overlap.consumed);
  std::vector<Load> loads = measureUnion(arena, overlapping);
  for (auto [index, slot] : llvm::enumerate(arena.slots))
    if (!overlapping[index])
      for (packing::Segment segment : slot.lifetime)
        loads.push_back({segment, slot.size});
  ArenaPeak peak{findPeak(loads)};
  if (peak.times.empty())
    return peak;

  auto holdsPeak = [&](packing::Segment segment) {
    return segment.begin <= peak.times[0] && peak.times[0] < segment.end;
  };
  for (auto [index, slot] : llvm::enumerate(arena.slots))
    if (slot.size != 0 && llvm::any_of(slot.lifetime, holdsPeak))
      peak.slots.push_back(index);
  llvm::stable_sort(peak.slots, [&](unsigned lhs, unsigned rhs) {
    return arena.slots[lhs].size > arena.slots[rhs].size;
  });
  return peak;
}

uint64_t arena::getSharedBytes(const Arena &arena, packing::Overlap overlap) {
  const Slot &lower = arena.slots[overlap.producer];
  const Slot &upper = arena.slots[overlap.consumed];
  return std::min(lower.offset + lower.size, upper.offset + upper.size) -
         std::max(lower.offset, upper.offset);
}

uint64_t arena::getSizeWithoutReuse(const Arena &arena) {
  uint64_t total = 0;
  for (const Slot &slot : arena.slots)
    total = llvm::SaturatingAdd(total, slot.size);
  return total;
}

std::string arena::describeOverrun(const Plan &plan, const Overrun &overrun) {
  bool several = overrun.arenas.size() > 1;
  std::string text;
  llvm::raw_string_ostream os(text);
  os << (several ? "arenas " : "arena ");
  llvm::interleaveComma(overrun.arenas, os, [&](unsigned index) {
    os << "'" << plan.arenas[index].name << "'";
  });
  os << (several ? " need " : " needs ")
     << describeCount(overrun.needed, "byte") << ", but the budget allows "
     << overrun.allowed << " (" << overrun.needed - overrun.allowed
     << " over); the lower bound of " << overrun.lowerBound
     << (overrun.lowerBound > overrun.allowed
             ? " proves that no placement of these buffers can fit"
             : " does not rule out a placement that fits");
  return text;
}

std::vector<std::string> arena::suggestRemedies(const Plan &plan,
                                                const Overrun &overrun) {
  uint64_t liveBytes = 0;
  const Slot *largest = nullptr;
  size_t repeats = 0;
  const Slot *highestPin = nullptr;
  bool hasTiers = false, hasTypedPools = false, hasReserved = false;
  for (unsigned index : overrun.arenas) {
    const Arena &arena = plan.arenas[index];
    ArenaPeak peak = describePeak(arena);
    liveBytes = llvm::SaturatingAdd(liveBytes, peak.bytes);
    if (!peak.slots.empty()) {
      const Slot &slot = arena.slots[peak.slots.front()];
      if (!largest || slot.size > largest->size) {
        largest = &slot;
        repeats = peak.times.size() - 1;
      }
    }
    for (const Slot &slot : arena.slots)
      if (slot.isPinned &&
          (!highestPin ||
           slot.offset + slot.size > highestPin->offset + highestPin->size))
        highestPin = &slot;
    hasReserved |= llvm::any_of(arena.reserved, [&](packing::Range range) {
      return range.begin < arena.size;
    });
    hasTiers |= !arena.tier.empty();
    hasTypedPools |=
        arena.elementType != plan.arenas[overrun.arenas.front()].elementType;
  }

  std::vector<std::string> remedies;
  if (overrun.lowerBound <= overrun.allowed)
    remedies.emplace_back(
        "search for longer: use algorithm=auto with a higher effort");
  if (hasTypedPools)
    remedies.emplace_back("use addressing=bytes if the target allows it, so "
                          "that different element types share memory");
  bool peakFits = liveBytes <= overrun.allowed;
  if (highestPin &&
      (peakFits || highestPin->offset + highestPin->size > overrun.allowed))
    remedies.push_back(
        formatv("move or remove the pins: that of '{0}' ends at byte {1}",
                describeSlot(plan, *highestPin),
                highestPin->offset + highestPin->size));
  if (hasReserved && peakFits)
    remedies.push_back(formatv("reserve fewer bytes: they count towards the "
                               "arena, and the peak is {0}",
                               describeCount(liveBytes, "byte")));
  if (!highestPin && !hasReserved && peakFits &&
      overrun.allowed < overrun.lowerBound)
    remedies.push_back(formatv("lower the alignments: without padding, "
                               "the peak is {0}",
                               describeCount(liveBytes, "byte")));
  remedies.emplace_back("lower the peak before bufferization with arena-shrink "
                        "or arena-pipeline, if you have not yet");
  if (largest)
    remedies.push_back(formatv(
        "tile the ops that write and read '{0}' together, so that only a part "
        "of its {1} is live at a time{2}",
        describeSlot(plan, *largest), describeCount(largest->size, "byte"),
        repeats ? "; the peak is also reached at " +
                      describeCount(repeats, "later point")
                : ""));
  remedies.push_back(
      hasTiers
          ? formatv("add a tier, or enlarge the last one by {0}",
                    describeCount(overrun.needed - overrun.allowed, "byte"))
                .str()
          : formatv("raise the budget to {0}, or spread the buffers over "
                    "several memories with the tiers option",
                    describeCount(overrun.needed, "byte"))
                .str());
  return remedies;
}
