//===- ConvertToLLVM.cpp - From planned memrefs to LLVM -------------------===//
//
// A slot of `index` elements is sized for the data layout, so all code must use
// that width. MLIR's passes each make their own type converter, and some take
// no width at all. Here one converter serves the patterns of every dialect.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Support/Nested.h"
#include "Support/StockPasses.h"

#include "Support/Compat.h"
#include "mlir/Analysis/DataLayoutAnalysis.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENACONVERTTOLLVM
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

constexpr StringLiteral kVectorToLLVM = "convert-vector-to-llvm";

/// Breaks vector ops down to those that LLVM has.
static void simplifyVectorOps(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  vector::populateVectorToVectorCanonicalizationPatterns(patterns);
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(patterns, {});
  vector::populateVectorGatherLoweringPatterns(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorTransposeLoweringPatterns(patterns, {});
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  FrozenRewritePatternSet frozen(std::move(patterns));
  for (Operation &op : module.getOps())
    if (anyNested(&op, [](Operation *nested) {
          return isa_and_present<vector::VectorDialect>(nested->getDialect());
        }))
      applyTopDown<GreedyRewriteConfig>(&op, frozen);
}

/// Kernels take the address of a memref's first element, through a cast.
static void resolvePointerCast(UnrealizedConversionCastOp cast,
                               const LLVMTypeConverter &converter) {
  if (cast.getNumOperands() != 1 || cast.getNumResults() != 1 ||
      !isa<LLVM::LLVMPointerType>(cast.getType(0)))
    return;
  auto type = dyn_cast<MemRefType>(cast.getOperand(0).getType());
  Type lowered = type ? converter.convertType(type) : nullptr;
  if (!lowered)
    return;
  OpBuilder builder(cast);
  MemRefDescriptor descriptor(
      create<UnrealizedConversionCastOp>(builder, cast.getLoc(), lowered,
                                         cast.getOperand(0))
          .getResult(0));
  cast.getResult(0).replaceAllUsesWith(
      descriptor.bufferPtr(builder, cast.getLoc(), converter, type));
  cast.erase();
}

/// Names the first op that still has a type which LLVM lacks.
static LogicalResult checkConverted(ModuleOp module) {
  Operation *cast = nullptr;
  WalkResult walked = module.walk([&](Operation *op) -> WalkResult {
    if (isa<UnrealizedConversionCastOp>(op)) {
      cast = cast ? cast : op;
      return success();
    }
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (llvm::all_of(op->getOperandTypes(), LLVM::isCompatibleType) &&
        llvm::all_of(op->getResultTypes(), LLVM::isCompatibleType) &&
        (!function || LLVM::isCompatibleType(function.getFunctionType())))
      return success();
    return emitError(op->getLoc())
           << "arena-to-llvm cannot lower '" << op->getName() << "'";
  });
  if (!walked.wasInterrupted() && cast)
    return emitError(cast->getLoc())
           << "arena-to-llvm cannot convert " << cast->getOperandTypes()
           << " to " << cast->getResultTypes();
  return failure(walked.wasInterrupted());
}

namespace {
struct ConvertToLLVMPass
    : arena::impl::ArenaConvertToLLVMBase<ConvertToLLVMPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerConvertToLLVMDependentDialectLoading(registry);
    getStockPasses(kVectorToLLVM).getDependentDialects(registry);
  }

  void runOnOperation() override {
    OpPassManager reconcile = getStockPasses("reconcile-unrealized-casts");
    if (failed(convert()) || failed(runPipeline(reconcile, getOperation())) ||
        failed(checkConverted(getOperation())))
      signalPassFailure();
  }

  LogicalResult convert();
};
} // namespace

LogicalResult ConvertToLLVMPass::convert() {
  ModuleOp module = getOperation();
  MLIRContext *context = &getContext();
  DataLayoutAnalysis layouts(module);
  LowerToLLVMOptions options(context, layouts.getAtOrAbove(module));
  if (indexBitwidth > options.getIndexBitwidth())
    return emitError(module.getLoc())
           << "index-bitwidth=" << indexBitwidth.getValue()
           << " is wider than the " << options.getIndexBitwidth()
           << " bits of the data layout, for which the slots are sized";
  if (indexBitwidth != 0)
    options.overrideIndexBitwidth(indexBitwidth);
  options.useBarePtrCallConv = barePointers;

  // MLIR's own pass knows more vector ops, but only 64-bit indices.
  OpPassManager vectors = getStockPasses(kVectorToLLVM);
  if (options.getIndexBitwidth() != 64)
    simplifyVectorOps(module);
  else if (failed(runPipeline(vectors, module)))
    return failure();
  LLVMTypeConverter converter(context, options, &layouts);
  LLVMConversionTarget target(*context);
  RewritePatternSet patterns(context);
  for (Dialect *dialect : context->getLoadedDialects())
    if (auto *lowering = dyn_cast<ConvertToLLVMPatternInterface>(dialect))
      lowering->populateConvertToLLVMConversionPatterns(target, converter,
                                                        patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return failure();
  module.walk([&](UnrealizedConversionCastOp cast) {
    resolvePointerCast(cast, converter);
  });
  return success();
}

void arena::buildArenaToLLVMPipeline(OpPassManager &passes,
                                     const ArenaConvertToLLVMOptions &options) {
  addStockPasses(passes, "bufferization-lower-deallocations,"
                         "convert-bufferization-to-memref,expand-realloc,"
                         "convert-linalg-to-loops");
  passes.addPass(createArenaOutline());
  addStockPasses(
      passes,
      "lower-affine,func.func(lower-vector-mask,lower-vector-multi-reduction),"
      "convert-vector-to-scf,convert-math-to-funcs,"
      "expand-strided-metadata,lower-affine,arith-expand,"
      "convert-complex-to-standard,convert-math-to-llvm,"
      "convert-math-to-libm,convert-scf-to-cf");
  passes.addPass(createArenaConvertToLLVM(options));
}
