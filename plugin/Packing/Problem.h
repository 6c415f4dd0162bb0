//===- Problem.h - What the solvers work on ---------------------*- C++ -*-===//
//
// The packer's own words:
//
//   item       A buffer that has bytes and is live at some time.
//   section    A largest set of items that are live together. Only which
//              lifetimes meet matters, so sections take the place of time.
//   span       A half-open range of sections.
//   hull       The span from an item's first section to its last.
//   hole       Sections of its hull in which an item is not live.
//   conflict   Two items conflict if they share a section.
//   load       The bytes that are live in a section.
//   pin        An item whose offset is given. The others are free. A reserved
//              range is a pin that is live in every section.
//   part       Items whose hulls meet those of no others. Each is a `Problem`.
//   placement  An offset for each item of a problem.
//   target     The height at which a solver may stop.
//   capacity   The height that one attempt must not exceed.
//
//           time                 sections
//   a  =========             a  ======
//   b    ===           ->    b  ===
//   c         =======        c     ======
//   d             ====       d        ===
//                                0  1  2
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_PACKING_PROBLEM_H
#define ARENAPLANNER_PACKING_PROBLEM_H

#include "Packing/Pins.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Alignment.h"

namespace mlir::arena::packing {

using llvm::ArrayRef;
using llvm::MutableArrayRef;
using llvm::SmallVector;

/// The most lifetime segments in one call of `pack`.
constexpr size_t kMaxSegments = size_t(1) << 26;

/// The half-open range of sections [begin, end).
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t getLength() const { return end - begin; }
  bool meets(Span other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
  bool contains(Span other) const {
    return begin <= other.begin && other.end <= end;
  }
  bool operator==(Span other) const {
    return begin == other.begin && end == other.end;
  }
  /// Grows to cover `other` as well.
  void include(Span other) {
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
  }
};

/// Every span contains this one, and `Span::include` starts from it.
constexpr Span kNoSpan = {UINT32_MAX, 0};

/// The bytes that an item takes.
struct Shape {
  /// Includes the padding.
  uint64_t size = 0;
  /// Bytes at the end that no other item could use. They do not count towards
  /// the height.
  uint64_t padding = 0;
  llvm::Align alignment;

  uint64_t getEnd(uint64_t offset) const { return offset + size - padding; }
  bool operator==(const Shape &other) const {
    return size == other.size && padding == other.padding &&
           alignment == other.alignment;
  }
};

/// The origin of a pin that stands for no buffer.
constexpr uint32_t kNoOrigin = UINT32_MAX;

struct Item : Shape {
  /// What the item stands for, to whoever made the problem.
  uint32_t origin = 0;
  Span hull;
  uint32_t firstSpan = 0;
  uint32_t numSpans = 0;
};

struct Placement {
  SmallVector<uint64_t, 8> offsets;
  uint64_t height = UINT64_MAX;
};

class Problem {
public:
  /// Adds an item. Until `finish`, spans may count any small unit of time.
  void add(const Shape &shape, ArrayRef<Span> lifetime, uint32_t origin);
  /// Adds a pin, which does not count towards the height. Pins come first, from
  /// the bottom up.
  void addPin(uint64_t offset, const Shape &shape, ArrayRef<Span> lifetime,
              uint32_t origin = kNoOrigin);
  /// Turns times into sections.
  void finish();
  void reserve(size_t numItems) {
    items.reserve(numItems);
    spans.reserve(numItems);
  }

  uint32_t size() const { return items.size(); }
  const Item &operator[](uint32_t index) const { return items[index]; }
  ArrayRef<Item> getItems() const { return items; }
  ArrayRef<Item> getFreeItems() const {
    return getItems().drop_front(pins.size());
  }
  /// The offsets of the pins.
  ArrayRef<uint64_t> getPins() const { return pins; }
  bool isPin(uint32_t index) const { return index < pins.size(); }
  /// The pins at their offsets, and the free items at zero.
  Placement getBlankPlacement() const;
  /// Of the free items, of which there must be some.
  uint64_t getMeanSize() const;
  uint32_t getNumSections() const { return numSections; }
  bool hasHoles() const { return spans.size() > items.size(); }
  /// Whether the free items are in the order of their first sections.
  bool isSortedByStart() const;
  /// Whether every sum that a solver might form stays far from overflow.
  bool hasHeadroom() const;
  llvm::Align getWidestAlignment() const;
  /// Whether an item that rests on another may have to leave a gap.
  bool mayWasteAlignment() const;
  ArrayRef<Span> getSpans(const Item &item) const {
    return {&spans[item.firstSpan], item.numSpans};
  }
  /// The number of sections in which the item is live.
  uint32_t getLength(const Item &item) const;

  bool isLiveIn(const Item &item, Span range) const {
    return item.hull.meets(range) &&
           (item.numSpans == 1 || spansMeet(getSpans(item), range));
  }
  bool conflict(const Item &a, const Item &b) const {
    return a.hull.meets(b.hull) && (a.numSpans + b.numSpans == 2 ||
                                    spansMeet(getSpans(a), getSpans(b)));
  }

  /// The load of the free items in each section, with padding.
  SmallVector<uint64_t, 16> getLoads() const;
  /// A height that no placement can beat, if the pinned buffers count towards
  /// it. Saturates.
  uint64_t getLowerBound() const;
  uint64_t getHeight(ArrayRef<uint64_t> offsets) const;

private:
  static bool spansMeet(ArrayRef<Span> a, ArrayRef<Span> b);

  SmallVector<Item, 8> items;
  SmallVector<Span, 8> spans;
  SmallVector<uint64_t, 0> pins;
  uint32_t numSections = 0;
};

/// Splits well-formed buffers at the times that no lifetime reaches across.
/// Each part lists its free items by start, and has its buffers' indices as
/// origins. Parts without a free item are left out. No range may end above
/// 2^63.
void forEachPart(ArrayRef<Buffer> buffers, const Ranges &reserved,
                 llvm::function_ref<void(Problem &)> callback);

/// Buffers that may not overlap, and of which no more bytes are ever live than
/// any solution has in use at that time. So their bounds hold for `buffers`.
/// The overlaps must be well-formed.
std::vector<Buffer> discountOverlaps(ArrayRef<Buffer> buffers,
                                     ArrayRef<Overlap> overlaps);

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_PROBLEM_H
