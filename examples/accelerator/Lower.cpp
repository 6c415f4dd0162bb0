//===- Lower.cpp - From accel to calls into the simulator -----------------===//
//
// Runs after planning, or without it. An allocation that is still there goes to
// the simulator's heap or, with `use-offsets`, to its `arena.offset` in the
// simulator's memory.
//
// The host runs the body of `accel.cores` once for each core, and the calls in
// it only fill that core's queue. The cores start together when all are full.
//
//===----------------------------------------------------------------------===//

#include "Accel.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/Pass/Pass.h"
#include "simulator/machine.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::accel;
using arena::kOffsetAttrName;

namespace {
/// Replaces ops of the dialect, one at a time.
class Lowering {
public:
  Lowering(ModuleOp module, bool useOffsets)
      : symbols(module), builder(module.getContext()), loc(module.getLoc()),
        useOffsets(useOffsets) {}

  void lower(Operation *op);

private:
  template <typename OpTy, typename... Args>
  OpTy emit(Args &&...args) {
    return accel::create<OpTy>(builder, loc, std::forward<Args>(args)...);
  }
  Value emitIndex(int64_t value) { return emit<arith::ConstantIndexOp>(value); }
  ValueRange emitCall(const Twine &name, ValueRange operands,
                      TypeRange results = {});
  Value emitMemory(SpaceAttr space);
  Value emitTile(AllocOp op);
  scf::ForOp emitLoop(int64_t count, Block *body, ValueRange inits = {});

  SymbolTable symbols;
  OpBuilder builder;
  Location loc;
  bool useOffsets;
};
} // namespace

/// Calls `accel_NAME`, and declares it if this is the first call.
ValueRange Lowering::emitCall(const Twine &name, ValueRange operands,
                              TypeRange results) {
  // One signature serves rows of any size and offset.
  auto layout =
      StridedLayoutAttr::get(builder.getContext(), ShapedType::kDynamic, {1});
  SmallVector<Value> arguments(operands);
  for (Value &argument : arguments)
    if (auto row = dyn_cast<MemRefType>(argument.getType()))
      argument = emit<memref::CastOp>(
          MemRefType::get({ShapedType::kDynamic}, row.getElementType(), layout,
                          row.getMemorySpace()),
          argument);

  std::string symbol = ("accel_" + name).str();
  if (!symbols.lookup(symbol)) {
    auto callee = func::FuncOp::create(
        loc, symbol, builder.getFunctionType(ValueRange(arguments), results));
    callee.setPrivate();
    callee->setAttr("llvm.emit_c_interface", builder.getUnitAttr());
    symbols.insert(callee);
  }
  return emit<func::CallOp>(symbol, results, arguments).getResults();
}

/// Returns all the bytes of a memory, which the simulator defines.
Value Lowering::emitMemory(SpaceAttr space) {
  std::string symbol = ("accel_" + stringifySpace(space.getValue())).str();
  auto type =
      MemRefType::get({MemoryBytes}, builder.getI8Type(), AffineMap(), space);
  if (!symbols.lookup(symbol)) {
    OpBuilder detached(builder.getContext());
    symbols.insert(accel::create<memref::GlobalOp>(
        detached, loc, symbol, /*sym_visibility=*/StringAttr(), type,
        /*initial_value=*/Attribute(), /*constant=*/false,
        /*alignment=*/IntegerAttr()));
  }
  return emit<memref::GetGlobalOp>(type, symbol);
}

Value Lowering::emitTile(AllocOp op) {
  MemRefType type = op.getType();
  auto space = cast<SpaceAttr>(type.getMemorySpace());
  Value bytes;
  int64_t offset = 0;
  if (useOffsets) {
    bytes = emitMemory(space);
    offset = op->getAttrOfType<IntegerAttr>(kOffsetAttrName).getInt();
  } else {
    Value size = emitIndex(type.getNumElements() * sizeof(int32_t));
    Type block = MemRefType::get({ShapedType::kDynamic}, builder.getI8Type(),
                                 AffineMap(), space);
    bytes = emitCall("alloc", size, block).front();
  }
  Value tile =
      emit<memref::ViewOp>(type, bytes, emitIndex(offset), ValueRange());
  if (op.getZeroed())
    emitCall("clear", tile);
  return tile;
}

/// Moves the ops of `body` into a new loop. The arguments of `body` become the
/// last ones of the loop's.
scf::ForOp Lowering::emitLoop(int64_t count, Block *body, ValueRange inits) {
  Value lower = emitIndex(0), upper = emitIndex(count), step = emitIndex(1);
  auto loop = emit<scf::ForOp>(lower, upper, step, inits);
  Block *target = loop.getBody();
  target->clear();
  target->getOperations().splice(target->end(), body->getOperations());
  for (auto [from, to] : llvm::zip(llvm::reverse(body->getArguments()),
                                   llvm::reverse(target->getArguments())))
    from.replaceAllUsesWith(to);
  return loop;
}

void Lowering::lower(Operation *op) {
  builder.setInsertionPoint(op);
  loc = op->getLoc();
  ValueRange operands = op->getOperands();
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](AllocOp alloc) { alloc.replaceAllUsesWith(emitTile(alloc)); })
      .Case([&](FreeOp) {
        if (!useOffsets)
          emitCall("free", operands);
      })
      .Case([&](DmaOp dma) {
        bool isLoad = getSpace(dma.getTarget().getType()).has_value();
        op->replaceAllUsesWith(
            emitCall(isLoad ? "load" : "store", operands, dma.getType()));
      })
      .Case([&](ReluOp) {
        emitCall("relu", operands);
        op->replaceAllUsesWith(operands);
      })
      .Case([&](CoresOp cores) {
        scf::ForOp loop = emitLoop(cores.getCount(), cores.getBody());
        emitCall("run_cores", {});
        builder.setInsertionPointToStart(loop.getBody());
        emitCall("select_core", loop.getInductionVar());
      })
      .Case([&](RepeatOp repeat) {
        op->replaceAllUsesWith(
            emitLoop(repeat.getCount(), repeat.getBody(), operands));
      })
      .Case([&](YieldOp) { emit<scf::YieldOp>(operands); })
      .Default([&](Operation *) {
        emitCall(op->getName().stripDialect(), operands);
      });
  op->erase();
}

/// The simulator has one address space, and numbers its transfers.
static void lowerTypes(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) -> Type {
    return getSpace(type) ? MemRefType::Builder(type).setMemorySpace({}) : type;
  });
  replacer.addReplacement(
      [](TokenType type) -> Type { return IndexType::get(type.getContext()); });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Whether `op` means the same if the host runs it while it fills a queue.
static bool canBeInCores(Operation *op) {
  if (isa_and_present<AccelDialect>(op->getDialect()))
    return !isa<DmaOp, WaitOp>(op);
  return op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
         isMemoryEffectFree(op);
}

namespace {
struct LowerPass : PassWrapper<LowerPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerPass)

  LowerPass() = default;
  LowerPass(const LowerPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "accel-lower"; }
  StringRef getDescription() const override {
    return "Lower accel to calls into its simulator";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, func::FuncDialect,
                    memref::MemRefDialect, scf::SCFDialect>();
  }

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    WalkResult checked = getOperation().walk([&](Operation *op) -> WalkResult {
      if (op->getParentOfType<CoresOp>() && !canBeInCores(op))
        return op->emitOpError("cannot run on a core");
      if (useOffsets && isa<AllocOp>(op) &&
          !op->hasAttrOfType<IntegerAttr>(kOffsetAttrName))
        return op->emitOpError("has no ") << kOffsetAttrName;
      if (isa_and_present<AccelDialect>(op->getDialect()))
        ops.push_back(op);
      return success();
    });
    if (checked.wasInterrupted())
      return signalPassFailure();

    Lowering lowering(getOperation(), useOffsets);
    for (Operation *op : ops)
      lowering.lower(op);
    lowerTypes(getOperation());
  }

  Option<bool> useOffsets{
      *this, "use-offsets",
      llvm::cl::desc("Put each tile at its arena.offset, and drop the frees")};
};
} // namespace

void accel::registerLowerPass() { PassRegistration<LowerPass>(); }
