//===- FreeGroups.cpp - Which buffers share a dealloc ---------------------===//
//
// Walks back from each dealloc, through views, merges and calls, to where the
// buffers come from. Only where that finds a foreign buffer are the conditions
// of the dealloc looked at, by the slower OwnershipWalk.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Ownership/FreeGroups.h"
#include "Analysis/Ownership/OwnershipWalk.h"

#include <numeric>

using namespace mlir;
using namespace mlir::arena;

namespace {
/// The worst that a set may hold besides sites.
enum class Foreign : uint8_t { None, Argument, Unknown };

/// Union-find over the sites, and over the other values that reach a dealloc.
class OriginSets {
public:
  explicit OriginSets(const Program &program)
      : program(program), parents(program.sites.size()),
        foreign(program.sites.size()) {
    std::iota(parents.begin(), parents.end(), 0);
  }

  /// Joins `buffer` with all its origins, and returns its element.
  unsigned add(Value buffer) {
    unsigned start = getElement(buffer);
    while (!unvisited.empty()) {
      Value value = unvisited.pop_back_val();
      SmallVector<Value> origins;
      getOrigins(value, program, origins);
      for (Value origin : origins)
        join(start, getElement(origin));
    }
    return start;
  }

  unsigned find(unsigned element) {
    while (parents[element] != element)
      element = parents[element] = parents[parents[element]];
    return element;
  }

  void join(unsigned a, unsigned b) {
    auto [low, high] = std::minmax({find(a), find(b)});
    parents[high] = low;
    foreign[low] = std::max(foreign[low], foreign[high]);
  }

  Foreign getForeign(unsigned element) { return foreign[find(element)]; }
  size_t size() const { return parents.size(); }

private:
  unsigned getElement(Value value) {
    if (std::optional<unsigned> site = program.findSite(value)) {
      if (program.sites[*site].kind != Site::Heap)
        foreign[find(*site)] = std::max(getForeign(*site), Foreign::Argument);
      return *site;
    }
    if (auto known = elements.find(value); known != elements.end())
      return known->second;
    // A foreign buffer gets a new element each time, so that two deallocs are
    // not tied together just because both may see it.
    SmallVector<Value> origins;
    bool isKnown = getOrigins(value, program, origins);
    if (!origins.empty()) {
      elements[value] = parents.size();
      unvisited.push_back(value);
    }
    parents.push_back(parents.size());
    foreign.push_back(isKnown                               ? Foreign::None
                      : program.findOwnerOfParameter(value) ? Foreign::Argument
                                                            : Foreign::Unknown);
    return parents.back();
  }

  const Program &program;
  std::vector<unsigned> parents;
  std::vector<Foreign> foreign;
  DenseMap<Value, unsigned> elements;
  SmallVector<Value> unvisited;
};
} // namespace

FreeGroups::FreeGroups(const Program &program,
                       const OwnershipQueries &queries) {
  OriginSets sets(program);
  for (Free free : program.frees) {
    freeGroups.push_back(sets.add(free.op->getOperand(free.operand)));
    // A realloc is replaced whole or not at all.
    if (isReallocation(free.op))
      sets.join(freeGroups.back(), sets.add(free.op->getResult(0)));
  }
  for (unsigned site : llvm::seq<unsigned>(program.sites.size()))
    siteGroups.push_back(sets.find(site));

  obstacles.resize(sets.size());
  OwnershipWalk walk(program, queries);
  for (auto [free, group] : llvm::zip_equal(program.frees, freeGroups)) {
    group = sets.find(group);
    Foreign foreign = sets.getForeign(group);
    if (foreign != Foreign::None && !obstacles[group] &&
        walk.mayFreeForeign(free, foreign == Foreign::Unknown))
      obstacles[group] = Skip{SkipReason::FreedWithForeign, free.op};
  }
}

void FreeGroups::spreadSkips(Program &program) {
  for (auto [site, group] : llvm::zip_equal(program.sites, siteGroups))
    if (site.kind == Site::Heap && site.skip && !obstacles[group])
      obstacles[group] =
          Skip{SkipReason::FreedWithHeap, site.value.getDefiningOp()};
  for (auto [site, group] : llvm::zip_equal(program.sites, siteGroups))
    if (!site.skip)
      site.skip = obstacles[group];
}
