//===- Instrument.cpp - Marks the steps of a program, to profile it -------===//

#include "ArenaPlanner/Passes.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAINSTRUMENT
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

constexpr StringLiteral kStepFunction = "arena_step";

/// The names and the lines in the locations of `step` and of the ops in it.
static llvm::json::Array getPlaces(Operation *step) {
  llvm::json::Array places;
  step->walk([&](Operation *op) {
    op->getLoc()->walk([&](Location place) {
      if (auto named = dyn_cast<NameLoc>(place))
        places.push_back(llvm::json::fixUTF8(named.getName()));
      else if (auto position = dyn_cast<FileLineColLoc>(place))
        places.push_back(position.getLine());
      return WalkResult::advance();
    });
  });
  return places;
}

/// The bytes of each global that `step` reads, through any views and pointers.
static llvm::json::Object getGlobals(Operation *step) {
  SetVector<Value> used;
  step->walk([&](Operation *op) {
    used.insert(op->operand_begin(), op->operand_end());
  });
  llvm::json::Object globals;
  for (size_t i = 0; i != used.size(); ++i) {
    Operation *source = used[i].getDefiningOp();
    if (!source || used[i].getType().isIntOrIndexOrFloat())
      continue;
    if (auto global = dyn_cast<memref::GetGlobalOp>(source))
      globals[llvm::json::fixUTF8(global.getName())] =
          global.getType().getNumElements() *
          DataLayout::closest(global)
              .getTypeSize(global.getType().getElementType())
              .getFixedValue();
    used.insert(source->operand_begin(), source->operand_end());
  }
  return globals;
}

namespace {
struct InstrumentPass : arena::impl::ArenaInstrumentBase<InstrumentPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (Operation *taken = module.lookupSymbol(kStepFunction)) {
      emitError(taken->getLoc())
          << "arena-instrument needs the name '" << kStepFunction << "'";
      return signalPassFailure();
    }
    SmallVector<Operation *> steps;
    module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto call = dyn_cast<func::CallOp>(op);
      if (call ? call.getCallee().starts_with("llvm.")
               : op->getName().getDialectNamespace() != "linalg")
        return op != module && op->hasTrait<OpTrait::SymbolTable>()
                   ? WalkResult::skip()
                   : WalkResult::advance();
      steps.push_back(op);
      return WalkResult::skip();
    });

    auto builder = OpBuilder::atBlockEnd(module.getBody());
    auto mark =
        create<func::FuncOp>(builder, module.getLoc(), kStepFunction,
                             builder.getFunctionType(builder.getI32Type(), {}));
    mark.setPrivate();
    for (auto [number, step] : llvm::enumerate(steps)) {
      builder.setInsertionPoint(step);
      Value argument = create<arith::ConstantOp>(
          builder, step->getLoc(), builder.getI32IntegerAttr(number));
      create<func::CallOp>(builder, step->getLoc(), mark, argument);
      llvm::json::Object facts{{"step", number},
                               {"places", getPlaces(step)},
                               {"globals", getGlobals(step)}};
      if (auto call = dyn_cast<func::CallOp>(step))
        facts["callee"] = llvm::json::fixUTF8(call.getCallee());
      emitRemark(builder.getUnknownLoc())
          << llvm::formatv("{0}", llvm::json::Value(std::move(facts))).str();
    }
  }
};
} // namespace
