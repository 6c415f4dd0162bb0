//===- Constraints.cpp - Bounds from relations between values -------------===//
//
// Unlike ranges, constraints keep the relations between values, as in
// `min(i + 8, n) - i`. MLIR's value bounds do too, but take an index to be an
// unbounded integer, and can take exponential time. Here each op that may wrap
// is a choice of cases: it fits, or it is off by one turn, or by more.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "Analysis/Sizes/LinearSystem.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::arena;
using llvm::DynamicAPInt;

/// The nearest values are tried alone first, since the cases of those further
/// off may use up the search. The rest have their ranges and nothing else.
constexpr size_t kUnknownsInRounds[] = {8, 16};
/// One large affine map can overshoot a round.
constexpr size_t kMaxUnknowns = 32;

class Bounds::Relations {
public:
  Relations(Bounds &bounds, Operation *user)
      : bounds(bounds), user(user),
        max(bounds.program.getSizes(user->getParentRegion()).getMaxSize()) {}

  /// The signed value of an index that dominates the user.
  LinearForm get(Value value);
  std::optional<int64_t> maximize(const LinearForm &form, int64_t limit);

private:
  using Case = LinearSystem::Case;

  void requireWrapped(const LinearForm &result, const LinearForm &exact);
  LinearForm wrap(const LinearForm &exact);
  LinearForm divideDown(const LinearForm &dividend, int64_t divisor);
  LinearForm evaluate(AffineExpr expr, ValueRange operands, unsigned numDims);
  SmallVector<LinearForm, 2> evaluate(AffineMap map, ValueRange operands);
  Case compare(Comparison comparison);
  void requireExtremum(const LinearForm &result, ArrayRef<LinearForm> options,
                       bool isMin);
  void defineCounter(BlockArgument counter);
  void defineSelect(arith::SelectOp select);
  void defineArithmetic(Operation *op);
  void define(Value value);

  Bounds &bounds;
  Operation *user;
  /// The largest index.
  int64_t max;
  LinearSystem system;
  /// By index, or by the buffer and the dimension that it measures.
  DenseMap<std::pair<Value, unsigned>, LinearForm> forms;
  SmallVector<Value> queue;
  /// Whether some value may be poison without the result being so.
  bool mayHidePoison = false;
};

LinearForm Bounds::Relations::get(Value value) {
  auto key = getMeasuredDimension(value).value_or(std::pair(value, 0));
  if (auto known = forms.find(key); known != forms.end())
    return known->second;
  ConstantIntRanges range = bounds.getRange(value, user);
  LinearForm form = system.addUnknown(range.smin().getSExtValue(),
                                      range.smax().getSExtValue());
  forms.try_emplace(key, form);
  if (!form.isConstant())
    queue.push_back(value);
  return form;
}

/// After more than one turn, as a product may take, nothing is known.
void Bounds::Relations::requireWrapped(const LinearForm &result,
                                       const LinearForm &exact) {
  DynamicAPInt turn = (DynamicAPInt(max) + 1) * 2;
  system.requireAny({LinearSystem::equal(result, exact),
                     LinearSystem::equal(result, exact - turn),
                     LinearSystem::equal(result, exact + turn),
                     {exact - turn - max - 1},
                     {-max - 1 - (exact + turn) - 1}});
}

LinearForm Bounds::Relations::wrap(const LinearForm &exact) {
  if (!system.mayHold(exact - max - 1) && !system.mayHold(-max - 1 - exact - 1))
    return exact;
  LinearForm result = system.addUnknown(-max - 1, max);
  requireWrapped(result, exact);
  return result;
}

LinearForm Bounds::Relations::divideDown(const LinearForm &dividend,
                                         int64_t divisor) {
  LinearForm quotient = system.addUnknown((-max - 1) / divisor - (divisor > 1),
                                          max / divisor + (divisor > 1));
  LinearForm remainder = dividend - quotient * DynamicAPInt(divisor);
  system.require({remainder, divisor - 1 - remainder});
  return quotient;
}

/// Sums and products are right only modulo a turn, until they are wrapped.
LinearForm Bounds::Relations::evaluate(AffineExpr expr, ValueRange operands,
                                       unsigned numDims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return get(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return get(operands[numDims + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  LinearForm left = evaluate(binary.getLHS(), operands, numDims);
  LinearForm right = evaluate(binary.getRHS(), operands, numDims);
  AffineExprKind kind = expr.getKind();
  if (kind == AffineExprKind::Add)
    return left + right;
  if (kind == AffineExprKind::Mul && (left.isConstant() || right.isConstant()))
    return left.isConstant() ? right * left.constant : left * right.constant;
  if (kind == AffineExprKind::Mul || !right.isConstant() ||
      right.constant <= 0 || right.constant > max)
    return system.addUnknown(-max - 1, max);
  auto divisor = int64_t(right.constant);
  left = wrap(left);
  if (kind == AffineExprKind::CeilDiv)
    return divideDown(left + (divisor - 1), divisor);
  LinearForm quotient = divideDown(left, divisor);
  return kind == AffineExprKind::Mod ? left - quotient * right.constant
                                     : quotient;
}

SmallVector<LinearForm, 2> Bounds::Relations::evaluate(AffineMap map,
                                                       ValueRange operands) {
  return llvm::map_to_vector<2>(map.getResults(), [&](AffineExpr expr) {
    return wrap(evaluate(expr, operands, map.getNumDims()));
  });
}

LinearSystem::Case Bounds::Relations::compare(Comparison comparison) {
  using Predicate = arith::CmpIPredicate;
  auto [predicate, left, right] = comparison;
  if (!left.getType().isIndex())
    return {};
  LinearForm low = get(left), high = get(right);
  if (predicate == Predicate::eq)
    return LinearSystem::equal(low, high);
  // What is below a number that is not negative, as unsigned, is so as signed.
  bool isUnsigned = predicate == Predicate::ult || predicate == Predicate::ule;
  if (predicate == Predicate::ne || (isUnsigned && system.mayHold(-1 - high)))
    return {};
  bool isStrict = predicate == Predicate::slt || predicate == Predicate::ult;
  return {high - low - isStrict};
}

void Bounds::Relations::requireExtremum(const LinearForm &result,
                                        ArrayRef<LinearForm> options,
                                        bool isMin) {
  SmallVector<Case, 1> cases;
  for (const LinearForm &option : options) {
    system.require({isMin ? option - result : result - option});
    cases.push_back({isMin ? result - option : option - result});
  }
  system.requireAny(std::move(cases));
}

void Bounds::Relations::defineCounter(BlockArgument counter) {
  Operation *op = counter.getOwner()->getParentOp();
  LinearForm form = get(counter);
  auto limit = [&](AffineMap lowerMap, ValueRange lowerOperands,
                   AffineMap upperMap, ValueRange upperOperands) {
    for (const LinearForm &lower : evaluate(lowerMap, lowerOperands))
      system.require({form - lower});
    for (const LinearForm &upper : evaluate(upperMap, upperOperands))
      system.require({upper - form - 1});
  };
  for (auto [dim, range] : llvm::enumerate(bounds.getLoopRanges(op))) {
    if (range.variable != counter)
      continue;
    if (range.lower)
      system.require({form - get(range.lower)});
    if (range.upper)
      system.require({get(range.upper) - form - 1});
    if (auto loop = dyn_cast<affine::AffineForOp>(op))
      limit(loop.getLowerBoundMap(), loop.getLowerBoundOperands(),
            loop.getUpperBoundMap(), loop.getUpperBoundOperands());
    else if (auto loop = dyn_cast<affine::AffineParallelOp>(op))
      limit(loop.getLowerBoundMap(dim), loop.getLowerBoundsOperands(),
            loop.getUpperBoundMap(dim), loop.getUpperBoundsOperands());
  }
}

void Bounds::Relations::defineSelect(arith::SelectOp select) {
  mayHidePoison = true;
  SmallVector<Case, 1> cases;
  for (bool holds : {true, false}) {
    Value arm = holds ? select.getTrueValue() : select.getFalseValue();
    cases.push_back(LinearSystem::equal(get(select), get(arm)));
    for (Comparison known : getComparisons({{select.getCondition(), holds}}))
      cases.back().append(compare(known));
  }
  system.requireAny(std::move(cases));
}

void Bounds::Relations::defineArithmetic(Operation *op) {
  // An op that promises not to overflow has a range that relies on it.
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (flags && mayHidePoison &&
      (flags.hasNoSignedWrap() || flags.hasNoUnsignedWrap()))
    return;
  AffineExpr left, right;
  bindSymbols(op->getContext(), left, right);
  AffineExpr expr = isa<arith::AddIOp>(op)   ? left + right
                    : isa<arith::SubIOp>(op) ? left - right
                    : isa<arith::MulIOp>(op) ? left * right
                                             : left.floorDiv(right);
  LinearForm result = get(op->getResult(0));
  LinearForm exact = evaluate(expr, op->getOperands(), /*numDims=*/0);
  if (flags && flags.hasNoSignedWrap())
    system.require(LinearSystem::equal(result, exact));
  else
    requireWrapped(result, exact);
}

void Bounds::Relations::define(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return defineCounter(cast<BlockArgument>(value));
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return defineSelect(select);
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::FloorDivSIOp>(op))
    return defineArithmetic(op);
  if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
    return requireExtremum(get(value),
                           {get(op->getOperand(0)), get(op->getOperand(1))},
                           isa<arith::MinSIOp>(op));
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    requireExtremum(get(value),
                    evaluate(op->getAttrOfType<AffineMapAttr>("map").getValue(),
                             op->getOperands()),
                    isa<affine::AffineMinOp>(op));
}

std::optional<int64_t> Bounds::Relations::maximize(const LinearForm &form,
                                                   int64_t limit) {
  SmallVector<Comparison> guards = getComparisons(
      getDominatingConditions(user->getBlock(), bounds.dominance));
  std::optional<int64_t> bound;
  size_t next = 0;
  for (size_t size : kUnknownsInRounds) {
    for (; next < queue.size() && system.getNumUnknowns() < size; ++next) {
      define(queue[next]);
      for (Comparison guard : guards)
        if (guard.left == queue[next] || guard.right == queue[next])
          system.require(compare(guard));
    }
    if (system.getNumUnknowns() > kMaxUnknowns)
      break;
    if (std::optional<int64_t> lower =
            system.maximize(form, bound.value_or(limit)))
      bound = lower;
    if (next == queue.size())
      break;
  }
  return bound;
}

std::optional<int64_t> Bounds::solveDistance(Value from, Value to,
                                             Operation *user, int64_t limit) {
  Relations relations(*this, user);
  LinearForm end = relations.get(to);
  return relations.maximize(from ? end - relations.get(from) : end, limit);
}
