//===- FlowGraphBuilder.h - Walks a procedure once --------------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_LIFETIMES_FLOWGRAPHBUILDER_H
#define ARENAPLANNER_ANALYSIS_LIFETIMES_FLOWGRAPHBUILDER_H

#include "Analysis/Lifetimes/FlowGraph.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::arena {

/// Makes the flow graph of procedure number `index`, and sets the duration,
/// calls, scopes and boundaries of `result`.
class FlowGraphBuilder {
public:
  FlowGraphBuilder(unsigned index, const AnalysisContext &context,
                   ProcedureFacts &result)
      : context(context), program(context.program),
        procedure(program.procedures[index]),
        hosting(context.hierarchy.hosting), cycle(hosting[index].cycle),
        discardsResults(hosting[index].discardsResults), result(result) {}

  FlowGraph run();

private:
  using Node = FlowGraph::Node;
  static constexpr unsigned kNone = FlowGraph::kNone;

  /// How much had been recorded at some moment.
  struct Checkpoint {
    Time now;
    size_t numRecords, numBlocks, numNests, numScopes, numBoundaries;
  };

  // ScanRegions.cpp
  void scanRegion(Region &region, const FlowGraph::BlockInfo &inherited);
  void scanBlock(Block &block);
  void scanNest(Operation *op);
  void scanOpaqueNest(Operation *op);
  FlowGraph::BlockInfo openNest(Operation *op, const Execution &execution);
  void closeNest(const FlowGraph::BlockInfo &inner, const Execution &execution,
                 Time begin);
  void finishTask(unsigned nest, std::optional<unsigned> scope, Time end);
  Checkpoint getCheckpoint() const;
  void rollBack(const Checkpoint &checkpoint);

  // ScanOps.cpp
  void scanOp(Operation *op);
  void scanPlainOp(Operation *op);
  bool scanViews(Operation *op);
  void scanAddress(Operation *op);
  std::optional<SmallVector<Operation *, 1>>
  findBorrowers(OpOperand &address) const;
  void scanQuery(const OwnershipQuery &query);
  void scanCall(Operation *op, unsigned callee);
  void passArgument(OpOperand &argument, const CallFacts &call);
  void scanOperand(OpOperand &operand, Segment segment);
  void access(OpOperand &operand, unsigned node, Segment segment);
  bool hasPendingUses(Operation *op) const;
  void addPendingUses(Operation *op, Segment segment);
  bool needsPoint(Operation *op) const;
  bool mayReenter(Operation *op) const;
  bool isBarrier(Operation *op) const {
    return procedure.isKernel && isWorkgroupBarrier(op);
  }

  // FlowGraphBuilder.cpp
  Segment addPoint(Operation *op);
  void endOp(Time begin);
  unsigned findNode(Value value) const;
  unsigned getOrAddNode(Value value);
  void define(Value value, Time time);
  Demands &addUse(unsigned node, Segment segment);
  void addFlow(unsigned node, Value target, Segment segment);
  void escape(unsigned node, Operation *op, Segment segment);
  void align(unsigned node, uint64_t alignment);
  void alignFor(OpOperand &use, unsigned node);
  void addRelease(Value buffer);
  void addTraffic(unsigned node, uint64_t bytes);

  const AnalysisContext &context;
  const Program &program;
  const Procedure &procedure;
  ArrayRef<Hosting> hosting;
  unsigned cycle;
  bool discardsResults;
  ProcedureFacts &result;

  FlowGraph graph;
  ValueIndices nodes;
  Time now = 0;
  unsigned currentBlock = 0;
  /// Tells when a region holds nothing of interest.
  size_t numRecords = 0;
  /// Counts the views that take more than their source.
  size_t numMovingViews = 0;
  /// By op that waits for tasks: what to do with the time at which it ends.
  DenseMap<Operation *, SmallVector<std::function<void(Time)>, 1>> waiting;
  /// By op that is still to come: the nodes whose raw addresses it uses.
  llvm::MapVector<Operation *, SmallVector<unsigned, 2>> addressUsers;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_LIFETIMES_FLOWGRAPHBUILDER_H
