//===- Verify.cpp - The independent checker -------------------------------===//
//
// Sweeps over time and keeps the live buffers in address order. They are
// disjoint so far, so a new one need only be held against the last of them that
// starts below its end.
//
// On purpose, this file includes none of the solvers' headers.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Packing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

#include <map>

namespace mlir::arena::packing {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::Twine;

static llvm::Error reject(const Twine &message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

static llvm::Error verifyAlone(size_t index, const Buffer &buffer,
                               uint64_t offset, uint64_t height,
                               ArrayRef<Range> reserved) {
  if (!llvm::isPowerOf2_64(buffer.alignment) ||
      (offset & (buffer.alignment - 1)))
    return reject("buffer " + Twine(index) + " at offset " + Twine(offset) +
                  " is not aligned to " + Twine(buffer.alignment));
  if (offset > height || buffer.size > height - offset)
    return reject("buffer " + Twine(index) + " of " + Twine(buffer.size) +
                  " bytes at offset " + Twine(offset) +
                  " ends above the height " + Twine(height));
  if (buffer.pin && offset != *buffer.pin)
    return reject("buffer " + Twine(index) + " at offset " + Twine(offset) +
                  " is pinned to " + Twine(*buffer.pin));
  for (Range range : reserved) {
    uint64_t first = std::max(range.begin, offset);
    if (first < std::min(range.end, offset + buffer.size))
      return reject("buffer " + Twine(index) + " holds the reserved byte " +
                    Twine(first));
  }
  int64_t previous = INT64_MIN;
  for (Segment segment : buffer.lifetime) {
    if (segment.begin < previous || segment.end <= segment.begin)
      return reject("buffer " + Twine(index) + " has a malformed lifetime");
    previous = segment.end;
  }
  return llvm::Error::success();
}

static llvm::Error verifyDisjoint(ArrayRef<Buffer> buffers,
                                  ArrayRef<uint64_t> offsets) {
  // A time, and a buffer.
  SmallVector<std::pair<int64_t, size_t>, 16> births, deaths;
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    if (!buffer.size)
      continue;
    for (Segment segment : buffer.lifetime) {
      births.emplace_back(segment.begin, index);
      deaths.emplace_back(segment.end, index);
    }
  }
  // A merge sort is quick on the long runs that programs have.
  llvm::stable_sort(births);
  llvm::stable_sort(deaths);

  std::map<uint64_t, size_t, std::greater<>> live;
  const auto *death = deaths.begin();
  for (auto [time, born] : births) {
    for (; death->first <= time; ++death)
      live.erase(offsets[death->second]);
    auto below = live.upper_bound(offsets[born] + buffers[born].size);
    if (below != live.end() &&
        below->first + buffers[below->second].size > offsets[born])
      return reject("buffers " + Twine(below->second) + " and " + Twine(born) +
                    " both hold byte " +
                    Twine(std::max(offsets[born], below->first)) + " at time " +
                    Twine(time));
    live.emplace_hint(below, offsets[born], born);
  }
  return llvm::Error::success();
}

llvm::Error verify(ArrayRef<Buffer> buffers, const Solution &solution,
                   ArrayRef<Range> reserved) {
  ArrayRef<uint64_t> offsets = solution.offsets;
  if (offsets.size() != buffers.size())
    return reject("there are " + Twine(offsets.size()) + " offsets for " +
                  Twine(buffers.size()) + " buffers");
  if (solution.lowerBound > solution.height)
    return reject("the lower bound " + Twine(solution.lowerBound) +
                  " is above the height " + Twine(solution.height));
  for (auto [index, buffer] : llvm::enumerate(buffers))
    if (llvm::Error error = verifyAlone(index, buffer, offsets[index],
                                        solution.height, reserved))
      return error;
  return verifyDisjoint(buffers, offsets);
}

} // namespace mlir::arena::packing
