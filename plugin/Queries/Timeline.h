//===- Timeline.h - What can happen at the same time ------------*- C++ -*-===//

#ifndef ARENAPLANNER_QUERIES_TIMELINE_H
#define ARENAPLANNER_QUERIES_TIMELINE_H

#include "Analysis/Facts.h"

#include <map>
#include <set>

namespace mlir::arena {

class Concurrency;

/// The points of one procedure at which a buffer is needed or an op runs.
struct Stay {
  unsigned scope;
  Lifetime lifetime;
  /// Set if the buffer is in a slot of this procedure.
  const Occupant *occupant = nullptr;
  /// Set if the buffer or the op is within this call.
  Operation *call = nullptr;
};

/// When a site's buffers are needed, or an op runs, in the whole program.
struct Presence {
  /// By the procedure's position in `CallHierarchy::bottomUp`.
  std::map<unsigned, SmallVector<Stay, 1>> stays;
  /// Set if it is in a procedure, such as a kernel, that may run at any time
  /// of the others.
  const Procedure *island = nullptr;
};

/// Needs facts that were gathered for a global arena, with `recordsPoints`.
/// There a procedure has a frame only if all its activations are in sight.
class Timeline {
public:
  explicit Timeline(const Facts &facts);

  /// Nothing stands for any time at all.
  std::optional<Presence> locateSite(unsigned site) const;
  std::optional<Presence> locateOp(Operation *op) const;

  bool mayMeet(const std::optional<Presence> &lhs,
               const std::optional<Presence> &rhs) const;

private:
  struct Position {
    unsigned procedure;
    unsigned scope;
    Segment segment;
  };

  void addOps(unsigned procedure, Concurrency &concurrency);
  std::optional<Presence> spread(unsigned procedure, Stay stay) const;
  LogicalResult addCallers(unsigned procedure, Presence &presence,
                           std::set<unsigned> &pending) const;

  const Facts &facts;
  /// By procedure: its position in `CallHierarchy::bottomUp`.
  std::vector<unsigned> ranks;
  /// By site; null if it has no slot.
  std::vector<const Occupant *> occupants;
  /// By call, and by the slot of its callee that it provides.
  DenseMap<std::pair<Operation *, unsigned>, const Occupant *> resultSlots;
  DenseMap<Operation *, const CallFacts *> calls;
  SmallVector<Operation *, 0> indirectCalls;
  /// An op that may run at any time has none.
  DenseMap<Operation *, Position> positions;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_QUERIES_TIMELINE_H
