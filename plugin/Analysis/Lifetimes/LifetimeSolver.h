//===- LifetimeSolver.h - When each buffer is needed ------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_LIFETIMESOLVER_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_LIFETIMESOLVER_H

#include "Analysis/Lifetimes/FlowGraph.h"

namespace mlir::arena {

/// By node of a flow graph.
struct Lifetimes {
  /// Where the value itself is live, from its definition on.
  SmallVector<Lifetime, 4> ofValue;
  /// Where the buffer's bytes are needed, through any value that it flows into.
  SmallVector<Lifetime, 4> ofBuffer;
  /// The nodes that can get no slot.
  std::vector<std::pair<unsigned, Skip>> skips;
};

/// Completes the demands of `graph`, drops its unused edges, and computes
/// lifetimes. Also sums up the parameters in `result`.
Lifetimes computeLifetimes(FlowGraph &graph, unsigned procedure,
                           const AnalysisContext &context,
                           ProcedureFacts &result);

enum class Direction : uint8_t { Forward, Backward };

/// Calls `update(to, from)` along the edges, until none returns true.
void propagate(const FlowGraph &graph, Direction direction,
               function_ref<bool(unsigned, unsigned)> update);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_LIFETIMESOLVER_H
