//===- Verify.cpp - The independent checker -------------------------------===//
//
// Sweeps over time and keeps the live buffers in address order. Those in no
// overlap are disjoint so far, so a new one need only be held against the
// last of them that starts below its end, and against each of the others.
//
// On purpose, this file includes none of the solvers' headers.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Packing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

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
                                  ArrayRef<uint64_t> offsets,
                                  ArrayRef<Overlap> overlaps) {
  // The pairs that share bytes and keep their lead, and the buffers in those.
  std::set<std::pair<size_t, size_t>> allowed;
  std::vector<bool> mayShare(buffers.size());
  for (auto [producer, consumed, lead] : overlaps) {
    if (producer >= buffers.size() || consumed >= buffers.size())
      return reject("an overlap names no buffer");
    uint64_t lower = offsets[producer], upper = offsets[consumed];
    if (lower + buffers[producer].size <= upper ||
        upper + buffers[consumed].size <= lower)
      continue;
    if (lower <= upper ? lead > 0 && upper - lower < uint64_t(lead)
                       : lead >= 0 || lower - upper > -uint64_t(lead))
      continue;
    allowed.insert(std::minmax(producer, consumed));
    mayShare[producer] = mayShare[consumed] = true;
  }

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
  std::set<size_t> sharing;
  const auto *death = deaths.begin();
  for (auto [time, born] : births) {
    for (; death->first <= time; ++death) {
      if (mayShare[death->second])
        sharing.erase(death->second);
      else
        live.erase(offsets[death->second]);
    }
    uint64_t end = offsets[born] + buffers[born].size;
    auto below = live.upper_bound(end);
    SmallVector<size_t> others(sharing.begin(), sharing.end());
    if (below != live.end())
      others.push_back(below->second);
    for (size_t other : others)
      if (uint64_t first = std::max(offsets[born], offsets[other]);
          first < std::min(end, offsets[other] + buffers[other].size) &&
          !allowed.count(std::minmax(born, other)))
        return reject("buffers " + Twine(other) + " and " + Twine(born) +
                      " both hold byte " + Twine(first) + " at time " +
                      Twine(time));
    if (mayShare[born])
      sharing.insert(born);
    else
      live.emplace_hint(below, offsets[born], born);
  }
  return llvm::Error::success();
}

llvm::Error verify(ArrayRef<Buffer> buffers, const Solution &solution,
                   ArrayRef<Range> reserved, ArrayRef<Overlap> overlaps) {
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
  return verifyDisjoint(buffers, offsets, overlaps);
}

} // namespace mlir::arena::packing
