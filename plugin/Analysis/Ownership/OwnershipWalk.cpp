//===- OwnershipWalk.cpp - Whether a borrowed buffer is freed -------------===//
//
// A path is a buffer with the conditions under which it is freed. The walk
// starts at a dealloc, and moves each path one step back at a time:
//
//   %b, %owned = scf.if %c {            free %b if %owned
//     scf.yield %alloc, %true           free %alloc if true: a site, harmless
//   } else {
//     scf.yield %argument, %false       free %argument if false: dropped
//   }
//
// It fails if a path that is still possible reaches a foreign buffer.
// Forgetting a condition is always safe: it only lets the walk reach more.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Ownership/OwnershipWalk.h"
#include "Interfaces/Addresses.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Shapes.h"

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
  // No valid program frees a global or the stack.
  bool isKnown = getGlobalName(buffer) || isOnStack(buffer) ||
                 program.getSources(buffer, origins);
  if (Operation *op = buffer.getDefiningOp();
      op && program.isMarkedAsBorrowing(op))
    llvm::copy_if(op->getOperands(), std::back_inserter(origins), isBuffer);
  return isKnown;
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// Whether the path's conditions rule out that `edge` is taken.
bool OwnershipWalk::isExcluded(const Path &path, OpOperand &edge) {
  auto isImpossible = [&](Condition known) {
    return llvm::any_of(path.conditions, [&](Condition condition) {
      return contradict(condition, known);
    });
  };
  if (path.conditions.empty())
    return false;
  if (std::optional<Condition> known = getEdgeCondition(edge))
    if (isImpossible(*known))
      return true;
  return llvm::any_of(
      getDominatingConditions(edge.getOwner()->getBlock(), dominance),
      isImpossible);
}

/// Queues `path`, unless one like it has been seen.
void OwnershipWalk::push(const Path &path) {
  Path kept{stripViews(path.buffer), {}};
  PathKey key = {{kept.buffer.getAsOpaquePointer(), followsAddresses}};
  for (Condition condition : path.conditions) {
    PathKey::value_type id(condition.value.getAsOpaquePointer(),
                           condition.holds);
    if (kept.conditions.size() < kMaxConditions &&
        !llvm::is_contained(key, id)) {
      key.push_back(id);
      kept.conditions.push_back(condition);
    }
  }
  if (seen.insert(std::move(key)).second)
    stack.push_back(std::move(kept));
}

/// Queues a path that has the conditions of `rest`, and those `implied`.
void OwnershipWalk::pushWith(Path rest, ArrayRef<Condition> implied) {
  llvm::append_range(rest.conditions, implied);
  push(rest);
}

// Each of the next three queues the paths that together cover `rest` under
// `condition`: none, if it cannot hold. It returns false if it does not apply.

bool OwnershipWalk::expandLogic(const Path &rest, Condition condition) {
  auto ways = splitCondition(condition);
  if (!ways)
    return false;
  for (const Conjunction &way : *ways)
    pushWith(rest, way);
  return true;
}

/// Where two addresses are equal, freeing one buffer frees the other.
bool OwnershipWalk::expandAddressTest(const Path &rest, Condition condition) {
  std::optional<Comparison> test = getComparison({condition.value, true});
  Value lhs = test ? getAddressedBuffer(test->left) : Value();
  Value rhs = test ? getAddressedBuffer(test->right) : Value();
  if (!lhs || !rhs)
    return false;
  bool areEqual = condition.holds && test->kind == Comparison::Equal;
  if (!areEqual || !followsAddresses)
    push(rest);
  else if (stripViews(lhs) == rest.buffer)
    push({rhs, rest.conditions});
  else if (stripViews(rhs) == rest.buffer)
    push({lhs, rest.conditions});
  else
    return false;
  return true;
}

/// A buffer is owned after a query only if one at its address was before.
bool OwnershipWalk::expandAnswer(const Path &rest, Condition condition) {
  std::optional<OwnershipQueries::Answer> answer =
      queries.findAnswer(condition.value);
  if (!answer || !condition.holds)
    return false;
  if (!answer->isOwnership()) {
    pushWith(rest, {{answer->condition, true}});
    return true;
  }
  const OwnershipQuery &query = *answer->query;
  if (!query.buffers.empty() &&
      (!followsAddresses || stripViews(answer->buffer) != rest.buffer))
    return false;
  for (auto [owner, flag] : llvm::zip_equal(query.buffers, query.conditions))
    pushWith({owner, rest.conditions}, {{flag, true}});
  return true;
}

/// Replaces one of the path's conditions by what it implies, if anything.
bool OwnershipWalk::simplify(const Path &path, unsigned index) {
  Condition condition = path.conditions[index];
  Path rest = path;
  rest.conditions.erase(rest.conditions.begin() + index);
  return expandLogic(rest, condition) || expandAddressTest(rest, condition) ||
         expandAnswer(rest, condition);
}

//===----------------------------------------------------------------------===//
// Merges and calls
//===----------------------------------------------------------------------===//

/// Moves the path back to each edge into `merge`. Fails if its buffer is
/// defined later than that.
bool OwnershipWalk::followMerge(const Path &path, Value merge) {
  auto edges = getMergeSources(merge);
  if (!edges)
    return false;
  auto isOlder = [&](Value value) {
    return llvm::all_of(*edges, [&](OpOperand *edge) {
      return dominance.properlyDominates(value, edge->getOwner());
    });
  };
  auto isUnchanged = [&](Value value) {
    std::optional<Comparison> test = getComparison({value, true});
    return isOlder(value) ||
           (test && isOlder(test->left) && isOlder(test->right));
  };
  auto translate = [&](Value value, size_t edge) -> Value {
    if (!areDefinedTogether(value, merge))
      return isUnchanged(value) ? value : Value();
    auto sources = getMergeSources(value);
    return sources ? (*sources)[edge]->get() : Value();
  };

  SmallVector<Path, 2> paths;
  for (auto [index, edge] : llvm::enumerate(*edges)) {
    Path next{translate(path.buffer, index), {}};
    if (!next.buffer)
      return false;
    for (Condition condition : path.conditions)
      if (Value value = translate(condition.value, index))
        next.conditions.push_back({value, condition.holds});
    if (isExcluded(next, *edge))
      continue;
    // "Return it if it is owned, else a clone" branches on the buffer's flag.
    if (std::optional<Condition> guard = getEdgeCondition(*edge))
      next.conditions.push_back(*guard);
    paths.push_back(std::move(next));
  }
  for (const Path &next : paths)
    push(next);
  return true;
}

/// Moves the path from a parameter to each call, or from a call's result to
/// each return, with the flags that are passed beside it.
bool OwnershipWalk::followCall(const Path &path) {
  SmallVector<Value> buffers;
  if (!getOrigins(path.buffer, program, buffers))
    return false;
  SmallVector<Path> paths;
  for (Value buffer : buffers)
    paths.push_back({buffer, {}});
  for (Condition condition : path.conditions) {
    SmallVector<Value> flags;
    if (areDefinedTogether(condition.value, path.buffer) &&
        program.getSourcesAcrossCalls(condition.value, flags))
      for (auto [next, flag] : llvm::zip(paths, flags))
        next.conditions.push_back({flag, condition.holds});
  }
  for (const Path &next : paths)
    push(next);
  return true;
}

/// Takes one step. Returns false at a foreign buffer.
bool OwnershipWalk::advance(const Path &path) {
  if (path.buffer.getDefiningOp() && program.findSite(path.buffer))
    return true;
  for (auto [index, condition] : llvm::enumerate(path.conditions)) {
    for (Condition other : ArrayRef(path.conditions).take_front(index))
      if (contradict(condition, other))
        return true;
    if (simplify(path, index))
      return true;
  }
  for (Condition condition : path.conditions)
    if (followMerge(path, condition.value))
      return true;
  return followMerge(path, path.buffer) || followCall(path);
}

bool OwnershipWalk::mayFreeForeign(Free free, bool mayBeEscaped) {
  followsAddresses = !mayBeEscaped;
  Path start{free.op->getOperand(free.operand), {}};
  if (isConditionalDealloc(free.op))
    start.conditions.push_back(
        {queries.find(free.op)->conditions[free.operand], true});
  if (std::optional<Condition> guard = getEntryCondition(free.op->getBlock()))
    start.conditions.push_back(*guard);
  push(start);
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
