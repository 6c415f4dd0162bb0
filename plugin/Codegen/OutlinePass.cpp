//===- OutlinePass.cpp - Tells LLVM which buffers are distinct ------------===//
//
// LLVM knows that two results of malloc do not overlap, but not that two slices
// of an arena do not. Slices also overlap at other times, so the promise must
// be limited to a span of time. That is what `noalias` on a parameter means: it
// holds for one call, and LLVM's inliner keeps it to that scope.
//
// So each loop nest moves into a function that has one parameter for each
// buffer, and that LLVM always inlines again.
//
// Two slots that overlap in a loop are not distinct, but the rows that an op in
// the loop takes of them are. There the inner nests move as well.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/DistinctBuffers.h"
#include "ArenaPlanner/Passes.h"
#include "Codegen/LoopHints.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Shapes.h"
#include "Support/Compat.h"
#include "Support/Nested.h"

#include "mlir/Dialect/Affine/IR/AffineMemoryOpInterfaces.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAOUTLINE
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;
using namespace mlir::arena;

constexpr llvm::StringLiteral kNestPrefix = "arena_nest";

/// Limits the work for one nest, since buffers are compared in pairs.
constexpr size_t kMaxBuffersPerNest = 64;
constexpr unsigned kMaxViewDepth = 32;

//===----------------------------------------------------------------------===//
// Choosing nests
//===----------------------------------------------------------------------===//

/// Whether `op` only describes its first operand's memory in another way.
static bool isPureView(Operation *op) {
  return isa_and_present<
      memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
      memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp,
      memref::SubViewOp, memref::TransposeOp, memref::ViewOp>(op);
}

namespace {
/// What an op needs from its surroundings.
struct NestInputs {
  /// Whether each slice is a buffer of its own, as the slots of an arena are.
  bool separatesSlices;
  /// Constants and views, which the new function repeats, in order. Views of
  /// one buffer then derive from one parameter.
  llvm::SetVector<Operation *> repeated = {};
  llvm::SetVector<Value> buffers = {};
  llvm::SetVector<Value> scalars = {};
  /// The values from outside that the op itself uses.
  llvm::SetVector<Value> used = {};

  void add(Value value, unsigned depth = 0);
};
} // namespace

void NestInputs::add(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  bool isBuffer = isa<BaseMemRefType>(value.getType());
  if (op && repeated.contains(op))
    return;
  if (op && (isBuffer ? isPureView(op) && !(separatesSlices && isSlice(op)) &&
                            depth < kMaxViewDepth
                      : op->hasTrait<OpTrait::ConstantLike>())) {
    for (Value operand : op->getOperands())
      add(operand, depth + 1);
    repeated.insert(op);
    return;
  }
  (isBuffer ? buffers : scalars).insert(value);
}

static NestInputs collectNestInputs(Operation *nest) {
  llvm::SetVector<Value> used(nest->operand_begin(), nest->operand_end());
  getUsedValuesDefinedAbove(nest->getRegions(), used);
  auto collect = [&](bool separatesSlices) {
    NestInputs inputs{separatesSlices};
    for (Value value : used)
      inputs.add(value);
    inputs.used = used;
    return inputs;
  };
  NestInputs inputs = collect(/*separatesSlices=*/true);
  auto isPartOfAnother = [&](Value buffer) {
    Operation *op = buffer.getDefiningOp();
    return op && isSlice(op) && inputs.buffers.contains(op->getOperand(0));
  };
  if (llvm::any_of(inputs.buffers, isPartOfAnother))
    return collect(/*separatesSlices=*/false);
  return inputs;
}

/// Whether a value of `type` cannot refer to memory.
static bool isPlainData(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();
  return type.isIntOrIndexOrFloat() || isa<ComplexType>(type);
}

static bool isStridedPlainData(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  return buffer && isPlainData(buffer.getElementType()) &&
         getStridedLayout(buffer, strides, offset);
}

/// Lowered deallocations loop over lists of addresses and flags. The planner
/// can only remove that code if it is left as it is.
static bool holdsIndicesOrFlags(Value buffer) {
  Type element = cast<BaseMemRefType>(buffer.getType()).getElementType();
  return element.isIndex() || element.isInteger(1);
}

static bool isInDialect(Operation *op, ArrayRef<StringRef> dialects) {
  return llvm::is_contained(dialects, op->getName().getDialectNamespace());
}

/// Whether `op` reaches memory only through its operands, only until it ends,
/// and not to talk to another thread. Regions are judged separately.
static bool isSelfContained(Operation *op) {
  if (isa<memref::LoadOp, memref::StoreOp, memref::CopyOp, memref::DimOp,
          affine::AffineReadOpInterface, affine::AffineWriteOpInterface>(op) ||
      isPureView(op))
    return true;
  if (!isInDialect(op, {"affine", "arith", "complex", "index", "linalg", "math",
                        "scf", "ub", "vector"}))
    return false;
  auto withEffects = dyn_cast<MemoryEffectOpInterface>(op);
  if (!withEffects)
    return op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  withEffects.getEffects(effects);
  return effects.empty() || (isInDialect(op, {"linalg", "vector"}) &&
                             llvm::all_of(effects, [](const auto &effect) {
                               return effect.getValue() != nullptr;
                             }));
}

static bool isMovableNest(Operation *op) {
  if (op->getNumRegions() == 0 ||
      !(isa<LoopLikeOpInterface>(op) || isInDialect(op, {"linalg"})) ||
      !llvm::all_of(op->getResultTypes(), isPlainData))
    return false;
  // A slice stands for an allocation, whose bytes are reused.
  return !anyNested(op, [](Operation *inner) {
    return !isSelfContained(inner) || isSlice(inner);
  });
}

/// Whether the nest takes only such views of two of its buffers as are apart.
static bool usesDistinctViews(Operation *nest, const NestInputs &inputs,
                              Value lhs, Value rhs, DistinctBuffers &analysis) {
  auto listViews = [&](Value buffer) {
    SmallVector<Value> views;
    for (Value view : inputs.used) {
      Value source = view;
      // Views can form a cycle in an unreachable block.
      for (size_t left = inputs.repeated.size();
           left != 0 && source &&
           inputs.repeated.contains(source.getDefiningOp());
           --left)
        source = getViewSource(source);
      if (source == buffer)
        views.push_back(view);
    }
    return views;
  };
  SmallVector<Value> lefts = listViews(lhs), rights = listViews(rhs);
  if (lefts.empty() || rights.empty() ||
      lefts.size() * rights.size() > kMaxBuffersPerNest)
    return false;
  for (Value left : lefts)
    for (Value right : rights)
      if (!analysis.haveDistinctElements(left, right, nest))
        return false;
  return !anyNested(nest, [](Operation *op) {
    return isPureView(op) && getViewKind(op) == ViewKind::Unbounded;
  });
}

namespace {
struct NestFacts {
  /// The buffers that the nest keeps apart from all its others. Empty if
  /// outlining is impossible or would tell LLVM nothing.
  SmallVector<Value> unaliased;
  /// Whether two of the others are slices of one arena.
  bool hasOverlap = false;
};
} // namespace

static NestFacts analyzeNest(Operation *nest, DistinctBuffers &analysis) {
  NestInputs inputs = collectNestInputs(nest);
  ArrayRef<Value> buffers = inputs.buffers.getArrayRef();
  if (buffers.size() < 2 || buffers.size() > kMaxBuffersPerNest ||
      llvm::all_of(buffers, holdsIndicesOrFlags) ||
      !llvm::all_of(ValueRange(buffers).getTypes(), isStridedPlainData) ||
      !llvm::all_of(ValueRange(inputs.scalars.getArrayRef()).getTypes(),
                    isPlainData))
    return {};
  NestFacts facts{llvm::to_vector(buffers)};
  for (auto [index, lhs] : llvm::enumerate(buffers)) {
    for (Value rhs : buffers.take_front(index)) {
      if (analysis.areDistinct(lhs, rhs) ||
          usesDistinctViews(nest, inputs, lhs, rhs, analysis))
        continue;
      llvm::erase(facts.unaliased, lhs);
      llvm::erase(facts.unaliased, rhs);
      facts.hasOverlap |= stripViews(lhs) == stripViews(rhs);
    }
  }
  return facts;
}

//===----------------------------------------------------------------------===//
// Outlining
//===----------------------------------------------------------------------===//

namespace {
/// Builds a function's parameters and the operands of its call in step.
struct NestSignature {
  OpBuilder caller;
  OpBuilder callee;
  SmallVector<Value> operands;

  /// Returns the parameter that receives `value`.
  Value pass(Value value) {
    operands.push_back(value);
    return callee.getBlock()->addArgument(value.getType(), value.getLoc());
  }

  /// MLIR keeps `llvm.noalias` only on a bare pointer, which needs a static
  /// type. Any other buffer is passed in pieces, the pointer first.
  Value passBuffer(Value buffer);
};
} // namespace

Value NestSignature::passBuffer(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  getStridedLayout(type, strides, offset);
  if (type.hasStaticShape() && !ShapedType::isDynamic(offset) &&
      !ShapedType::isDynamicShape(strides))
    return pass(buffer);

  Location loc = buffer.getLoc();
  auto pieces = create<memref::ExtractStridedMetadataOp>(caller, loc, buffer);
  Value base = pass(pieces.getBaseBuffer());
  auto passDynamic = [&](ArrayRef<int64_t> known, ValueRange values) {
    SmallVector<OpFoldResult> mixed;
    for (auto [constant, value] : llvm::zip_equal(known, values))
      mixed.push_back(ShapedType::isDynamic(constant)
                          ? OpFoldResult(pass(value))
                          : OpFoldResult(callee.getIndexAttr(constant)));
    return mixed;
  };
  OpFoldResult mixedOffset = passDynamic(offset, pieces.getOffset()).front();
  auto mixedSizes = passDynamic(type.getShape(), pieces.getSizes());
  auto mixedStrides = passDynamic(strides, pieces.getStrides());
  return create<memref::ReinterpretCastOp>(callee, loc, type, base, mixedOffset,
                                           mixedSizes, mixedStrides);
}

/// With internal linkage, LLVM would replace a parameter by the address of a
/// global arena before inlining, and so lose `noalias`. With `linkonce_odr` it
/// may not, but then equal names in two objects must mean equal code.
static void nameByContents(func::FuncOp function, size_t number) {
  std::string text;
  llvm::raw_string_ostream os(text);
  function->print(os, OpPrintingFlags()
                          .printGenericOpForm()
                          .assumeVerified()
                          .useLocalScope()
                          .enableDebugInfo(false)
                          .elideLargeElementsAttrs(INT64_MAX));
  auto hash = llvm::BLAKE3::hash<12>(llvm::arrayRefFromStringRef(text));
  function.setSymName((kNestPrefix + Twine(number) + "_" +
                       llvm::toHex(hash, /*LowerCase=*/true))
                          .str());
}

static void outlineNest(Operation *nest, ArrayRef<Value> unaliased,
                        size_t number, SymbolTable &symbols) {
  MLIRContext *context = nest->getContext();
  Location loc = nest->getLoc();
  auto function = func::FuncOp::create(loc, kNestPrefix,
                                       FunctionType::get(context, {}, {}));
  Block *body = function.addEntryBlock();
  NestSignature signature{OpBuilder(nest), OpBuilder::atBlockEnd(body), {}};
  OpBuilder &builder = signature.callee;

  NestInputs inputs = collectNestInputs(nest);
  IRMapping mapping;
  SmallVector<unsigned> noAliasParameters;
  for (Value buffer : inputs.buffers) {
    if (llvm::is_contained(unaliased, buffer))
      noAliasParameters.push_back(body->getNumArguments());
    mapping.map(buffer, signature.passBuffer(buffer));
  }
  for (Value scalar : inputs.scalars)
    mapping.map(scalar, signature.pass(scalar));
  for (Operation *op : inputs.repeated)
    builder.clone(*op, mapping);
  create<func::ReturnOp>(builder, loc,
                         builder.clone(*nest, mapping)->getResults());

  function.setFunctionType(builder.getFunctionType(body->getArgumentTypes(),
                                                   nest->getResultTypes()));
  function.setPrivate();
  for (unsigned index : noAliasParameters)
    function.setArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName(),
                        builder.getUnitAttr());
  function->setAttr("llvm.bareptr", builder.getUnitAttr());
  function->setAttr("llvm.linkage", LLVM::LinkageAttr::get(
                                        context, LLVM::Linkage::LinkonceODR));
  function->setAttr("passthrough", builder.getStrArrayAttr({"alwaysinline"}));
  hintDotProducts(function);
  nameByContents(function, number);
  symbols.insert(function);

  nest->replaceAllUsesWith(create<func::CallOp>(signature.caller, loc, function,
                                                signature.operands));
  nest->erase();
}

namespace {
struct OutlinePass : arena::impl::ArenaOutlineBase<OutlinePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Program> program = Program::collect(module);
    if (failed(program))
      return signalPassFailure();
    DistinctBuffers analysis(*program);
    std::vector<std::pair<Operation *, SmallVector<Value>>> nests;
    auto visit = [&](Operation *op) {
      if (isMovableNest(op)) {
        NestFacts facts = analyzeNest(op, analysis);
        if (!facts.unaliased.empty()) {
          // A nest has to move before those around it.
          auto position = nests.end();
          while (position != nests.begin() &&
                 std::prev(position)->first->isAncestor(op))
            --position;
          nests.emplace(position, op, std::move(facts.unaliased));
          if (!facts.hasOverlap)
            return WalkResult::skip();
        }
      }
      // Other regions may run where a call is not possible, as on a GPU.
      return isInDialect(op, {"affine", "scf"}) ? WalkResult::advance()
                                                : WalkResult::skip();
    };
    for (auto function : module.getOps<func::FuncOp>())
      if (!function.getSymName().starts_with(kNestPrefix))
        function.getBody().walk<WalkOrder::PreOrder>(visit);

    SymbolTable symbols(module);
    for (auto [number, nest] : llvm::enumerate(nests))
      outlineNest(nest.first, nest.second, number, symbols);
  }
};
} // namespace
