//===- Workers.cpp - Runs a parallel loop on a few workers ----------------===//
//
// The iterations are numbered in their order, over all dimensions. Each worker
// takes one run of them, so that threads start only once:
//
//   parallel (worker) { for (number in the worker's share) { body } }
//
// A worker's partial reduction would need a neutral element, and would sum
// floats in another order. And allocas would pile up in a worker's loop.
// So a loop that has either runs in rounds instead:
//
//   for (first in steps of count) { parallel (worker) { body; reduce } }
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Models/Workers.h"
#include "Support/Compat.h"
#include "Support/Nested.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::arena;

namespace {
class WorkerLimiter {
public:
  WorkerLimiter(Operation *loop, ArrayRef<Induction> inductions,
                OpBuilder &builder, unsigned count);

  Value runInShares();
  Value runInRounds();

private:
  Value get(OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(builder, loc, index);
  }
  template <typename OpTy>
  Value apply(Value lhs, Value rhs) {
    return builder.createOrFold<OpTy>(loc, lhs, rhs);
  }
  /// `arith.ceildivui` would need `arith-expand` in the user's lowering.
  Value divideUp(Value dividend, Value divisor) {
    Value rest = apply<arith::RemUIOp>(dividend, divisor);
    return apply<arith::AddIOp>(apply<arith::DivUIOp>(dividend, divisor),
                                apply<arith::MinUIOp>(rest, one));
  }
  void defineVariables(Value number);

  Operation *loop;
  Block &body;
  ArrayRef<Induction> inductions;
  OpBuilder &builder;
  Location loc;
  unsigned count;
  Value zero, one, numWorkers, numIterations;
  /// By dimension.
  SmallVector<Value> tripCounts;
};
} // namespace

WorkerLimiter::WorkerLimiter(Operation *loop, ArrayRef<Induction> inductions,
                             OpBuilder &builder, unsigned count)
    : loop(loop), body(loop->getRegion(0).front()), inductions(inductions),
      builder(builder), loc(loop->getLoc()), count(count),
      zero(get(builder.getIndexAttr(0))), one(get(builder.getIndexAttr(1))),
      numWorkers(get(builder.getIndexAttr(count))), numIterations(one) {
  for (const Induction &induction : inductions) {
    Value lower = get(induction.lower), step = get(induction.step);
    Value upper = apply<arith::MaxSIOp>(get(induction.upper), lower);
    Value distance = apply<arith::SubIOp>(upper, lower);
    tripCounts.push_back(divideUp(distance, step));
    numIterations = apply<arith::MulIOp>(numIterations, tripCounts.back());
  }
}

/// Replaces the variables by their values in iteration `number`.
void WorkerLimiter::defineVariables(Value number) {
  for (size_t dim : llvm::reverse(llvm::seq(inductions.size()))) {
    Value steps = number;
    if (dim != 0) {
      steps = apply<arith::RemUIOp>(number, tripCounts[dim]);
      number = apply<arith::DivUIOp>(number, tripCounts[dim]);
    }
    auto [variable, lower, upper, step] = inductions[dim];
    Value distance = apply<arith::MulIOp>(steps, get(step));
    variable.replaceAllUsesWith(apply<arith::AddIOp>(distance, get(lower)));
  }
}

Value WorkerLimiter::runInShares() {
  Value share = divideUp(numIterations, numWorkers);
  Operation *workers;
  if (isa<scf::ForallOp>(loop))
    workers = create<scf::ForallOp>(
        builder, loc, ArrayRef<OpFoldResult>(builder.getIndexAttr(count)),
        ValueRange(), std::nullopt);
  else
    workers = create<scf::ParallelOp>(builder, loc, ValueRange(zero),
                                      ValueRange(numWorkers), ValueRange(one));
  workers->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  Value worker = workers->getRegion(0).getArgument(0);

  builder.setInsertionPointToStart(&workers->getRegion(0).front());
  Value first = apply<arith::MulIOp>(worker, share);
  Value end =
      apply<arith::MinUIOp>(apply<arith::AddIOp>(first, share), numIterations);
  auto iterations = create<scf::ForOp>(builder, loc, first, end, one);
  builder.setInsertionPointToStart(iterations.getBody());
  defineVariables(iterations.getInductionVar());
  iterations.getBody()->getOperations().splice(
      builder.getInsertionPoint(), body.getOperations(), body.begin(),
      body.getTerminator()->getIterator());
  loop->erase();
  return worker;
}

Value WorkerLimiter::runInRounds() {
  auto rounds =
      create<scf::ForOp>(builder, loc, zero, numIterations, numWorkers,
                         loop->getOperands().take_back(loop->getNumResults()));
  builder.setInsertionPointToStart(rounds.getBody());
  Value first = rounds.getInductionVar();
  Value size = apply<arith::MinUIOp>(apply<arith::SubIOp>(numIterations, first),
                                     numWorkers);
  auto workers = create<scf::ParallelOp>(
      builder, loc, ValueRange(zero), ValueRange(size), ValueRange(one),
      ValueRange(rounds.getRegionIterArgs()));
  workers->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  Block *round = workers.getBody();
  Value worker = round->getArgument(0);
  bool reduces = loop->getNumResults() != 0;
  if (reduces) {
    create<scf::YieldOp>(builder, loc, workers.getResults());
    round->clear();
  }
  builder.setInsertionPointToStart(round);
  defineVariables(apply<arith::AddIOp>(first, worker));
  round->getOperations().splice(
      builder.getInsertionPoint(), body.getOperations(), body.begin(),
      reduces ? body.end() : body.getTerminator()->getIterator());
  loop->replaceAllUsesWith(rounds);
  loop->erase();
  return worker;
}

bool arena::hasAlloca(Operation *loop) {
  return anyNested(loop, llvm::IsaPred<memref::AllocaOp>);
}

Value arena::limitParallelLoop(Operation *loop, ArrayRef<Induction> inductions,
                               OpBuilder &builder, unsigned count) {
  WorkerLimiter limiter(loop, inductions, builder, count);
  return loop->getNumResults() == 0 && !hasAlloca(loop) ? limiter.runInShares()
                                                        : limiter.runInRounds();
}
