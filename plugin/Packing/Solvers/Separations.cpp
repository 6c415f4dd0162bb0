//===- Separations.cpp - How far apart two offsets must be ----------------===//
//
// With overlaps, buffers are not rectangles, and all that is left of the
// problem is one choice for each two that meet: which lies below.
//
// The exact search keeps the least and the most that each offset can be under a
// height. Those force some choices, and each choice narrows them. If the least
// offsets still clash, it tries both ways for the widest pair that does.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Separations.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::arena::packing {

using llvm::ArrayRef;
using llvm::SmallVector;

constexpr size_t kMaxMeetings = size_t(1) << 21;

std::optional<std::vector<Separation>>
listSeparations(ArrayRef<Buffer> buffers, ArrayRef<Overlap> overlaps,
                const Ranges &reserved) {
  uint64_t total = reserved.empty() ? 0 : reserved.back().begin;
  SmallVector<std::tuple<int64_t, uint32_t, int64_t>, 0> segments;
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    total = llvm::SaturatingAdd(total, buffer.size, buffer.alignment,
                                buffer.pin.value_or(0));
    if (buffer.size != 0)
      for (Segment segment : buffer.lifetime)
        segments.emplace_back(segment.begin, index, segment.end);
  }
  if (total > uint64_t(INT64_MAX) / 4)
    return std::nullopt;
  llvm::sort(segments);

  SmallVector<std::pair<uint32_t, uint32_t>, 0> meetings;
  SmallVector<std::pair<uint32_t, int64_t>> live;
  for (auto [begin, index, end] : segments) {
    llvm::erase_if(live,
                   [now = begin](auto other) { return other.second <= now; });
    if (meetings.size() + live.size() > kMaxMeetings)
      return std::nullopt;
    for (uint32_t other : llvm::make_first_range(live))
      meetings.emplace_back(std::min(index, other), std::max(index, other));
    live.emplace_back(index, end);
  }
  llvm::sort(meetings);
  meetings.erase(std::unique(meetings.begin(), meetings.end()), meetings.end());

  llvm::DenseMap<std::pair<uint32_t, uint32_t>, int64_t> leads;
  for (Overlap overlap : overlaps) {
    int64_t &lead =
        leads.try_emplace({overlap.producer, overlap.consumed}, INT64_MAX)
            .first->second;
    lead = std::min(lead, overlap.lead);
  }
  auto getDistance = [&](uint32_t lower, uint32_t upper) -> int64_t {
    auto lead = leads.find({lower, upper});
    if (lead == leads.end())
      return buffers[lower].size;
    return std::clamp<int64_t>(lead->second, -int64_t(buffers[upper].size),
                               buffers[lower].size);
  };
  std::vector<Separation> separations;
  for (auto [a, b] : meetings)
    if (int64_t up = getDistance(a, b), down = getDistance(b, a); up + down > 0)
      separations.push_back({a, b, up, down});
  return separations;
}

namespace {
class SeparationSearch {
public:
  enum Result : uint8_t { Found, Impossible, GaveUp };

  SeparationSearch(ArrayRef<Buffer> buffers, ArrayRef<Separation> separations,
                   const Ranges &reserved, StepLimit &limit)
      : buffers(buffers), separations(separations), reserved(reserved),
        limit(limit) {}

  /// Looks for offsets under `height`.
  Result run(int64_t height, std::vector<uint64_t> &offsets);

private:
  static constexpr unsigned kMaxDepth = 512;

  enum class Choice : uint8_t { Open, FirstBelow, SecondBelow };
  struct State {
    /// By buffer.
    std::vector<int64_t> least, most;
    /// By separation.
    std::vector<Choice> choices;
  };

  bool narrow(State &state);
  Result search(State state, unsigned depth, std::vector<uint64_t> &offsets);

  ArrayRef<Buffer> buffers;
  ArrayRef<Separation> separations;
  const Ranges &reserved;
  StepLimit &limit;
};
} // namespace

/// Returns false on a contradiction. Stops early if the steps run out.
bool SeparationSearch::narrow(State &state) {
  std::vector<int64_t> &least = state.least, &most = state.most;
  for (bool changed = true; changed && !limit.isExhausted();) {
    changed = false;
    limit.spend(6 * separations.size() + buffers.size());
    for (auto [pair, choice] : llvm::zip_equal(separations, state.choices)) {
      if (choice == Choice::Open) {
        if (least[pair.first] + pair.up > most[pair.second])
          choice = Choice::SecondBelow;
        else if (least[pair.second] + pair.down > most[pair.first])
          choice = Choice::FirstBelow;
        else
          continue;
      }
      auto [lower, upper, distance] =
          choice == Choice::FirstBelow
              ? std::tuple(pair.first, pair.second, pair.up)
              : std::tuple(pair.second, pair.first, pair.down);
      if (least[lower] + distance > least[upper]) {
        least[upper] =
            findRoom(reserved, buffers[upper], least[lower] + distance);
        changed = true;
      }
      if (most[upper] - distance < most[lower]) {
        most[lower] = most[upper] - distance;
        changed = true;
      }
      if (least[lower] > most[lower] || least[upper] > most[upper])
        return false;
    }
  }
  return true;
}

SeparationSearch::Result
SeparationSearch::search(State state, unsigned depth,
                         std::vector<uint64_t> &offsets) {
  if (!narrow(state))
    return Impossible;
  if (limit.isExhausted() || depth == kMaxDepth)
    return GaveUp;
  const Separation *clash = llvm::find_if(separations, [&](Separation pair) {
    int64_t distance = state.least[pair.second] - state.least[pair.first];
    return -pair.down < distance && distance < pair.up;
  });
  if (clash == separations.end()) {
    offsets.assign(state.least.begin(), state.least.end());
    return Found;
  }
  for (Choice choice : {Choice::FirstBelow, Choice::SecondBelow}) {
    state.choices[clash - separations.begin()] = choice;
    if (Result result = search(state, depth + 1, offsets); result != Impossible)
      return result;
  }
  return Impossible;
}

SeparationSearch::Result SeparationSearch::run(int64_t height,
                                               std::vector<uint64_t> &offsets) {
  State state{{}, {}, std::vector<Choice>(separations.size())};
  for (const Buffer &buffer : buffers) {
    int64_t least = buffer.pin ? *buffer.pin : findRoom(reserved, buffer, 0);
    int64_t most = height - int64_t(buffer.size);
    if (least > most)
      return Impossible;
    state.least.push_back(least);
    state.most.push_back(buffer.pin ? least : most);
  }
  return search(std::move(state), 0, offsets);
}

void searchSeparations(ArrayRef<Buffer> buffers,
                       std::vector<Separation> separations,
                       const Ranges &reserved, uint64_t target,
                       StepLimit &limit, Solution &solution) {
  auto getWidth = [&](Separation pair) {
    return std::min(buffers[pair.first].size, buffers[pair.second].size);
  };
  llvm::stable_sort(separations, [&](Separation a, Separation b) {
    return getWidth(a) > getWidth(b);
  });
  SeparationSearch search(buffers, separations, reserved, limit);
  while (solution.height > target) {
    SeparationSearch::Result result =
        search.run(solution.height - 1, solution.offsets);
    if (result == SeparationSearch::Impossible)
      solution.lowerBound = solution.height;
    if (result != SeparationSearch::Found)
      return;
    solution.height = 0;
    for (auto [buffer, offset] : llvm::zip_equal(buffers, solution.offsets))
      solution.height = std::max(solution.height, offset + buffer.size);
  }
}

} // namespace mlir::arena::packing
