//===- DeadCode.cpp - Code that only serves erased deallocs ---------------===//
//
// First collects the suspects: everything without side effects that an erased
// dealloc depends on. Then acquits each one that something else needs. Starting
// from "dead" is what lets a flag that only feeds itself round a loop go.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Ownership/DeadCode.h"
#include "Analysis/Program/Aliasing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::arena;

/// The flags that `use` is forwarded to by a branch, a yield or a loop.
static SmallVector<Value, 2> getFlagTargets(OpOperand &use) {
  if (!use.get().getType().isInteger(1) || isa<arith::SelectOp>(use.getOwner()))
    return {};
  return getMergeTargets(use);
}

bool DeadCode::isDead(OpOperand &use) const {
  SmallVector<Value, 2> targets = getFlagTargets(use);
  if (!targets.empty())
    return flags.contains(targets.front());
  Operation *user = use.getOwner();
  return ops.contains(user) &&
         (!isa<cf::CondBranchOp>(user) || use.getOperandNumber() == 0);
}

bool DeadCode::hasLiveUse(Value value) const {
  return llvm::any_of(value.getUses(),
                      [&](OpOperand &use) { return !isDead(use); });
}

/// The guard of `block`, if it could go with nothing changed but that block.
static Operation *getRemovableGuard(Block *block) {
  if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp()))
    return branch.getNumResults() == 0 ? branch : nullptr;
  auto guard = dyn_cast_if_present<cf::CondBranchOp>(getGuard(block));
  auto rejoin = dyn_cast<cf::BranchOp>(block->back());
  if (!guard || !rejoin || block->getNumArguments() != 0 ||
      rejoin.getDest() != guard.getFalseDest() ||
      !llvm::equal(rejoin.getDestOperands(), guard.getFalseDestOperands()))
    return nullptr;
  return guard;
}

/// The blocks that go with `op`.
static SmallVector<Block *, 2> getGuardedBlocks(Operation *op) {
  if (auto branch = dyn_cast<cf::CondBranchOp>(op))
    return {branch.getTrueDest()};
  SmallVector<Block *, 2> blocks;
  for (Region &region : op->getRegions())
    if (!region.empty())
      blocks.push_back(&region.front());
  return blocks;
}

static bool isRemovableFlag(Value value) {
  if (!value.getType().isInteger(1) || !getMergeSources(value))
    return false;
  if (Operation *op = value.getDefiningOp())
    return isa<scf::SCFDialect>(op->getDialect());
  Block *block = value.getParentBlock();
  if (block->isEntryBlock())
    return isa<scf::SCFDialect>(block->getParentOp()->getDialect());
  return llvm::all_of(block->getUsers(),
                      llvm::IsaPred<cf::BranchOp, cf::CondBranchOp>);
}

namespace {
class DeadCodeFinder {
public:
  DeadCodeFinder(const Program &program, const FreeGroups &groups,
                 const OwnershipQueries &queries)
      : program(program), groups(groups), queries(queries) {}

  DeadCode run();

private:
  using Suspect = llvm::PointerUnion<Operation *, Value>;

  void addErasedFrees();
  void forEachNeed(Suspect suspect, function_ref<void(Suspect)> visit);
  void visitDefinition(Value value, function_ref<void(Suspect)> visit);
  void suspect(Suspect suspect);
  bool isNeededByOthers(Suspect suspect);
  bool isRemovable(Operation *op);

  const Program &program;
  const FreeGroups &groups;
  const OwnershipQueries &queries;
  DeadCode dead;
  /// Frees of which nothing is left. They are dead unless a result is used.
  DenseSet<Operation *> erased;
  SmallVector<Suspect> stack;
};
} // namespace

bool DeadCodeFinder::isRemovable(Operation *op) {
  if (isa<bufferization::DeallocOp>(op))
    return erased.contains(op);
  if (queries.find(op))
    return true;
  if (op->getNumResults() == 1 && queries.findAnswer(op->getResult(0)))
    return true;
  return op->isRegistered() &&
         isa<arith::ArithDialect, memref::MemRefDialect>(op->getDialect()) &&
         op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

void DeadCodeFinder::visitDefinition(Value value,
                                     function_ref<void(Suspect)> visit) {
  Operation *op = value.getDefiningOp();
  if (op && isRemovable(op))
    visit(op);
  else if (isRemovableFlag(value))
    visit(value);
}

/// Visits what has to stay if `suspect` stays, as far as it could go at all.
void DeadCodeFinder::forEachNeed(Suspect suspect,
                                 function_ref<void(Suspect)> visit) {
  if (auto flag = dyn_cast<Value>(suspect)) {
    auto sources = getMergeSources(flag);
    for (OpOperand *source : sources.value_or(SmallVector<OpOperand *, 2>())) {
      visitDefinition(source->get(), visit);
      // One operand feeds both an argument and a result of a loop.
      for (Value sibling : getMergeTargets(*source))
        visit(sibling);
    }
    return;
  }
  auto *op = cast<Operation *>(suspect);
  for (OpOperand &operand : op->getOpOperands())
    if (getFlagTargets(operand).empty())
      visitDefinition(operand.get(), visit);
  if (Operation *guard = getRemovableGuard(op->getBlock()))
    visit(guard);
  // A lowered query stays or goes whole.
  if (const OwnershipQuery *query = queries.find(op)) {
    visit(query->op);
    if (op == query->op)
      llvm::for_each(query->scaffolding, visit);
  }
}

void DeadCodeFinder::suspect(Suspect suspect) {
  auto *op = dyn_cast<Operation *>(suspect);
  if (!(op ? dead.ops.insert(op) : dead.flags.insert(cast<Value>(suspect))))
    return;
  stack.push_back(suspect);
  if (const OwnershipQuery *query = queries.find(op); query && query->op == op)
    for (Value answer : query->answers)
      if (dead.ops.insert(answer.getDefiningOp()))
        stack.push_back(answer.getDefiningOp());
}

void DeadCodeFinder::addErasedFrees() {
  SmallVector<Operation *> seeds;
  for (auto [index, free] : llvm::enumerate(program.frees)) {
    if (!groups.isErasable(index) || isa<memref::ReallocOp>(free.op))
      continue;
    if (auto dealloc = dyn_cast<bufferization::DeallocOp>(free.op)) {
      dead.entries.push_back(free);
      size_t count = dealloc.getMemrefs().size();
      if (dead.entries.size() < count ||
          dead.entries[dead.entries.size() - count].op != free.op)
        continue;
    } else {
      dead.deallocs.push_back(free.op);
      if (free.op->getOperand(0).getDefiningOp<memref::AllocOp>() &&
          !getRemovableGuard(free.op->getBlock()))
        continue;
    }
    erased.insert(free.op);
    seeds.push_back(free.op);
  }
  for (Operation *op : program.conditionalDeallocs)
    if (!seeds.empty() &&
        cast<bufferization::DeallocOp>(op).getMemrefs().empty()) {
      erased.insert(op);
      seeds.push_back(op);
      dead.emptyDeallocs.push_back(op);
    }
  for (Operation *op : seeds)
    suspect(op);
}

bool DeadCodeFinder::isNeededByOthers(Suspect suspect) {
  auto *op = dyn_cast<Operation *>(suspect);
  if (!op)
    return dead.hasLiveUse(cast<Value>(suspect));
  for (Block *block : getGuardedBlocks(op))
    for (Operation &nested : block->without_terminator())
      if (!dead.ops.contains(&nested))
        return true;
  return llvm::any_of(op->getResults(),
                      [&](Value result) { return dead.hasLiveUse(result); });
}

DeadCode DeadCodeFinder::run() {
  addErasedFrees();
  while (!stack.empty())
    forEachNeed(stack.pop_back_val(), [&](Suspect need) { suspect(need); });

  DenseSet<Suspect> needed;
  auto acquit = [&](Suspect suspect) {
    if (needed.insert(suspect).second)
      stack.push_back(suspect);
  };
  for (Operation *op : dead.ops)
    if (isNeededByOthers(op))
      acquit(op);
  for (Value flag : dead.flags)
    if (isNeededByOthers(flag))
      acquit(flag);
  while (!stack.empty())
    forEachNeed(stack.pop_back_val(), acquit);

  dead.ops.remove_if([&](Operation *op) { return needed.contains(op); });
  dead.flags.remove_if([&](Value flag) { return needed.contains(flag); });
  auto isInOps = [&](Operation *op) { return dead.ops.contains(op); };
  llvm::erase_if(dead.deallocs, isInOps);
  llvm::erase_if(dead.emptyDeallocs, isInOps);
  llvm::erase_if(dead.entries,
                 [&](Free free) { return dead.ops.contains(free.op); });
  return std::move(dead);
}

DeadCode DeadCode::find(const Program &program, const FreeGroups &groups,
                        const OwnershipQueries &queries) {
  return DeadCodeFinder(program, groups, queries).run();
}
