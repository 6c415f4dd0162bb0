//===- DistinctBuffers.cpp - Proves that memrefs do not alias -------------===//
//
// One fact does all the work: an allocation is distinct from every memref that
// was defined before it. To decide a pair, replace the one that is defined
// later by each value that it may come from, until it is an allocation.
//
// Values that are defined together, such as two arguments, are replaced
// together, which proves that a loop that swaps two buffers keeps them apart.
// A pair that comes up again holds by induction on the iterations.
//
// After planning, slots come from one allocation. So each view on the way adds
// its offset, and two parts of one memref are compared by their bytes.
//
// MLIR's LocalAliasAnalysis compares sets of origins instead, so it sees
// through neither swaps nor calls.
//
//===----------------------------------------------------------------------===//

#include "Analysis/DistinctBuffers.h"
#include "Analysis/Aliasing.h"
#include "Analysis/Program.h"
#include "Support/Compat.h"
#include "Support/Linkage.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxClaimsPerProof = 1024;
constexpr unsigned kMaxViewsInCallee = 32;

bool arena::isPureView(Operation *op) {
  return isa_and_present<
      memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
      memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp,
      memref::SubViewOp, memref::TransposeOp, memref::ViewOp>(op);
}

bool arena::isSlice(Operation *op) {
  auto subview = dyn_cast<memref::SubViewOp>(op);
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  return isa<memref::ViewOp>(op) ||
         (subview && subview->getNumOperands() == 1 &&
          getStridedLayout(subview.getSourceType(), strides, offset) &&
          strides == SmallVector<int64_t>{1} && subview.hasUnitStride());
}

/// Callers outside the module pass nothing else that lies in an arena.
static bool isArena(Value value) {
  if (auto global =
          value ? value.getDefiningOp<memref::GetGlobalOp>() : nullptr)
    return global->hasAttr(kStorageAttrName);
  auto argument = dyn_cast_if_present<BlockArgument>(value);
  auto function =
      argument && argument.getOwner()->isEntryBlock()
          ? dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp())
          : nullptr;
  return function &&
         (function.getArgAttr(argument.getArgNumber(), kStorageAttrName) ||
          (argument.getArgNumber() == 0 &&
           function->hasAttr(kStorageAttrName)));
}

DistinctBuffers::DistinctBuffers(ModuleOp module)
    : symbols(module), sizes(module) {
  DenseSet<StringAttr> named;
  for (auto function : module.getOps<func::FuncOp>())
    allCalls[function];
  module.walk([&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    bool isOwnCall = call && SymbolTable::getNearestSymbolTable(op) == module;
    if (isOwnCall)
      allCalls[symbols.lookup(call.getCallee())].push_back(op);
    (isOwnCall ? op->getDiscardableAttrDictionary() : op->getAttrDictionary())
        .walk(
            [&](SymbolRefAttr name) { named.insert(name.getLeafReference()); });
  });
  for (StringAttr name : named)
    if (Operation *function = symbols.lookup(name))
      allCalls.erase(function);
}

std::optional<DistinctBuffers::Part>
DistinctBuffers::lookThroughView(Part part) const {
  Operation *op = part.buffer ? part.buffer.getDefiningOp() : nullptr;
  if (!isPureView(op))
    return std::nullopt;
  Value source = op->getOperand(0);
  if (part.begin == Part::kUnknown ||
      isa<memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp>(op))
    return Part{source, Part::kUnknown};
  if (isa<memref::CastOp>(op))
    return part.of(source);
  if (!isSlice(op))
    return Part{source};

  auto type = cast<MemRefType>(part.buffer.getType());
  std::optional<Footprint> element = sizes.getElement(type.getElementType());
  auto view = dyn_cast<memref::ViewOp>(op);
  std::optional<int64_t> shift =
      view ? getConstantIntValue(view.getByteShift())
           : cast<memref::SubViewOp>(op).getStaticOffset(0);
  if (!element || !shift || *shift < 0)
    return Part{source};
  uint64_t start =
      llvm::SaturatingMultiply<uint64_t>(*shift, view ? 1 : element->size);
  uint64_t size = element->size;
  for (int64_t extent : type.getShape())
    size = llvm::SaturatingMultiply<uint64_t>(size, extent);
  if (auto bound = op->getAttrOfType<IntegerAttr>(kSlotBytesAttrName))
    size = std::min<uint64_t>(size, bound.getInt());
  auto shifted = [&](uint64_t offset) {
    return std::min(llvm::SaturatingAdd(start, offset), Part::kUnknown);
  };
  return Part{source, shifted(part.begin),
              shifted(part.end == Part::kUnknown ? size : part.end)};
}

/// Succeeds if the callee returns a view of an argument or a global.
std::optional<DistinctBuffers::Part>
DistinctBuffers::lookThroughCall(Part part) const {
  auto call = part.buffer ? part.buffer.getDefiningOp<func::CallOp>() : nullptr;
  auto callee = call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
  if (!callee || !callee.getBody().hasOneBlock() || mayBeReplaced(callee) ||
      !isa<func::ReturnOp>(callee.front().back()))
    return std::nullopt;
  std::optional<Part> inner = part.of(callee.front().back().getOperand(
      cast<OpResult>(part.buffer).getResultNumber()));
  for (unsigned step = 0; inner && step != kMaxViewsInCallee; ++step) {
    if (auto argument = dyn_cast<BlockArgument>(inner->buffer))
      return inner->of(call.getOperand(argument.getArgNumber()));
    if (inner->buffer.getDefiningOp<memref::GetGlobalOp>())
      return inner;
    inner = lookThroughView(*inner);
  }
  return std::nullopt;
}

/// The values that `value` may be, if they are known. Values that are defined
/// together list theirs in the same order.
std::optional<SmallVector<Value>>
DistinctBuffers::getSources(Value value, bool againstArena) {
  auto result = dyn_cast<OpResult>(value);
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && !argument.getOwner()->isEntryBlock())
    return std::nullopt;
  Operation *op =
      result ? result.getOwner() : argument.getOwner()->getParentOp();
  unsigned index = result ? result.getResultNumber() : argument.getArgNumber();
  auto yielded = [&](Region &region) {
    return region.front().getTerminator()->getOperand(index);
  };

  if (auto select = dyn_cast<arith::SelectOp>(op))
    return {{select.getTrueValue(), select.getFalseValue()}};
  if (isa<scf::IfOp, scf::IndexSwitchOp>(op))
    return llvm::map_to_vector(op->getRegions(), yielded);
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    index -= argument ? loop.getNumInductionVars() : 0;
    return {{loop.getInitArgs()[index], yielded(loop.getRegion())}};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (argument && argument.getOwner() == loop.getBeforeBody())
      return {{loop.getInits()[index], yielded(loop.getAfter())}};
    return SmallVector<Value>{loop.getConditionOp().getArgs()[index]};
  }

  SmallVector<Value> sources;
  if (auto call = dyn_cast<func::CallOp>(op)) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!callee || callee.isExternal() || mayBeReplaced(callee))
      return std::nullopt;
    for (auto exit : callee.getOps<func::ReturnOp>())
      sources.push_back(exit.getOperand(index));
    return sources;
  }
  auto calls = allCalls.find(op);
  if (calls == allCalls.end() || calls->second.size() > kMaxClaimsPerProof ||
      (hasUnseenCallers(op) && !againstArena))
    return std::nullopt;
  for (Operation *call : calls->second)
    sources.push_back(call->getOperand(index));
  return sources;
}

/// A null value stands for whatever existed when the function was called.
bool DistinctBuffers::isDefinedBefore(Value earlier, Value later) {
  auto isAlwaysDefined = [](Value value) {
    return !value || value.getDefiningOp<memref::GetGlobalOp>();
  };
  if (isAlwaysDefined(earlier) || isAlwaysDefined(later))
    return !isAlwaysDefined(later);
  Operation *op = later.getDefiningOp();
  if (!op)
    op = later.getParentBlock()->getParentOp();
  return dominance.properlyDominates(earlier, op);
}

static StringAttr getGlobalName(Value value) {
  auto global = value ? value.getDefiningOp<memref::GetGlobalOp>() : nullptr;
  return global ? global.getNameAttr().getAttr() : nullptr;
}

bool DistinctBuffers::reduce(Part lhs, Part rhs,
                             SmallVectorImpl<Claim> &claims) {
  StringAttr leftGlobal = getGlobalName(lhs.buffer);
  StringAttr rightGlobal = getGlobalName(rhs.buffer);
  if (leftGlobal && rightGlobal && leftGlobal != rightGlobal)
    return true;
  if (lhs.buffer == rhs.buffer || (leftGlobal && rightGlobal))
    return lhs.begin != Part::kUnknown && rhs.begin != Part::kUnknown &&
           (lhs.end <= rhs.begin || rhs.end <= lhs.begin);

  if (isDefinedBefore(rhs.buffer, lhs.buffer))
    std::swap(lhs, rhs);
  for (auto [derived, other] : {Claim(rhs, lhs), Claim(lhs, rhs)}) {
    std::optional<Part> source = lookThroughView(derived);
    if (!source)
      source = lookThroughCall(derived);
    if (source) {
      claims.emplace_back(*source, other);
      return true;
    }
  }

  bool againstArena = isArena(lhs.buffer) || isArena(rhs.buffer);
  if (lhs.buffer && rhs.buffer && areDefinedTogether(lhs.buffer, rhs.buffer)) {
    auto lefts = getSources(lhs.buffer, againstArena);
    auto rights = getSources(rhs.buffer, againstArena);
    if (!lefts || !rights)
      return false;
    for (auto [left, right] : llvm::zip_equal(*lefts, *rights))
      claims.emplace_back(lhs.of(left), rhs.of(right));
    return true;
  }
  if (!isDefinedBefore(lhs.buffer, rhs.buffer))
    return false;

  Operation *op = rhs.buffer.getDefiningOp();
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(op))
    return true;
  // An argument existed when its function was called.
  if (!lhs.buffer && !op &&
      isa<func::FuncOp>(rhs.buffer.getParentBlock()->getParentOp()))
    return false;
  // A call's result must be allocated during the call.
  if (isa_and_present<func::CallOp>(op))
    lhs = {};
  auto sources = getSources(rhs.buffer, againstArena);
  if (!sources)
    return false;
  for (Value source : *sources)
    claims.emplace_back(lhs, rhs.of(source));
  return true;
}

bool DistinctBuffers::areDistinct(Value lhs, Value rhs) {
  SmallVector<Claim> claims = {{{lhs}, {rhs}}};
  using Key = std::tuple<Value, uint64_t, uint64_t>;
  llvm::SmallDenseSet<std::pair<Key, Key>> assumed;
  for (size_t next = 0; next < claims.size(); ++next) {
    auto [left, right] = claims[next];
    bool isNew = assumed
                     .insert({{left.buffer, left.begin, left.end},
                              {right.buffer, right.begin, right.end}})
                     .second;
    if (claims.size() > kMaxClaimsPerProof ||
        (isNew && !reduce(left, right, claims)))
      return false;
  }
  return true;
}
