//===- Pins.cpp - Given offsets and reserved ranges -----------------------===//
//
// Finds the pins that cannot hold, before any solver runs: each by itself, and
// then in a sweep over time, each against those that are live with it.
//
//===----------------------------------------------------------------------===//

#include "Packing/Pins.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>

namespace mlir::arena::packing {

char PinError::ID;

void PinError::log(llvm::raw_ostream &os) const {
  os << "the pin of buffer " << buffer;
  if (kind == Kind::Misaligned)
    os << " is not a multiple of its alignment";
  else
    os << " makes it overlap "
       << (kind == Kind::Reserved ? "reserved range " : "buffer ") << other;
}

Ranges mergeRanges(llvm::SmallVector<Range, 0> ranges, uint64_t leastGap) {
  llvm::erase_if(ranges, [](Range range) { return range.begin >= range.end; });
  llvm::sort(ranges, [](Range a, Range b) { return a.begin < b.begin; });
  Ranges merged;
  for (Range range : ranges) {
    if (merged.empty())
      merged.push_back({range.begin < leastGap ? 0 : range.begin, range.end});
    else if (range.begin < llvm::SaturatingAdd(merged.back().end, leastGap))
      merged.back().end = std::max(merged.back().end, range.end);
    else
      merged.push_back(range);
  }
  return merged;
}

uint64_t findRoom(const Ranges &taken, const Buffer &buffer, uint64_t floor) {
  const Range *next = llvm::partition_point(
      taken, [&](Range range) { return range.end <= floor; });
  for (;; floor = next++->end) {
    uint64_t offset =
        llvm::SaturatingAdd(floor, -floor & (buffer.alignment - 1));
    if (!buffer.size || next == taken.end() ||
        llvm::SaturatingAdd(offset, buffer.size) <= next->begin)
      return offset;
  }
}

llvm::Error checkPins(llvm::ArrayRef<Buffer> buffers,
                      llvm::ArrayRef<Range> reserved) {
  using Kind = PinError::Kind;
  // A time, whether a segment begins there, and its buffer.
  std::vector<std::tuple<int64_t, bool, unsigned>> events;
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    if (buffer.pin && *buffer.pin % buffer.alignment)
      return llvm::make_error<PinError>(Kind::Misaligned, index);
    if (!buffer.pin || !buffer.size)
      continue;
    for (auto [position, range] : llvm::enumerate(reserved))
      if (std::max(range.begin, *buffer.pin) <
          std::min(range.end, *buffer.pin + buffer.size))
        return llvm::make_error<PinError>(Kind::Reserved, index, position);
    for (Segment segment : buffer.lifetime) {
      events.emplace_back(segment.begin, true, index);
      events.emplace_back(segment.end, false, index);
    }
  }
  llvm::sort(events);

  std::map<uint64_t, unsigned> liveByEnd;
  for (auto [time, begins, index] : events) {
    uint64_t begin = *buffers[index].pin, end = begin + buffers[index].size;
    auto next = liveByEnd.upper_bound(begin);
    if (!begins)
      liveByEnd.erase(next);
    else if (next == liveByEnd.end() || *buffers[next->second].pin >= end)
      liveByEnd.emplace(end, index);
    else
      return llvm::make_error<PinError>(Kind::Overlap, index, next->second);
  }
  return llvm::Error::success();
}

} // namespace mlir::arena::packing
