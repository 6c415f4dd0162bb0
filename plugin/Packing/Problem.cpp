//===- Problem.cpp - What the solvers work on -----------------------------===//
//
// Turns buffers into problems, in linear time if their times are dense. Times
// become small numbers, a counting sort orders the buffers by start, and a
// sweep cuts them into parts. In each part, a section ends wherever a death
// follows a birth.
//
//===----------------------------------------------------------------------===//

#include "Packing/Problem.h"

#include <numeric>

namespace mlir::arena::packing {

void Problem::add(const Shape &shape, ArrayRef<Span> lifetime,
                  uint32_t origin) {
  assert(shape.size > shape.padding && !lifetime.empty() && "not an item");
  Item &item = items.emplace_back();
  static_cast<Shape &>(item) = shape;
  item.origin = origin;
  item.hull = {lifetime.front().begin, lifetime.back().end};
  item.firstSpan = spans.size();
  item.numSpans = lifetime.size();
  llvm::append_range(spans, lifetime);
}

void Problem::addPin(uint64_t offset, const Shape &shape,
                     ArrayRef<Span> lifetime, uint32_t origin) {
  assert(pins.size() == items.size() && "pins come first");
  assert((pins.empty() || pins.back() <= offset) && "pins go upwards");
  add(shape, lifetime, origin);
  pins.push_back(offset);
}

void Problem::finish() {
  Span all = kNoSpan;
  for (Span span : spans)
    all.include(span);

  // Holds the events at each time, and then the section that starts there.
  constexpr uint32_t kBirth = 1, kDeath = 2;
  SmallVector<uint32_t, 64> timeline(all.getLength() + 1);
  for (Span span : spans) {
    timeline[span.begin - all.begin] |= kBirth;
    timeline[span.end - all.begin] |= kDeath;
  }
  bool growing = false;
  for (uint32_t &time : timeline) {
    uint32_t events = time;
    if (events & kDeath)
      numSections += std::exchange(growing, false);
    growing |= (events & kBirth) != 0;
    time = numSections;
  }

  // A hole closes if no section is left in it.
  uint32_t kept = 0;
  for (Item &item : items) {
    ArrayRef<Span> times = getSpans(item);
    item.firstSpan = kept;
    for (Span time : times) {
      Span span = {timeline[time.begin - all.begin],
                   timeline[time.end - all.begin]};
      if (kept > item.firstSpan && spans[kept - 1].end == span.begin)
        spans[kept - 1].end = span.end;
      else
        spans[kept++] = span;
    }
    item.numSpans = kept - item.firstSpan;
    item.hull = {spans[item.firstSpan].begin, spans[kept - 1].end};
  }
  spans.truncate(kept);
}

uint64_t Problem::getMeanSize() const {
  uint64_t total = 0;
  for (const Item &item : getFreeItems())
    total += item.size;
  return total / getFreeItems().size();
}

bool Problem::isSortedByStart() const {
  return llvm::is_sorted(getFreeItems(), [](const Item &a, const Item &b) {
    return a.hull.begin < b.hull.begin;
  });
}

bool Problem::hasHeadroom() const {
  uint64_t total = pins.empty() ? 0 : pins.back();
  for (const Item &item : items)
    total = llvm::SaturatingAdd(total, item.size, item.alignment.value());
  return total <= INT64_MAX / 4;
}

Placement Problem::getBlankPlacement() const {
  Placement placement = {{pins.begin(), pins.end()}, /*height=*/0};
  placement.offsets.resize(size());
  return placement;
}

llvm::Align Problem::getWidestAlignment() const {
  llvm::Align widest;
  for (const Item &item : items)
    widest = std::max(widest, item.alignment);
  return widest;
}

bool Problem::mayWasteAlignment() const {
  llvm::Align widest = getWidestAlignment();
  return llvm::any_of(items, [&](const Item &item) {
    return !llvm::isAligned(widest, item.size);
  });
}

uint32_t Problem::getLength(const Item &item) const {
  uint32_t length = 0;
  for (Span span : getSpans(item))
    length += span.getLength();
  return length;
}

bool Problem::spansMeet(ArrayRef<Span> a, ArrayRef<Span> b) {
  if (a.size() > b.size())
    std::swap(a, b);
  return llvm::any_of(a, [&](Span span) {
    const Span *next = llvm::partition_point(
        b, [&](Span other) { return other.end <= span.begin; });
    return next != b.end() && next->begin < span.end;
  });
}

uint64_t Problem::getHeight(ArrayRef<uint64_t> offsets) const {
  uint64_t height = 0;
  for (auto [item, offset] :
       llvm::drop_begin(llvm::zip_equal(items, offsets), pins.size()))
    height =
        std::max(height, llvm::SaturatingAdd(offset, item.size - item.padding));
  return height;
}

namespace {
/// Maps times to small numbers, in the same order.
class TimeScale {
public:
  explicit TimeScale(ArrayRef<Buffer> buffers) {
    int64_t last = INT64_MIN;
    size_t numSegments = 0;
    for (const Buffer &buffer : buffers) {
      if (buffer.lifetime.empty())
        continue;
      first = std::min(first, buffer.lifetime.front().begin);
      last = std::max(last, buffer.lifetime.back().end);
      numSegments += buffer.lifetime.size();
    }
    if (!numSegments)
      return;
    // Program points are usually dense enough to be used as they are.
    if (uint64_t(last) - uint64_t(first) < 16 * numSegments) {
      numTimes = last - first + 1;
      return;
    }
    sparse.reserve(2 * numSegments);
    for (const Buffer &buffer : buffers)
      for (Segment segment : buffer.lifetime)
        sparse.append({segment.begin, segment.end});
    std::sort(sparse.begin(), sparse.end());
    sparse.erase(std::unique(sparse.begin(), sparse.end()), sparse.end());
    numTimes = sparse.size();
  }

  uint32_t size() const { return numTimes; }
  uint32_t operator()(int64_t time) const {
    return sparse.empty() ? time - first
                          : llvm::lower_bound(sparse, time) - sparse.begin();
  }
  SmallVector<Span, 4> operator()(const Lifetime &lifetime) const {
    SmallVector<Span, 4> spans;
    for (Segment segment : lifetime)
      spans.push_back({(*this)(segment.begin), (*this)(segment.end)});
    return spans;
  }

private:
  int64_t first = INT64_MAX;
  uint32_t numTimes = 0;
  SmallVector<int64_t, 32> sparse;
};
} // namespace

static bool takesRoom(const Buffer &buffer) {
  return buffer.size && !buffer.lifetime.empty();
}

/// The indices of the buffers that take room, stably sorted by start.
static SmallVector<uint32_t, 16> sortByStart(ArrayRef<Buffer> buffers,
                                             const TimeScale &scale) {
  SmallVector<uint32_t, 128> positions(scale.size() + 1);
  for (const Buffer &buffer : buffers)
    if (takesRoom(buffer))
      ++positions[scale(buffer.lifetime.front().begin) + 1];
  std::partial_sum(positions.begin(), positions.end(), positions.begin());
  SmallVector<uint32_t, 16> order(positions.back());
  for (auto [index, buffer] : llvm::enumerate(buffers))
    if (takesRoom(buffer))
      order[positions[scale(buffer.lifetime.front().begin)]++] = index;
  return order;
}

/// Widens the ranges by the bytes next to them that none of the buffers at
/// `indices` could use, so that the bound sees those too.
static Ranges widen(Ranges reserved, ArrayRef<Buffer> buffers,
                    ArrayRef<uint32_t> indices, uint64_t leastAlignment) {
  uint64_t smallest = UINT64_MAX, endAlignment = leastAlignment;
  for (uint32_t index : indices) {
    smallest = std::min(smallest, buffers[index].size);
    endAlignment = llvm::MinAlign(endAlignment, buffers[index].size);
  }
  for (Range &range : reserved)
    range = {llvm::alignDown(range.begin, endAlignment),
             llvm::alignTo(range.end, leastAlignment)};
  return mergeRanges(std::move(reserved), smallest);
}

/// The problem of the buffers at `indices`, which are live within `times`.
static Problem makePart(ArrayRef<Buffer> buffers, ArrayRef<uint32_t> indices,
                        Ranges reserved, const TimeScale &scale, Span times) {
  // Every offset is a multiple of the least alignment, so padding each size to
  // it loses nothing, unless a reserved range could start in the padding.
  uint64_t granule = UINT64_MAX;
  // An offset, an origin and a size.
  SmallVector<std::tuple<uint64_t, uint32_t, uint64_t>, 0> pins;
  for (uint32_t index : indices) {
    granule = std::min(granule, buffers[index].alignment);
    if (buffers[index].pin)
      pins.emplace_back(*buffers[index].pin, index, buffers[index].size);
  }
  if (!reserved.empty()) {
    for (Range range : widen(std::move(reserved), buffers, indices, granule)) {
      granule = llvm::MinAlign(granule, range.begin);
      pins.emplace_back(range.begin, kNoOrigin, range.end - range.begin);
    }
  }
  llvm::sort(pins);

  auto getShape = [&](const Buffer &buffer) -> Shape {
    uint64_t padded =
        llvm::SaturatingAdd(buffer.size, -buffer.size & (granule - 1));
    return {padded, padded - buffer.size, llvm::Align(buffer.alignment)};
  };
  Problem part;
  part.reserve(indices.size());
  for (auto [offset, index, size] : pins) {
    if (index == kNoOrigin)
      part.addPin(offset, {size}, times);
    else
      part.addPin(offset, getShape(buffers[index]),
                  scale(buffers[index].lifetime), index);
  }
  for (uint32_t index : indices)
    if (!buffers[index].pin)
      part.add(getShape(buffers[index]), scale(buffers[index].lifetime), index);
  part.finish();
  return part;
}

void forEachPart(ArrayRef<Buffer> buffers, const Ranges &reserved,
                 llvm::function_ref<void(Problem &)> callback) {
  TimeScale scale(buffers);
  SmallVector<uint32_t, 16> order = sortByStart(buffers, scale);
  for (ArrayRef<uint32_t> rest = order; !rest.empty();) {
    Segment times = buffers[rest.front()].lifetime.front();
    size_t count = 0;
    for (; count < rest.size() &&
           buffers[rest[count]].lifetime.front().begin < times.end;
         ++count)
      times.end = std::max(times.end, buffers[rest[count]].lifetime.back().end);
    Problem part = makePart(buffers, rest.take_front(count), reserved, scale,
                            {scale(times.begin), scale(times.end)});
    if (!part.getFreeItems().empty())
      callback(part);
    rest = rest.drop_front(count);
  }
}

} // namespace mlir::arena::packing
