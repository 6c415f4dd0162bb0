//===- AliasSets.cpp - Keeps one-shot analysis fast -----------------------===//
//
// The analysis takes time cubic or worse in the number of tensors that may
// share one buffer, an *alias set*. An unrolled loop makes a set as large as it
// has steps. A pair of ops that folds away afterwards starts a new one:
//
//   %buffer = bufferization.to_buffer %tensor
//   %same = bufferization.to_tensor %buffer restrict writable
//
// A chain of updates is cut like this where only one tensor is still needed. To
// the analysis the first op overwrites `%tensor`, so it makes sure that nothing
// else needs those bytes. A tensor with many readers gets a read-only pair for
// each, and one more read after the last, so that it stays intact.
//
//===----------------------------------------------------------------------===//

#include "Bufferize/Preparations.h"
#include "Bufferize/TensorAliases.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"
#include "llvm/ADT/MapVector.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/IntEqClasses.h"

#include <map>

using namespace mlir;
using namespace mlir::arena;

/// An alias set is cut once this many of its tensors have been overwritten.
constexpr unsigned kMaxWritesPerAliasSet = 12;

/// A tensor with more uses than this is split among its readers.
constexpr unsigned kMaxUsesPerTensor = 32;

static ToBufferOp createBuffer(OpBuilder &builder, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return create<ToBufferOp>(
      builder, tensor.getLoc(),
      MemRefType::get(type.getShape(), type.getElementType()), tensor);
}

static Value createSameTensor(OpBuilder &builder, ToBufferOp buffer) {
  return create<bufferization::ToTensorOp>(
      builder, buffer.getLoc(), buffer.getTensor().getType(), buffer,
      /*restrict=*/true, /*writable=*/!buffer.getReadOnly());
}

namespace {
/// Splits the alias sets of one block.
class AliasSetSplitter {
public:
  AliasSetSplitter(Block &block, const TensorAliases &aliases)
      : block(block), aliases(aliases) {}

  void run();

private:
  std::vector<SmallVector<Value>> findAliasSets() const;
  /// Counts from 1 for ops, and is 0 for anything before or outside them.
  unsigned getPosition(Operation *op) const {
    return op ? positions.lookup(block.findAncestorOpInBlock(*op)) : 0;
  }
  unsigned getPosition(Value tensor) const {
    Operation *op = tensor.getDefiningOp();
    return getPosition(op ? op : tensor.getParentBlock()->getParentOp());
  }
  SmallVector<Value> chooseCuts(ArrayRef<Value> set) const;
  void cutAliasSet(ArrayRef<Value> set);
  std::optional<unsigned> findLastRead(OpOperand &use) const;
  void splitAmongReaders(Value tensor);

  Block &block;
  const TensorAliases &aliases;
  /// The ops that the block had at first, and their positions.
  SmallVector<Operation *> ops;
  DenseMap<Operation *, unsigned> positions;
};
} // namespace

/// Each set lists its tensors by position.
std::vector<SmallVector<Value>> AliasSetSplitter::findAliasSets() const {
  llvm::MapVector<Value, unsigned> numbers;
  llvm::IntEqClasses classes;
  auto getNumber = [&](Value tensor) {
    unsigned number = numbers.insert({tensor, numbers.size()}).first->second;
    classes.grow(numbers.size());
    return number;
  };
  for (Operation &op : block.without_terminator()) {
    op.walk([&](Operation *nested) {
      for (OpOperand &use : nested->getOpOperands()) {
        if (!isTensor(use.get()))
          continue;
        for (Value alias : aliases.getAliases(use)) {
          unsigned source = getNumber(use.get());
          classes.join(source, getNumber(alias));
        }
      }
    });
  }
  classes.compress();
  std::vector<SmallVector<Value>> sets(classes.getNumClasses());
  for (auto [tensor, number] : numbers)
    sets[classes[number]].push_back(tensor);
  for (SmallVector<Value> &set : sets)
    llvm::stable_sort(set, [&](Value lhs, Value rhs) {
      return getPosition(lhs) < getPosition(rhs);
    });
  return sets;
}

SmallVector<Value> AliasSetSplitter::chooseCuts(ArrayRef<Value> set) const {
  // By position: how many tensors are needed after it.
  std::map<unsigned, int> changes;
  for (Value tensor : set) {
    unsigned last = getPosition(tensor);
    for (Operation *user : tensor.getUsers()) {
      if (getPosition(user) == 0)
        return {};
      last = std::max(last, getPosition(user));
    }
    ++changes[getPosition(tensor)];
    --changes[last];
  }
  int numNeeded = 0;
  for (auto &[position, change] : changes)
    change = numNeeded += change;

  SmallVector<Value> cuts;
  unsigned numWrites = 0;
  for (Value tensor : set) {
    // Another type may be a slice, which has another layout.
    if (numWrites >= kMaxWritesPerAliasSet && isa<OpResult>(tensor) &&
        tensor.getParentBlock() == &block && !tensor.use_empty() &&
        tensor.getType() == set.front().getType() &&
        changes[getPosition(tensor)] == 1) {
      cuts.push_back(tensor);
      numWrites = 0;
    }
    numWrites += llvm::count_if(
        tensor.getUses(), [&](OpOperand &use) { return aliases.isWrite(use); });
  }
  return cuts;
}

void AliasSetSplitter::cutAliasSet(ArrayRef<Value> set) {
  auto type = dyn_cast<RankedTensorType>(set.front().getType());
  auto isForeign = [&](Value tensor) {
    return (getPosition(tensor) == 0 && tensor.getParentBlock() != &block) ||
           findHome(tensor) == Home::Placed;
  };
  if (!type || set.size() <= kMaxWritesPerAliasSet ||
      llvm::any_of(set, isForeign))
    return;

  // A caller or a loop has to know that it gets back the buffer that it gave.
  SmallVector<OpOperand *> exits;
  if (isa<BlockArgument>(set.front()))
    for (Value tensor : set)
      for (OpOperand &use : tensor.getUses())
        if (getPosition(use.getOwner()) == ops.size())
          exits.push_back(&use);
  SmallVector<Value> cuts = chooseCuts(set);
  if (cuts.empty() || exits.size() > 1 ||
      (!exits.empty() &&
       (exits.front()->getOwner() != &block.back() ||
        exits.front()->get().getType() != type || !type.hasStaticShape())))
    return;

  OpBuilder builder(type.getContext());
  for (Value tensor : cuts) {
    builder.setInsertionPointAfterValue(tensor);
    ToBufferOp buffer = createBuffer(builder, tensor);
    tensor.replaceAllUsesExcept(createSameTensor(builder, buffer), buffer);
  }
  // If all stays in place, this copies a buffer to itself and folds away too.
  for (OpOperand *exit : exits) {
    builder.setInsertionPoint(exit->getOwner());
    exit->set(create<linalg::CopyOp>(builder, exit->getOwner()->getLoc(),
                                     ValueRange(exit->get()),
                                     ValueRange(cuts.front()))
                  .getResult(0));
  }
}

/// The last position at which the buffer of `use` is read on its account.
/// Nothing if it is written, or leaves the block.
std::optional<unsigned> AliasSetSplitter::findLastRead(OpOperand &use) const {
  unsigned last = 0;
  SetVector<OpOperand *> uses;
  uses.insert(&use);
  for (unsigned next = 0; next != uses.size(); ++next) {
    Operation *user = uses[next]->getOwner();
    unsigned position = getPosition(user);
    if (position == 0 || position == ops.size() || isa<ToBufferOp>(user) ||
        aliases.isWrite(*uses[next]) || uses.size() > kMaxUsesPerTensor)
      return std::nullopt;
    last = std::max(last, position);
    for (Value alias : aliases.getAliases(*uses[next]))
      for (OpOperand &further : alias.getUses())
        uses.insert(&further);
  }
  return last;
}

void AliasSetSplitter::splitAmongReaders(Value tensor) {
  // Any other tensor may have strides or a memory space.
  bool isDense =
      isa<FunctionOpInterface>(block.getParentOp()) &&
              isa<BlockArgument>(tensor)
          ? block.isEntryBlock()
          : isa_and_present<CallOpInterface>(tensor.getDefiningOp()) ||
                findHome(tensor) == Home::Temporary;
  if (!isDense || !isa<RankedTensorType>(tensor.getType()))
    return;
  SmallVector<std::pair<OpOperand *, unsigned>> readers;
  DenseSet<unsigned> otherPositions;
  for (OpOperand &use : tensor.getUses()) {
    if (std::optional<unsigned> last = findLastRead(use))
      readers.emplace_back(&use, *last);
    else
      otherPositions.insert(getPosition(use.getOwner()));
  }
  // An op that reads the tensor may still overwrite it in place.
  llvm::erase_if(readers, [&](const auto &reader) {
    return otherPositions.contains(reader.second);
  });
  if (readers.size() <= kMaxUsesPerTensor)
    return;

  unsigned end = *llvm::max_element(llvm::make_second_range(readers));
  OpBuilder builder(ops[end]);
  createBuffer(builder, tensor).setReadOnly(true);
  builder.setInsertionPointAfterValue(tensor);
  ToBufferOp buffer = createBuffer(builder, tensor);
  buffer.setReadOnly(true);
  for (OpOperand *reader : llvm::make_first_range(readers))
    reader->set(createSameTensor(builder, buffer));
}

void AliasSetSplitter::run() {
  SmallVector<Value> values(block.getArguments());
  for (Operation &op : block) {
    ops.push_back(&op);
    positions[&op] = ops.size();
    llvm::append_range(values, op.getResults());
  }
  for (ArrayRef<Value> set : findAliasSets())
    cutAliasSet(set);
  for (Value value : values)
    if (isTensor(value) &&
        !llvm::hasNItemsOrLess(value.getUses(), kMaxUsesPerTensor))
      splitAmongReaders(value);
}

void arena::splitAliasSets(ModuleOp module, const TensorAliases &aliases) {
  module.walk([&](Block *block) {
    if (!block->empty() && mayHaveSSADominance(*block->getParent()))
      AliasSetSplitter(*block, aliases).run();
  });
}
