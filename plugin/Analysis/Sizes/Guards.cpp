//===- Guards.cpp - The comparisons that hold at an op --------------------===//
//
// Branches are found by walking up from the op. Assertions are too many for
// that in an exported model, so they are listed once, by what they compare.
// An assertion says nothing of the ops before it, which have run by then.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Guards.h"
#include "Interfaces/Integers.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

/// Of the assertions that compare two unknown values, only the nearest count.
constexpr unsigned kMaxRelationsAsserted = 16;
/// In code that cannot be reached, casts may form a cycle.
constexpr unsigned kMaxCopiesFollowed = 16;

bool Guards::isIndexWide(Value value) const {
  return value.getType().isIndex() ||
         (value.getType().isSignlessInteger(64) &&
          program.getSizes(value.getParentRegion()).getIndexWidth() == 64);
}

Value Guards::getOriginal(Value value) const {
  for (unsigned step = 0; step != kMaxCopiesFollowed; ++step) {
    Value source = getIndexCastSource(value);
    if (!source)
      source = getLoadedValue(value);
    else if (value.getType().isIndex() ? !isIndexWide(source)
                                       : !value.getType().isSignlessInteger(64))
      break;
    if (!source)
      break;
    value = source;
  }
  return value;
}

Subject Guards::getSubject(Value value) const {
  value = getOriginal(value);
  return getMeasuredDimension(value).value_or(Subject(value, 0));
}

void Guards::collectAssertions() {
  if (std::exchange(isCollected, true))
    return;
  for (const Procedure &procedure : program.procedures) {
    procedure.body->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (program.holdsProcedures(op))
        return WalkResult::skip();
      std::optional<Condition> asserted = getAssertedCondition(op);
      if (!asserted || !dominance.hasSSADominance(op->getBlock()))
        return WalkResult::advance();
      byBlock[op->getBlock()].push_back(op);
      for (Comparison test : getComparisons({*asserted})) {
        bool hasConstant = matchPattern(test.left, m_Constant()) ||
                           matchPattern(test.right, m_Constant());
        for (Value side : {test.left, test.right})
          bySubject[getSubject(side)].push_back({op, test, hasConstant});
      }
      return WalkResult::advance();
    });
  }
}

SmallVector<Comparison> Guards::find(Subject subject, Operation *user,
                                     std::optional<Condition> given) {
  SmallVector<Condition> conditions =
      getDominatingConditions(user->getBlock(), dominance);
  if (given)
    conditions.push_back(*given);
  SmallVector<Comparison> tests = getComparisons(std::move(conditions));
  llvm::erase_if(tests, [&](Comparison test) {
    return getSubject(test.left) != subject &&
           getSubject(test.right) != subject;
  });

  collectAssertions();
  auto listed = bySubject.find(subject);
  if (listed == bySubject.end())
    return tests;
  unsigned numRelations = 0;
  for (auto [op, test, hasConstant] : llvm::reverse(listed->second)) {
    if ((!hasConstant && numRelations == kMaxRelationsAsserted) ||
        !dominance.properlyDominates(op, user))
      continue;
    numRelations += !hasConstant;
    tests.push_back(test);
  }
  return tests;
}

bool Guards::isStated(Value size, Operation *user) {
  collectAssertions();
  auto listed = bySubject.find(getSubject(size));
  return listed != bySubject.end() &&
         llvm::any_of(listed->second, [&](const Assertion &assertion) {
           return assertion.op->hasAttr(kMaxShapeAttrName) &&
                  dominance.properlyDominates(assertion.op, user);
         });
}

const void *Guards::getStretch(Operation *user) {
  collectAssertions();
  auto listed = byBlock.find(user->getBlock());
  if (listed == byBlock.end())
    return user->getBlock();
  auto *next = llvm::partition_point(
      listed->second, [&](Operation *op) { return op->isBeforeInBlock(user); });
  if (next == listed->second.end())
    return user->getBlock();
  return *next;
}
