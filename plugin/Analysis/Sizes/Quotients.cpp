//===- Quotients.cpp - Divisions of one product by another ----------------===//
//
// A reshape infers a dimension as `(n * 24) / (n * 8)`. Ranges alone give no
// bound, since the divisor's includes zero, and would forget that both have the
// factor `n`. A program that divides by zero is undefined, so no factor of the
// divisor is zero, and those that the dividend has too cancel.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "Interfaces/Aliasing.h"

using namespace mlir;
using namespace mlir::arena;

constexpr unsigned kMaxFactorsVisited = 32;

std::optional<SmallVector<Bounds::Factor>> Bounds::getFactors(Value product,
                                                              Operation *user) {
  auto measure = [&](Value value) -> std::optional<Factor> {
    ConstantIntRanges range = getRange(value, user);
    if (range.smin().isNegative() || range.smin().getBitWidth() > 64)
      return std::nullopt;
    return Factor{guards.getSubject(value), range.smin().getZExtValue(),
                  range.smax().getZExtValue()};
  };
  auto split = [&](Value value) -> SmallVector<Value, 2> {
    Operation *op = value.getDefiningOp();
    if (isSelect(op)) {
      SmallVector<OpOperand *, 2> arms = *getMergeSources(value);
      llvm::erase_if(arms, [&](OpOperand *arm) { return isNeverTaken(*arm); });
      if (arms.size() == 1)
        return {arms.front()->get()};
    }
    if (!isMultiplication(op))
      return {};
    std::optional<Factor> left = measure(op->getOperand(0));
    std::optional<Factor> right = measure(op->getOperand(1));
    uint64_t limit = value.getType().isIndex()
                         ? getMaxIndex(op->getParentRegion())
                         : llvm::maxIntN(std::min(
                               value.getType().getIntOrFloatBitWidth(), 64U));
    // What wraps is no multiple of its operands.
    if (!left || !right ||
        llvm::SaturatingMultiply(left->max, right->max) > limit)
      return {};
    return op->getOperands();
  };

  SmallVector<Factor> factors;
  SmallVector<Value> pending = {product};
  for (unsigned visited = 0; !pending.empty(); ++visited) {
    Value value = pending.pop_back_val();
    SmallVector<Value, 2> parts = split(guards.getOriginal(value));
    if (!parts.empty() && visited < kMaxFactorsVisited)
      pending.append(parts);
    else if (std::optional<Factor> factor = measure(value))
      factors.push_back(*factor);
    else
      return std::nullopt;
  }
  return factors;
}

std::optional<uint64_t> Bounds::getMaxQuotient(Operation *op) {
  std::optional<Rounding> rounding = getDivision(op);
  if (!rounding)
    return std::nullopt;
  auto above = getFactors(op->getOperand(0), op);
  auto below = getFactors(op->getOperand(1), op);
  if (!above || !below)
    return std::nullopt;
  uint64_t dividend = 1, divisor = 1;
  for (const Factor &factor : *below) {
    auto *same = llvm::find_if(*above, [&](const Factor &other) {
      return other.subject == factor.subject;
    });
    if (same != above->end())
      above->erase(same);
    else
      divisor =
          llvm::SaturatingMultiply(divisor, std::max<uint64_t>(factor.min, 1));
  }
  for (const Factor &factor : *above)
    dividend = llvm::SaturatingMultiply(dividend, factor.max);
  if (dividend > INT64_MAX)
    return std::nullopt;
  return dividend / divisor + (rounding == Rounding::Up && dividend % divisor);
}
