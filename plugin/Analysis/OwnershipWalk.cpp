//===- OwnershipWalk.cpp - Whether a borrowed buffer is freed -------------===//
//
// Forgetting a condition is always safe: it only lets the walk reach more.
//
//===----------------------------------------------------------------------===//

#include "Analysis/OwnershipWalk.h"
#include "Analysis/Aliasing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxConditions = 6;
/// After this many steps for one dealloc, it is assumed to free anything.
constexpr unsigned kMaxStepsPerFree = 1 << 20;

bool arena::getOrigins(Value buffer, const Program &program,
                       SmallVectorImpl<Value> &origins) {
  if (Value source = getViewSource(buffer)) {
    origins.push_back(source);
    return true;
  }
  if (auto merged = getMergeSources(buffer)) {
    for (OpOperand *source : *merged)
      origins.push_back(source->get());
    return true;
  }
  // No valid program frees a global or the stack.
  return isa_and_present<memref::GetGlobalOp, memref::AllocaOp>(
             buffer.getDefiningOp()) ||
         program.getSourcesAcrossCalls(buffer, origins);
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// Whether the claim's conditions rule out that `edge` is taken.
bool OwnershipWalk::isExcluded(const Claim &claim, OpOperand &edge) {
  auto isImpossible = [&](Condition known) {
    return llvm::any_of(claim.conditions, [&](Condition condition) {
      return contradict(condition, known);
    });
  };
  if (claim.conditions.empty())
    return false;
  if (std::optional<Condition> known = getEdgeCondition(edge))
    if (isImpossible(*known))
      return true;
  return llvm::any_of(
      getDominatingConditions(edge.getOwner()->getBlock(), dominance),
      isImpossible);
}

void OwnershipWalk::push(Claim claim) {
  claim.buffer = stripViews(claim.buffer);
  auto identify = [](Value value) {
    return reinterpret_cast<uintptr_t>(value.getAsOpaquePointer());
  };
  SmallVector<uintptr_t, 4> key = {identify(claim.buffer) + followsAddresses};
  for (Condition condition : std::exchange(claim.conditions, {})) {
    uintptr_t id = identify(condition.value) + condition.holds;
    if (claim.conditions.size() == kMaxConditions ||
        llvm::is_contained(key, id))
      continue;
    key.push_back(id);
    claim.conditions.push_back(condition);
  }
  if (seen.insert(std::move(key)).second)
    stack.push_back(std::move(claim));
}

/// Replaces one of the claim's conditions by what it implies, if anything.
bool OwnershipWalk::simplify(const Claim &claim, unsigned index) {
  Condition condition = claim.conditions[index];
  auto replaceBy = [&](ArrayRef<Condition> implied, Value buffer = {}) {
    Claim next{buffer ? buffer : claim.buffer, claim.conditions};
    next.conditions.erase(next.conditions.begin() + index);
    llvm::append_range(next.conditions, implied);
    push(std::move(next));
    return true;
  };
  Operation *op = condition.value.getDefiningOp();
  bool holds = condition.holds;
  if (APInt constant; matchPattern(condition.value, m_ConstantInt(&constant)))
    return constant.getBoolValue() != holds || replaceBy({});
  if (Condition plain = stripNegation(condition); plain.holds != holds)
    return replaceBy(plain);
  if (isa_and_present<arith::AndIOp, arith::OrIOp>(op)) {
    Condition lhs{op->getOperand(0), holds}, rhs{op->getOperand(1), holds};
    if (isa<arith::AndIOp>(op) == holds)
      return replaceBy({lhs, rhs});
    return replaceBy(lhs) && replaceBy(rhs);
  }
  if (auto select = dyn_cast_if_present<arith::SelectOp>(op)) {
    Value choice = select.getCondition();
    return replaceBy({{choice, true}, {select.getTrueValue(), holds}}) &&
           replaceBy({{choice, false}, {select.getFalseValue(), holds}});
  }

  // Ownership passes to a buffer from another at the same address.
  if (auto compare = dyn_cast_if_present<arith::CmpIOp>(op)) {
    Value lhs = getAddressedBuffer(compare.getLhs());
    Value rhs = getAddressedBuffer(compare.getRhs());
    if (!lhs || !rhs)
      return false;
    if (!holds || !followsAddresses ||
        compare.getPredicate() != arith::CmpIPredicate::eq)
      return replaceBy({});
    if (stripViews(lhs) == claim.buffer)
      return replaceBy({}, rhs);
    return stripViews(rhs) == claim.buffer && replaceBy({}, lhs);
  }
  std::optional<OwnershipQueries::Answer> answer =
      queries.findAnswer(condition.value);
  if (!answer || !holds)
    return false;
  if (!answer->isOwnership())
    return replaceBy({{answer->condition, true}});
  const OwnershipQuery &query = *answer->query;
  if (!query.buffers.empty() &&
      (!followsAddresses || stripViews(answer->buffer) != claim.buffer))
    return false;
  for (auto [owner, flag] : llvm::zip_equal(query.buffers, query.conditions))
    replaceBy({{flag, true}}, owner);
  return true;
}

//===----------------------------------------------------------------------===//
// Merges and calls
//===----------------------------------------------------------------------===//

/// Moves the claim back to each edge into `merge`. Fails if its buffer is
/// defined later than that.
bool OwnershipWalk::followMerge(const Claim &claim, Value merge) {
  auto edges = getMergeSources(merge);
  if (!edges)
    return false;
  auto isOlder = [&](Value value) {
    return llvm::all_of(*edges, [&](OpOperand *edge) {
      return dominance.properlyDominates(value, edge->getOwner());
    });
  };
  auto isUnchanged = [&](Value value) {
    auto compare = value.getDefiningOp<arith::CmpIOp>();
    return isOlder(value) ||
           (compare && llvm::all_of(compare->getOperands(), isOlder));
  };
  auto translate = [&](Value value, size_t edge) -> Value {
    if (!areDefinedTogether(value, merge))
      return isUnchanged(value) ? value : Value();
    auto sources = getMergeSources(value);
    return sources ? (*sources)[edge]->get() : Value();
  };

  SmallVector<Claim, 2> claims;
  for (auto [index, edge] : llvm::enumerate(*edges)) {
    Claim next{translate(claim.buffer, index), {}};
    if (!next.buffer)
      return false;
    for (Condition condition : claim.conditions)
      if (Value value = translate(condition.value, index))
        next.conditions.push_back({value, condition.holds});
    if (isExcluded(next, *edge))
      continue;
    // "Return it if it is owned, else a clone" branches on the buffer's flag.
    if (std::optional<Condition> guard = getEdgeCondition(*edge))
      next.conditions.push_back(*guard);
    claims.push_back(std::move(next));
  }
  for (Claim &next : claims)
    push(std::move(next));
  return true;
}

/// Moves the claim from a parameter to each call, or from a call's result to
/// each return, with the flags that are passed beside it.
bool OwnershipWalk::followCall(const Claim &claim) {
  SmallVector<Value> buffers;
  if (!getOrigins(claim.buffer, program, buffers))
    return false;
  SmallVector<Claim> claims;
  for (Value buffer : buffers)
    claims.push_back({buffer, {}});
  for (Condition condition : claim.conditions) {
    SmallVector<Value> flags;
    if (areDefinedTogether(condition.value, claim.buffer) &&
        program.getSourcesAcrossCalls(condition.value, flags))
      for (auto [next, flag] : llvm::zip_equal(claims, flags))
        next.conditions.push_back({flag, condition.holds});
  }
  for (Claim &next : claims)
    push(std::move(next));
  return true;
}

/// Takes one step. Returns false at a foreign buffer.
bool OwnershipWalk::advance(const Claim &claim) {
  if (claim.buffer.getDefiningOp() && program.findSite(claim.buffer))
    return true;
  for (auto [index, condition] : llvm::enumerate(claim.conditions)) {
    for (Condition other : ArrayRef(claim.conditions).take_front(index))
      if (contradict(condition, other))
        return true;
    if (simplify(claim, index))
      return true;
  }
  for (Condition condition : claim.conditions)
    if (followMerge(claim, condition.value))
      return true;
  return followMerge(claim, claim.buffer) || followCall(claim);
}

bool OwnershipWalk::mayFreeForeign(Free free, bool mayBeEscaped) {
  followsAddresses = !mayBeEscaped;
  Claim start{free.op->getOperand(free.operand), {}};
  if (auto dealloc = dyn_cast<bufferization::DeallocOp>(free.op))
    start.conditions.push_back({dealloc.getConditions()[free.operand], true});
  if (std::optional<Condition> guard = getEntryCondition(free.op->getBlock()))
    start.conditions.push_back(*guard);
  push(std::move(start));
  for (unsigned step = 0; !stack.empty(); ++step) {
    if (step == kMaxStepsPerFree || !advance(stack.pop_back_val())) {
      // What was still waiting is not known to be harmless.
      seen.clear();
      stack.clear();
      return true;
    }
  }
  return false;
}
