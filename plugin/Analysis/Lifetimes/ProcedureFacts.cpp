//===- ProcedureFacts.cpp - What one procedure needs, and when ------------===//

#include "Analysis/Lifetimes/ProcedureFacts.h"

using namespace mlir;
using namespace mlir::arena;

bool Demands::include(const Demands &other) {
  auto getKey = [&] {
    return std::make_tuple(alignment, results, traffic, escape, veto, isUsed,
                           isAddressUsed, isLent, isCarried);
  };
  auto before = getKey();
  alignment = std::max(alignment, other.alignment);
  results |= other.results;
  // A sum would not converge round a loop.
  traffic = std::max(traffic, other.traffic);
  escape = escape ? escape : other.escape;
  veto = veto ? veto : other.veto;
  isUsed |= other.isUsed;
  isAddressUsed |= other.isAddressUsed;
  isLent |= other.isLent;
  isCarried |= other.isCarried;
  return getKey() != before;
}
