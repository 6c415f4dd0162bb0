//===- SelectKernels.cpp - Replaces layers with calls of kernels ----------===//
//
// This comes after planning, and a kernel touches the elements that its layer
// did, so the arena is that of the plain loops.
//
//===----------------------------------------------------------------------===//

#include "ArenaPlanner/Passes.h"
#include "Codegen/KernelBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENASELECTKERNELS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::kernels;

/// To leave out some filters, each channel needs its place or its constant.
constexpr int64_t kSparseBytesPerChannel = 4;

namespace {
class KernelSelector {
public:
  KernelSelector(ModuleOp module, const Processor &processor)
      : module(module), symbols(module), processor(processor) {}
  void run();

private:
  void select(Operation *op);
  bool gainsFromKernel(const Layer &layer) const;
  SmallVector<int64_t> splitOffZeroFilters(const Layer &layer);
  Value getTable(OpBuilder &builder, Location loc, DenseElementsAttr table);
  Value pointToTile(Emitter &emit, const Kernel::Table &table,
                    const Layer &layer);
  func::FuncOp share(func::FuncOp kernel);
  void eraseUnusedConstants();

  ModuleOp module;
  SymbolTable symbols;
  const Processor &processor;
  SmallVector<func::FuncOp> kernels;
  DenseMap<Attribute, memref::GlobalOp> tables;
  /// What the layers that are gone used.
  SetVector<Operation *> leftovers;
};
} // namespace

bool KernelSelector::gainsFromKernel(const Layer &layer) const {
  unsigned channel = layer.channels.back();

  auto isPool = [&](const Sum &sum) {
    auto reads = llvm::make_filter_range(layer.reads, [&](const auto &read) {
      return read.second.getStride(sum.taps.back()) != 0;
    });
    return sum.result.getType().isSignlessInteger() &&
           llvm::hasSingleElement(reads) &&
           reads.begin()->second.getStride(channel) == 1;
  };
  if (!layer.sums.empty())
    return llvm::all_of(
        layer.sums, [&](const Sum &sum) { return sum.weights || isPool(sum); });
  // A sum that is split into single taps has no loop. LLVM would unroll it, and
  // keep its widened weights on the stack.
  bool addsOneTap =
      processor.countLanes(32) > 1 && layer.yielded.getType().isInteger(32) &&
      layer.output.getStride(channel) == 1 &&
      llvm::any_of(layer.reads, [](const auto &read) {
        return read.second.constant && read.first.getType().isInteger(8);
      });
  return layer.hasRescale || layer.isMove() || addsOneTap;
}

Value KernelSelector::getTable(OpBuilder &builder, Location loc,
                               DenseElementsAttr table) {
  auto type =
      MemRefType::get(table.getType().getShape(), table.getElementType());
  memref::GlobalOp &global = tables[table];
  if (!global) {
    OpBuilder detached(builder.getContext());
    global = create<memref::GlobalOp>(
        detached, loc, "arena_table", builder.getStringAttr("private"), type,
        table, /*constant=*/true, builder.getI64IntegerAttr(4));
    symbols.insert(global);
  }
  return create<memref::GetGlobalOp>(builder, loc, type, global.getSymName());
}

/// No op of MLIR gives a pointer without passing it through an `index`, which
/// may be narrower. `arena-convert-to-llvm` resolves this cast.
static Value pointTo(Emitter &emit, Value buffer) {
  return create<UnrealizedConversionCastOp>(emit.builder, emit.loc,
                                            emit.getPointerType(), buffer)
      .getResult(0);
}

Value KernelSelector::pointToTile(Emitter &emit, const Kernel::Table &table,
                                  const Layer &layer) {
  if (table.numbers.empty())
    return emit.make<LLVM::ZeroOp>(emit.getPointerType());
  Value start = pointTo(emit, getTable(emit.builder, emit.loc, table.numbers));
  if (!layer.tileOffset)
    return start;
  Value tile =
      emit.make<arith::DivUIOp>(layer.tileOffset, emit.index(layer.tileSize));
  Value offset = emit.make<arith::MulIOp>(tile, emit.index(table.perTile));
  return emit.point(
      {start, table.numbers.getElementType()},
      emit.make<arith::IndexCastOp>(emit.builder.getI64Type(), offset));
}

/// A channel whose filter is all zero is a constant. If there are enough, this
/// writes those with an op of their own, and returns the other channels.
SmallVector<int64_t> KernelSelector::splitOffZeroFilters(const Layer &layer) {
  auto op = cast<linalg::LinalgOp>(layer.op);
  unsigned loop = layer.channels.back();
  int64_t count = layer.countIterations(layer.channels);
  if (layer.sums.size() != 1 || !layer.isDense(layer.sums[0]) ||
      loop >= op.getNumLoops() || count != op.getStaticLoopRanges()[loop])
    return {};
  const Sum &sum = layer.sums[0];
  SmallVector<int64_t> live;
  for (int64_t channel : llvm::seq(count))
    if (llvm::any_of(layer.getFilter(sum, channel),
                     [](int8_t weight) { return weight != 0; }))
      live.push_back(channel);
  int64_t saved = (count - live.size()) * layer.countIterations(sum.taps);
  if (live.empty() || saved < count * kSparseBytesPerChannel)
    return {};
  std::optional<Column> constants = layer.evaluateWithoutWeights();
  // A cursor over wide constants would count the live channels alone.
  if (!constants || llvm::any_of(layer.reads, [](const auto &read) {
        return read.first.getType().isInteger(64);
      }))
    return {};

  Type type = layer.yielded.getType();
  SmallVector<APInt> elements;
  for (int64_t channel : llvm::seq(count))
    elements.emplace_back(type.getIntOrFloatBitWidth(), (*constants)[channel],
                          /*isSigned=*/true);
  OpBuilder builder(op);
  Value pixel = getTable(
      builder, op.getLoc(),
      DenseElementsAttr::get(RankedTensorType::get(count, type), elements));
  OpOperand *init = op.getDpsInitOperand(0);
  SmallVector<AffineMap> maps = {
      AffineMap::get(op.getNumLoops(), 0, builder.getAffineDimExpr(loop)),
      op.getMatchingIndexingMap(init)};
  select(create<linalg::GenericOp>(
      builder, op.getLoc(), pixel, init->get(), maps,
      op.getIteratorTypesArray(),
      [](OpBuilder &body, Location loc, ValueRange arguments) {
        create<linalg::YieldOp>(body, loc, arguments[0]);
      }));
  return live;
}

func::FuncOp KernelSelector::share(func::FuncOp kernel) {
  for (func::FuncOp known : kernels)
    if (OperationEquivalence::isRegionEquivalentTo(
            &known.getBody(), &kernel.getBody(),
            OperationEquivalence::IgnoreLocations)) {
      kernel.erase();
      return known;
    }
  symbols.insert(kernel);
  return kernels.emplace_back(kernel);
}

void KernelSelector::select(Operation *op) {
  std::optional<Layer> layer = Layer::match(op);
  if (!layer || !gainsFromKernel(*layer))
    return;
  Kernel kernel =
      buildKernel(*layer, splitOffZeroFilters(*layer), processor, symbols);

  // The call stands for all that was fused into the op.
  SmallVector<Location> places;
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    places.push_back(nested->getLoc());
    for (Value operand : nested->getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && !op->isAncestor(source))
        leftovers.insert(source);
  });
  OpBuilder builder(op);
  Emitter emit{builder, op->getLoc(), symbols};
  SmallVector<Value> operands;
  for (const Kernel::Table &table : kernel.tables)
    operands.push_back(pointToTile(emit, table, *layer));
  auto function = share(cast<func::FuncOp>(kernel.function));
  for (Value operand : kernel.operands)
    operands.push_back(function.getArgumentTypes()[operands.size()] ==
                               operand.getType()
                           ? operand
                           : pointTo(emit, operand));
  create<func::CallOp>(builder, builder.getFusedLoc(places), function,
                       operands);
  op->erase();
}

/// The old weights would still take flash.
void KernelSelector::eraseUnusedConstants() {
  SetVector<Operation *> globals;
  while (!leftovers.empty()) {
    Operation *op = leftovers.pop_back_val();
    if (op->getNumRegions() != 0 || !isOpTriviallyDead(op))
      continue;
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp())
        leftovers.insert(source);
    if (auto use = dyn_cast<memref::GetGlobalOp>(op))
      globals.insert(symbols.lookup(use.getName()));
    op->erase();
  }
  SymbolTableCollection collection;
  SymbolUserMap users(collection, module);
  for (Operation *global : globals)
    if (users.useEmpty(global) && cast<memref::GlobalOp>(global).isPrivate())
      symbols.erase(global);
}

void KernelSelector::run() {
  SmallVector<Operation *> ops;
  for (auto function : module.getOps<func::FuncOp>())
    function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<linalg::LinalgOp>(op))
        ops.push_back(op);
      // Other regions may run where a call is not possible, as on a GPU.
      return isa_and_present<scf::SCFDialect>(op->getDialect())
                 ? WalkResult::advance()
                 : WalkResult::skip();
    });
  for (Operation *op : ops)
    select(op);
  eraseUnusedConstants();
}

namespace {
struct SelectKernelsPass
    : arena::impl::ArenaSelectKernelsBase<SelectKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (std::unique_ptr<Processor> processor = Processor::get(targetFeatures))
      KernelSelector(getOperation(), *processor).run();
  }
};
} // namespace
