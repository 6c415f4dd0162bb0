//===- ProcedureFacts.h - What one procedure needs, and when ----*- C++ -*-===//
//
// The summary that the analysis of a procedure leaves for its callers and for
// planning: its slots, who occupies them, its calls and its scopes.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_PROCEDUREFACTS_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_PROCEDUREFACTS_H

#include "Analysis/Lifetimes/Lifetime.h"
#include "Analysis/Sizes/Bounds.h"
#include "Analysis/Tail/Formulas.h"

namespace mlir::arena {

/// What the uses of a buffer, and of all that it flows into, ask of it.
struct Demands {
  uint64_t alignment = 1;
  /// The results of the procedure that may be this buffer. See `getResultBit`.
  uint64_t results = 0;
  /// An estimate of the bytes that are read and written. Only for tiers.
  uint64_t traffic = 0;
  /// An op after which the buffer may be used in ways that we cannot see.
  Operation *escape = nullptr;
  /// An op that does not work on a slice of an arena.
  Operation *veto = nullptr;
  /// Whether the buffer's contents or address matter at all.
  bool isUsed = false;
  bool isAddressUsed = false;
  /// Whether it may be read or written out of sight, as through a raw address.
  bool isLent = false;
  /// Whether it may be passed on to another iteration of a loop.
  bool isCarried = false;

  /// The results from 63 on share one bit.
  static uint64_t getResultBit(unsigned result) {
    return uint64_t(1) << std::min(result, 63U);
  }

  /// Returns whether anything was added.
  bool include(const Demands &other);
};

/// Bytes that a procedure needs at certain times.
struct SlotRequest {
  Footprint footprint;
  Attribute memorySpace;
  Type elementType;
  Lifetime lifetime;
  uint64_t traffic = 0;
  /// If not zero, the slot may hold these results, and the caller provides it.
  uint64_t results = 0;
  unsigned scope = 0;
  bool isWorkgroupMemory = false;
  bool isAddressUsed = false;
  /// Indices into `ProcedureFacts::occupants`.
  SmallVector<unsigned, 1> occupants;
  std::optional<uint64_t> pin;
  /// Set if it goes in the tail. The size of its footprint is then zero.
  Formula tailBytes = nullptr;
};

/// A site, or a slot that a call needs for a result, and where it goes.
struct Occupant {
  static constexpr unsigned kNoCall = ~0U;

  /// Without `call`, an index into `Program::sites`. With it, an index into
  /// the callee's slots.
  unsigned index = 0;
  /// An index into `ProcedureFacts::calls`.
  unsigned call = kNoCall;
  unsigned firstSlot = 0;
  /// Values that are live here and may point into its slots. It has one slot
  /// more than this, and takes one that none of them points into.
  SmallVector<Value, 0> holders;

  bool isSite() const { return call == kNoCall; }
  unsigned getNumSlots() const { return holders.size() + 1; }
};

struct CallFacts {
  Operation *op;
  unsigned callee;
  unsigned scope;
  Segment segment;
  /// Whether `segment` has room for each of the callee's program points.
  bool isExpanded;
  /// An estimate of how often it runs. Only for tiers.
  uint64_t frequency;

  /// Translates from the callee's time to the caller's.
  Segment toCallerTime(Segment inCallee) const {
    return isExpanded ? Segment{segment.begin + 1 + inCallee.begin,
                                segment.begin + 1 + inCallee.end}
                      : segment;
  }
};

/// The body of the procedure, or a region in it that runs several times at
/// once. Each running instance has its own copy of the scope's slots.
struct Scope {
  Operation *op = nullptr;
  unsigned parent = 0;
  /// When any instance may be running.
  Segment segment;
  SmallVector<LoopCounter, 0> counters;
  uint64_t copies = 1;
  /// Whether the rewrite has to limit the instances to `copies`.
  bool hasWorkers = false;
};

struct ParameterFacts {
  Demands demands;
  Segment lifetime;
  /// Only for a port: whether the function may write it.
  bool isWritten = false;
};

/// The gap in straight-line code between the points `time - 1` and `time`.
struct Boundary {
  Time time;
  Operation *next;
  /// The end of the points of `next`, with those of its regions or its callee.
  Time end;
};

struct ProcedureFacts {
  Time duration = 0;
  SmallVector<SlotRequest, 1> slots;
  /// The slots that callers provide.
  SmallVector<unsigned, 0> resultSlots;
  SmallVector<Occupant, 1> occupants;
  SmallVector<CallFacts, 1> calls;
  /// A scope comes after its parent. The first is the body.
  SmallVector<Scope, 1> scopes;
  /// By argument, or empty if none is a memref. Others demand nothing.
  SmallVector<ParameterFacts, 0> parameters;
  /// Sorted by time. Only for `poison` and `sanitize`.
  SmallVector<Boundary, 0> boundaries;
  /// The sequential loops that take a view at a place which may vary.
  SmallVector<std::pair<Operation *, Segment>, 0> sweepingLoops;
  /// Among `slots`.
  SmallVector<packing::Overlap, 0> overlaps;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_PROCEDUREFACTS_H
