//===- Layout.h - An offset for every slot ----------------------*- C++ -*-===//
//
// A frame is the bytes of one activation. Its tenants are slots and nested
// frames: a callee's, and one for each instance of a parallel region.
//
//   @main  | a | frame of @f   | b |
//   @f         | c | d | d | d |
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PLANNING_LAYOUT_H
#define ARENAPLANNER_PLANNING_LAYOUT_H

#include "Analysis/Facts.h"
#include "ArenaPlanner/Packing.h"

#include <numeric>

namespace mlir::arena {

/// Slots that may share an arena.
struct Pool {
  Attribute memorySpace;
  /// i8, unless addressing is typed.
  Type elementType;
  /// The size of `elementType`. It divides every size and offset.
  uint64_t unit = 1;
  /// An index into `Settings::tiers`, if there are any for this memory space.
  std::optional<unsigned> tier;
  /// Where a global arena goes; null in the other modes.
  Operation *symbolTable = nullptr;
  bool isWorkgroupMemory = false;

  bool operator==(const Pool &other) const {
    return memorySpace == other.memorySpace &&
           elementType == other.elementType && tier == other.tier &&
           symbolTable == other.symbolTable &&
           isWorkgroupMemory == other.isWorkgroupMemory;
  }
};

/// What takes up bytes in a frame: one of a procedure's slots, the frame of one
/// of its calls, or all the frames of one of its scopes.
struct Tenant {
  enum Kind : uint8_t { Slot, Call, Scope };

  Kind kind;
  unsigned procedure;
  unsigned index;
};

/// The part of a frame that is in one pool.
struct FramePart {
  unsigned pool = 0;
  std::vector<Tenant> tenants;
  /// For each tenant, in the time of the procedure that owns the frame.
  std::vector<packing::Buffer> buffers;
  /// Among `buffers`, whether the offsets make use of them or not.
  SmallVector<packing::Overlap, 0> overlaps;
  /// That of a tenant with a pin is the pin, whatever the place of the frame.
  std::vector<uint64_t> offsets;
  Footprint footprint;
  uint64_t lowerBound = 0;
  /// From the first point at which any tenant is live to the last.
  Segment segment;
  /// The most bytes that are known to be live at once, and when.
  uint64_t peakLoad = 0;
  Time peakTime = 0;
  /// Its offset in the arena, if that is the same for every activation.
  std::optional<uint64_t> address;
  /// Whether it starts with the arena, and was packed around what else is
  /// there.
  bool isAbsolute = false;

  /// Whether the offsets make use of `overlap`.
  bool isUsed(packing::Overlap overlap) const {
    auto [producer, consumed, lead] = overlap;
    return int64_t(offsets[consumed] - offsets[producer]) >= lead &&
           offsets[consumed] < offsets[producer] + buffers[producer].size &&
           offsets[producer] < offsets[consumed] + buffers[consumed].size;
  }
};

struct Frame {
  /// Sorted by pool, once packed.
  SmallVector<FramePart, 0> parts;

  const FramePart &getPart(unsigned pool) const {
    const auto *part = llvm::find_if(
        parts, [&](const FramePart &part) { return part.pool == pool; });
    assert(part != parts.end() && "the frame has nothing in this pool");
    return *part;
  }
};

/// An offset in one part of a frame.
struct Place {
  unsigned pool = 0;
  uint64_t offset = 0;
  /// If so, the offset counts from the start of the arena instead.
  bool isPinned = false;
};

/// The bytes of one activation whose number is known only on entry, in one
/// pool.
struct TailLayout {
  struct Entry {
    /// A slot, or a call whose callee has a tail.
    Tenant tenant;
    Formula offset;
    /// Of one instance of the tenant's scope. The others follow it.
    Formula size;
    Lifetime lifetime;
  };

  unsigned pool = 0;
  uint64_t alignment = 1;
  Formula size = nullptr;
  /// From the first point at which any entry is live to the last.
  Segment segment;
  std::vector<Entry> entries;
};

struct ProcedureLayout {
  /// By scope: an index into `Layout::frames`. A merged procedure's body is in
  /// the frame of its caller.
  SmallVector<unsigned, 1> frames;
  /// Translates its time to that of the procedure that owns its frame.
  Time shift = 0;
  /// By slot, except those that callers provide.
  SmallVector<Place, 1> slots;
  /// By call and by scope: a place for each part of the frame that they need.
  SmallVector<SmallVector<Place, 1>, 1> calls;
  SmallVector<SmallVector<Place, 1>, 1> scopes;
  /// Sorted by pool. A slot in one of these is also in a frame, with no bytes.
  SmallVector<TailLayout, 0> tails;
};

struct ArenaLayout {
  std::string name;
  unsigned pool = 0;
  /// The procedures whose frames are directly in it. Only a global has several.
  SmallVector<unsigned, 1> roots;
  /// Without the tail.
  Footprint footprint;
  uint64_t lowerBound = 0;
  /// If there is a tail: where it starts, and the size with it.
  uint64_t tailOffset = 0;
  Formula sizeWithTail = nullptr;
  /// The function that returns that size to a caller who owns the arena.
  std::string sizeFunction = {};
};

struct Layout {
  /// The distance between the copies of `part` in a scope.
  uint64_t getStride(const FramePart &part) const {
    return llvm::alignTo(part.footprint.size, getGranule(part));
  }
  /// What the offset of `part` has to be a multiple of.
  uint64_t getGranule(const FramePart &part) const {
    return std::lcm(part.footprint.alignment, pools[part.pool].unit);
  }
  const Frame &getFrame(unsigned procedure, unsigned scope = 0) const {
    return frames[procedures[procedure].frames[scope]];
  }
  const TailLayout *findTail(unsigned procedure, unsigned pool) const {
    for (const TailLayout &tail : procedures[procedure].tails)
      if (tail.pool == pool)
        return &tail;
    return nullptr;
  }
  /// The frame of the call or scope that `tenant` is.
  unsigned getNestedFrame(const Facts &facts, Tenant tenant) const {
    assert(tenant.kind != Tenant::Slot && "a slot is no frame");
    if (tenant.kind == Tenant::Scope)
      return procedures[tenant.procedure].frames[tenant.index];
    unsigned callee =
        facts.procedures[tenant.procedure].calls[tenant.index].callee;
    return procedures[callee].frames.front();
  }
  const FramePart &getNestedPart(const Facts &facts, Tenant tenant,
                                 unsigned pool) const {
    return frames[getNestedFrame(facts, tenant)].getPart(pool);
  }

  std::vector<Pool> pools;
  std::vector<Frame> frames;
  std::vector<ProcedureLayout> procedures;
  std::vector<ArenaLayout> arenas;
  /// The traffic of each slot, times the number of slower tiers than its own.
  uint64_t fastTraffic = 0;
  /// Whether `Strategy::nestedQuarters` made any difference.
  bool hasNestedTiers = false;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_LAYOUT_H
