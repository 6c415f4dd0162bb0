//===- Conditions.cpp - What branches tell about i1 values ----------------===//
//
// A block that only one arm of a branch leads to knows the branch's condition,
// and so does each block that it dominates. Searches are cut short, which only
// loses knowledge.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Conditions.h"
#include "Interfaces/Integers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

constexpr unsigned kMaxDominatorsSearched = 64;
constexpr size_t kMaxConditionsRead = 128;

static Condition stripNegation(Condition condition) {
  auto negation = condition.value.getDefiningOp<arith::XOrIOp>();
  if (negation && matchPattern(negation.getRhs(), m_One()))
    return {negation.getLhs(), !condition.holds};
  return condition;
}

bool arena::isSelect(Operation *op) {
  return isa_and_present<arith::SelectOp>(op);
}

std::optional<SmallVector<Conjunction, 2>>
arena::splitCondition(Condition condition) {
  using Ways = SmallVector<Conjunction, 2>;
  auto [flag, holds] = condition;
  Operation *op = flag.getDefiningOp();
  if (APInt constant; matchPattern(flag, m_ConstantInt(&constant)))
    return Ways(constant.getBoolValue() == holds ? 1 : 0);
  if (Condition plain = stripNegation(condition); plain.holds != holds)
    return Ways{{plain}};
  if (isa_and_present<arith::AndIOp, arith::OrIOp>(op)) {
    Condition lhs{op->getOperand(0), holds}, rhs{op->getOperand(1), holds};
    bool needsBoth = isa<arith::AndIOp>(op) == holds;
    return needsBoth ? Ways{{lhs, rhs}} : Ways{{lhs}, {rhs}};
  }
  if (auto select = dyn_cast_if_present<arith::SelectOp>(op))
    return Ways{
        {{select.getCondition(), true}, {select.getTrueValue(), holds}},
        {{select.getCondition(), false}, {select.getFalseValue(), holds}}};
  return std::nullopt;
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

std::optional<Condition> arena::getAssertedCondition(Operation *op) {
  if (auto assertion = dyn_cast<cf::AssertOp>(op))
    return Condition{assertion.getArg(), true};
  return std::nullopt;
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

SmallVector<EntryTest> arena::getEntryTests(Region &region) {
  Operation *op = region.getParentOp();
  SmallVector<EntryTest> tests;
  for (LoopDimension &loop : getLoopDimensions(op))
    if (loop.lower.value && loop.upper.value && !loop.isUnsigned &&
        loop.variable.getParentRegion() == &region)
      tests.push_back({loop.lower.value, loop.upper.value, false, true});
  if (auto choice = dyn_cast<scf::IndexSwitchOp>(op))
    for (auto [number, arm] :
         llvm::zip_equal(choice.getCases(), choice.getCaseRegions()))
      if (&arm == &region || &choice.getDefaultRegion() == &region)
        tests.push_back({choice.getArg(), Builder(op).getIndexAttr(number),
                         true, &arm == &region});
  return tests;
}

std::optional<Condition> arena::getEdgeCondition(OpOperand &edge, Value merge) {
  Operation *op = edge.getOwner();
  unsigned number = edge.getOperandNumber();
  if (isa<arith::SelectOp>(op))
    return Condition{op->getOperand(0), number == 1};
  if (auto branch = dyn_cast<cf::CondBranchOp>(op))
    return Condition{branch.getCondition(),
                     number <= branch.getNumTrueOperands()};
  if (auto test = dyn_cast<scf::ConditionOp>(op); test && merge)
    return Condition{test.getCondition(), isa<BlockArgument>(merge)};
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

std::optional<Comparison> arena::getComparison(Condition condition) {
  auto compare = condition.value.getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return std::nullopt;
  using Predicate = arith::CmpIPredicate;
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  switch (condition.holds ? compare.getPredicate()
                          : arith::invertPredicate(compare.getPredicate())) {
  case Predicate::eq:
    return Comparison{Comparison::Equal, false, lhs, rhs};
  case Predicate::ne:
    return Comparison{Comparison::NotEqual, false, lhs, rhs};
  case Predicate::slt:
    return Comparison{Comparison::Less, false, lhs, rhs};
  case Predicate::sle:
    return Comparison{Comparison::LessOrEqual, false, lhs, rhs};
  case Predicate::sgt:
    return Comparison{Comparison::Less, false, rhs, lhs};
  case Predicate::sge:
    return Comparison{Comparison::LessOrEqual, false, rhs, lhs};
  case Predicate::ult:
    return Comparison{Comparison::Less, true, lhs, rhs};
  case Predicate::ule:
    return Comparison{Comparison::LessOrEqual, true, lhs, rhs};
  case Predicate::ugt:
    return Comparison{Comparison::Less, true, rhs, lhs};
  case Predicate::uge:
    return Comparison{Comparison::LessOrEqual, true, rhs, lhs};
  }
  llvm_unreachable("unknown predicate");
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
    if (std::optional<Comparison> comparison = getComparison({flag, holds}))
      comparisons.push_back(*comparison);
  }
  return comparisons;
}
