//===- DeadEnds.h - What the search has proved not to fit -------*- C++ -*-===//

#ifndef ARENAPLANNER_PACKING_SOLVERS_DEADENDS_H
#define ARENAPLANNER_PACKING_SOLVERS_DEADENDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <vector>

namespace mlir::arena::packing {

/// An item that has no place yet.
struct Pending {
  /// It cannot go lower.
  int64_t low;
  uint32_t index;
  /// Nothing placed holds it up at `low`, so it will rest on a pending item.
  bool isFloating;
};

/// Sets of items that do not fit above their lows, and so not above any higher
/// ones. The same items placed in another order leave the same set, so this
/// takes a proof for n items from about n! steps to about 2^n.
class DeadEnds {
public:
  explicit DeadEnds(size_t numItems) : lows(numItems, kAbsent) {}

  void add(llvm::ArrayRef<Pending> items, uint64_t capacity) {
    if (stored.size() > kMaxStored)
      *this = DeadEnds(lows.size());
    uint32_t &head = latest[getKey(items)];
    entries.push_back(
        {capacity, uint32_t(stored.size()), uint32_t(items.size()), head});
    stored.insert(stored.end(), items.begin(), items.end());
    head = entries.size();
  }

  /// Whether one of the latest entries for these items rules them out.
  bool covers(llvm::ArrayRef<Pending> items, uint64_t capacity) {
    uint32_t next = latest.lookup(getKey(items));
    if (!next)
      return false;
    for (const Pending &item : items)
      lows[item.index] = item.low;
    bool isCovered = false;
    for (unsigned tries = 0; next && !isCovered && tries < 16; ++tries) {
      const Entry &entry = entries[next - 1];
      isCovered =
          capacity <= entry.capacity &&
          llvm::all_of(llvm::ArrayRef(stored).slice(entry.first, entry.count),
                       [&](const Pending &item) {
                         return lows[item.index] >= item.low;
                       });
      next = entry.previous;
    }
    for (const Pending &item : items)
      lows[item.index] = kAbsent;
    return isCovered;
  }

private:
  static constexpr int64_t kAbsent = -1;
  static constexpr size_t kMaxStored = 1 << 20;

  struct Entry {
    uint64_t capacity;
    /// Its range in `stored`.
    uint32_t first, count;
    /// The entry before it with the same key, counted from one.
    uint32_t previous;
  };

  /// Does not depend on the order of the items. A clash only costs time.
  static uint64_t getKey(llvm::ArrayRef<Pending> items) {
    uint64_t key = 0;
    for (const Pending &item : items) {
      uint64_t bits = (item.index + 1) * 0x9e3779b97f4a7c15U;
      key += bits * (bits >> 32);
    }
    return key >> 1;
  }

  llvm::DenseMap<uint64_t, uint32_t> latest;
  std::vector<Entry> entries;
  std::vector<Pending> stored;
  /// The lows of the items that `covers` was given, by index.
  std::vector<int64_t> lows;
};

} // namespace mlir::arena::packing

#endif // ARENAPLANNER_PACKING_SOLVERS_DEADENDS_H
