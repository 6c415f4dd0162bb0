//===- DeliverResults.cpp - Lets the caller own a function's results ------===//
//
// A result that was a tensor leaves the signature. If it is one of the
// arguments, the caller finds it there. Otherwise a static one becomes a
// trailing argument; in a private function, only if that takes no copy. With
// `io-in-arena`, so does a bounded one: see BoundedResults.cpp.
//
// MLIR's buffer-results-to-out-params copies a result that is reshaped before
// it is returned, and before release 22 treats all functions alike.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Uses.h"
#include "ArenaPlanner/Passes.h"
#include "Bufferize/BoundedResults.h"
#include "Bufferize/Functions.h"
#include "Bufferize/Marks.h"
#include "Support/Compat.h"
#include "Support/Linkage.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENADELIVERRESULTS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// On an entry function that leaves a result in an input, with `io-in-arena`:
/// for each former result, the number of the argument that holds it, or -1.
constexpr StringLiteral kResultPlacesAttrName = "arena.results";

static bool isStaticAndDense(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.hasStaticShape() && memref.getLayout().isIdentity();
}

static BlockArgument getReturnedArgument(func::FuncOp function, Value result) {
  Value source = result;
  while (auto cast = source.getDefiningOp<memref::CastOp>())
    source = cast.getSource();
  auto argument = dyn_cast<BlockArgument>(source);
  return argument && argument.getOwner() == &function.front() &&
                 argument.getType() == result.getType()
             ? argument
             : BlockArgument();
}

/// The allocation that `result` is, apart from its shape, if it is made once.
static memref::AllocOp getReturnedAlloc(func::FuncOp function, Value result) {
  while (isa_and_present<memref::CollapseShapeOp, memref::ExpandShapeOp>(
      result.getDefiningOp()))
    result = result.getDefiningOp()->getOperand(0);
  auto alloc = result.getDefiningOp<memref::AllocOp>();
  return alloc && alloc->getBlock() == &function.front() &&
                 isStaticAndDense(alloc.getType()) && !alloc.getAlignment()
             ? alloc
             : memref::AllocOp();
}

/// Replaces the allocation behind `result` with `buffer`, reshaped backwards.
static void computeInto(Value result, memref::AllocOp alloc, Value buffer) {
  OpBuilder builder(alloc);
  while (result != alloc.getResult()) {
    Operation *reshape = result.getDefiningOp();
    result = reshape->getOperand(0);
    if (auto collapse = dyn_cast<memref::CollapseShapeOp>(reshape))
      buffer = create<memref::ExpandShapeOp>(
          builder, reshape->getLoc(), result.getType(), buffer,
          collapse.getReassociationIndices());
    else
      buffer = create<memref::CollapseShapeOp>(
          builder, reshape->getLoc(), buffer,
          cast<memref::ExpandShapeOp>(reshape).getReassociationIndices());
  }
  alloc.replaceAllUsesWith(buffer);
  alloc.erase();
}

/// `arguments` has, for each old result, the argument that now holds it.
static void updateCall(func::CallOp call, func::FuncOp callee,
                       ArrayRef<BlockArgument> arguments) {
  OpBuilder builder(call);
  SmallVector<Value> operands = call.getOperands();
  for (Type type : callee.getArgumentTypes().drop_front(operands.size()))
    operands.push_back(create<memref::AllocOp>(builder, call.getLoc(),
                                               cast<MemRefType>(type)));
  auto updated = create<func::CallOp>(builder, call.getLoc(), callee, operands);
  updated->setDiscardableAttrs(call->getDiscardableAttrDictionary());
  unsigned numKept = 0;
  for (auto [result, argument] : llvm::zip(call.getResults(), arguments))
    result.replaceAllUsesWith(argument ? operands[argument.getArgNumber()]
                                       : updated.getResult(numKept++));
  call.erase();
}

namespace {
class DeliverResultsPass
    : public arena::impl::ArenaDeliverResultsBase<DeliverResultsPass> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                    memref::MemRefDialect>();
  }

  void runOnOperation() override;

private:
  BlockArgument deliver(func::FuncOp function, unsigned index,
                        SymbolTableCollection &symbols);
  void deliverAll(func::FuncOp function, ArrayRef<Operation *> calls,
                  SymbolTableCollection &symbols);

  ResultBounds bounded;
};
} // namespace

static bool certainlyWrites(OpOperand &use) {
  return hasEffect<MemoryEffects::Write>(use.getOwner(), use.get());
}

/// Returns the argument that holds the result from now on, or null.
BlockArgument DeliverResultsPass::deliver(func::FuncOp function, unsigned index,
                                          SymbolTableCollection &symbols) {
  OpBuilder builder(function.getContext());
  NamedAttrList attributes(function.getResultAttrDict(index));
  if (!attributes.erase(kTensorResultMark))
    return {};
  auto allowed = cast_if_present<IntegerAttr>(attributes.erase(kArgumentMark));
  auto exits = llvm::to_vector(function.getOps<func::ReturnOp>());
  Value result = exits.size() == 1 ? exits.front().getOperand(index) : Value();
  bool isExposed = hasUnseenCallers(function);

  BlockArgument argument =
      result ? getReturnedArgument(function, result) : BlockArgument();
  if (argument && !isExposed)
    return argument;
  // In the arena, the bytes of an input that is only read are reused.
  if (argument && allowed && allowed.getInt() == argument.getArgNumber() &&
      (!ioInArena || hasUse(argument, symbols, certainlyWrites)))
    return argument;

  Type type = function.getResultTypes()[index];
  auto bound = bounded.find({function, index});
  bool isBounded = bound != bounded.end();
  memref::AllocOp alloc;
  if (result)
    alloc = isBounded ? getReshapedAlloc(function, result)
                      : getReturnedAlloc(function, result);
  if (alloc && alloc->hasAttr(kManualMark) &&
      hasUse(alloc, symbols, [](OpOperand &use) {
        return !isa<func::ReturnOp>(use.getOwner()) && freesOrKeeps(use);
      }))
    alloc = {};
  if (isBounded)
    return deliverBounded(function, index, bound->second, alloc, attributes);
  if (!isStaticAndDense(type) || (!alloc && !isExposed))
    return {};
  attributes.set(kResultArgumentAttrName, builder.getUnitAttr());
  (void)function.insertArgument(function.getNumArguments(), type,
                                attributes.getDictionary(builder.getContext()),
                                alloc ? alloc.getLoc() : function.getLoc());
  argument = function.getArguments().back();
  if (alloc) {
    computeInto(result, alloc, argument);
    return argument;
  }
  for (func::ReturnOp exit : exits) {
    builder.setInsertionPoint(exit);
    create<memref::CopyOp>(builder, exit.getLoc(), exit.getOperand(index),
                           argument);
  }
  return argument;
}

void DeliverResultsPass::deliverAll(func::FuncOp function,
                                    ArrayRef<Operation *> calls,
                                    SymbolTableCollection &symbols) {
  SmallVector<BlockArgument> arguments;
  BitVector delivered;
  unsigned numInputs = function.getNumArguments();
  for (unsigned index : llvm::seq(function.getNumResults())) {
    arguments.push_back(deliver(function, index, symbols));
    delivered.push_back(arguments.back() != nullptr);
  }
  if (delivered.none())
    return;
  auto places = llvm::map_to_vector(arguments, [](BlockArgument argument) {
    return argument ? int64_t(argument.getArgNumber()) : -1;
  });
  if (ioInArena && hasUnseenCallers(function) &&
      llvm::any_of(places, [&](uint64_t place) { return place < numInputs; }))
    function->setAttr(kResultPlacesAttrName,
                      DenseI64ArrayAttr::get(&getContext(), places));
  for (auto exit : function.getOps<func::ReturnOp>())
    exit->eraseOperands(delivered);
  (void)function.eraseResults(delivered);
  for (Operation *call : calls)
    updateCall(cast<func::CallOp>(call), function, arguments);
}

void DeliverResultsPass::runOnOperation() {
  ModuleOp module = getOperation();
  FailureOr<ResultBounds> found =
      ioInArena ? boundResults(module) : ResultBounds();
  if (failed(found))
    return signalPassFailure();
  bounded = std::move(*found);
  Functions functions(module);
  SymbolTableCollection symbols;
  DenseMap<Operation *, SmallVector<Operation *>> calls;
  // The signature of a function whose address is taken is not ours to change.
  DenseSet<StringAttr> addressesTaken;
  module.walk([&](Operation *op) {
    if (func::FuncOp callee = functions.getCallee(op))
      calls[callee].push_back(op);
    else if (auto address = dyn_cast<func::ConstantOp>(op))
      addressesTaken.insert(address.getValueAttr().getAttr());
  });

  auto readOnlyMark = StringAttr::get(&getContext(), kReadOnlyMark);
  auto argumentMark = StringAttr::get(&getContext(), kArgumentMark);
  // Callees first: their results become allocations that a caller may return.
  for (func::FuncOp function : functions.getCalleesFirst()) {
    if (!addressesTaken.contains(function.getSymNameAttr()))
      deliverAll(function, calls.lookup(function), symbols);
    // Bufferization has removed the attribute that planning looks for.
    for (unsigned index : llvm::seq(function.getNumArguments()))
      if (function.removeArgAttr(index, readOnlyMark) && ioInArena)
        function.setArgAttr(index, kWritableAttrName,
                            BoolAttr::get(&getContext(), false));
    for (unsigned index : llvm::seq(function.getNumResults()))
      function.removeResultAttr(index, argumentMark);
  }
}
