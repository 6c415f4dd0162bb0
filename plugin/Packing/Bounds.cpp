//===- Bounds.cpp - Heights that no placement can beat --------------------===//
//
// The items that are live in one section lie on top of each other. Of those
// that are aligned to A or more, each but the highest takes its size rounded
// up to A. A pinned buffer counts as if it were free. A reserved range counts
// once those items cannot all end below it.
//
// Of the buffers that hold one byte at once, all but one are consumed by
// another of them. So it is enough to take from each consumed buffer the most
// that its producers can cover, for as long as any of them is live.
//
//===----------------------------------------------------------------------===//

#include "Packing/Problem.h"

#include "llvm/Support/MathExtras.h"

namespace mlir::arena::packing {

/// Sums `getBytes` over the items of each section. From the first sum that
/// overflows, all are saturated.
template <typename GetBytes>
static SmallVector<uint64_t, 16>
sumBySection(const Problem &problem, ArrayRef<Item> items, GetBytes getBytes) {
  SmallVector<uint64_t, 16> sums(problem.getNumSections());
  SmallVector<uint64_t, 16> freed(problem.getNumSections() + 1);
  for (const Item &item : items) {
    uint64_t bytes = getBytes(item);
    for (Span span : problem.getSpans(item)) {
      sums[span.begin] = llvm::SaturatingAdd(sums[span.begin], bytes);
      freed[span.end] += bytes;
    }
  }
  uint64_t load = 0;
  for (auto [sum, gone] : llvm::zip_first(sums, freed)) {
    if (load != UINT64_MAX)
      load = llvm::SaturatingAdd(load - gone, sum);
    sum = load;
  }
  return sums;
}

SmallVector<uint64_t, 16> Problem::getLoads() const {
  return sumBySection(*this, getFreeItems(),
                      [](const Item &item) { return item.size; });
}

namespace {
/// A row of numbers that start at zero, as a segment tree. Each is the greatest
/// entry on the path from its leaf to the root.
struct MaximumTree {
  explicit MaximumTree(size_t size) : size(size), nodes(2 * size) {}

  /// Makes the numbers in [begin, end) at least `value`.
  void raise(size_t begin, size_t end, uint64_t value) {
    for (begin += size, end += size; begin < end;
         begin = (begin + 1) / 2, end /= 2) {
      nodes[begin] = std::max(nodes[begin], begin % 2 ? value : 0);
      nodes[end - 1] = std::max(nodes[end - 1], end % 2 ? value : 0);
    }
  }
  uint64_t getLeast() {
    for (size_t node = 2; node < nodes.size(); ++node)
      nodes[node] = std::max(nodes[node], nodes[node / 2]);
    return *std::min_element(nodes.begin() + size, nodes.end());
  }

  size_t size;
  SmallVector<uint64_t, 16> nodes;
};
} // namespace

/// The bound from the items that are aligned to at least `alignment`.
static uint64_t getAlignedBound(const Problem &problem, llvm::Align alignment) {
  auto getPadding = [&](const Item &item) {
    return llvm::offsetToAlignment(item.getEnd(0), alignment);
  };
  SmallVector<uint64_t, 16> loads = sumBySection(
      problem, problem.getItems(), [&](const Item &item) -> uint64_t {
        if (item.alignment < alignment || item.origin == kNoOrigin)
          return 0;
        return llvm::SaturatingAdd(item.getEnd(0), getPadding(item));
      });
  uint64_t most = *llvm::max_element(loads);
  if (alignment == 1)
    return most;
  if (most == UINT64_MAX)
    return 0;

  // Padding is less than the alignment, so only the fullest sections can give
  // the bound. In each, the item with the most padding may be on top.
  SmallVector<uint32_t, 16> fullBefore = {0};
  for (uint64_t load : loads)
    fullBefore.push_back(fullBefore.back() + (load == most));
  MaximumTree paddings(fullBefore.back());
  for (const Item &item : problem.getItems())
    if (item.alignment >= alignment && getPadding(item))
      for (Span span : problem.getSpans(item))
        paddings.raise(fullBefore[span.begin], fullBefore[span.end],
                       getPadding(item));
  return most - paddings.getLeast();
}

/// Adds to that bound the aligned offsets that the ranges below it take away.
static uint64_t addReserved(const Problem &problem, llvm::Align alignment,
                            uint64_t bound) {
  for (auto [offset, pin] :
       llvm::zip_first(problem.getPins(), problem.getItems()))
    if (pin.origin == kNoOrigin && offset < bound)
      bound = llvm::SaturatingAdd(bound,
                                  llvm::alignTo(offset + pin.size, alignment) -
                                      llvm::alignTo(offset, alignment));
  return bound;
}

uint64_t Problem::getLowerBound() const {
  // One bit for each alignment. If none pads anything, the load says it all.
  uint64_t alignments = 1;
  bool isPadded = false;
  for (const Item &item : items) {
    alignments |= item.alignment.value();
    isPadded |= !llvm::isAligned(item.alignment, item.getEnd(0));
  }
  uint64_t bound = 0;
  for (uint64_t left = isPadded ? alignments : 1; left; left &= left - 1) {
    llvm::Align alignment(left & -left);
    bound = std::max(bound, addReserved(*this, alignment,
                                        getAlignedBound(*this, alignment)));
  }
  return bound;
}

/// The times of `lifetime` that are in none of `cuts`.
static Lifetime subtract(const Lifetime &lifetime, Lifetime cuts) {
  llvm::sort(cuts, [](Segment a, Segment b) { return a.begin < b.begin; });
  Lifetime rest;
  for (Segment segment : lifetime) {
    for (Segment cut : cuts) {
      if (segment.begin < std::min(cut.begin, segment.end))
        rest.push_back({segment.begin, std::min(cut.begin, segment.end)});
      segment.begin = std::max(segment.begin, cut.end);
    }
    if (segment.begin < segment.end)
      rest.push_back(segment);
  }
  return rest;
}

std::vector<Buffer> discountOverlaps(ArrayRef<Buffer> buffers,
                                     ArrayRef<Overlap> overlaps) {
  // A consumed buffer, how far into it a producer can reach, and the producer.
  SmallVector<std::tuple<unsigned, uint64_t, unsigned>, 0> reaches;
  for (auto [producer, consumed, lead] : overlaps) {
    uint64_t size = buffers[producer].size;
    uint64_t reach = lead < 0 ? llvm::SaturatingAdd(size, -uint64_t(lead))
                              : size - std::min<uint64_t>(size, lead);
    reaches.emplace_back(consumed, std::min(reach, buffers[consumed].size),
                         producer);
  }
  llvm::sort(reaches);

  std::vector<Buffer> result = buffers;
  for (ArrayRef rest = reaches; !rest.empty();) {
    unsigned consumed = std::get<0>(rest.front());
    uint64_t covered = 0;
    Lifetime shared;
    for (; !rest.empty() && std::get<0>(rest.front()) == consumed;
         rest = rest.drop_front()) {
      auto [unused, reach, producer] = rest.front();
      covered =
          std::min(reach, llvm::SaturatingAdd(covered, buffers[producer].size));
      llvm::append_range(shared, buffers[producer].lifetime);
      result[producer].alignment = 1;
    }
    const Buffer &whole = buffers[consumed];
    result[consumed] = {whole.size - covered, 1, whole.lifetime};
    result.push_back({covered, 1, subtract(whole.lifetime, std::move(shared))});
  }
  return result;
}

} // namespace mlir::arena::packing
