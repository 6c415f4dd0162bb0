//===- Conditions.cpp - What branches tell about i1 values ----------------===//
//
// A block that only one arm of a branch leads to knows the branch's condition,
// and so does each block that it dominates. Searches are cut short, which only
// loses knowledge.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Conditions.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

constexpr unsigned kMaxDominatorsSearched = 64;
constexpr size_t kMaxConditionsRead = 128;

Condition arena::stripNegation(Condition condition) {
  auto negation = condition.value.getDefiningOp<arith::XOrIOp>();
  if (negation && matchPattern(negation.getRhs(), m_One()))
    return {negation.getLhs(), !condition.holds};
  return condition;
}

bool arena::contradict(Condition a, Condition b) {
  a = stripNegation(a);
  b = stripNegation(b);
  if (a.value == b.value)
    return a.holds != b.holds;
  // Canonicalization turns a negated comparison into the inverse comparison.
  auto first = a.value.getDefiningOp<arith::CmpIOp>();
  auto second = b.value.getDefiningOp<arith::CmpIOp>();
  if (!first || !second ||
      !llvm::equal(first->getOperands(), second->getOperands()))
    return false;
  return first.getPredicate() ==
         (a.holds == b.holds ? arith::invertPredicate(second.getPredicate())
                             : second.getPredicate());
}

std::optional<Condition> arena::getEntryCondition(Block *block) {
  if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp()))
    return Condition{branch.getCondition(), branch.thenBlock() == block};
  Block *predecessor = block->getSinglePredecessor();
  if (auto branch = predecessor
                        ? dyn_cast<cf::CondBranchOp>(predecessor->back())
                        : nullptr)
    return Condition{branch.getCondition(), branch.getTrueDest() == block};
  return std::nullopt;
}

std::optional<Condition> arena::getEdgeCondition(OpOperand &edge) {
  Operation *op = edge.getOwner();
  unsigned number = edge.getOperandNumber();
  if (isa<arith::SelectOp>(op))
    return Condition{op->getOperand(0), number == 1};
  if (auto branch = dyn_cast<cf::CondBranchOp>(op))
    return Condition{branch.getCondition(),
                     number <= branch.getNumTrueOperands()};
  return getEntryCondition(op->getBlock());
}

SmallVector<Condition>
arena::getDominatingConditions(Block *block, DominanceInfo &dominance) {
  SmallVector<Condition> conditions;
  for (unsigned step = 0; block && step < kMaxDominatorsSearched; ++step) {
    if (std::optional<Condition> known = getEntryCondition(block))
      conditions.push_back(*known);
    if (block->isEntryBlock()) {
      Operation *parent = block->getParentOp();
      if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
        break;
      block = parent->getBlock();
    } else if (dominance.isReachableFromEntry(block)) {
      block = dominance.getNode(block)->getIDom()->getBlock();
    } else {
      break;
    }
  }
  return conditions;
}

static Comparison getAscending(arith::CmpIPredicate predicate, Value left,
                               Value right) {
  using Predicate = arith::CmpIPredicate;
  for (auto [greater, less] : {std::pair(Predicate::sgt, Predicate::slt),
                               std::pair(Predicate::sge, Predicate::sle),
                               std::pair(Predicate::ugt, Predicate::ult),
                               std::pair(Predicate::uge, Predicate::ule)})
    if (predicate == greater)
      return {less, right, left};
  return {predicate, left, right};
}

SmallVector<Comparison>
arena::getComparisons(SmallVector<Condition> conditions) {
  SmallVector<Comparison> comparisons;
  for (size_t next = 0; next < std::min(conditions.size(), kMaxConditionsRead);
       ++next) {
    auto [flag, holds] = stripNegation(conditions[next]);
    Operation *op = flag.getDefiningOp();
    if (holds ? isa_and_present<arith::AndIOp>(op)
              : isa_and_present<arith::OrIOp>(op))
      conditions.append(
          {{op->getOperand(0), holds}, {op->getOperand(1), holds}});
    if (auto compare = dyn_cast_if_present<arith::CmpIOp>(op))
      comparisons.push_back(
          getAscending(holds ? compare.getPredicate()
                             : arith::invertPredicate(compare.getPredicate()),
                       compare.getLhs(), compare.getRhs()));
  }
  return comparisons;
}
