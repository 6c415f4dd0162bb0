//===- BufferizePass.cpp - From tensors to memrefs ------------------------===//
//
// Runs one-shot bufferization once. Before that it makes explicit what the
// analysis would overlook, and afterwards it takes back an alignment that no
// tensor asked for.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Marks.h"
#include "Bufferize/Preparations.h"
#include "Bufferize/StaleUses.h"
#include "Support/Compat.h"
#include "Support/StockPasses.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENABUFFERIZE
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

constexpr StringLiteral kOneShotBufferize =
    "one-shot-bufferize{bufferize-function-"
    "boundaries "
    "function-boundary-type-conversion=identity-layout-map "
    "allow-return-allocs-from-loops}";

static LogicalResult checkElementTypes(ModuleOp module) {
  auto check = [](Value value) -> WalkResult {
    auto type = dyn_cast<TensorType>(value.getType());
    if (!type || BaseMemRefType::isValidElementType(type.getElementType()))
      return success();
    return emitError(value.getLoc())
           << "no memref can hold the elements of " << type;
  };
  return failure(module
                     .walk([&](Block *block) {
                       SmallVector<Value> values(block->getArguments());
                       for (Operation &op : *block)
                         llvm::append_range(values, op.getResults());
                       for (Value value : values)
                         if (check(value).wasInterrupted())
                           return WalkResult::interrupt();
                       return WalkResult::advance();
                     })
                     .wasInterrupted());
}

/// Copies a result back to the argument that callers expect it in, if some
/// rewrite has parted the two.
static void restoreUpdates(func::FuncOp function,
                           const TensorAliases &aliases) {
  for (unsigned index : llvm::seq(function.getNumResults())) {
    auto number =
        function.getResultAttrOfType<IntegerAttr>(index, kArgumentMark);
    if (!function.getResultAttr(index, kInPlaceMark))
      continue;
    function.removeResultAttr(
        index, StringAttr::get(function.getContext(), kInPlaceMark));
    if (aliases.getUpdatedArgument(function, index) == number.getInt())
      continue;
    for (auto exit : function.getOps<func::ReturnOp>()) {
      OpBuilder builder(exit);
      Value argument = function.getArgument(number.getInt());
      exit.setOperand(index,
                      create<linalg::CopyOp>(builder, exit.getLoc(),
                                             ValueRange(exit.getOperand(index)),
                                             ValueRange(argument))
                          .getResult(0));
    }
  }
}

/// Lets each use that would be stale read a copy that is made in time.
static LogicalResult copyBeforeOverwriting(ModuleOp module,
                                           StaleUseFinder &staleUses) {
  auto protect = [&](bufferization::ToTensorOp load) -> WalkResult {
    if (!load->removeAttr(kSnapshotMark))
      return success();
    DenseMap<std::pair<Value, Operation *>, FailureOr<Value>> copies;
    for (auto [use, intactUntil] : staleUses.find(load)) {
      FailureOr<Value> &copy = copies[{use->get(), intactUntil}];
      if (failed(copy))
        copy = copyTensor(use->get(), intactUntil);
      if (failed(copy))
        return failure();
      use->set(*copy);
    }
    return success();
  };
  return failure(module.walk(protect).wasInterrupted());
}

static LogicalResult prepareForAnalysis(ModuleOp module) {
  revealHiddenReads(module);
  dropEmptyParts(module);
  joinInDestinations(module);
  if (!kHostBufferizesConcat)
    decomposeConcatenations(module);

  Functions functions(module);
  TensorAliases rewritten(functions);
  for (auto function : module.getOps<func::FuncOp>())
    restoreUpdates(function, rewritten);

  TensorAliases aliases(functions);
  FailureOr<Program> program = Program::collect(module);
  if (failed(program))
    return failure();
  StaleUseFinder staleUses(*program, functions, aliases);
  if (failed(redefineBlockArguments(module, aliases)) ||
      failed(copyInHiddenLoops(module, aliases)) ||
      failed(copyBeforeOverwriting(module, staleUses)))
    return failure();
  separateSources(module);
  splitAliasSets(module, aliases);
  moveConstantsToGlobals(module);
  return success();
}

namespace {
struct BufferizePass : arena::impl::ArenaBufferizeBase<BufferizePass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getStockPasses(kOneShotBufferize).getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkElementTypes(module)) || failed(prepareForAnalysis(module)))
      return signalPassFailure();
    OpPassManager passes = getStockPasses(kOneShotBufferize);
    if (failed(runPipeline(passes, module)))
      return signalPassFailure();
    module.walk([](memref::AllocOp alloc) {
      if (!alloc->hasAttr(kManualMark))
        alloc.removeAlignmentAttr();
    });
  }
};
} // namespace
