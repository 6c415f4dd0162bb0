//===- Lifetime.h - Sets of program points ----------------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_LIFETIME_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_LIFETIME_H

#include "ArenaPlanner/Packing.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::arena {

/// A program point, counted from the start of its procedure.
using Time = int64_t;

/// The points [begin, end).
using Segment = packing::Segment;

inline bool isEmpty(Segment segment) { return segment.begin >= segment.end; }

inline bool covers(Segment outer, Segment inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

inline Segment getHull(Segment a, Segment b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// A short sorted list of segments. To stay short it fills its smallest holes,
/// so it may hold more points than it was given, but never fewer.
class Lifetime {
public:
  Lifetime() = default;
  /// `parts` may be empty, unsorted or overlapping. It is reordered.
  explicit Lifetime(MutableArrayRef<Segment> parts);
  explicit Lifetime(Segment segment)
      : Lifetime(MutableArrayRef<Segment>(segment)) {}

  /// Returns whether any point was added.
  bool unite(const Lifetime &other);
  void dropBefore(Time time);

  bool empty() const { return segments.empty(); }
  bool contains(Time time) const;
  bool meets(const Lifetime &other) const;
  Segment getHull() const {
    return empty() ? Segment()
                   : Segment{segments.front().begin, segments.back().end};
  }
  ArrayRef<Segment> getSegments() const { return segments; }

private:
  SmallVector<Segment, 1> segments;
};

raw_ostream &operator<<(raw_ostream &os, const Lifetime &lifetime);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_LIFETIME_H
