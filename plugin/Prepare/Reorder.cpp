//===- Reorder.cpp - Runs independent ops in the best order ---------------===//
//
// A block becomes a graph of tasks, for which Orders.h proposes orders as if
// every tensor were kept whole. `arena-shrink` may stream them instead, so its
// own prediction chooses between those and the order that was given.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Prepare/Orders.h"
#include "Shrink/Partition.h"
#include "Shrink/Rematerialize.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAREORDER
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

/// All blocks share the first, and each adds the second for each of its tasks.
constexpr int64_t kSharedSearchSteps = 500'000;
constexpr int64_t kSearchStepsPerTask = 32;

namespace {
/// Divides the ops of a block into tasks. One is a single op, or a reduction
/// with the ops that start and finish its sums, which later become one.
class BlockTasks {
public:
  BlockTasks(Block &block, const Profile &profile);

  const TaskGraph &getGraph() const { return graph; }
  SmallVector<Operation *> getOps(const Order &order) const;

private:
  void findHelpers();
  Operation *findHelper(linalg::LinalgOp op, unsigned firstPosition) const;
  void addTask(Operation *last);
  void addReads(Operation *op);
  void addResults(Operation *op);
  void addBuffer(Value tensor);

  Block &block;
  const Profile &profile;
  TaskGraph graph;
  std::vector<SmallVector<Operation *, 1>> opsOfTask;
  DenseMap<Operation *, unsigned> taskOf;
  /// For an op, the one before it in its task.
  DenseMap<Operation *, Operation *> helpers;
  DenseMap<Value, unsigned> buffers;
  /// For a tensor and its views: the last task that has it as a destination,
  /// and those that have read it since.
  DenseMap<Value, unsigned> lastWriters;
  DenseMap<Value, SmallVector<unsigned, 2>> readers;
  std::optional<unsigned> lastBarrier;
  std::vector<bool> hasSuccessor;
};
} // namespace

/// Whether the op may write memory that is seen other than through its results.
static bool isBarrier(const Profile::Step &step) {
  Operation *op = step.op;
  if (auto load = dyn_cast<bufferization::ToTensorOp>(op))
    return load.getWritable();
  if (step.hasSideEffects || !op->getNextNode() ||
      isa<RegionBranchOpInterface>(op))
    return true;
  return llvm::any_of(op->getResults(), [&](OpResult result) {
    if (isa<BaseMemRefType>(result.getType()))
      return llvm::any_of(op->getOperands(), isTensor);
    Value destination = isTensor(result) ? getDestination(result) : Value();
    return destination && findHome(destination) != Home::Temporary;
  });
}

BlockTasks::BlockTasks(Block &block, const Profile &profile)
    : block(block), profile(profile) {
  if (profile.getSteps().front().liveIn != 0)
    for (Value argument : block.getArguments())
      addBuffer(argument);
  findHelpers();
  DenseSet<Operation *> helping(llvm::make_second_range(helpers).begin(),
                                llvm::make_second_range(helpers).end());
  for (Operation &op : block)
    if (!helping.contains(&op))
      addTask(&op);
}

void BlockTasks::findHelpers() {
  unsigned afterBarrier = 0;
  for (auto [position, step] : llvm::enumerate(profile.getSteps())) {
    if (isBarrier(step))
      afterBarrier = position + 1;
    else if (auto op = dyn_cast<linalg::LinalgOp>(step.op))
      if (Operation *helper = findHelper(op, afterBarrier))
        helpers[op] = helper;
  }
}

/// For a reduction, the fill or broadcast that it starts from. For an
/// elementwise op, the last reduction whose sums it alone reads.
Operation *BlockTasks::findHelper(linalg::LinalgOp op,
                                  unsigned firstPosition) const {
  if (op->getNumResults() != 1 || op.hasDynamicShape())
    return nullptr;
  Operation *helper = nullptr;
  for (OpOperand &operand : op->getOpOperands()) {
    auto producer = operand.get().getDefiningOp<linalg::LinalgOp>();
    if (!producer || producer->getBlock() != &block || !producer->hasOneUse() ||
        profile.getPosition(producer) < firstPosition)
      continue;
    bool helps = op.getNumReductionLoops() != 0
                     ? op.isDpsInit(&operand) &&
                           llvm::hasSingleElement(*producer.getBlock())
                     : producer.getNumReductionLoops() != 0 &&
                           op.getMatchingIndexingMap(&operand).isPermutation();
    if (helps && (!helper || helper->isBeforeInBlock(producer)))
      helper = producer;
  }
  return helper;
}

void BlockTasks::addBuffer(Value tensor) {
  buffers[tensor] = graph.bufferBytes.size();
  graph.bufferBytes.push_back(getTensorBytes(tensor.getType()));
}

void BlockTasks::addReads(Operation *op) {
  unsigned index = graph.tasks.size() - 1;
  TaskGraph::Task &task = graph.tasks.back();
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands()) {
      if (auto source = taskOf.find(operand.getDefiningOp());
          source != taskOf.end())
        task.predecessors.push_back(source->second);
      if (!isTensor(operand))
        continue;
      Value tensor = getViewedTensor(operand);
      if (auto buffer = buffers.find(tensor); buffer != buffers.end())
        task.reads.push_back(buffer->second);
      if (auto writer = lastWriters.find(tensor); writer != lastWriters.end())
        task.predecessors.push_back(writer->second);
      readers[tensor].push_back(index);
    }
  });
}

void BlockTasks::addResults(Operation *op) {
  TaskGraph::Task &task = graph.tasks.back();
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  bool isElementwise = linalgOp && linalgOp.getNumReductionLoops() == 0;
  for (OpResult result : op->getResults()) {
    if (!isTensor(result))
      continue;
    // Reads stay on their side of an update in place, or it would need a copy.
    Value destination = getDestination(result);
    if (destination) {
      Value tensor = getViewedTensor(destination);
      llvm::append_range(task.predecessors, std::exchange(readers[tensor], {}));
      lastWriters[tensor] = graph.tasks.size() - 1;
    }
    if (profile.getSteps()[profile.getPosition(op)].resultBytes == 0)
      continue;
    for (Value operand : op->getOperands())
      if (auto buffer = buffers.find(getViewedTensor(operand));
          buffer != buffers.end() &&
          (operand == destination ||
           (isElementwise && operand.getType() == result.getType())))
        task.reusable.push_back(buffer->second);
    task.makes.push_back(graph.bufferBytes.size());
    addBuffer(result);
  }
}

static void sortAndMakeUnique(SmallVectorImpl<unsigned> &numbers) {
  llvm::sort(numbers);
  numbers.erase(llvm::unique(numbers), numbers.end());
}

void BlockTasks::addTask(Operation *last) {
  unsigned index = graph.tasks.size();
  TaskGraph::Task &task = graph.tasks.emplace_back();
  auto &ops = opsOfTask.emplace_back();
  for (Operation *op = last; op; op = helpers.lookup(op))
    ops.insert(ops.begin(), op);
  for (Operation *op : ops)
    addReads(op);
  addResults(last);
  taskOf[last] = index;

  if (lastBarrier)
    task.predecessors.push_back(*lastBarrier);
  task.isBarrier = isBarrier(profile.getSteps()[profile.getPosition(last)]);
  if (task.isBarrier) {
    for (unsigned earlier : llvm::seq(lastBarrier.value_or(0), index))
      if (!hasSuccessor[earlier])
        task.predecessors.push_back(earlier);
    lastBarrier = index;
  }
  llvm::erase(task.predecessors, index);
  sortAndMakeUnique(task.predecessors);
  sortAndMakeUnique(task.reads);
  hasSuccessor.push_back(false);
  for (unsigned predecessor : task.predecessors)
    hasSuccessor[predecessor] = true;
}

SmallVector<Operation *> BlockTasks::getOps(const Order &order) const {
  SmallVector<Operation *> ops;
  for (unsigned task : order)
    llvm::append_range(ops, opsOfTask[task]);
  assert(ops.size() == profile.getSteps().size() && "each op is in one task");
  return ops;
}

/// Those of `ops` whose place matters.
static SmallVector<Operation *> getCostly(ArrayRef<Operation *> ops) {
  return llvm::to_vector(llvm::make_filter_range(
      ops, [](Operation *op) { return !needsNoBuffer(op); }));
}

static void arrange(ArrayRef<Operation *> ops) {
  for (Operation *op : ops)
    op->moveBefore(op->getBlock(), op->getBlock()->end());
}

namespace {
struct ReorderPass : arena::impl::ArenaReorderBase<ReorderPass> {
  using Base::Base;

  void runOnOperation() override {
    steps = kSharedSearchSteps;
    reorderNested(getOperation());
  }

  Profile getProfile(Block &block) const {
    // An op with regions is a barrier, so its own peak is beside the point.
    DenseMap<Operation *, int64_t> innerPeaks;
    return Profile(block, innerPeaks, {ioInArena, overlap, nestsReductions});
  }
  void reorderNested(Operation *op);
  void reorder(Block &block);

  int64_t steps = 0;
};
} // namespace

void ReorderPass::reorderNested(Operation *op) {
  bool runsInOrder = isa<FunctionOpInterface, RegionBranchOpInterface>(op);
  for (Region &region : op->getRegions()) {
    // Elsewhere, values may be defined in a cycle.
    if (region.empty() || !(runsInOrder ? mayHaveSSADominance(region)
                                        : op->hasTrait<OpTrait::SymbolTable>()))
      continue;
    for (Operation &nested : region.front())
      reorderNested(&nested);
    if (runsInOrder && !region.front().empty())
      reorder(region.front());
  }
}

void ReorderPass::reorder(Block &block) {
  // A fill that `cse` merged would tie its users together.
  rematerializeCheapTensors(block);
  Profile given = getProfile(block);
  BlockTasks tasks(block, given);
  const TaskGraph &graph = tasks.getGraph();
  steps += kSearchStepsPerTask * static_cast<int64_t>(graph.tasks.size());

  SmallVector<Operation *> best(llvm::make_pointer_range(block));
  SmallVector<SmallVector<Operation *>, 3> tried = {getCostly(best)};
  std::optional<int64_t> least;
  for (const Order &order :
       {getDepthFirstOrder(graph), findLeastPeakOrder(graph, steps)}) {
    SmallVector<Operation *> ops = tasks.getOps(order);
    SmallVector<Operation *> costly = getCostly(ops);
    if (llvm::is_contained(tried, costly))
      continue;
    tried.push_back(std::move(costly));
    if (!least)
      least = findLeastPeak(given);
    arrange(ops);
    if (int64_t peak = findLeastPeak(getProfile(block)); peak < *least) {
      least = peak;
      best = std::move(ops);
    }
  }
  arrange(best);
}
