//===- Profile.cpp - The bytes that a block's tensors will need -----------===//
//
// One sweep finds the last use of each tensor, views included, and a second
// adds up the bytes live at each op. A result takes no new bytes if its
// destination dies there, or if the caller owns it.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Profile.h"
#include "Support/Attributes.h"
#include "Support/Linkage.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

Profile::Profile(Block &block, const DenseMap<Operation *, int64_t> &innerPeaks,
                 Prospects prospects)
    : block(block), prospects(prospects) {
  for (Operation &op : block) {
    positions[&op] = steps.size();
    Step &step = steps.emplace_back(&op);
    step.hasSideEffects = !isMemoryEffectFree(&op) || !hasPureBody(&op);
    step.innerBytes = innerPeaks.lookup(&op);
    if (prospects.nestsReductions)
      step.layer = findLayer(&op);
  }
  findLastUses();
  findNextUpdates();
  countBytes();
  for (auto [position, step] : llvm::enumerate(steps))
    step.overwritable = findOverwritable(position);
}

unsigned Profile::getPosition(Operation *op) const {
  Operation *ancestor = block.findAncestorOpInBlock(*op);
  return ancestor ? positions.lookup(ancestor) : steps.size();
}

unsigned Profile::getLastUse(Value tensor) const {
  return lastUses.lookup(getViewedTensor(tensor));
}

void Profile::findLastUses() {
  auto visit = [&](Value value, unsigned definition) {
    if (!isa<TensorType>(value.getType()))
      return;
    unsigned &last = lastUses[getViewedTensor(value)];
    last = std::max(last, definition);
    for (Operation *user : value.getUsers()) {
      // A memref that is made of the tensor may be used at any later time.
      bool isExposed =
          llvm::any_of(user->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
      last = std::max<unsigned>(last,
                                isExposed ? steps.size() : getPosition(user));
    }
  };
  for (Value argument : block.getArguments())
    visit(argument, 0);
  for (auto [position, step] : llvm::enumerate(steps))
    for (Value result : step.op->getResults())
      visit(result, position);
}

void Profile::findNextUpdates() {
  DenseMap<Value, unsigned> updates;
  for (unsigned position : llvm::reverse(llvm::seq<unsigned>(steps.size()))) {
    Step &step = steps[position];
    if (!updates.empty())
      step.op->walk([&](Operation *op) {
        for (Value read : llvm::make_filter_range(op->getOperands(), isTensor))
          if (auto next = updates.find(getEarliestVersion(read));
              next != updates.end())
            step.nextUpdate = std::min(step.nextUpdate, next->second);
      });
    step.op->walk([&](Operation *op) {
      for (OpResult result : op->getResults())
        if (Value written = isTensor(result) ? getDestination(result) : Value();
            written && findHome(written) == Home::Placed)
          updates[getEarliestVersion(written)] = position;
    });
  }
}

void Profile::countBytes() {
  auto function = dyn_cast<FunctionOpInterface>(block.getParentOp());
  isEntry = function && hasUnseenCallers(function) && !steps.empty();

  // Out-parameters, and what is updated in place to become one.
  DenseSet<Value> outputs;
  if (isEntry && !prospects.ioInArena &&
      block.back().hasTrait<OpTrait::ReturnLike>()) {
    for (Value value : block.back().getOperands()) {
      while (value && getTensorBytes(value.getType())) {
        auto result = dyn_cast<OpResult>(getViewedTensor(value));
        if (!result ||
            getTensorBytes(result.getType()) != getTensorBytes(value.getType()))
          break;
        outputs.insert(result);
        value = getDestination(result);
        if (value && getLastUse(value) != getPosition(result.getOwner()))
          break;
      }
    }
  }

  int64_t live = 0;
  std::vector<int64_t> dying(steps.size() + 1);
  auto count = [&](Value value) {
    int64_t bytes = getTensorBytes(value.getType());
    counted.insert(value);
    live += bytes;
    dying[getLastUse(value)] += bytes;
    return bytes;
  };
  // The caller's tensors, and their updated versions.
  DenseSet<Value> borrowed;
  for (Value argument : block.getArguments()) {
    if (isEntry && prospects.ioInArena)
      count(argument);
    else
      borrowed.insert(argument);
  }

  for (auto [position, step] : llvm::enumerate(steps)) {
    step.liveIn = live;
    for (OpResult result : step.op->getResults()) {
      if (!getTensorBytes(result.getType()) || needsNoBuffer(step.op) ||
          outputs.contains(result))
        continue;
      Value destination = getDestination(result);
      bool isInPlace = destination && getLastUse(destination) == position;
      if (isInPlace && borrowed.contains(getViewedTensor(destination))) {
        borrowed.insert(result);
        continue;
      }
      int64_t bytes = count(result);
      step.resultBytes += bytes;
      if (!isInPlace || !counted.contains(getViewedTensor(destination)))
        step.newBytes += bytes;
    }
    live -= dying[position];
  }
}

bool Profile::mayReplace(Value result, Value tensor) const {
  Value whole = getViewedTensor(tensor);
  // What leaves the block is stored by a caller, or by the op around it.
  if (!prospects.overlap || !counted.contains(whole) ||
      getLastUse(whole) > getPosition(result.getDefiningOp()) ||
      (!isEntry && getLastUse(result) + 1 >= steps.size()) ||
      getTensorBytes(whole.getType()) != getTensorBytes(tensor.getType()))
    return false;
  auto argument = dyn_cast<BlockArgument>(whole);
  return !argument || !block.isEntryBlock() ||
         !cast<FunctionOpInterface>(block.getParentOp())
              .getArgAttr(argument.getArgNumber(), kReadOnlyMark);
}

/// Whether each element of `input` is read only by the iteration that would
/// overwrite it.
static bool isReadElementwise(linalg::LinalgOp op, OpOperand &input) {
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    if (!op.isDpsInit(&operand) && operand.get() != input.get())
      return getViewedTensor(operand.get()) != getViewedTensor(input.get());
    return op.getMatchingIndexingMap(&operand).isIdentity();
  });
}

bool Profile::isDyingTemporary(Value tensor, unsigned position) const {
  auto reshape = tensor.getDefiningOp<tensor::ReshapeOp>();
  if (reshape && getLastUse(tensor) == position) {
    tensor = reshape.getSource();
    position = getPosition(reshape);
  }
  Operation *op = getViewedTensor(tensor).getDefiningOp();
  return op && op->getBlock() == &block && !needsNoBuffer(op) &&
         findHome(tensor) == Home::Temporary && getLastUse(tensor) == position;
}

OpOperand *Profile::findDynamicOverwritable(unsigned position) const {
  auto op = dyn_cast<linalg::LinalgOp>(steps[position].op);
  if (!op || op->getNumResults() != 1 || !op.hasPureTensorSemantics() ||
      steps[position].hasSideEffects || op.getNumReductionLoops() != 0)
    return nullptr;
  Value result = op->getResult(0);
  OpOperand &init = *op.getDpsInitOperand(0);
  // What leaves the block keeps its own sizes, which may have better bounds.
  if (cast<ShapedType>(result.getType()).hasStaticShape() ||
      !init.get().getDefiningOp<tensor::EmptyOp>() || keepsOldContents(init) ||
      getLastUse(result) + 1 >= steps.size())
    return nullptr;
  for (OpOperand *input : op.getDpsInputOperands())
    if (input->get().getType() == result.getType() &&
        isDyingTemporary(input->get(), position) &&
        isReadElementwise(op, *input))
      return input;
  return nullptr;
}

OpOperand *Profile::findOverwritable(unsigned position) const {
  const Step &step = steps[position];
  if (step.rows.kind != RowAccess::Kind::Compute ||
      step.op->getNumResults() != 1 || step.newBytes == 0)
    return nullptr;
  auto op = cast<linalg::LinalgOp>(step.op);
  if (op.getNumReductionLoops() != 0 ||
      keepsOldContents(*op.getDpsInitOperand(0)) ||
      findHome(op.getDpsInits()[0]) != Home::Temporary)
    return nullptr;
  OpOperand *found = nullptr;
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value tensor = getViewedTensor(input->get());
    // Anything but a temporary may be state, an input or a shared result.
    if (input->get().getType() != op->getResult(0).getType() ||
        findHome(tensor) != Home::Temporary || !counted.contains(tensor) ||
        getTensorBytes(tensor.getType()) != step.newBytes ||
        getLastUse(tensor) != position)
      continue;
    // The sums of a layer come last, since they need not exist.
    if (isReadElementwise(op, *input) &&
        (!found || (step.layer && found == step.layer->sums)))
      found = input;
  }
  return found;
}
