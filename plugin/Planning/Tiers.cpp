//===- Tiers.cpp - Chooses what goes in a fast memory ---------------------===//
//
// The candidates are ranked, and the first that fit are taken. A tree over time
// keeps the bytes that are live, so that each candidate is tested in
// logarithmic time.
//
//===----------------------------------------------------------------------===//

#include "Planning/Tiers.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::arena;

namespace {
/// Live bytes over time, as a segment tree over the distinct starting points.
class LoadProfile {
public:
  explicit LoadProfile(std::vector<int64_t> times) : starts(std::move(times)) {
    llvm::sort(starts);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    nodes.resize(4 * starts.size());
  }

  /// Adds the buffer's size to its lifetime, and returns the highest load
  /// there. With `isTrial`, only returns what that load would be.
  uint64_t add(const packing::Buffer &buffer, bool isTrial) {
    uint64_t peak = 0;
    for (packing::Segment segment : buffer.lifetime)
      peak = std::max(peak, add(1, {0, starts.size()},
                                {rank(segment.begin), rank(segment.end)},
                                isTrial ? 0 : buffer.size));
    return isTrial ? llvm::SaturatingAdd(peak, buffer.size) : peak;
  }

private:
  struct Range {
    size_t begin;
    size_t end;
  };
  struct Node {
    /// What was added to the node's whole range.
    uint64_t own = 0;
    uint64_t peak = 0;
  };

  size_t rank(int64_t time) const {
    return llvm::lower_bound(starts, time) - starts.begin();
  }

  uint64_t add(size_t index, Range covered, Range target, uint64_t size) {
    if (target.end <= covered.begin || covered.end <= target.begin)
      return 0;
    Node &node = nodes[index];
    if (target.begin <= covered.begin && covered.end <= target.end) {
      node.own = llvm::SaturatingAdd(node.own, size);
      return node.peak = llvm::SaturatingAdd(node.peak, size);
    }
    size_t middle = (covered.begin + covered.end) / 2;
    uint64_t below =
        std::max(add(2 * index, {covered.begin, middle}, target, size),
                 add(2 * index + 1, {middle, covered.end}, target, size));
    uint64_t peak = llvm::SaturatingAdd(node.own, below);
    node.peak = std::max(node.peak, peak);
    return peak;
  }

  std::vector<int64_t> starts;
  std::vector<Node> nodes;
};
} // namespace

/// Goes through `candidates` in order, and picks each one that keeps the bytes
/// live at any time within `capacity`, counting those of `fixed` too.
static llvm::BitVector pickWithinLoad(ArrayRef<packing::Buffer> fixed,
                                      ArrayRef<packing::Buffer> candidates,
                                      uint64_t capacity) {
  std::vector<int64_t> starts;
  for (ArrayRef<packing::Buffer> buffers : {fixed, candidates})
    for (const packing::Buffer &buffer : buffers)
      for (packing::Segment segment : buffer.lifetime)
        starts.push_back(segment.begin);
  LoadProfile load(std::move(starts));
  for (const packing::Buffer &buffer : fixed)
    load.add(buffer, /*isTrial=*/false);

  llvm::BitVector picked(candidates.size());
  for (auto [index, buffer] : llvm::enumerate(candidates)) {
    if (load.add(buffer, /*isTrial=*/true) > capacity)
      continue;
    load.add(buffer, /*isTrial=*/false);
    picked.set(index);
  }
  return picked;
}

void arena::rankCandidates(MutableArrayRef<TierCandidate> candidates,
                           bool bySize) {
  llvm::stable_sort(
      candidates, [&](const TierCandidate &a, const TierCandidate &b) {
        if (bySize)
          return a.buffer.size > b.buffer.size;
        return (APInt(128, a.traffic) * std::max<uint64_t>(b.buffer.size, 1))
            .ugt(APInt(128, b.traffic) * std::max<uint64_t>(a.buffer.size, 1));
      });
}

LogicalResult arena::fillTier(Layout &layout, FramePart &part, TierRoom room,
                              std::vector<TierCandidate> &rest,
                              function_ref<LogicalResult()> pack) {
  auto buffers = llvm::map_to_vector<0>(
      rest, [](const TierCandidate &candidate) { return candidate.buffer; });
  size_t numFixed = part.tenants.size();
  // Packing can need more than the load. If so, allow less load.
  uint64_t load = room.bytes;
  for (uint64_t step = 1;; step *= 4) {
    part.tenants.resize(numFixed, Tenant{});
    part.buffers.resize(numFixed);
    llvm::BitVector picked = pickWithinLoad(part.buffers, buffers, load);
    for (unsigned index : picked.set_bits()) {
      part.tenants.push_back(rest[index].tenant);
      part.buffers.push_back(buffers[index]);
    }
    if (failed(pack()))
      return failure();
    uint64_t size =
        room.isRepeated ? layout.getStride(part) : part.footprint.size;
    if (size > room.bytes && picked.any() && load != 0) {
      load -= std::min(load, std::max(size - room.bytes, step));
      continue;
    }
    for (unsigned index : picked.set_bits())
      layout.fastTraffic = llvm::SaturatingMultiplyAdd<uint64_t>(
          rest[index].traffic, room.numSlowerTiers, layout.fastTraffic);
    llvm::erase_if(rest, [&](const TierCandidate &candidate) {
      return picked.test(&candidate - rest.data());
    });
    return success();
  }
}
