//===- Peak.cpp - The most bytes that are live at once --------------------===//

#include "Support/Peak.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::arena;

Peak arena::findPeak(ArrayRef<Load> loads) {
  // Segments are half-open, so at one point what ends sorts before what starts.
  SmallVector<std::tuple<int64_t, bool, uint64_t>> changes;
  for (auto [segment, bytes] : loads)
    if (bytes != 0)
      changes.append(
          {{segment.begin, true, bytes}, {segment.end, false, bytes}});
  llvm::sort(changes);

  Peak peak;
  uint64_t live = 0;
  for (auto [time, starts, bytes] : changes) {
    if (starts && bytes > UINT64_MAX - live)
      return {UINT64_MAX, {time}};
    live = starts ? live + bytes : live - bytes;
    if (live > peak.bytes)
      peak = {live, {time}};
    else if (live == peak.bytes && starts)
      peak.times.push_back(time);
  }
  return peak;
}
