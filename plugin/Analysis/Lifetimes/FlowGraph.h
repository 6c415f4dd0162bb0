//===- FlowGraph.h - The buffers of one procedure, over time ----*- C++ -*-===//
//
// Each op that touches a buffer gets a program point. Branches are laid end to
// end, a loop's body appears once, and a call spans its callee's points:
//
//   alloc  if [ then ] [ else ] end  for [ body ] end  call [ callee ] end
//
// A node stands for a value together with all its views.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_FLOWGRAPH_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_FLOWGRAPH_H

#include "Analysis/Frames/Hosting.h"
#include "Analysis/Lifetimes/ProcedureFacts.h"
#include "Analysis/Lifetimes/Transfers.h"
#include "Analysis/Ownership/DeadCode.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::arena {

struct FlowGraph {
  static constexpr unsigned kNone = ~0U;

  struct BlockInfo {
    Block *block;
    /// The op around it, or `kNone` at the top.
    unsigned nest;
    unsigned scope;
    Segment segment = {};
    /// The segment of the CFG loops that it is part of or lies within, if any.
    Segment cycle = {};
    /// Whether it may run more than once in one activation.
    bool repeats = false;
    uint64_t frequency = 1;
  };

  /// An op with regions.
  struct Nest {
    unsigned block;
    /// Whether using a value in a region keeps it live through all of
    /// `segment`.
    bool holdsThroughout;
    /// Includes the wait for a task.
    Segment segment = {};
  };

  struct Node {
    enum Kind : uint8_t { Site, CallSlot, Parameter, Merge };

    /// Null for the slot of a call.
    Value value;
    Kind kind = Merge;
    unsigned block = 0;
    /// For a site or a call's slot, as in `Occupant`.
    unsigned index = 0;
    unsigned call = Occupant::kNoCall;
    Time defined = 0;
    Demands demands = {};

    /// Whether a new buffer starts here.
    bool needsSlot() const { return kind == Site || kind == CallSlot; }
  };

  struct Use {
    unsigned node;
    unsigned block;
    /// If this is set, the use only matters where that node is used.
    unsigned target;
    Segment segment;
  };

  struct Edge {
    unsigned source;
    unsigned target;
  };

  /// A place that certainly frees a node, or where all threads of a GPU
  /// workgroup meet.
  struct Event {
    unsigned node;
    unsigned block;
    Time time;
  };

  // Unlike a std::vector, a huge one of these grows without being copied.
  SmallVector<BlockInfo, 1> blocks;
  /// Only for regions with several blocks.
  DenseMap<Block *, unsigned> blockIndices;
  SmallVector<Nest, 0> nests;
  SmallVector<Node, 4> nodes;
  SmallVector<Use, 4> uses;
  SmallVector<Edge, 0> edges;
  SmallVector<Event, 4> releases;
  SmallVector<Event, 0> barriers;
  /// Calls that may enter this procedure again.
  SmallVector<std::pair<Time, Operation *>, 0> reentries;
};

/// What the analysis of one procedure reads.
struct AnalysisContext {
  const Program &program;
  const CallHierarchy &hierarchy;
  const DeadCode &dead;
  /// Complete for its callees, except those in a recursion with it.
  ArrayRef<ProcedureFacts> procedures;
  const Settings &settings;
  const OwnershipQueries &queries;
  const Transfers &transfers;
  Concurrency &concurrency;
  Bounds &bounds;
  Formulas &formulas;
  SymbolTableCollection &symbols;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_FLOWGRAPH_H
