//===- Concurrency.cpp - What runs at once, and until when ----------------===//
//
// Turns what an op says of its regions into a number of instances: from the
// trip counts of a parallel loop, or of the loops between a task and its wait.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Frames/Concurrency.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::arena;

/// How many tokens are searched for one that is awaited.
constexpr size_t kMaxJoinedTokens = 256;

/// Whether `later` runs after `op`, each time that the block of `later` does.
static bool follows(Operation *later, Operation *op) {
  Operation *ancestor = later->getBlock()->findAncestorOpInBlock(*op);
  return ancestor && ancestor->isBeforeInBlock(later);
}

Operation *arena::findAwait(Operation *start, ValueRange tokens) {
  // Each token, with the op from which on it stands for `start`.
  SetVector<std::pair<Value, Operation *>> queue;
  for (Value token : tokens)
    queue.insert({token, start});
  for (size_t next = 0; next < std::min(queue.size(), kMaxJoinedTokens);
       ++next) {
    auto [token, since] = queue[next];
    Operation *first = nullptr;
    for (OpOperand &use : token.getUses()) {
      Operation *user = use.getOwner();
      if (!follows(user, since))
        continue;
      if (awaitsToken(use) && (!first || follows(first, user)))
        first = user;
      else if (user->getBlock() == start->getBlock())
        for (Value joined : getJoinedTokens(use))
          queue.insert({joined, user});
    }
    if (first)
      return first;
  }
  return nullptr;
}

uint64_t Execution::getCopies() const {
  if (kind == Branch || kind == Loop)
    return 1;
  if (workers != 0)
    return workers;
  if (!counters)
    return UINT64_MAX;
  uint64_t copies = 1;
  for (const LoopCounter &counter : *counters)
    copies = llvm::SaturatingMultiply(copies, counter.count);
  return copies;
}

Execution Concurrency::analyzeTask(Operation *task) {
  Operation *await = findAwait(task, task->getResults());
  if (!await || task->getNumRegions() != 1)
    return {Execution::Unknown};
  // Each iteration of a loop between the two may leave a task running.
  std::optional<SmallVector<LoopCounter>> counters(std::in_place);
  for (Operation *op = task; op->getBlock() != await->getBlock();) {
    if (!op->getParentRegion()->hasOneBlock())
      return {Execution::Unknown};
    op = op->getParentOp();
    if (isSequentialBranch(op))
      continue;
    if (!isSequentialLoop(op))
      return {Execution::Unknown};
    std::optional<SmallVector<LoopCounter>> more = bounds.getCounters(op);
    if (counters && more)
      llvm::append_range(*counters, *more);
    else
      counters.reset();
  }
  return {Execution::Concurrent, std::move(counters), 0, await};
}

Execution Concurrency::analyzeParallel(Operation *op) {
  Execution execution{Execution::Concurrent, bounds.getCounters(op)};
  if (workers != 0 && execution.getCopies() > workers && canLimitWorkers(op))
    return {Execution::Concurrent, SmallVector<LoopCounter>(), workers};
  return execution;
}

Execution Concurrency::getExecution(Operation *op) {
  std::optional<RegionExecution> stated =
      getRegionExecution(op, program.trustedDialects);
  if (!stated || program.holdsProcedures(op))
    return {Execution::Unknown};
  if (stated == RegionExecution::Once)
    return {Execution::Branch};
  if (stated == RegionExecution::Repeatedly)
    return {Execution::Loop};
  auto [entry, isNew] = known.try_emplace(op);
  if (isNew)
    entry->second = stated == RegionExecution::Later ? analyzeTask(op)
                                                     : analyzeParallel(op);
  return entry->second;
}
