//===- LowerGlobals.cpp - From global tensors to global memrefs -----------===//
//
// Lowers the globals of ml_program and the variables of TOSA. MLIR's
// bufferization of a store does not count as a read of the tensor, which an
// earlier op may then overwrite. Ops are known by name, since a host need not
// have ml_program, and TOSA's ops change with every release.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Bufferize/Marks.h"
#include "Bufferize/Tosa.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENALOWERGLOBALS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

/// Null, and nothing changes, unless `op` is a global tensor with a value.
static memref::GlobalOp lowerGlobal(Operation *op) {
  auto value = op->getAttrOfType<ElementsAttr>("value");
  if (op->getName().getStringRef() != "ml_program.global" || !value ||
      !isa<RankedTensorType>(value.getType()) ||
      op->getAttrOfType<TypeAttr>("type").getValue() != value.getType() ||
      !BaseMemRefType::isValidElementType(value.getElementType()))
    return nullptr;
  OpBuilder builder(op);
  auto global = create<memref::GlobalOp>(
      builder, op->getLoc(), SymbolTable::getSymbolName(op).getValue(),
      op->getAttrOfType<StringAttr>(SymbolTable::getVisibilityAttrName()),
      MemRefType::get(value.getShapedType().getShape(), value.getElementType()),
      value, /*constant=*/!op->hasAttr("is_mutable"),
      /*alignment=*/IntegerAttr());
  op->erase();
  return global;
}

static RankedTensorType getTensorType(MemRefType type) {
  return RankedTensorType::get(type.getShape(), type.getElementType());
}

/// A load has one result, and a store has one operand.
static void lowerAccess(Operation *op, memref::GlobalOp global) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  Value buffer = create<memref::GetGlobalOp>(builder, loc, global.getType(),
                                             global.getSymName());
  Type type = getTensorType(global.getType());
  if (op->getNumResults() == 0) {
    Value stored =
        builder.createOrFold<tensor::CastOp>(loc, type, op->getOperand(0));
    create<bufferization::MaterializeInDestinationOp>(builder, loc, Type(),
                                                      stored, buffer)
        .setWritable(true);
  } else {
    auto load = create<bufferization::ToTensorOp>(builder, loc, type, buffer,
                                                  /*restrict=*/true,
                                                  /*writable=*/false);
    load->setAttr(kSnapshotMark, builder.getUnitAttr());
    op->getResult(0).replaceAllUsesWith(builder.createOrFold<tensor::CastOp>(
        loc, op->getResult(0).getType(), load));
  }
  op->erase();
}

/// From MLIR 22 on, a declaration is a symbol.
static StringAttr getVariableName(Operation *op) {
  auto name = op->getAttrOfType<StringAttr>("name");
  return name ? name : SymbolTable::getSymbolName(op);
}

/// Zeros if the variable states no value. Null, with an error, if no global can
/// hold it.
static TypedAttr getInitialValue(Operation *variable) {
  Type declared = variable->getAttrOfType<TypeAttr>("type").getValue();
  // From MLIR 21 on, that is only the type of the elements.
  auto shape = variable->getAttrOfType<DenseIntElementsAttr>("var_shape");
  auto type = dyn_cast<RankedTensorType>(declared);
  if (shape && declared.isIntOrFloat() &&
      llvm::all_of(shape.getValues<int64_t>(),
                   [](int64_t size) { return size >= 0; }))
    type = RankedTensorType::get(llvm::to_vector(shape.getValues<int64_t>()),
                                 declared);
  if (!type || !type.hasStaticShape() ||
      !type.getElementType().isIntOrFloat()) {
    variable->emitOpError("cannot be lowered: it needs a static shape, and "
                          "integers or floats");
    return {};
  }
  Attribute given = variable->getAttr("initial_value");
  if (!given)
    return Builder(variable).getZeroAttr(type);
  if (auto value = dyn_cast<ElementsAttr>(given);
      value && value.getType() == type)
    return value;
  variable->emitOpError("cannot be lowered: its initial value is no ") << type;
  return {};
}

namespace {
struct Variable {
  Operation *declaration = nullptr;
  TypedAttr initialValue;
  SmallVector<Operation *> accesses = {};
};
using Variables = llvm::MapVector<StringAttr, Variable>;
} // namespace

/// Checks what older releases do not verify. Changes nothing.
static LogicalResult collectVariables(ModuleOp module, Variables &variables) {
  SmallVector<Operation *> declarations, accesses;
  module.walk([&](Operation *op) {
    if (getTosaName(op).starts_with("variable") &&
        op->getParentOfType<ModuleOp>() == module)
      (getTosaName(op) == "variable" ? declarations : accesses).push_back(op);
  });
  for (Operation *op : declarations) {
    TypedAttr value = getInitialValue(op);
    if (!value)
      return failure();
    if (!variables.insert({getVariableName(op), {op, value}}).second)
      return op->emitOpError("cannot be lowered: its name is declared twice");
  }
  for (Operation *op : accesses) {
    auto *found = variables.find(getVariableName(op));
    if (found == variables.end())
      return op->emitOpError("cannot be lowered: its variable is not declared");
    Type declared = found->second.initialValue.getType();
    Type used = op->getNumResults() == 0 ? op->getOperand(0).getType()
                                         : op->getResult(0).getType();
    if (!tensor::CastOp::areCastCompatible(declared, used))
      return op->emitOpError("cannot be lowered: its variable is a ")
             << declared;
    found->second.accesses.push_back(op);
  }
  return success();
}

static void lowerVariables(ModuleOp module, const Variables &variables) {
  // Before MLIR 22, a function may have a variable's name.
  SymbolTable symbols(module);
  for (const auto &[name, variable] : variables) {
    OpBuilder builder(module.getContext());
    auto type = cast<ShapedType>(variable.initialValue.getType());
    auto global = create<memref::GlobalOp>(
        builder, variable.declaration->getLoc(), name.getValue(),
        builder.getStringAttr("private"),
        MemRefType::get(type.getShape(), type.getElementType()),
        variable.initialValue, /*constant=*/false, /*alignment=*/IntegerAttr());
    if (symbols.lookup(name) == variable.declaration)
      symbols.remove(variable.declaration);
    variable.declaration->erase();
    symbols.insert(global, module.getBody()->begin());
    for (Operation *access : variable.accesses)
      lowerAccess(access, global);
  }
}

namespace {
struct LowerGlobalsPass : arena::impl::ArenaLowerGlobalsBase<LowerGlobalsPass> {
  void runOnOperation() override {
    Variables variables;
    if (failed(collectVariables(getOperation(), variables)))
      return signalPassFailure();
    lowerVariables(getOperation(), variables);

    DenseMap<StringAttr, memref::GlobalOp> globals;
    for (Operation &op : llvm::make_early_inc_range(getOperation().getOps()))
      if (memref::GlobalOp global = lowerGlobal(&op))
        globals[global.getSymNameAttr()] = global;
    getOperation().walk([&](Operation *op) {
      if (!llvm::is_contained<StringRef>({"ml_program.global_load",
                                          "ml_program.global_load_const",
                                          "ml_program.global_store"},
                                         op->getName().getStringRef()))
        return;
      auto name = op->getAttrOfType<SymbolRefAttr>("global");
      if (memref::GlobalOp global = globals.lookup(name.getRootReference()))
        lowerAccess(op, global);
    });
  }
};
} // namespace
