//===- DeadCode.cpp - Code that only serves erased deallocs ---------------===//
//
// First collects the suspects: everything without side effects that an erased
// dealloc depends on. Then acquits each one that something else needs. Starting
// from "dead" is what lets a flag that only feeds itself round a loop go.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Ownership/DeadCode.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Conditions.h"

using namespace mlir;
using namespace mlir::arena;

/// The flags that `use` is forwarded to by a branch, a yield or a loop.
static SmallVector<Value, 2> getFlagTargets(OpOperand &use) {
  if (!use.get().getType().isInteger(1) || isSelect(use.getOwner()))
    return {};
  return getMergeTargets(use);
}

bool DeadCode::isDead(OpOperand &use) const {
  SmallVector<Value, 2> targets = getFlagTargets(use);
  if (!targets.empty())
    return flags.contains(targets.front());
  Operation *user = use.getOwner();
  return ops.contains(user) &&
         (user->getNumSuccessors() == 0 || use.getOperandNumber() == 0);
}

bool DeadCode::hasLiveUse(Value value) const {
  return llvm::any_of(value.getUses(),
                      [&](OpOperand &use) { return !isDead(use); });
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
  if (isConditionalDealloc(op))
    return erased.contains(op);
  if (queries.find(op))
    return true;
  if (op->getNumResults() == 1 && queries.findAnswer(op->getResult(0)))
    return true;
  return isRemovableComputation(op);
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
    for (const OwnershipAnswer &answer : query->answers)
      if (dead.ops.insert(answer.flag.getDefiningOp()))
        stack.push_back(answer.flag.getDefiningOp());
}

void DeadCodeFinder::addErasedFrees() {
  SmallVector<Operation *> seeds;
  for (auto [index, free] : llvm::enumerate(program.frees)) {
    if (!groups.isErasable(index) || isReallocation(free.op))
      continue;
    if (isConditionalDealloc(free.op)) {
      dead.entries.push_back(free);
      size_t count = queries.find(free.op)->buffers.size();
      if (dead.entries.size() < count ||
          dead.entries[dead.entries.size() - count].op != free.op)
        continue;
    } else {
      dead.deallocs.push_back(free.op);
      if (isAllocation(free.op->getOperand(0).getDefiningOp()) &&
          !getRemovableGuard(free.op->getBlock()))
        continue;
    }
    erased.insert(free.op);
    seeds.push_back(free.op);
  }
  for (Operation *op : program.conditionalDeallocs)
    if (!seeds.empty() && queries.find(op)->buffers.empty()) {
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
