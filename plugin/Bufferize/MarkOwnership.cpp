//===- MarkOwnership.cpp - Records whose each buffer is -------------------===//
//
// To a rewrite on tensors, a copy equals its source and a destination means
// nothing. So the buffers that a program overwrites, returns its results in or
// frees itself have to be read off before the first rewrite. So do the
// bounds that it states on tensors.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/Uses.h"
#include "ArenaPlanner/Passes.h"
#include "Bufferize/Marks.h"
#include "Bufferize/Preparations.h"
#include "Bufferize/SizeChecks.h"
#include "Bufferize/StaleUses.h"
#include "Support/Compat.h"
#include "Support/Linkage.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAMARKOWNERSHIP
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// Lets callers outside the module rely on what the body says: which arguments
/// it overwrites, and which results it leaves in them.
static void markInterface(func::FuncOp function, const TensorAliases &aliases) {
  Builder builder(function);
  for (BlockArgument argument : function.getArguments()) {
    unsigned number = argument.getArgNumber();
    auto writable =
        function.getArgAttrOfType<BoolAttr>(number, kWritableAttrName);
    bool isReadOnly = writable && !writable.getValue();
    if (isReadOnly)
      function.setArgAttr(number, kReadOnlyMark, builder.getUnitAttr());
    if (!isTensor(argument))
      continue;
    if (mayBeReplaced(function)) {
      if (!isReadOnly && !function.getArgAttr(number, kAccessMark))
        function.setArgAttr(number, kAccessMark,
                            builder.getStringAttr("read-write"));
      continue;
    }

    TensorAliases::Fate fate = aliases.findFate(argument);
    bool isWritten = fate.isWritten && !isReadOnly;
    if (!isWritten)
      function.setArgAttr(number, kWritableAttrName,
                          builder.getBoolAttr(false));
    for (unsigned result : fate.results) {
      bool isInPlace = aliases.getUpdatedArgument(function, result) == number;
      if (isInPlace && isWritten)
        function.setResultAttr(result, kInPlaceMark, builder.getUnitAttr());
      if (isInPlace || !function.getResultAttr(result, kArgumentMark))
        function.setResultAttr(result, kArgumentMark,
                               builder.getI64IntegerAttr(number));
    }
  }
}

static void markResults(func::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (isa<TensorType>(type))
      function.setResultAttr(index, kTensorResultMark,
                             UnitAttr::get(function.getContext()));
}

/// The buffer of a tensor may turn out to be a constant, an argument or a
/// result, so a program that frees or keeps it gets a copy.
static void copyToOwnBuffer(ToBufferOp op) {
  OpBuilder builder(op);
  Location loc = op.getLoc();
  auto tensorType = cast<RankedTensorType>(op.getTensor().getType());
  auto type = cast<BaseMemRefType>(op.getType());
  SmallVector<Value> sizes =
      tensor::createDynamicDimValues(builder, loc, op.getTensor());
  Value buffer = create<memref::AllocOp>(
      builder, loc,
      MemRefType::get(tensorType.getShape(), type.getElementType(), AffineMap(),
                      type.getMemorySpace()),
      sizes);
  create<bufferization::MaterializeInDestinationOp>(builder, loc, Type(),
                                                    op.getTensor(), buffer)
      .setWritable(true);
  op.replaceAllUsesWith(
      builder.createOrFold<memref::CastOp>(loc, type, buffer));
  op.erase();
}

/// An insertion that covers its destination folds to its source.
static void keepDestination(tensor::InsertSliceOp insert) {
  if (insert.getSourceType() != insert.getType() ||
      !insert.getType().hasStaticShape() ||
      findHome(insert.getDest()) == Home::Temporary)
    return;
  OpBuilder builder(insert);
  insert->replaceAllUsesWith(create<linalg::CopyOp>(
      builder, insert.getLoc(), ValueRange(insert.getSource()),
      ValueRange(insert.getDest())));
  insert.erase();
}

/// A tensor that is stored into its own memref is not taken for a view by that.
static bool isOverlappingStore(StaleUse stale) {
  return stale.use->getOwner() == stale.intactUntil &&
         isa<bufferization::MaterializeInDestinationOp>(stale.intactUntil);
}

/// Rewrites and bufferization drop the attributes of a new tensor.
static WalkResult readStatedAttributes(Operation *op) {
  if (!isa<tensor::EmptyOp, bufferization::AllocTensorOp>(op))
    return success();
  if (op->hasAttr(kOffsetAttrName))
    return op->emitError() << kOffsetAttrName
                           << " needs a buffer: put it on a memref.alloc";
  return assertStatedShape(op);
}

namespace {
struct MarkOwnershipPass
    : arena::impl::ArenaMarkOwnershipBase<MarkOwnershipPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (module.walk(readStatedAttributes).wasInterrupted())
      return signalPassFailure();
    Functions functions(module);
    SymbolTableCollection symbols;
    module.walk([&](ToBufferOp op) {
      if (isa<RankedTensorType>(op.getTensor().getType()) &&
          hasUse(op, symbols, freesOrKeeps))
        copyToOwnBuffer(op);
    });
    module.walk(keepDestination);
    replaceSwitchesWithIfs(module);

    TensorAliases aliases(functions);
    for (auto function : module.getOps<func::FuncOp>()) {
      markResults(function);
      if (!function.isExternal() && hasUnseenCallers(function))
        markInterface(function, aliases);
    }

    FailureOr<Program> program = Program::collect(module);
    if (failed(program))
      return signalPassFailure();
    StaleUseFinder staleUses(*program, functions, aliases);
    auto unit = UnitAttr::get(&getContext());
    module.walk([&](Operation *op) {
      if (auto load = dyn_cast<bufferization::ToTensorOp>(op)) {
        if (!aliases.findFate(load).isWritten)
          load.setWritable(false);
        if (llvm::all_of(staleUses.find(load), isOverlappingStore))
          load->setAttr(kSnapshotMark, unit);
      } else if (allocatesOrFreesMemRef(op)) {
        op->setAttr(kManualMark, unit);
      }
    });
  }

  static bool allocatesOrFreesMemRef(Operation *op) {
    auto withEffects = dyn_cast<MemoryEffectOpInterface>(op);
    SmallVector<MemoryEffects::EffectInstance> effects;
    if (withEffects)
      withEffects.getEffects(effects);
    return llvm::any_of(effects, [](const auto &effect) {
      return isa<MemoryEffects::Allocate, MemoryEffects::Free>(
                 effect.getEffect()) &&
             effect.getValue() &&
             isa<BaseMemRefType>(effect.getValue().getType());
    });
  }
};
} // namespace
