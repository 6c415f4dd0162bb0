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
#include "Interfaces/Aliasing.h"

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
  SmallVector<LinearForm, 2> evaluate(Extremum extremum);
  SmallVector<LinearForm, 2> evaluate(const LoopBound &bound);
  Case compare(Comparison comparison);
  void requireExtremum(const LinearForm &result, ArrayRef<LinearForm> options,
                       bool isMin);
  void defineCounter(BlockArgument counter);
  void defineSelect(Value select);
  void defineArithmetic(Operation *op, Arithmetic arithmetic);
  void define(Value value);

  Bounds &bounds;
  Operation *user;
  /// The largest index.
  int64_t max;
  LinearSystem system;
  DenseMap<Subject, LinearForm> forms;
  SmallVector<Value> queue;
  /// Whether some value may be poison without the result being so.
  bool mayHidePoison = false;
};

LinearForm Bounds::Relations::get(Value value) {
  value = bounds.guards.getOriginal(value);
  Subject key = bounds.guards.getSubject(value);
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

SmallVector<LinearForm, 2> Bounds::Relations::evaluate(Extremum extremum) {
  return llvm::map_to_vector<2>(
      extremum.map.getResults(), [&](AffineExpr expr) {
        return wrap(
            evaluate(expr, extremum.operands, extremum.map.getNumDims()));
      });
}

/// A constant is already in the range of the variable.
SmallVector<LinearForm, 2> Bounds::Relations::evaluate(const LoopBound &bound) {
  if (!bound.value)
    return evaluate(bound.extremum);
  if (auto value = dyn_cast<Value>(bound.value))
    return {get(value)};
  return {};
}

LinearSystem::Case Bounds::Relations::compare(Comparison comparison) {
  auto [kind, isUnsigned, left, right] = comparison;
  if (!bounds.guards.isIndexWide(left))
    return {};
  LinearForm low = get(left), high = get(right);
  if (kind == Comparison::Equal)
    return LinearSystem::equal(low, high);
  // What is below a number that is not negative, as unsigned, is so as signed.
  if (kind == Comparison::NotEqual || (isUnsigned && system.mayHold(-1 - high)))
    return {};
  return {high - low - (kind == Comparison::Less)};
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
  for (const LoopRange &range : bounds.getLoopRanges(op)) {
    if (range.variable != counter)
      continue;
    for (const LinearForm &lower : evaluate(range.lower))
      system.require({form - lower});
    for (const LinearForm &upper : evaluate(range.upper))
      system.require({upper - form - 1});
  }
}

void Bounds::Relations::defineSelect(Value select) {
  mayHidePoison = true;
  SmallVector<Case, 1> cases;
  auto arms = getMergeSources(select);
  for (OpOperand *arm : *arms) {
    cases.push_back(LinearSystem::equal(get(select), get(arm->get())));
    for (Comparison known : getComparisons({*getEdgeCondition(*arm)}))
      cases.back().append(compare(known));
  }
  system.requireAny(std::move(cases));
}

void Bounds::Relations::defineArithmetic(Operation *op, Arithmetic arithmetic) {
  // An op that promises not to overflow has a range that relies on it.
  if (mayHidePoison &&
      (arithmetic.hasNoSignedWrap || arithmetic.hasNoUnsignedWrap))
    return;
  LinearForm result = get(op->getResult(0));
  LinearForm exact =
      evaluate(arithmetic.expr, op->getOperands(), /*numDims=*/0);
  if (arithmetic.hasNoSignedWrap)
    system.require(LinearSystem::equal(result, exact));
  else
    requireWrapped(result, exact);
}

void Bounds::Relations::define(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    defineCounter(cast<BlockArgument>(value));
  else if (isSelect(op))
    defineSelect(value);
  else if (std::optional<Arithmetic> arithmetic = getArithmetic(op))
    defineArithmetic(op, *arithmetic);
  else if (std::optional<Extremum> extremum = getExtremum(op))
    requireExtremum(get(value), evaluate(*extremum), extremum->isMin);
}

std::optional<int64_t> Bounds::Relations::maximize(const LinearForm &form,
                                                   int64_t limit) {
  std::optional<int64_t> bound;
  size_t next = 0;
  for (size_t size : kUnknownsInRounds) {
    for (; next < queue.size() && system.getNumUnknowns() < size; ++next) {
      define(queue[next]);
      // There may be any number of assertions.
      for (Comparison guard :
           bounds.guards.find(bounds.guards.getSubject(queue[next]), user))
        if (system.getNumUnknowns() < kMaxUnknowns)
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
