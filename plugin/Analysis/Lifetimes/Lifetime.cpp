//===- Lifetime.cpp - Sets of program points ------------------------------===//

#include "Analysis/Lifetimes/Lifetime.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::arena;

/// Without a limit, lifetimes along a chain of aliases grow quadratically.
constexpr size_t kMaxSegments = 16;

/// Rewrites the sorted `segments` without the holes that are at most `width`
/// wide, and returns what is left of them.
static MutableArrayRef<Segment> fillHoles(MutableArrayRef<Segment> segments,
                                          Time width) {
  size_t count = 0;
  for (Segment segment : segments) {
    if (isEmpty(segment))
      continue;
    if (count && segment.begin - segments[count - 1].end <= width)
      segments[count - 1].end = std::max(segments[count - 1].end, segment.end);
    else
      segments[count++] = segment;
  }
  return segments.take_front(count);
}

Lifetime::Lifetime(MutableArrayRef<Segment> parts) {
  std::sort(parts.begin(), parts.end(),
            [](Segment a, Segment b) { return a.begin < b.begin; });
  parts = fillHoles(parts, 0);
  for (Time width = 1; parts.size() > kMaxSegments; width *= 2)
    parts = fillHoles(parts, width);
  segments.assign(parts.begin(), parts.end());
}

bool Lifetime::unite(const Lifetime &other) {
  SmallVector<Segment, 2 * kMaxSegments> parts(segments.begin(),
                                               segments.end());
  llvm::append_range(parts, other.segments);
  Lifetime united(parts);
  if (std::equal(segments.begin(), segments.end(), united.segments.begin(),
                 united.segments.end(), covers))
    return false;
  segments = std::move(united.segments);
  return true;
}

void Lifetime::dropBefore(Time time) {
  llvm::erase_if(segments,
                 [&](Segment segment) { return segment.end <= time; });
  if (!empty())
    segments.front().begin = std::max(segments.front().begin, time);
}

bool Lifetime::contains(Time time) const {
  return llvm::any_of(segments, [&](Segment segment) {
    return segment.begin <= time && time < segment.end;
  });
}

bool Lifetime::meets(const Lifetime &other) const {
  auto startsWithin = [](const Lifetime &inner, const Lifetime &outer) {
    return llvm::any_of(inner.segments, [&](Segment segment) {
      return outer.contains(segment.begin);
    });
  };
  return startsWithin(*this, other) || startsWithin(other, *this);
}

raw_ostream &arena::operator<<(raw_ostream &os, const Lifetime &lifetime) {
  llvm::interleave(
      lifetime.getSegments(), os,
      [&](Segment segment) {
        os << '[' << segment.begin << ", " << segment.end << ')';
      },
      " ");
  return os << (lifetime.empty() ? "never" : "");
}
