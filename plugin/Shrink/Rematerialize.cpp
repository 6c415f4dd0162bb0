//===- Rematerialize.cpp - Makes cheap tensors where needed ---------------===//
//
// An op is cheap if it only repeats scalars, constants or arguments: moving it
// keeps no temporary alive. Each use gets a clone, as late as it can without
// entering a loop in which it is only read.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Rematerialize.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

static Value skipReshapes(Value value) {
  while (isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

static bool isEmptyTensor(Value value) {
  return skipReshapes(value).getDefiningOp<tensor::EmptyOp>() != nullptr;
}

/// Whether using `value` later than before keeps no temporary alive.
static bool isAlwaysAtHand(Value value) {
  if (!isa<ShapedType>(value.getType()))
    return true;
  value = skipReshapes(value);
  if (auto argument = dyn_cast<BlockArgument>(value))
    return isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return matchPattern(value, m_Constant());
}

/// Whether `op` only repeats scalars or smaller tensors that are at hand.
static bool isFillOrBroadcast(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return linalgOp && op->getNumResults() == 1 &&
         linalgOp.hasPureTensorSemantics() &&
         llvm::hasSingleElement(*linalgOp.getBlock()) &&
         isEmptyTensor(linalgOp.getDpsInits()[0]) &&
         llvm::all_of(linalgOp.getDpsInputOperands(), [&](OpOperand *input) {
           return isAlwaysAtHand(input->get()) &&
                  !linalgOp.getMatchingIndexingMap(input).isPermutation();
         });
}

/// The op in front of which `use` should get its copy.
static Operation *getPlaceOfCopy(Operation *op, OpOperand &use) {
  // A destination needs a fresh buffer each time its op runs. A tensor that is
  // only read is not made again in every iteration of a loop.
  auto user = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
  if (user && user.isDpsInit(&use) &&
      isa<FunctionOpInterface, RegionBranchOpInterface>(user->getParentOp()))
    return user;
  Operation *ancestor = op->getBlock()->findAncestorOpInBlock(*use.getOwner());
  return ancestor ? ancestor : op;
}

static void copyToUsers(Operation *op) {
  for (OpOperand &use : llvm::make_early_inc_range(op->getUses())) {
    Operation *place = getPlaceOfCopy(op, use);
    if (place != op)
      use.set(OpBuilder(place).clone(*op)->getResult(0));
  }
  if (op->use_empty())
    op->erase();
}

/// Whether `op` has one user, and no tensor is computed on the way to it.
static bool isJustInTime(Operation *op) {
  if (!op->hasOneUse())
    return false;
  Operation *place = getPlaceOfCopy(op, *op->use_begin());
  if (isEmptyTensor(op->getResult(0)))
    return place->getBlock() == op->getBlock();
  Operation *next = op->getNextNode();
  while (next && next != place && next->getNumOperands() == 0 &&
         next->getNumRegions() == 0)
    next = next->getNextNode();
  return next == place;
}

void arena::shrink::rematerializeCheapTensors(Block &block) {
  SmallVector<Operation *> cheap;
  for (Operation &op : block)
    if (isFillOrBroadcast(&op) ||
        (op.getNumResults() == 1 && isEmptyTensor(op.getResult(0))))
      cheap.push_back(&op);
  // Users first: each copy of a fill is one more user of its empty tensor.
  for (Operation *op : llvm::reverse(cheap))
    if (!op->use_empty() && !isJustInTime(op))
      copyToUsers(op);
}
