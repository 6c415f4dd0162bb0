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
// its offset, and two ranges of one memref are compared by their bytes.
//
// MLIR's LocalAliasAnalysis compares sets of origins instead, so it sees
// through neither swaps nor calls.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program/DistinctBuffers.h"
#include "Analysis/Program/Sweep.h"
#include "Interfaces/Aliasing.h"
#include "Interfaces/Calls.h"
#include "Interfaces/Deallocation.h"
#include "Interfaces/Shapes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxGoalsPerProof = 1024;
constexpr unsigned kMaxViewsInChain = 32;
constexpr unsigned kMaxCallersUp = 2;
/// A step evaluates one value at one tick. A call counts as a share of them.
constexpr int64_t kMaxSweepStepsPerProof = 128 * kMaxGoalsPerProof;

/// Callers outside the module pass nothing else that lies in an arena.
static bool isArena(Value value) {
  if (getGlobalName(value))
    return value.getDefiningOp()->hasAttr(kStorageAttrName);
  auto argument = dyn_cast_if_present<BlockArgument>(value);
  auto function =
      argument && argument.getOwner()->isEntryBlock()
          ? dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
          : nullptr;
  return function &&
         (function.getArgAttr(argument.getArgNumber(), kStorageAttrName) ||
          (argument.getArgNumber() == 0 &&
           function->hasAttr(kStorageAttrName)));
}

std::optional<DistinctBuffers::Bytes>
DistinctBuffers::lookThroughView(Bytes bytes) const {
  Value source = bytes.buffer ? getViewSource(bytes.buffer) : Value();
  if (!source)
    return std::nullopt;
  Operation *op = bytes.buffer.getDefiningOp();
  ViewKind kind = getViewKind(op);
  if (bytes.begin == Bytes::kUnknown || kind == ViewKind::Unbounded)
    return Bytes{source, Bytes::kUnknown};
  if (kind != ViewKind::Slice)
    return kind == ViewKind::Cast ? bytes.of(source) : Bytes{source};

  auto type = cast<MemRefType>(bytes.buffer.getType());
  std::optional<Footprint> element =
      program.getSizes(op->getParentRegion()).getElement(type.getElementType());
  std::optional<uint64_t> start =
      element ? getSliceStart(op, element->size) : std::nullopt;
  if (!start)
    return Bytes{source};
  uint64_t size = element->size;
  for (int64_t extent : type.getShape())
    size = llvm::SaturatingMultiply<uint64_t>(size, extent);
  if (auto bound = op->getAttrOfType<IntegerAttr>(kSlotBytesAttrName))
    size = std::min<uint64_t>(size, bound.getInt());
  auto shifted = [&](uint64_t offset) {
    return std::min(llvm::SaturatingAdd(*start, offset), Bytes::kUnknown);
  };
  return Bytes{source, shifted(bytes.begin),
               shifted(bytes.end == Bytes::kUnknown ? size : bytes.end)};
}

/// Succeeds if the callee returns a view of an argument or a global.
std::optional<DistinctBuffers::Bytes>
DistinctBuffers::lookThroughCall(Bytes bytes) const {
  Operation *call = bytes.buffer ? bytes.buffer.getDefiningOp() : nullptr;
  std::optional<unsigned> callee =
      call ? program.findCallee(call) : std::nullopt;
  SmallVector<Value, 1> returned;
  if (!callee || !program.procedures[*callee].body->hasOneBlock() ||
      !program.getSourcesAcrossCalls(bytes.buffer, returned) ||
      returned.empty())
    return std::nullopt;
  std::optional<Bytes> inner = bytes.of(returned.front());
  for (unsigned step = 0; inner && step != kMaxViewsInChain; ++step) {
    if (auto argument = dyn_cast<BlockArgument>(inner->buffer))
      return inner->of(call->getOperand(argument.getArgNumber()));
    if (getGlobalName(inner->buffer))
      return inner;
    inner = lookThroughView(*inner);
  }
  return std::nullopt;
}

/// The values that `value` may be, if they are known. Against an arena, the
/// callers in the module are all that matter.
std::optional<SmallVector<Value>>
DistinctBuffers::getSources(Value value, bool againstArena) const {
  const Procedure *owner = program.findOwnerOfParameter(value);
  if (owner && owner->incoming.size() > kMaxGoalsPerProof)
    return std::nullopt;
  SmallVector<Value> sources;
  if (program.getSources(value, sources) ||
      (againstArena && owner && isFunction(owner->op) &&
       !owner->isAddressTaken))
    return sources;
  return std::nullopt;
}

/// A null value stands for whatever existed when the function was called.
bool DistinctBuffers::isDefinedBefore(Value earlier, Value later) {
  auto isAlwaysDefined = [](Value value) {
    return !value || getGlobalName(value);
  };
  if (isAlwaysDefined(earlier) || isAlwaysDefined(later))
    return !isAlwaysDefined(later);
  Operation *op = later.getDefiningOp();
  if (!op)
    op = later.getParentBlock()->getParentOp();
  return dominance.properlyDominates(earlier, op);
}

/// The tail that `value` is a view of, and its tenant's `kTailSlotAttrName`.
static std::pair<Value, ArrayRef<int64_t>> findTailTenant(Value value) {
  for (unsigned step = 0; value && step != kMaxViewsInChain; ++step) {
    Value source = getViewSource(value);
    if (source)
      if (auto tenant = value.getDefiningOp()->getAttrOfType<DenseI64ArrayAttr>(
              kTailSlotAttrName);
          tenant && !tenant.empty())
        return {source, tenant.asArrayRef()};
    value = source;
  }
  return {};
}

static bool areApartInTail(Value lhs, Value rhs) {
  auto [leftTail, left] = findTailTenant(lhs);
  auto [rightTail, right] = findTailTenant(rhs);
  if (!leftTail || leftTail != rightTail || left.front() == right.front())
    return false;
  left = left.drop_front();
  right = right.drop_front();
  while (left.size() > 1 && right.size() > 1) {
    if (left[0] < right[1] && right[0] < left[1])
      return true;
    ArrayRef<int64_t> &earlier = left[1] <= right[1] ? left : right;
    earlier = earlier.drop_front(2);
  }
  return false;
}

bool DistinctBuffers::reduce(Bytes lhs, Bytes rhs,
                             SmallVectorImpl<Goal> &goals) {
  if (areApartInTail(lhs.buffer, rhs.buffer))
    return true;
  StringAttr leftGlobal = getGlobalName(lhs.buffer);
  StringAttr rightGlobal = getGlobalName(rhs.buffer);
  if (leftGlobal && rightGlobal && leftGlobal != rightGlobal)
    return true;
  if (lhs.buffer == rhs.buffer || (leftGlobal && rightGlobal))
    return lhs.begin != Bytes::kUnknown && rhs.begin != Bytes::kUnknown &&
           (lhs.end <= rhs.begin || rhs.end <= lhs.begin);

  if (isDefinedBefore(rhs.buffer, lhs.buffer))
    std::swap(lhs, rhs);
  for (auto [derived, other] : {Goal(rhs, lhs), Goal(lhs, rhs)}) {
    std::optional<Bytes> source = lookThroughView(derived);
    if (!source)
      source = lookThroughCall(derived);
    if (source) {
      goals.emplace_back(*source, other);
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
      goals.emplace_back(lhs.of(left), rhs.of(right));
    return true;
  }
  if (!isDefinedBefore(lhs.buffer, rhs.buffer))
    return false;

  Operation *op = rhs.buffer.getDefiningOp();
  if (isOnStack(rhs.buffer) || (isAllocation(op) && !isReallocation(op)))
    return true;
  // An argument existed when its function was called.
  if (!lhs.buffer && !op &&
      isFunction(rhs.buffer.getParentBlock()->getParentOp()))
    return false;
  // A call's result must be allocated during the call.
  if (op && isDirectCall(op))
    lhs = {};
  auto sources = getSources(rhs.buffer, againstArena);
  if (!sources)
    return false;
  for (Value source : *sources)
    goals.emplace_back(lhs, rhs.of(source));
  return true;
}

bool DistinctBuffers::areDistinct(Value lhs, Value rhs) {
  SmallVector<Goal> goals = {{{lhs}, {rhs}}};
  using Key = std::tuple<Value, uint64_t, uint64_t>;
  llvm::SmallDenseSet<std::pair<Key, Key>> assumed;
  for (size_t next = 0; next < goals.size(); ++next) {
    auto [left, right] = goals[next];
    bool isNew = assumed
                     .insert({{left.buffer, left.begin, left.end},
                              {right.buffer, right.begin, right.end}})
                     .second;
    if (goals.size() > kMaxGoalsPerProof ||
        (isNew && !reduce(left, right, goals)))
      return false;
  }
  return true;
}

static bool areApartAtEachTick(Sweep sweep, Value lhs, Value rhs, Block *block,
                               int64_t &stepsLeft) {
  bool areApart =
      llvm::all_of(llvm::seq(sweep.getNumTicks()), [&](unsigned tick) {
        if (int64_t(sweep.getSteps()) > stepsLeft)
          return false;
        sweep.moveTo(tick);
        if (!sweep.mayRun(block))
          return true;
        std::optional<Sweep::Interval> left = sweep.getBytes(lhs);
        std::optional<Sweep::Interval> right = sweep.getBytes(rhs);
        return left && right &&
               (left->max < right->min || right->max < left->min);
      });
  stepsLeft -= int64_t(sweep.getSteps());
  return areApart;
}

bool DistinctBuffers::haveDistinctElements(Value lhs, Value rhs,
                                           Operation *user) {
  int64_t stepsLeft = kMaxSweepStepsPerProof;
  return proveElementsDistinct(lhs, rhs, user, 0, stepsLeft);
}

bool DistinctBuffers::proveElementsDistinct(Value lhs, Value rhs,
                                            Operation *user, unsigned depth,
                                            int64_t &stepsLeft) {
  stepsLeft -= kMaxSweepStepsPerProof / kMaxGoalsPerProof;
  if (stepsLeft < 0)
    return false;
  if (areDistinct(lhs, rhs))
    return true;
  if (stripViews(lhs) == stripViews(rhs)) {
    const TargetSizes &sizes = program.getSizes(user->getParentRegion());
    for (Operation *loop = user->getParentOp(); loop;
         loop = loop->getParentOp())
      if (std::optional<Sweep> sweep = Sweep::get(loop, sizes);
          sweep &&
          areApartAtEachTick(*sweep, lhs, rhs, user->getBlock(), stepsLeft))
        return true;
    return false;
  }

  for (Value *view : {&lhs, &rhs})
    for (unsigned step = 0;
         step != kMaxViewsInChain && getViewSource(*view) &&
         getViewKind(view->getDefiningOp()) != ViewKind::Unbounded;
         ++step)
      *view = getViewSource(*view);
  const Procedure *owner = program.findOwnerOfParameter(lhs);
  SmallVector<Value> lefts, rights;
  if (!owner || owner != program.findOwnerOfParameter(rhs) ||
      depth == kMaxCallersUp || owner->incoming.size() > kMaxGoalsPerProof ||
      !program.getSources(lhs, lefts) || !program.getSources(rhs, rights))
    return false;
  for (auto [left, right, call] :
       llvm::zip_equal(lefts, rights, owner->incoming))
    if (!proveElementsDistinct(left, right, program.calls[call].op, depth + 1,
                               stepsLeft))
      return false;
  return true;
}
