//===- Tails.cpp - Offsets for the slots with no bound --------------------===//
//
// Offsets cannot be chosen without sizes, but an order can. The packer solves
// the problem for sample sizes, and what is kept is which tenant lies on which:
//
//     +---+ +-----+
//     | b | |  c  |         a = 0
//   +-+---+-+-+---+         b = size of a
//   |    a    | d |         c = max(size of a, size of d)
//   +---------+---+
//
// That is valid for any sizes. A quadratic size outgrows a linear one, so no
// order is best for all: a few are kept, and each call takes the smallest.
//
//===----------------------------------------------------------------------===//

#include "Planning/Tails.h"
#include "Analysis/Tail/Evaluate.h"
#include "Planning/Pins.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::arena;

/// Each is tried for all leaves at once, and with several, also mixed.
constexpr uint64_t kSamples[] = {1, 4, 16, 64, 256, 1024, 8192};
constexpr uint64_t kMaxSampleBytes = uint64_t(1) << 36;
constexpr uint64_t kStepsPerSample = 2000000;
/// Another order costs code, so it has to save this much on some sample.
constexpr uint64_t kLeastGainInPercent = 2;
constexpr size_t kMaxOrders = 4;

namespace {
/// The problem of one tail.
struct TailTenants {
  void add(Tenant tenant, Formula size, uint64_t alignment, Lifetime lifetime,
           unsigned scope, ArrayRef<Scope> scopes);

  TailLayout tail;
  /// By entry.
  SmallVector<uint64_t> copies;
};

/// One way to stack the tenants.
struct Order {
  SmallVector<Formula> offsets;
  Formula size;
};
} // namespace

/// The instances of a scope are not in step, so each has bytes of its own for
/// as long as any runs.
void TailTenants::add(Tenant tenant, Formula size, uint64_t alignment,
                      Lifetime lifetime, unsigned scope,
                      ArrayRef<Scope> scopes) {
  uint64_t count = 1;
  for (; scope != 0; scope = scopes[scope].parent) {
    count *= scopes[scope].copies;
    lifetime = Lifetime(scopes[scope].segment);
  }
  tail.alignment = std::max(tail.alignment, alignment);
  tail.entries.push_back({tenant, nullptr, size, std::move(lifetime)});
  copies.push_back(count);
}

/// Rests each tenant on those below it in `solution` that it meets in time.
static Order keepOrder(const packing::Solution &solution,
                       ArrayRef<TailLayout::Entry> entries,
                       ArrayRef<Formula> sizes, Formulas &formulas) {
  auto bottomUp = llvm::to_vector(llvm::seq(sizes.size()));
  llvm::stable_sort(bottomUp, [&](size_t a, size_t b) {
    return solution.offsets[a] < solution.offsets[b];
  });
  // From each time to the next: the end of the highest tenant so far.
  std::map<Time, Formula> outline = {{INT64_MIN, formulas.getNumber(0)}};
  auto split = [&](Time time) {
    return outline.emplace(time, std::prev(outline.upper_bound(time))->second)
        .first;
  };
  Order order{SmallVector<Formula>(sizes.size()), nullptr};
  for (size_t index : bottomUp) {
    FormulaNode below{FormulaNode::Max};
    for (Segment segment : entries[index].lifetime.getSegments())
      for (auto step = split(segment.begin), end = split(segment.end);
           step != end; ++step)
        below.operands.push_back(step->second);
    order.offsets[index] = formulas.get(std::move(below));
    Formula top = formulas.add(order.offsets[index], sizes[index]);
    for (Segment segment : entries[index].lifetime.getSegments()) {
      outline.erase(outline.find(segment.begin), outline.find(segment.end));
      outline[segment.begin] = top;
    }
  }
  order.size = formulas.get(
      {FormulaNode::Max, llvm::to_vector<2>(llvm::make_second_range(outline))});
  return order;
}

/// Sets of values for the leaves of `sizes`.
static std::vector<DenseMap<Formula, uint64_t>>
listSamples(ArrayRef<Formula> sizes) {
  SmallVector<Formula> leaves = listNodes(sizes);
  llvm::erase_if(leaves, [](Formula node) { return !node->isLeaf(); });
  std::vector<DenseMap<Formula, uint64_t>> samples;
  size_t count = std::size(kSamples);
  for (size_t stride : llvm::seq<size_t>(leaves.size() > 1 ? 3 : 1)) {
    for (size_t first : llvm::seq(count)) {
      samples.emplace_back();
      for (auto [index, leaf] : llvm::enumerate(leaves))
        samples.back()[leaf] = kSamples[(first + 2 * stride * index) % count];
    }
  }
  return samples;
}

/// `costs` has a row for each order and a column for each sample. Picks rows
/// until none is much lower anywhere than all that are picked.
static SmallVector<size_t> pickOrders(ArrayRef<SmallVector<uint64_t>> costs) {
  SmallVector<uint64_t> best = costs.front();
  for (ArrayRef<uint64_t> row : costs)
    for (auto [least, cost] : llvm::zip_equal(best, row))
      least = std::min(least, cost);
  SmallVector<uint64_t> reached(best.size(), UINT64_MAX);
  // The total and the worst excess over `best`, in percent, with one more row.
  auto getExcess = [&](ArrayRef<uint64_t> row) {
    std::pair<uint64_t, uint64_t> excess;
    for (auto [least, cost, old] : llvm::zip_equal(best, row, reached)) {
      uint64_t percent =
          llvm::SaturatingMultiply<uint64_t>(std::min(cost, old) - least, 100) /
          std::max<uint64_t>(least, 1);
      excess = {llvm::SaturatingAdd(excess.first, percent),
                std::max(excess.second, percent)};
    }
    return excess;
  };
  SmallVector<size_t> picked;
  do {
    auto excesses = llvm::map_to_vector(costs, getExcess);
    picked.push_back(llvm::min_element(excesses) - excesses.begin());
    for (auto [old, cost] : llvm::zip_equal(reached, costs[picked.back()]))
      old = std::min(old, cost);
  } while (picked.size() < kMaxOrders &&
           getExcess(reached).second >= kLeastGainInPercent);
  return picked;
}

static TailLayout solveTail(TailTenants tenants, const Settings &settings,
                            Formulas &formulas) {
  TailLayout &tail = tenants.tail;
  SmallVector<Formula> sizes;
  for (auto [entry, copies] : llvm::zip_equal(tail.entries, tenants.copies)) {
    entry.size =
        formulas.get({FormulaNode::RoundedUp, {entry.size}, tail.alignment});
    sizes.push_back(formulas.multiply(entry.size, formulas.getNumber(copies)));
  }
  std::vector<DenseMap<Formula, uint64_t>> samples = listSamples(sizes);
  auto estimateAt = [](ArrayRef<Formula> counts, const auto &sample) {
    return estimate(counts, [&](Formula leaf) { return sample.at(leaf); });
  };

  SmallVector<Order> orders;
  for (const auto &sample : samples) {
    std::vector<packing::Buffer> buffers;
    for (auto [size, entry] :
         llvm::zip_equal(estimateAt(sizes, sample), tail.entries))
      buffers.push_back({std::clamp<uint64_t>(size, 1, kMaxSampleBytes), 1,
                         llvm::to_vector<1>(entry.lifetime.getSegments())});
    uint64_t steps = kStepsPerSample * settings.effortInThousandths / 1000;
    orders.push_back(keepOrder(
        llvm::cantFail(packing::pack(buffers, {settings.algorithm, steps})),
        tail.entries, sizes, formulas));
  }
  auto totals = llvm::map_to_vector(
      orders, [](const Order &order) { return order.size; });
  SmallVector<SmallVector<uint64_t>> costs(orders.size());
  for (const auto &sample : samples)
    for (auto [row, cost] : llvm::zip_equal(costs, estimateAt(totals, sample)))
      row.push_back(cost);

  SmallVector<size_t> picked = pickOrders(costs);
  auto choose = [&](function_ref<Formula(const Order &)> get) {
    FormulaNode choice{FormulaNode::Cheapest};
    for (size_t index : picked)
      choice.operands.append({orders[index].size, get(orders[index])});
    return formulas.get(std::move(choice));
  };
  tail.size = choose([](const Order &order) { return order.size; });
  for (size_t index : llvm::seq(tail.entries.size()))
    tail.entries[index].offset =
        choose([&](const Order &order) { return order.offsets[index]; });
  return std::move(tail);
}

static void layOutTailsOf(unsigned index, const Facts &facts,
                          const Settings &settings, Layout &layout) {
  const ProcedureFacts &own = facts.procedures[index];
  std::map<unsigned, TailTenants> byPool;
  for (auto [number, slot] : llvm::enumerate(own.slots))
    if (slot.tailBytes && !slot.results)
      byPool[layout.procedures[index].slots[number].pool].add(
          {Tenant::Slot, index, unsigned(number)}, slot.tailBytes,
          slot.footprint.alignment, slot.lifetime, slot.scope, own.scopes);
  for (auto [number, call] : llvm::enumerate(own.calls))
    if (facts.hierarchy.hosting[call.callee].frame != FrameKind::Root)
      for (const TailLayout &nested : layout.procedures[call.callee].tails)
        byPool[nested.pool].add(
            {Tenant::Call, index, unsigned(number)},
            facts.formulas->getBytesAtCall(nested.size, call.op),
            nested.alignment, Lifetime(call.toCallerTime(nested.segment)),
            call.scope, own.scopes);
  for (auto &[pool, tenants] : byPool) {
    tenants.tail.pool = pool;
    Segment &hull = tenants.tail.segment = {INT64_MAX, 0};
    for (const TailLayout::Entry &entry : tenants.tail.entries)
      hull = getHull(hull, entry.lifetime.getHull());
    layout.procedures[index].tails.push_back(
        solveTail(std::move(tenants), settings, *facts.formulas));
  }
}

/// A name that C can declare, and that is free beside `owner`.
static std::string nameSizeFunction(const Layout &layout,
                                    const ArenaLayout &arena,
                                    Operation *owner) {
  std::string stem = llvm::isDigit(arena.name.front()) ? "arena_" : "";
  for (char c : arena.name + "_size")
    stem += llvm::isAlnum(c) ? c : '_';
  auto isTaken = [&](StringRef name) {
    return SymbolTable::lookupSymbolIn(
               SymbolTable::getNearestSymbolTable(owner), name) ||
           llvm::any_of(layout.arenas, [&](const ArenaLayout &other) {
             return other.sizeFunction == name;
           });
  };
  std::string name = stem;
  for (unsigned suffix = 0; isTaken(name); ++suffix)
    name = stem + '_' + std::to_string(suffix);
  return name;
}

void arena::layOutTails(const Facts &facts, const Settings &settings,
                        Layout &layout) {
  if (llvm::none_of(facts.program.sites,
                    [](const Site &site) { return site.tailBytes; }))
    return;
  for (unsigned procedure : facts.hierarchy.bottomUp)
    layOutTailsOf(procedure, facts, settings, layout);
  for (ArenaLayout &arena : layout.arenas) {
    const TailLayout *tail = layout.findTail(arena.roots.front(), arena.pool);
    if (!tail)
      continue;
    uint64_t start = arena.footprint.size;
    for (packing::Range range :
         findReserved(layout.pools[arena.pool], settings))
      start = std::max(start, range.end);
    arena.tailOffset =
        llvm::SaturatingAdd(start, tail->alignment - 1) & -tail->alignment;
    arena.sizeWithTail = facts.formulas->add(
        facts.formulas->getNumber(arena.tailOffset), tail->size);
    if (settings.mode != ArenaMode::Allocate)
      arena.sizeFunction = nameSizeFunction(
          layout, arena, facts.program.procedures[arena.roots.front()].op);
  }
}
