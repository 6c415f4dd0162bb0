//===- EraseDeadCode.cpp - Removes what freed planned buffers -------------===//
//
// Carries out what `DeadCode` found. Ops go first, then the flags that loops
// and branches passed on, then the guards that are left empty, and last each
// helper that has lost all its calls.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/EraseDeadCode.h"
#include "Interfaces/Aliasing.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::arena;

/// Stops `dealloc` from freeing `entries`. Those still pass their ownership to
/// a retained buffer at the same address, since it may decide on a copy.
static void dropEntries(bufferization::DeallocOp dealloc,
                        ArrayRef<Free> entries) {
  OpBuilder builder(dealloc);
  Location loc = dealloc.getLoc();
  llvm::BitVector isDropped(dealloc.getMemrefs().size());
  for (Free entry : entries)
    isDropped.set(entry.operand);
  SmallVector<Value> buffers, conditions;
  for (auto [index, buffer, condition] :
       llvm::enumerate(dealloc.getMemrefs(), dealloc.getConditions())) {
    if (!isDropped.test(index)) {
      buffers.push_back(buffer);
      conditions.push_back(condition);
    }
  }
  SmallVector<Value> owned(dealloc.getNumResults());
  if (!buffers.empty())
    owned = create<bufferization::DeallocOp>(builder, loc, buffers, conditions,
                                             dealloc.getRetained())
                .getResults();

  auto getAddress = [&](Value buffer) -> Value {
    return create<memref::ExtractAlignedPointerAsIndexOp>(builder, loc, buffer);
  };
  for (auto [flag, retained, result] :
       llvm::zip_equal(owned, dealloc.getRetained(), dealloc.getResults())) {
    if (result.use_empty())
      continue;
    Value address = getAddress(retained);
    for (Free entry : entries) {
      Value same = create<arith::CmpIOp>(
          builder, loc, arith::CmpIPredicate::eq,
          getAddress(dealloc.getMemrefs()[entry.operand]), address);
      Value passed = create<arith::AndIOp>(
          builder, loc, same, dealloc.getConditions()[entry.operand]);
      flag = flag ? Value(create<arith::OrIOp>(builder, loc, flag, passed))
                  : passed;
    }
    result.replaceAllUsesWith(flag);
  }
  dealloc.erase();
}

static void eraseOperands(Operation *op, const llvm::BitVector &operands) {
  auto branch = dyn_cast<BranchOpInterface>(op);
  if (!branch)
    return op->eraseOperands(operands);
  // Through the interface, which keeps the operand segments right.
  for (unsigned successor : llvm::reverse(llvm::seq(op->getNumSuccessors()))) {
    SuccessorOperands forwarded = branch.getSuccessorOperands(successor);
    for (unsigned index : llvm::reverse(llvm::seq(forwarded.size())))
      if (operands.test(forwarded.getOperandIndex(index)))
        branch.getSuccessorOperands(successor).erase(index);
  }
}

/// Replaces `op` by a copy that lacks some of its unused results.
static void eraseResults(Operation *op, const llvm::BitVector &results) {
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), {},
                       op->getAttrs());
  SmallVector<Value> kept;
  for (OpResult result : op->getResults()) {
    if (!results.test(result.getResultNumber())) {
      kept.push_back(result);
      state.addTypes(result.getType());
    }
  }
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *copy = OpBuilder(op).create(state);
  for (auto [from, to] : llvm::zip_equal(kept, copy->getResults()))
    from.replaceAllUsesWith(to);
  op->erase();
}

static void eraseFlags(ArrayRef<Value> flags) {
  llvm::MapVector<Operation *, llvm::BitVector> operands, results;
  llvm::MapVector<Block *, llvm::BitVector> arguments;
  auto mark = [](llvm::BitVector &bits, unsigned size, unsigned index) {
    bits.resize(size);
    bits.set(index);
  };
  for (Value flag : flags) {
    auto sources = getMergeSources(flag);
    for (OpOperand *source : sources.value_or(SmallVector<OpOperand *, 2>()))
      mark(operands[source->getOwner()], source->getOwner()->getNumOperands(),
           source->getOperandNumber());
    if (auto argument = dyn_cast<BlockArgument>(flag))
      mark(arguments[argument.getOwner()],
           argument.getOwner()->getNumArguments(), argument.getArgNumber());
    else
      mark(results[flag.getDefiningOp()], flag.getDefiningOp()->getNumResults(),
           cast<OpResult>(flag).getResultNumber());
  }
  for (auto &[op, bits] : operands)
    eraseOperands(op, bits);
  for (auto &[block, bits] : arguments)
    block->eraseArguments(bits);
  for (auto &[op, bits] : results)
    eraseResults(op, bits);
}

static void bypassGuard(cf::CondBranchOp guard) {
  Block *guarded = guard.getTrueDest();
  OpBuilder builder(guard);
  create<cf::BranchOp>(builder, guard.getLoc(), guard.getFalseDest(),
                       guard.getFalseDestOperands());
  guard.erase();
  guarded->dropAllReferences();
  guarded->erase();
}

void arena::eraseDeadCode(const Facts &facts) {
  const DeadCode &dead = facts.dead;
  SmallVector<Operation *> helpers;
  for (const Procedure &procedure : facts.program.procedures)
    if (!procedure.isEntry && !procedure.incoming.empty() &&
        llvm::all_of(procedure.incoming, [&](unsigned call) {
          return dead.ops.contains(facts.program.calls[call].op);
        }))
      helpers.push_back(procedure.op);

  for (Operation *dealloc : dead.emptyDeallocs) {
    OpBuilder builder(dealloc);
    Value no = create<arith::ConstantOp>(builder, dealloc->getLoc(),
                                         builder.getBoolAttr(false));
    dealloc->replaceAllUsesWith(
        SmallVector<Value>(dealloc->getNumResults(), no));
    dealloc->erase();
  }
  for (Operation *dealloc : dead.deallocs)
    dealloc->erase();
  // Dead ops use each other, and nest, so all are cut loose before any goes.
  SmallVector<cf::CondBranchOp> guards;
  SmallVector<Operation *> ops;
  for (Operation *op : dead.ops) {
    if (auto guard = dyn_cast<cf::CondBranchOp>(op)) {
      guard->getOpOperand(0).drop();
      guards.push_back(guard);
      continue;
    }
    op->remove();
    op->dropAllReferences();
    ops.push_back(op);
  }
  eraseFlags(dead.flags.getArrayRef());
  llvm::for_each(guards, bypassGuard);
  for (Operation *op : ops) {
    assert(op->use_empty() && "live code uses a dead op");
    op->destroy();
  }

  for (ArrayRef<Free> rest = dead.entries; !rest.empty();) {
    ArrayRef<Free> entries = rest.take_while(
        [&](Free entry) { return entry.op == rest.front().op; });
    dropEntries(cast<bufferization::DeallocOp>(rest.front().op), entries);
    rest = rest.drop_front(entries.size());
  }
  for (Operation *helper : helpers)
    helper->erase();
}
