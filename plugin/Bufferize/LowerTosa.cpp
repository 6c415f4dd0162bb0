//===- LowerTosa.cpp - From TOSA to linalg on tensors ---------------------===//
//
// MLIR's conversions do most of the work. They trust their input, so each op is
// checked first, and those that they get wrong are lowered here.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Tosa.h"
#include "Support/Compat.h"
#include "Support/StockPasses.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENALOWERTOSA
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

constexpr StringLiteral kInferTosaShapes = "func.func(tosa-infer-shapes)";
constexpr StringLiteral kTosaToLinalg =
    "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg)";
constexpr StringLiteral kTosaToTensors =
    "func.func(tosa-to-arith{include-apply-rescale=true},tosa-to-tensor)";

constexpr StringLiteral kHidesOperand = "arena.hides_operand";

static SmallVector<Operation *> findTosaOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (!getTosaName(op).empty())
      ops.push_back(op);
  });
  return ops;
}

/// Visits all, so that each error is reported.
static bool allSucceed(ArrayRef<Operation *> ops,
                       function_ref<LogicalResult(Operation *)> check) {
  return llvm::count_if(ops,
                        [&](Operation *op) { return failed(check(op)); }) == 0;
}

static bool hasDynamicResult(Operation *op) {
  return llvm::any_of(op->getResultTypes(), [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor && !tensor.hasStaticShape();
  });
}

/// Replaces a -1 in a static shape, on which the folding of a constant crashes.
static void spellOutShape(Operation *reshape) {
  auto type = cast<RankedTensorType>(reshape->getResult(0).getType());
  if (!type.hasStaticShape() ||
      !llvm::is_contained(getTosaIntegers(reshape, "new_shape", 1), -1))
    return;
  OpBuilder builder(reshape);
  if (reshape->getNumOperands() == 1)
    return reshape->setAttr("new_shape",
                            builder.getDenseI64ArrayAttr(type.getShape()));
  Operation *shape = builder.clone(*reshape->getOperand(1).getDefiningOp());
  shape->setAttr("values", builder.getIndexTensorAttr(type.getShape()));
  reshape->setOperand(1, shape->getResult(0));
}

/// Before MLIR 22, negation without zero points wraps on the least integer.
static void saturateNegation(Operation *negate) {
  auto type = cast<RankedTensorType>(negate->getOperand(0).getType());
  auto points =
      negate->getAttrOfType<tosa::UnaryOpQuantizationAttr>("quantization_info");
  if (!isa<IntegerType>(type.getElementType()) ||
      (points && (points.getInputZp() || points.getOutputZp())) ||
      !llvm::all_of(negate->getOperands().drop_front(),
                    [](Value point) { return matchPattern(point, m_Zero()); }))
    return;
  OpBuilder builder(negate);
  Value least = create<arith::ConstantOp>(
      builder, negate->getLoc(),
      DenseElementsAttr::get(
          type.clone(SmallVector<int64_t>(type.getRank(), 1)),
          -APInt::getSignedMaxValue(type.getElementTypeBitWidth())));
  negate->setOperand(0, create<tosa::MaximumOp>(builder, negate->getLoc(), type,
                                                negate->getOperand(0), least));
}

/// These ops have folds that forget saturation or NaN, or take `true` for -1.
/// A conversion folds before it converts, so the only way around them is to
/// hide what the operands are. The folds of `arith` do the same work later.
static void hideOperandsFromFolds(Operation *op) {
  size_t count = llvm::StringSwitch<size_t>(getTosaName(op))
                     .Case("cast", 1)
                     .Case("clamp", 1)
                     .Case("exp", 1)
                     .Case("log", 1)
                     .Case("negate", 1)
                     .Case("mul", 2)
                     .Default(0);
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands().take_front(count)) {
    // The second result keeps the cast itself from folding.
    SmallVector<Type> types = {operand.get().getType(), builder.getNoneType()};
    auto screen = create<UnrealizedConversionCastOp>(builder, op->getLoc(),
                                                     types, operand.get());
    screen->setAttr(kHidesOperand, builder.getUnitAttr());
    operand.set(screen.getResult(0));
  }
}

static void revealOperand(UnrealizedConversionCastOp screen) {
  if (!screen->hasAttr(kHidesOperand))
    return;
  screen.getResult(0).replaceAllUsesWith(screen.getOperand(0));
  screen.erase();
}

/// MLIR starts a maximum at the least finite number, and pads its input with
/// that, so the maximum of infinities is finite. The same goes for a minimum.
static void startAtInfinity(arith::ConstantOp constant) {
  auto start = dyn_cast<FloatAttr>(constant.getValue());
  // Narrower types may have no infinity.
  if (!start || start.getType().getIntOrFloatBitWidth() < 16 ||
      !start.getValue().isLargest() ||
      !llvm::all_of(constant->getUsers(),
                    llvm::IsaPred<linalg::FillOp, tensor::YieldOp>))
    return;
  APFloat value = start.getValue();
  constant.setValueAttr(
      FloatAttr::get(start.getType(), APFloat::getInf(value.getSemantics(),
                                                      value.isNegative())));
}

namespace {
struct LowerTosaPass : arena::impl::ArenaLowerTosaBase<LowerTosaPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<linalg::LinalgDialect, scf::SCFDialect>();
    for (StringRef text : {kTosaToLinalg, kTosaToTensors})
      getStockPasses(text).getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(lower()))
      signalPassFailure();
  }

  LogicalResult lower();
  LogicalResult runStockConversions();

  LogicalResult run(OpPassManager passes) {
    return runPipeline(passes, getOperation());
  }
};
} // namespace

LogicalResult LowerTosaPass::runStockConversions() {
  OpPassManager canonicalize(ModuleOp::getOperationName());
  canonicalize.nest("func.func").addPass(createArenaCanonicalize());
  if (failed(run(canonicalize)))
    return failure();
  DenseSet<Operation *> own;
  getOperation().walk([&](arith::ConstantOp op) { own.insert(op); });
  if (failed(run(getStockPasses(kTosaToLinalg))))
    return failure();
  getOperation().walk([&](arith::ConstantOp op) {
    if (!own.contains(op))
      startAtInfinity(op);
  });
  if (failed(run(getStockPasses(kTosaToTensors))))
    return failure();
  getOperation().walk(revealOperand);
  // This removes the shapes that the conversions leave behind.
  return run(canonicalize);
}

LogicalResult LowerTosaPass::lower() {
  SmallVector<Operation *> ops = findTosaOps(getOperation());
  if (ops.empty())
    return success();
  if (llvm::any_of(ops, hasDynamicResult) &&
      failed(run(getStockPasses(kInferTosaShapes))))
    return failure();
  if (!allSucceed(ops, checkTosaOp))
    return failure();

  for (Operation *op : ops) {
    if (getTosaName(op) == "negate")
      saturateNegation(op);
    if (getTosaName(op) == "resize")
      lowerTosaResize(op);
    else if (getTosaName(op) == "transpose_conv2d")
      lowerTosaTransposeConv(op);
    else if (getTosaName(op) == "reshape")
      spellOutShape(op);
    else
      hideOperandsFromFolds(op);
  }
  if (failed(runStockConversions()))
    return failure();
  return success(allSucceed(findTosaOps(getOperation()), [](Operation *op) {
    return op->emitOpError("has no lowering to linalg");
  }));
}
