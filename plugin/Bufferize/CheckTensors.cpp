//===- CheckTensors.cpp - Refuses what cannot be bufferized ---------------===//
//
// MLIR's passes crash on these tensors, or silently leave them as they are.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENACHECKTENSORS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

static LogicalResult checkTensor(TensorType type, Operation *op,
                                 ModuleOp module) {
  auto ranked = dyn_cast<RankedTensorType>(type);
  if (Attribute encoding = ranked ? ranked.getEncoding() : nullptr;
      encoding && encoding.getDialect().getNamespace() == "sparse_tensor")
    return emitError(op->getLoc())
           << "arena-pipeline does not handle sparse tensors, such as " << type;
  if (SymbolTable::getNearestSymbolTable(op) != module)
    return emitError(op->getLoc())
           << "arena-pipeline does not handle tensors in a nested module; run "
              "it on that module";
  if (!isa<FunctionOpInterface>(op) &&
      !op->getParentOfType<FunctionOpInterface>())
    return emitError(op->getLoc())
           << "arena-pipeline does not handle tensors outside a function";
  return success();
}

/// Bufferization ignores an encoding, but many patterns trip over it.
static void dropEncodings(ModuleOp module) {
  auto withoutEncoding = [](ShapedType type) {
    return RankedTensorType::get(type.getShape(), type.getElementType());
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](RankedTensorType type) -> Type { return withoutEncoding(type); });
  replacer.addReplacement([&](ElementsAttr elements) -> Attribute {
    ShapedType type = elements.getShapedType();
    if (!isa<RankedTensorType>(type))
      return elements;
    if (auto dense = dyn_cast<DenseElementsAttr>(elements))
      return dense.reshape(withoutEncoding(type));
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
      return DenseResourceElementsAttr::get(withoutEncoding(type),
                                            resource.getRawHandle());
    return elements;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct CheckTensorsPass : arena::impl::ArenaCheckTensorsBase<CheckTensorsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool hasEncodings = false;
    WalkResult walked = module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      SmallVector<Type> types(op->getResultTypes());
      if (auto function = dyn_cast<FunctionOpInterface>(op)) {
        llvm::append_range(types, function.getArgumentTypes());
        llvm::append_range(types, function.getResultTypes());
      }
      for (Type type : types) {
        auto ranked = dyn_cast<RankedTensorType>(type);
        hasEncodings |= ranked && ranked.getEncoding();
        if (auto tensor = dyn_cast<TensorType>(type);
            tensor && failed(checkTensor(tensor, op, module)))
          return WalkResult::interrupt();
      }
      return WalkResult::advance();
    });
    if (walked.wasInterrupted())
      return signalPassFailure();
    if (hasEncodings)
      dropEncodings(module);
  }
};
} // namespace
