//===- Staggering.cpp - Packs buffers that may overlap --------------------===//
//
// Gives each buffer the lowest offset that its separations from those before it
// leave, and searches for a good order. The exact search then gets a turn.
//
// A move takes a buffer that ends too high, or one that it rests on, and gives
// it another turn. Only the buffers that this disturbs are placed again.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Staggering.h"
#include "Packing/Solvers/Separations.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>
#include <queue>

namespace mlir::arena::packing {

using llvm::ArrayRef;
using llvm::SmallVector;

namespace {
class Staggerer {
public:
  Staggerer(ArrayRef<Buffer> buffers, const Ranges &reserved, uint64_t target,
            StepLimit &limit, Solution &best)
      : buffers(buffers), reserved(reserved), target(target), limit(limit),
        best(best), neighbours(buffers.size()), states(buffers.size()),
        isQueued(buffers.size()), isListed(buffers.size()) {}

  void connect(ArrayRef<Separation> separations);
  void run();

private:
  /// Each so many steps of the limit allow one idle move for each buffer.
  static constexpr uint64_t kStepsPerIdleMove = 50'000'000;
  static constexpr uint32_t kNobody = UINT32_MAX;
  /// The distance between two turns at the start of a search.
  static constexpr unsigned kTurnBits = 20;

  /// A buffer at `offset` clears this one if `offset + below <= its offset`, or
  /// if `its offset + above <= offset`.
  struct Neighbour {
    uint32_t index;
    int64_t below;
    int64_t above;
  };
  struct State {
    /// Buffers are placed in the order of their turns, and then of their
    /// indices.
    int64_t turn = 0;
    int64_t offset = 0;
    /// The neighbour that keeps it from lying lower.
    uint32_t support = kNobody;
  };
  /// The offsets strictly between the two are ruled out by `owner`.
  struct Obstacle {
    int64_t begin;
    int64_t end;
    uint32_t owner;
  };
  using Order = SmallVector<uint32_t, 0>;

  int64_t getEnd(uint32_t index) const {
    return states[index].offset + buffers[index].size;
  }
  uint64_t getExcess(uint32_t index) const {
    return std::max<int64_t>(getEnd(index) - ceiling, 0);
  }
  bool precedes(uint32_t a, uint32_t b) const {
    return std::pair(states[a].turn, a) < std::pair(states[b].turn, b);
  }
  SmallVector<Order> getFirstOrders() const;
  void place(uint32_t index);
  int64_t placeAll(const Order &order);
  int64_t keepIfBest();
  void setCeiling(int64_t height);
  uint32_t pickCulprit();
  void move(uint32_t index, int64_t turn);
  void tryMove();
  void search(uint64_t patience);
  bool isDone() const { return best.height <= target || limit.isExhausted(); }

  ArrayRef<Buffer> buffers;
  const Ranges &reserved;
  uint64_t target;
  StepLimit &limit;
  Solution &best;
  std::vector<SmallVector<Neighbour, 0>> neighbours;
  std::vector<State> states;
  Random random;

  /// The search lowers `excess`: the sum of the bytes above `ceiling`.
  int64_t ceiling = 0;
  uint64_t excess = 0;
  /// Has each buffer that ends above the ceiling, and some that did.
  SmallVector<uint32_t> tooHigh;
  std::vector<bool> isQueued, isListed;
  SmallVector<std::pair<uint32_t, State>> undo;
  SmallVector<Obstacle> obstacles;
};
} // namespace

void Staggerer::connect(ArrayRef<Separation> separations) {
  for (auto [first, second, up, down] : separations) {
    neighbours[first].push_back({second, up, down});
    neighbours[second].push_back({first, down, up});
  }
}

/// A chain of overlaps descends as time goes on, so it is built from its end.
SmallVector<Staggerer::Order> Staggerer::getFirstOrders() const {
  auto getLatest = [&](uint32_t index) {
    const Lifetime &lifetime = buffers[index].lifetime;
    return lifetime.empty()
               ? std::pair<int64_t, int64_t>()
               : std::pair(~lifetime.back().end, ~lifetime.front().begin);
  };
  auto sortBy = [&](auto getKey) {
    Order order(buffers.size());
    std::iota(order.begin(), order.end(), 0);
    llvm::stable_sort(
        order, [&](uint32_t a, uint32_t b) { return getKey(a) < getKey(b); });
    return order;
  };
  SmallVector<Order> orders;
  for (unsigned shift : {3, 5})
    orders.push_back(sortBy([&](uint32_t index) {
      uint64_t size = std::min(buffers[index].size, best.lowerBound >> shift);
      return std::pair(~size, getLatest(index));
    }));
  orders.push_back(sortBy(getLatest));
  orders.push_back(sortBy([&](uint32_t index) {
    return std::pair(~buffers[index].size, getLatest(index));
  }));
  orders.push_back(sortBy([&](uint32_t index) { return best.offsets[index]; }));
  return orders;
}

void Staggerer::place(uint32_t index) {
  const Buffer &buffer = buffers[index];
  State &state = states[index];
  state.offset = buffer.pin.value_or(0);
  state.support = kNobody;
  if (buffer.pin || buffer.size == 0)
    return;
  obstacles.clear();
  for (Neighbour other : neighbours[index]) {
    const std::optional<uint64_t> &pin = buffers[other.index].pin;
    if (!pin && !precedes(other.index, index))
      continue;
    int64_t offset = pin ? *pin : states[other.index].offset;
    obstacles.push_back(
        {offset - other.below, offset + other.above, other.index});
  }
  for (Range range : reserved)
    obstacles.push_back({int64_t(range.begin) - int64_t(buffer.size),
                         int64_t(range.end), kNobody});
  limit.spend(30 + 4 * neighbours[index].size() + 25 * obstacles.size());
  llvm::sort(obstacles, [](const Obstacle &a, const Obstacle &b) {
    return std::pair(a.begin, a.owner) < std::pair(b.begin, b.owner);
  });
  for (Obstacle obstacle : obstacles) {
    if (state.offset <= obstacle.begin)
      break;
    if (state.offset < obstacle.end) {
      state.offset = llvm::alignTo(obstacle.end, buffer.alignment);
      state.support = obstacle.owner;
    }
  }
}

/// Returns the height.
int64_t Staggerer::placeAll(const Order &order) {
  for (auto [position, index] : llvm::enumerate(order))
    states[index].turn = int64_t(position) << kTurnBits;
  for (uint32_t index : order)
    place(index);
  return keepIfBest();
}

/// Returns the height.
int64_t Staggerer::keepIfBest() {
  int64_t height = 0;
  for (uint32_t index : llvm::seq<uint32_t>(0, buffers.size()))
    height = std::max(height, getEnd(index));
  limit.spend(6 * buffers.size());
  if (uint64_t(height) < best.height) {
    best.height = height;
    for (auto [offset, state] : llvm::zip_equal(best.offsets, states))
      offset = state.offset;
  }
  return height;
}

/// Aims a little below `height`, so that all peaks near it are worked on.
void Staggerer::setCeiling(int64_t height) {
  ceiling = height - 1 - (height - 1 - int64_t(target)) / 8;
  excess = 0;
  tooHigh.clear();
  for (uint32_t index : llvm::seq<uint32_t>(0, buffers.size())) {
    excess += getExcess(index);
    isListed[index] = getExcess(index) != 0;
    if (isListed[index])
      tooHigh.push_back(index);
  }
}

/// A buffer that ends too high, or one of those that it rests on.
uint32_t Staggerer::pickCulprit() {
  while (true) {
    uint32_t &entry = tooHigh[random.below(tooHigh.size())];
    if (getExcess(entry) == 0) {
      isListed[entry] = false;
      entry = tooHigh.back();
      tooHigh.pop_back();
      continue;
    }
    uint32_t culprit = entry, length = 0;
    for (uint32_t index = entry; index != kNobody;
         index = states[index].support)
      if (random.below(++length) == 0)
        culprit = index;
    limit.spend(20 + 5 * length);
    return culprit;
  }
}

void Staggerer::move(uint32_t index, int64_t turn) {
  using Entry = std::pair<int64_t, uint32_t>;
  std::priority_queue<Entry, SmallVector<Entry, 32>, std::greater<>> queue;
  auto enqueue = [&](uint32_t next) {
    if (!isQueued[next])
      queue.emplace(states[next].turn, next);
    isQueued[next] = true;
  };
  undo.assign({{index, states[index]}});
  int64_t oldTurn = std::exchange(states[index].turn, turn);
  enqueue(index);
  for (Neighbour other : neighbours[index])
    if (precedes(other.index, index) !=
        (Entry(states[other.index].turn, other.index) < Entry(oldTurn, index)))
      enqueue(other.index);

  while (!queue.empty()) {
    uint32_t next = queue.top().second;
    queue.pop();
    isQueued[next] = false;
    undo.emplace_back(next, states[next]);
    excess -= getExcess(next);
    place(next);
    excess += getExcess(next);
    if (getExcess(next) != 0 && !isListed[next]) {
      isListed[next] = true;
      tooHigh.push_back(next);
    }
    if (states[next].offset != undo.back().second.offset)
      for (Neighbour other : neighbours[next])
        if (precedes(next, other.index))
          enqueue(other.index);
  }
}

/// Keeps the move unless it adds to the excess.
void Staggerer::tryMove() {
  uint32_t index = pickCulprit();
  auto pickNeighbour = [&](uint32_t of) {
    ArrayRef<Neighbour> all = neighbours[of];
    return all.empty() ? of : all[random.below(all.size())].index;
  };
  if (random.percent(30))
    index = pickNeighbour(index);
  int64_t distance = 1 + random.below(1U << random.below(kTurnBits + 1));
  int64_t turn = states[pickNeighbour(index)].turn +
                 (random.percent(50) ? distance : -distance);

  uint64_t before = excess;
  move(index, turn);
  if (excess <= before)
    return;
  for (auto [changed, state] : llvm::reverse(undo))
    states[changed] = state;
  excess = before;
}

/// Stops after `patience` moves in a row that bring the excess no lower.
void Staggerer::search(uint64_t patience) {
  int64_t height = keepIfBest();
  while (!isDone()) {
    setCeiling(height);
    uint64_t least = excess;
    for (uint64_t idle = 0; excess != 0 && idle < patience && !isDone();
         ++idle) {
      tryMove();
      if (excess < least) {
        least = excess;
        idle = 0;
      }
    }
    height = keepIfBest();
    if (excess != 0)
      return;
  }
}

void Staggerer::run() {
  // The bound is often out of reach, so a search that is stuck has to give up.
  uint64_t patience = llvm::SaturatingMultiply<uint64_t>(
      10 + buffers.size(),
      std::max<uint64_t>(limit.getLeft() / kStepsPerIdleMove, 10));
  SmallVector<Order> orders = getFirstOrders();
  SmallVector<std::pair<int64_t, unsigned>> byHeight;
  for (auto [number, order] : llvm::enumerate(orders))
    if (best.height > target)
      byHeight.emplace_back(placeAll(order), number);
  llvm::sort(byHeight);
  for (unsigned number : llvm::make_second_range(byHeight)) {
    if (isDone())
      return;
    placeAll(orders[number]);
    search(patience);
  }
}

void stagger(ArrayRef<Buffer> buffers, ArrayRef<Overlap> overlaps,
             const Ranges &reserved, uint64_t target, StepLimit &limit,
             Solution &solution) {
  if (solution.height <= target)
    return;
  auto separations = listSeparations(buffers, overlaps, reserved);
  if (!separations)
    return;
  Staggerer staggerer(buffers, reserved, target, limit, solution);
  staggerer.connect(*separations);
  staggerer.run();
  // It succeeds soon or not at all.
  StepLimit share(limit, limit.getLeft() / 16);
  searchSeparations(buffers, std::move(*separations), reserved, target, share,
                    solution);
}

} // namespace mlir::arena::packing
