//===- Transfers.cpp - Until when work in flight holds a buffer -----------===//
//
// Follows a token together with its buffer along every path from the start of a
// transfer, until the token is awaited. Where control forwards them, both get
// new names:
//
//   scf.for iter_args(%old = %first, %oldToken = %firstToken) {
//     %token = start %new           (%token, %new)
//     wait %oldToken                (%oldToken, %old): a use of %old
//     scf.yield %new, %token        becomes (%oldToken, %old), and the results
//   }
//
// So a buffer in flight is always held by a live value, which is what lets its
// allocation choose another slot in the next iteration.
//
// A tag is a token that is used again and again. A wait on it proves something
// only if no two transfers share it at once, so the walk also checks that each
// other start on the way has another tag.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Lifetimes/Transfers.h"
#include "Analysis/Frames/Concurrency.h"
#include "Analysis/Program/DistinctBuffers.h"
#include "Interfaces/Addresses.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Deallocation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

/// A transfer that takes more to follow counts as an escape.
constexpr size_t kMaxPlacesPerTransfer = 256;
constexpr size_t kMaxUsesPerTag = 4096;

namespace {
/// A token and its buffer, by the names that they have at some op.
struct Names {
  Value token;
  Value buffer;
};

/// All the values that may be one of a few tags.
struct TagGroup {
  /// Whether each wait on them is for exactly one transfer.
  bool isSound = true;
  /// The ops that use them, with the tag of those that start a transfer.
  SmallVector<std::pair<Operation *, Value>> users;
};

/// Follows one operand of one transfer.
class TransferWalk {
public:
  TransferWalk(const TagGroup *tags, DistinctBuffers &distinct,
               DominanceInfo &dominance)
      : tags(tags), distinct(distinct), dominance(dominance) {}

  /// Returns whether the token is awaited on every path.
  bool run(Operation *start, Names names);

  /// The ops up to which the buffer is held, with its name at each.
  SmallVector<std::pair<Operation *, Value>> ends;

private:
  bool goOnAt(Operation *next, Names names);
  Operation *findNextEvent(Operation *from, Value token) const;
  bool restartsTag(Operation *op, Value token);
  bool followEdges(Operation *from, Operation *owner, Names names);
  bool followSuccessors(Operation *branch, Names names);
  bool visit(Operation *op, Names names);

  /// Null if the token is no tag.
  const TagGroup *tags;
  DistinctBuffers &distinct;
  DominanceInfo &dominance;
  /// The next op to run, the token and the buffer.
  SetVector<std::tuple<Operation *, Value, Value>> places;
};
} // namespace

static bool isSameValue(Value lhs, Value rhs) {
  return stripViews(lhs) == stripViews(rhs);
}

bool TransferWalk::goOnAt(Operation *next, Names names) {
  if (!next || !names.token || !names.buffer)
    return false;
  places.insert({next, names.token, names.buffer});
  return places.size() <= kMaxPlacesPerTransfer;
}

static Operation *getFirstOp(Block &block) {
  return block.empty() ? nullptr : &block.front();
}

/// The first op from `from` on that is or contains a user of the token, or of
/// its group. Failing that, the last op of the block.
Operation *TransferWalk::findNextEvent(Operation *from, Value token) const {
  Operation *next = &from->getBlock()->back();
  auto consider = [&](Operation *user) {
    Operation *op = from->getBlock()->findAncestorOpInBlock(*user);
    if (op && !op->isBeforeInBlock(from) && op->isBeforeInBlock(next))
      next = op;
  };
  if (tags)
    llvm::for_each(llvm::make_first_range(tags->users), consider);
  else
    llvm::for_each(token.getUsers(), consider);
  return next;
}

/// Whether `op`, or one in it, may start another transfer on the tag `token`.
bool TransferWalk::restartsTag(Operation *op, Value token) {
  return tags && llvm::any_of(tags->users, [&](auto user) {
           return user.second && op->isAncestor(user.first) &&
                  !distinct.areDistinct(user.second, token);
         });
}

/// The name of `value` beyond an edge that passes `operands` to `arguments`.
/// Null if it is not passed, and not `isVisible` there either.
static Value rename(Value value, ValueRange operands, ValueRange arguments,
                    bool isVisible) {
  for (auto [operand, argument] : llvm::zip_equal(operands, arguments))
    if (isSameValue(operand, value))
      return argument;
  return isVisible ? value : Value();
}

/// Goes into or out of the regions of `owner`, from itself or a terminator.
bool TransferWalk::followEdges(Operation *from, Operation *owner, Names names) {
  bool hasEdge = false;
  for (ControlEdge edge : getControlEdges(owner)) {
    if (edge.from != from)
      continue;
    auto follow = [&](Value value) {
      return rename(value, from->getOperands().take_back(edge.numForwarded),
                    getForwardedValues(owner, edge),
                    !owner->isAncestor(value.getParentRegion()->getParentOp()));
    };
    if (!goOnAt(edge.to ? getFirstOp(edge.to->front()) : owner->getNextNode(),
                {follow(names.token), follow(names.buffer)}))
      return false;
    hasEdge = true;
  }
  return hasEdge;
}

bool TransferWalk::followSuccessors(Operation *branch, Names names) {
  auto forwarder = dyn_cast<BranchOpInterface>(branch);
  if (!forwarder)
    return false;
  // A loop of blocks may never end, and never wait.
  ends.emplace_back(branch, names.buffer);
  for (unsigned index : llvm::seq(branch->getNumSuccessors())) {
    Block *successor = branch->getSuccessor(index);
    OperandRange operands =
        forwarder.getSuccessorOperands(index).getForwardedOperands();
    auto follow = [&](Value value) {
      return rename(
          value, operands, successor->getArguments().take_back(operands.size()),
          dominance.properlyDominates(value.getParentBlock(), successor));
    };
    if (!goOnAt(getFirstOp(*successor),
                {follow(names.token), follow(names.buffer)}))
      return false;
  }
  return true;
}

bool TransferWalk::visit(Operation *op, Names names) {
  if (llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
        return isSameValue(operand.get(), names.token) && awaitsToken(operand);
      })) {
    ends.emplace_back(op, names.buffer);
    return true;
  }
  if (!getControlEdges(op).empty())
    return followEdges(op, op, names);
  if (restartsTag(op, names.token))
    return false;
  if (op->getNumSuccessors() != 0)
    return followSuccessors(op, names);
  if (op->hasTrait<OpTrait::IsTerminator>())
    return followEdges(op, op->getParentOp(), names);
  return goOnAt(op->getNextNode(), names);
}

bool TransferWalk::run(Operation *start, Names names) {
  if (Operation *await = tags ? nullptr : findAwait(start, names.token);
      await && await->getBlock() == start->getBlock()) {
    ends.emplace_back(await, names.buffer);
    return true;
  }
  if (!goOnAt(start->getNextNode(), names))
    return false;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < places.size(); ++next) {
    auto [from, token, buffer] = places[next];
    if (!visit(findNextEvent(from, token), {token, buffer}))
      return false;
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Tags
//===----------------------------------------------------------------------===//

/// Whether `value` is a new buffer of one element.
static bool isNewTag(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  Operation *op = value.getDefiningOp();
  return type && type.hasStaticShape() && type.getNumElements() == 1 && op &&
         (isAllocation(op) || hasEffect<MemoryEffects::Allocate>(op, value));
}

/// Lists in `values` all that `tag` is connected with by views and merges.
static TagGroup findTagGroup(Value tag, const Program &program,
                             SetVector<Value> &values) {
  TagGroup group;
  values.insert(tag);
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    if (Value source = getViewSource(value))
      values.insert(source);
    else if (auto sources = getMergeSources(value))
      for (OpOperand *source : *sources)
        values.insert(source->get());
    else
      group.isSound &= isNewTag(value);

    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      SmallVector<Value, 2> targets = getMergeTargets(use);
      for (Value result : user->getResults())
        if (getViewSource(result) == value)
          targets.push_back(result);
      values.insert(targets.begin(), targets.end());
      BufferUse said = program.getUse(use);
      bool starts = said.kind == BufferUse::Kind::Held;
      group.users.emplace_back(user, starts ? value : Value());
      if (starts)
        group.isSound &= said.token == value;
      else if (said.kind == BufferUse::Kind::Kept)
        group.isSound &= !targets.empty() || takesAddress(user) ||
                         isConditionalDealloc(user);
    }
  }
  group.isSound &= group.users.size() <= kMaxUsesPerTag;
  return group;
}

Transfers Transfers::find(const Program &program) {
  Transfers transfers;
  DistinctBuffers distinct(program);
  DominanceInfo dominance;
  DenseMap<Value, std::shared_ptr<TagGroup>> groups;
  auto getGroup = [&](Value tag) {
    if (!groups.contains(tag)) {
      SetVector<Value> values;
      auto group =
          std::make_shared<TagGroup>(findTagGroup(tag, program, values));
      for (Value value : values)
        groups[value] = group;
      for (auto [start, own] : group->users)
        if (own && group->isSound)
          group->isSound = TransferWalk(group.get(), distinct, dominance)
                               .run(start, {own, own});
    }
    return groups[tag].get();
  };

  for (OpOperand *operand : program.heldOperands) {
    Value token = program.getUse(*operand).token;
    const TagGroup *tags =
        isBuffer(token) && token.getDefiningOp() != operand->getOwner()
            ? getGroup(token)
            : nullptr;
    TransferWalk walk(tags, distinct, dominance);
    if ((tags && !tags->isSound) ||
        !walk.run(operand->getOwner(), {token, operand->get()}))
      continue;
    transfers.awaited.insert(operand);
    for (auto [op, buffer] : walk.ends)
      transfers.heldUntil[op].push_back(buffer);
  }
  return transfers;
}
