//===- Diagnostics.cpp - A Plan as remarks and errors ---------------------===//
//
// Diagnostics are attached to locations, and not to ops: printing an op with
// each would take time in proportion to its function.
//
//===----------------------------------------------------------------------===//

#include "Report/Describe.h"
#include "Report/Report.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::arena;

/// Longer lists are cut short. The JSON plan has all of each.
constexpr size_t kMaxListedInRemark = 4;
constexpr size_t kMaxListedAtPeak = 16;

static void appendSlot(InFlightDiagnostic &diag, SlotInArena placed) {
  const Slot &slot = *placed.slot;
  diag << "arena '" << placed.arena->name << "', ";
  if (placed.formula.empty())
    diag << "offset " << slot.offset << ", size " << slot.size;
  else
    diag << "in the tail, size " << placed.formula;
  diag << ", alignment " << slot.alignment << ", lifetime";
  ArrayRef<packing::Segment> segments = slot.lifetime;
  if (segments.empty())
    diag << " empty";
  for (packing::Segment segment : segments.take_front(kMaxListedInRemark))
    diag << " [" << segment.begin << ", " << segment.end << ")";
  if (segments.size() > kMaxListedInRemark)
    diag << " ... until " << segments.back().end;
}

static void remarkOnPlanned(Location location, ArrayRef<SlotInArena> slots) {
  InFlightDiagnostic diag = emitRemark(location, "planned");
  if (slots.empty()) {
    diag << " as part of a call's frame";
    return;
  }
  if (slots.size() > 1)
    diag << " in " << slots.size() << " slots";
  diag << ": ";
  llvm::interleave(
      slots.take_front(kMaxListedInRemark),
      [&](SlotInArena placed) { appendSlot(diag, placed); },
      [&] { diag << "; "; });
  if (slots.size() > kMaxListedInRemark)
    diag << "; and " << slots.size() - kMaxListedInRemark << " more";
}

static void explainSkipped(InFlightDiagnostic diag, const Skipped &skipped) {
  diag << "allocation stays on the heap [" << skipped.reason
       << "]: " << skipped.explanation << "; " << skipped.remedy;
  if (skipped.cause)
    diag.attachNote(Location(skipped.cause)) << "because of this operation";
}

/// The end of a summary: the functions whose allocas take the most.
static std::string summarizeAllocas(const Plan &plan) {
  std::vector<Allocas> sorted = plan.allocas;
  llvm::stable_sort(sorted, [](const Allocas &lhs, const Allocas &rhs) {
    return lhs.size > rhs.size;
  });
  std::string text;
  llvm::raw_string_ostream os(text);
  StringRef separator = "; allocas take ";
  for (const Allocas &entry : ArrayRef(sorted).take_front(kMaxListedInRemark)) {
    os << std::exchange(separator, ", ") << describeCount(entry.size, "byte");
    if (!entry.function.empty())
      os << " in '" << entry.function << "'";
    if (entry.isDynamic)
      os << " plus a dynamic size";
    if (entry.repeats)
      os << " (repeated in a loop)";
  }
  if (sorted.size() > kMaxListedInRemark)
    os << ", and more in "
       << describeCount(sorted.size() - kMaxListedInRemark, "other function");
  return text;
}

static void remarkOnArena(const Plan &plan, const Arena &arena,
                          const std::string &allocas) {
  llvm::DenseSet<unsigned> allocations;
  for (const Slot &slot : arena.slots)
    allocations.insert(slot.allocations.begin(), slot.allocations.end());
  uint64_t unshared = getSizeWithoutReuse(arena);

  InFlightDiagnostic diag = emitRemark(arena.location);
  diag << "arena '" << arena.name
       << "': " << describeCount(allocations.size(), "allocation")
       << " planned in " << describeCount(arena.slots.size(), "slot") << ", "
       << plan.skipped.size() << " skipped"
       << (plan.arenas.size() > 1 ? " in the whole plan" : "") << "; size "
       << describeCount(arena.size, "byte") << ", alignment " << arena.alignment
       << ", lower bound " << arena.lowerBound
       << (arena.isOptimal() ? " (optimal)" : " (not proved optimal)")
       << "; reuse saves " << unshared - std::min(unshared, arena.size)
       << " of " << describeCount(unshared, "byte");
  if (!arena.overlaps.empty())
    diag << ", with " << describeCount(arena.overlaps.size(), "overlap");
  if (arena.tail)
    diag << "; with the " << describeCount(arena.tail->slots.size(), "slot")
         << " of its tail, size " << arena.tail->size;
  diag << allocas;
}

void arena::emitRemarks(const Plan &plan) {
  auto slots = listSlotsOfAllocations(plan);
  std::vector<const Skipped *> skipped(plan.allocations.size());
  for (const Skipped &entry : plan.skipped)
    skipped[entry.allocation] = &entry;
  llvm::DenseSet<unsigned> removed(plan.removed.begin(), plan.removed.end());

  for (auto [index, allocation] : llvm::enumerate(plan.allocations)) {
    if (skipped[index])
      explainSkipped(emitRemark(allocation.location), *skipped[index]);
    else if (removed.contains(index))
      emitRemark(allocation.location,
                 "removed: only deallocation code used this allocation");
    else
      remarkOnPlanned(allocation.location, slots[index]);
  }
  std::string allocas = summarizeAllocas(plan);
  for (const Arena &arena : plan.arenas)
    remarkOnArena(plan, arena, allocas);
}

void arena::emitHeapErrors(const Plan &plan) {
  for (const Skipped &skipped : plan.skipped)
    explainSkipped(emitError(plan.allocations[skipped.allocation].location),
                   skipped);
}

static void noteBuffersAtPeak(InFlightDiagnostic &diag, const Plan &plan,
                              const Overrun &overrun) {
  std::vector<SlotInArena> live;
  for (unsigned index : overrun.arenas) {
    const Arena &arena = plan.arenas[index];
    for (unsigned slot : describePeak(arena).slots)
      live.push_back({&arena, &arena.slots[slot]});
  }
  llvm::stable_sort(live, [](SlotInArena lhs, SlotInArena rhs) {
    return lhs.slot->size > rhs.slot->size;
  });

  for (auto [arena, slot, formula] :
       ArrayRef(live).take_front(kMaxListedAtPeak)) {
    const Allocation *allocation =
        slot->allocations.empty()
            ? nullptr
            : &plan.allocations[slot->allocations.front()];
    Diagnostic &note = diag.attachNote(allocation ? allocation->location
                                                  : Location(arena->location));
    note << "live at the peak";
    if (overrun.arenas.size() > 1)
      note << " of '" << arena->name << "'";
    note << ": " << describeCount(slot->size, "byte") << " for '"
         << describeSlot(plan, *slot) << "'";
    if (allocation)
      note << " of type " << allocation->type;
    for (packing::Overlap overlap : arena->overlaps) {
      const Slot *consumed = &arena->slots[overlap.consumed];
      if (&arena->slots[overlap.producer] == slot &&
          llvm::any_of(
              live, [&](SlotInArena other) { return other.slot == consumed; }))
        note << ", which shares " << getSharedBytes(*arena, overlap)
             << " with '" << describeSlot(plan, *consumed) << "'";
    }
  }

  if (live.size() <= kMaxListedAtPeak)
    return;
  uint64_t rest = 0;
  for (SlotInArena placed : llvm::drop_begin(live, kMaxListedAtPeak))
    rest += placed.slot->size;
  diag.attachNote() << "live at the peak: " << describeCount(rest, "byte")
                    << " for "
                    << describeCount(live.size() - kMaxListedAtPeak,
                                     "more buffer")
                    << ", which the report and html options list";
}

void arena::emitOverrunErrors(const Plan &plan) {
  for (const Overrun &overrun : plan.overruns) {
    Location location = plan.arenas[overrun.arenas.front()].location;
    InFlightDiagnostic diag =
        emitError(location, describeOverrun(plan, overrun));
    noteBuffersAtPeak(diag, plan, overrun);
    for (const std::string &remedy : suggestRemedies(plan, overrun))
      diag.attachNote() << "to fit, " << remedy;
  }
}
