//===- Concurrency.cpp - What runs at once, and until when ----------------===//
//
// A declared memory effect does not say when it happens, so ops are trusted
// only by dialect or by name. Names also spare us the headers of dialects that
// differ between releases.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Frames/Concurrency.h"
#include "Analysis/Program/Aliasing.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::arena;

/// How many tasks are searched for one that is awaited.
constexpr size_t kMaxDependentTasks = 64;

static bool isNamed(Operation *op, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, op->getName().getStringRef());
}

static bool isInSynchronousDialect(Operation *op) {
  return op->isRegistered() &&
         llvm::is_contained<StringRef>({"memref", "linalg", "vector", "affine",
                                        "scf", "bufferization", "tensor"},
                                       op->getName().getDialectNamespace());
}

/// Whether `later` runs after `op`, each time that the block of `later` does.
static bool follows(Operation *later, Operation *op) {
  Operation *ancestor = later->getBlock()->findAncestorOpInBlock(*op);
  return ancestor && ancestor->isBeforeInBlock(later);
}

/// The first op of that name in the block of `op` that uses one of its results.
static Operation *findUserInBlock(Operation *op, StringRef name) {
  Operation *first = nullptr;
  for (Operation *user : op->getUsers())
    if (isNamed(user, {name}) && user->getBlock() == op->getBlock() &&
        (!first || user->isBeforeInBlock(first)))
      first = user;
  return first;
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

uint64_t Execution::getCopies() const {
  if (kind == Branch || kind == Loop)
    return 1;
  if (!counters)
    return UINT64_MAX;
  uint64_t copies = 1;
  for (const LoopCounter &counter : *counters)
    copies = llvm::SaturatingMultiply(copies, counter.count);
  return copies;
}

/// An op that waits for `task`, for a group with it, or for a task that
/// depends on it.
static Operation *findAwait(Operation *task) {
  SetVector<Operation *> tasks;
  tasks.insert(task);
  for (size_t i = 0; i < std::min(tasks.size(), kMaxDependentTasks); ++i) {
    if (Operation *await = findUserInBlock(tasks[i], "async.await"))
      return await;
    if (Operation *add = findUserInBlock(tasks[i], "async.add_to_group"))
      for (Operation *user : add->getOperand(1).getUsers())
        if (isNamed(user, {"async.await_all"}) && follows(user, add))
          return user;
    for (Operation *user : tasks[i]->getUsers())
      if (isNamed(user, {"async.execute"}) &&
          user->getBlock() == task->getBlock())
        tasks.insert(user);
  }
  return nullptr;
}

Execution Concurrency::analyzeTask(Operation *task) {
  Operation *await = findAwait(task);
  if (!await)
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
  return {Execution::Concurrent, std::move(counters), await};
}

Execution Concurrency::getExecution(Operation *op) {
  if (isSequentialBranch(op))
    return {Execution::Branch};
  if (isSequentialLoop(op))
    return {Execution::Loop};
  bool isTask = isNamed(op, {"async.execute"});
  if (isTask ||
      isNamed(op, {"scf.parallel", "scf.forall", "affine.parallel"})) {
    auto [entry, isNew] = known.try_emplace(op);
    if (isNew)
      entry->second =
          isTask ? analyzeTask(op)
                 : Execution{Execution::Concurrent, bounds.getCounters(op)};
    return entry->second;
  }
  // A launch has a result only if it is asynchronous.
  if (isInSynchronousDialect(op) ||
      (isNamed(op, {"gpu.launch"}) && op->getNumResults() == 0))
    return {Execution::Concurrent};
  return {Execution::Unknown};
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

/// The wait on the tag of `start`, if that tag has no other transfer.
static Operation *findDmaWait(Operation *start) {
  Value tag = *llvm::find_if(llvm::reverse(start->getOperands()), isBuffer);
  auto type = cast<MemRefType>(tag.getType());
  if (!type.hasStaticShape() || type.getNumElements() != 1 ||
      !tag.getDefiningOp() ||
      !hasEffect<MemoryEffects::Allocate>(tag.getDefiningOp(), tag))
    return nullptr;
  Operation *wait = nullptr;
  for (Operation *user : tag.getUsers()) {
    if (user == start || isNamed(user, {"memref.dealloc"}))
      continue;
    if (wait || !isNamed(user, {"memref.dma_wait", "affine.dma_wait"}) ||
        user->getBlock() != start->getBlock() || !follows(user, start))
      return nullptr;
    wait = user;
  }
  return wait;
}

static bool cannotHoldReference(Type type) {
  return type.isIntOrIndexOrFloat() || isa<VectorType, ComplexType>(type);
}

Operation *arena::findCompletion(Operation *op) {
  if (isInSynchronousDialect(op)) {
    if (isNamed(op, {"memref.dma_start", "affine.dma_start"}))
      return findDmaWait(op);
    // What is loaded from a memref of memrefs is not the memref itself.
    return llvm::all_of(op->getResultTypes(), cannotHoldReference) ||
                   isNamed(op, {"memref.load", "affine.load", "memref.reshape",
                                "memref.realloc", "bufferization.clone"})
               ? op
               : nullptr;
  }
  if (isNamed(op, {"mpi.isend", "mpi.irecv"}))
    return findUserInBlock(op, "mpi.wait");
  if (isNamed(op, {"gpu.memcpy", "gpu.memset"}))
    return op->getNumResults() == 0 ? op : nullptr;
  return isNamed(op, {"mpi.send", "mpi.recv", "mpi.allreduce",
                      "gpu.subgroup_mma_load_matrix",
                      "gpu.subgroup_mma_store_matrix"})
             ? op
             : nullptr;
}
