//===- Orders.cpp - The order of tasks that needs the least room ----------===//
//
// The search starts from a depth-first order, and backtracks for one with a
// lower peak until there is none. What is live depends only on which tasks have
// run, so a set that once led nowhere is not tried again.
//
//===----------------------------------------------------------------------===//

#include "Prepare/Orders.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <optional>
#include <random>
#include <set>

using namespace mlir;
using namespace mlir::arena;

using Predecessors = std::vector<SmallVector<unsigned, 4>>;

static Order getPostOrder(const TaskGraph &graph, Predecessors predecessors) {
  Order order;
  std::vector<unsigned> numVisited(graph.tasks.size());
  std::vector<bool> isSeen(graph.tasks.size());
  for (auto [root, task] : llvm::enumerate(graph.tasks)) {
    if (!task.isBarrier)
      continue;
    isSeen[root] = true;
    for (SmallVector<unsigned> path(1, root); !path.empty();) {
      unsigned last = path.back();
      if (numVisited[last] == predecessors[last].size()) {
        order.push_back(path.pop_back_val());
      } else if (unsigned next = predecessors[last][numVisited[last]++];
                 !isSeen[next]) {
        isSeen[next] = true;
        path.push_back(next);
      }
    }
  }
  return order;
}

Order arena::getDepthFirstOrder(const TaskGraph &graph) {
  Predecessors predecessors;
  for (const TaskGraph::Task &task : graph.tasks)
    predecessors.push_back(task.predecessors);
  return getPostOrder(graph, std::move(predecessors));
}

/// Starts with the branch that needs the most beyond what it leaves behind, as
/// Sethi and Ullman do for registers. It takes the graph for a tree.
static Order getHungriestFirstOrder(const TaskGraph &graph) {
  Predecessors predecessors;
  std::vector<int64_t> needed, left;
  for (const TaskGraph::Task &task : graph.tasks) {
    auto &branches = predecessors.emplace_back(task.predecessors);
    llvm::stable_sort(branches, [&](unsigned a, unsigned b) {
      return needed[a] - left[a] > needed[b] - left[b];
    });
    int64_t most = 0, held = 0, largest = 0, made = 0;
    for (unsigned branch : branches) {
      most = std::max(most, held + needed[branch]);
      held += left[branch];
      largest = std::max(largest, left[branch]);
    }
    for (unsigned buffer : task.makes)
      made += graph.bufferBytes[buffer];
    needed.push_back(std::max(most, held + made));
    // A view leaves its source behind.
    left.push_back(task.makes.empty() ? largest : made);
  }
  return getPostOrder(graph, std::move(predecessors));
}

namespace {
/// The bytes that are live after some of the tasks.
class Occupancy {
public:
  explicit Occupancy(const TaskGraph &graph);

  /// Returns how many are live while it runs.
  int64_t run(unsigned task);
  void undo(unsigned task);
  int64_t getLive() const { return live; }

private:
  const TaskGraph &graph;
  std::vector<unsigned> numReadersLeft;
  int64_t live = 0;
};

class OrderSearch {
public:
  /// Of the tasks that fit, it tries the earliest in `order` first.
  OrderSearch(const TaskGraph &graph, Order order);

  /// Each `limit` is at most the one before. After a failure, it is spent.
  std::optional<Order> findBelow(int64_t limit, int64_t &steps);

private:
  int64_t run(unsigned task);
  void undo(unsigned task);

  Order preferred;
  Occupancy occupancy;
  std::vector<SmallVector<unsigned, 2>> successors;
  std::vector<unsigned> ranks, numWaitedFor;
  /// By rank.
  std::set<unsigned> ready;
  /// A set of tasks is known by the XOR of their keys. A collision could only
  /// cost bytes.
  std::vector<uint64_t> keys;
  uint64_t done = 0;
  DenseSet<uint64_t> deadEnds;
};
} // namespace

Occupancy::Occupancy(const TaskGraph &graph)
    : graph(graph), numReadersLeft(graph.bufferBytes.size()) {
  for (const TaskGraph::Task &task : graph.tasks)
    for (unsigned buffer : task.reads)
      if (numReadersLeft[buffer]++ == 0)
        live += graph.bufferBytes[buffer];
  for (const TaskGraph::Task &task : graph.tasks)
    for (unsigned buffer : task.makes)
      if (numReadersLeft[buffer] != 0)
        live -= graph.bufferBytes[buffer];
}

int64_t Occupancy::run(unsigned task) {
  int64_t before = live, made = 0, reused = 0;
  for (unsigned buffer : graph.tasks[task].makes) {
    made += graph.bufferBytes[buffer];
    if (numReadersLeft[buffer] != 0)
      live += graph.bufferBytes[buffer];
  }
  for (unsigned buffer : graph.tasks[task].reads)
    if (--numReadersLeft[buffer] == 0)
      live -= graph.bufferBytes[buffer];
  for (unsigned buffer : graph.tasks[task].reusable)
    if (numReadersLeft[buffer] == 0)
      reused = std::max(reused, graph.bufferBytes[buffer]);
  return before + made - std::min(made, reused);
}

void Occupancy::undo(unsigned task) {
  for (unsigned buffer : graph.tasks[task].reads)
    if (numReadersLeft[buffer]++ == 0)
      live += graph.bufferBytes[buffer];
  for (unsigned buffer : graph.tasks[task].makes)
    if (numReadersLeft[buffer] != 0)
      live -= graph.bufferBytes[buffer];
}

static int64_t getPeakOfOrder(const TaskGraph &graph, const Order &order) {
  Occupancy occupancy(graph);
  int64_t peak = 0;
  for (unsigned task : order)
    peak = std::max(peak, occupancy.run(task));
  return peak;
}

OrderSearch::OrderSearch(const TaskGraph &graph, Order order)
    : preferred(std::move(order)), occupancy(graph),
      successors(preferred.size()), ranks(preferred.size()) {
  for (auto [rank, task] : llvm::enumerate(preferred))
    ranks[task] = rank;
  // The standard fixes these numbers. The shift avoids DenseSet's own keys.
  std::mt19937_64 random; // NOLINT(bugprone-random-generator-seed)
  for (auto [index, task] : llvm::enumerate(graph.tasks)) {
    keys.push_back(random() >> 1);
    numWaitedFor.push_back(task.predecessors.size());
    for (unsigned predecessor : task.predecessors)
      successors[predecessor].push_back(index);
    if (task.predecessors.empty())
      ready.insert(ranks[index]);
  }
}

int64_t OrderSearch::run(unsigned task) {
  done ^= keys[task];
  ready.erase(ranks[task]);
  for (unsigned successor : successors[task])
    if (--numWaitedFor[successor] == 0)
      ready.insert(ranks[successor]);
  return occupancy.run(task);
}

void OrderSearch::undo(unsigned task) {
  done ^= keys[task];
  ready.insert(ranks[task]);
  for (unsigned successor : successors[task])
    if (numWaitedFor[successor]++ == 0)
      ready.erase(ranks[successor]);
  occupancy.undo(task);
}

std::optional<Order> OrderSearch::findBelow(int64_t limit, int64_t &steps) {
  Order order;
  // For each place in the order, the rank to try next.
  std::vector<unsigned> nextRanks = {0};
  while (order.size() != preferred.size()) {
    if (steps <= 0)
      return std::nullopt;
    auto next = ready.lower_bound(nextRanks.back());
    if (next == ready.end()) {
      if (order.empty())
        return std::nullopt;
      deadEnds.insert(done);
      undo(order.back());
      order.pop_back();
      nextRanks.pop_back();
      continue;
    }
    unsigned task = preferred[*next];
    steps -= 1 + static_cast<int64_t>(successors[task].size());
    int64_t before = occupancy.getLive();
    bool fits = run(task) < limit;
    // Nothing is gained by putting off a task that leaves no more live.
    nextRanks.back() = fits && occupancy.getLive() <= before ? preferred.size()
                                                             : ranks[task] + 1;
    if (fits && !deadEnds.contains(done)) {
      order.push_back(task);
      nextRanks.push_back(0);
    } else {
      undo(task);
    }
  }
  for (unsigned task : llvm::reverse(order))
    undo(task);
  return order;
}

Order arena::findLeastPeakOrder(const TaskGraph &graph, int64_t &steps) {
  Order best = getDepthFirstOrder(graph);
  if (Order other = getHungriestFirstOrder(graph);
      getPeakOfOrder(graph, other) < getPeakOfOrder(graph, best))
    best = std::move(other);
  OrderSearch search(graph, best);
  while (auto better = search.findBelow(getPeakOfOrder(graph, best), steps))
    best = std::move(*better);
  return best;
}
