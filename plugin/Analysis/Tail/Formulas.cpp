//===- Formulas.cpp - Sizes that are known when a call starts -------------===//
//
// No count is negative. So of two sums, the one with no smaller factor is the
// greater, whatever the parameters are, and a maximum can drop the other:
//
//   max(4n, 2n + 8m) + max(n, 8m)  =  max(5n, 4n + 8m, 2n + 16m)
//
// Beyond a few terms, a sum or a maximum stays one term of the next, so that
// the size of a formula is linear in the work that made it.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Tail/Formulas.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxTerms = 8;

static bool isEarlier(Formula lhs, Formula rhs) { return lhs->id < rhs->id; }

static std::optional<uint64_t> getIfNumber(Formula formula) {
  if (formula->kind == FormulaNode::Sum && formula->operands.empty())
    return formula->number;
  return std::nullopt;
}

namespace {
/// A count as a number plus multiples of terms.
struct Linear {
  void add(Formula count, uint64_t factor) {
    if (count->kind != FormulaNode::Sum || count->operands.size() > kMaxTerms)
      return addTerm(count, factor);
    number = llvm::SaturatingMultiplyAdd(count->number, factor, number);
    for (auto [term, own] : llvm::zip_equal(count->operands, count->factors))
      addTerm(term, llvm::SaturatingMultiply(own, factor));
  }
  void addTerm(Formula term, uint64_t factor) {
    if (factor != 0)
      terms[term] = llvm::SaturatingAdd(terms[term], factor);
  }
  bool isAtLeast(const Linear &other) const {
    return number >= other.number && llvm::all_of(other.terms, [&](auto term) {
             return terms.lookup(term.first) >= term.second;
           });
  }

  uint64_t number = 0;
  llvm::SmallDenseMap<Formula, uint64_t> terms;
};
} // namespace

static Linear toLinear(Formula count) {
  Linear linear;
  linear.add(count, 1);
  return linear;
}

Formula Formulas::intern(FormulaNode node) {
  auto getKey = [](const FormulaNode &of) {
    return std::make_tuple(of.kind, ArrayRef(of.operands), of.number,
                           ArrayRef(of.factors), Value(of.parameter),
                           Attribute(of.constant));
  };
  auto computesTheSame = [](Operation *lhs, Operation *rhs) {
    return lhs == rhs ||
           (lhs->getName() == rhs->getName() &&
            lhs->getAttrDictionary() == rhs->getAttrDictionary() &&
            lhs->getResult(0).getType() == rhs->getResult(0).getType());
  };
  size_t hash = llvm::hash_value(getKey(node));
  for (auto [key, known] : llvm::make_range(byHash.equal_range(hash)))
    if (getKey(*known) == getKey(node) && computesTheSame(known->op, node.op))
      return known;
  node.id = nodes.size();
  return byHash.emplace(hash, &nodes.emplace_back(std::move(node)))->second;
}

Formula Formulas::makeSum(const FormulaNode &node) {
  // Adding inside a maximum shows which of its options can never win.
  auto countOptions = [](Formula count) {
    return count->kind == FormulaNode::Max ? count->operands.size() : 1;
  };
  size_t numOptions = 1;
  for (Formula operand : node.operands)
    numOptions = llvm::SaturatingMultiply(numOptions, countOptions(operand));
  if (numOptions > 1 && numOptions <= kMaxTerms) {
    const Formula *max = llvm::find_if(node.operands, [&](Formula operand) {
      return countOptions(operand) > 1;
    });
    return makeMax(llvm::map_to_vector((*max)->operands, [&](Formula option) {
      FormulaNode inner = node;
      inner.operands[max - node.operands.begin()] = option;
      return makeSum(inner);
    }));
  }

  Linear linear;
  linear.number = node.number;
  for (auto [operand, factor] : llvm::zip_equal(node.operands, node.factors))
    linear.add(operand, factor);
  FormulaNode sum{FormulaNode::Sum, {}, linear.number};
  llvm::append_range(sum.operands, llvm::make_first_range(linear.terms));
  llvm::sort(sum.operands, isEarlier);
  for (Formula term : sum.operands)
    sum.factors.push_back(linear.terms[term]);
  if (sum.number == 0 && sum.factors.size() == 1 && sum.factors[0] == 1)
    return sum.operands[0];
  return intern(std::move(sum));
}

Formula Formulas::makeProduct(ArrayRef<Formula> operands) {
  uint64_t factor = 1;
  FormulaNode product{FormulaNode::Product};
  for (Formula operand : operands) {
    if (std::optional<uint64_t> number = getIfNumber(operand)) {
      factor = llvm::SaturatingMultiply(factor, *number);
      continue;
    }
    if (operand->kind == FormulaNode::Sum && operand->number == 0 &&
        operand->operands.size() == 1) {
      factor = llvm::SaturatingMultiply(factor, operand->factors[0]);
      operand = operand->operands[0];
    }
    if (operand->kind == FormulaNode::Product &&
        operand->operands.size() <= kMaxTerms)
      llvm::append_range(product.operands, operand->operands);
    else
      product.operands.push_back(operand);
  }
  if (product.operands.empty())
    return getNumber(factor);
  llvm::sort(product.operands, isEarlier);
  Formula term = product.operands.size() == 1 ? product.operands[0]
                                              : intern(std::move(product));
  return makeSum({FormulaNode::Sum, {term}, 0, {factor}});
}

Formula Formulas::makeMax(ArrayRef<Formula> operands) {
  SetVector<Formula> options;
  for (Formula operand : operands) {
    if (operand->kind == FormulaNode::Max &&
        operand->operands.size() <= kMaxTerms)
      options.insert(operand->operands.begin(), operand->operands.end());
    else
      options.insert(operand);
  }
  FormulaNode max{FormulaNode::Max};
  SmallVector<Linear> linears = llvm::map_to_vector(options, toLinear);
  for (size_t index : llvm::seq(options.size())) {
    // Comparing all pairs of very many is not worth its time.
    bool isBeaten = options.size() <= kMaxTerms * kMaxTerms &&
                    llvm::any_of(linears, [&](const Linear &other) {
                      return other.isAtLeast(linears[index]) &&
                             !linears[index].isAtLeast(other);
                    });
    if (!isBeaten)
      max.operands.push_back(options[index]);
  }
  if (max.operands.size() <= 1)
    return max.operands.empty() ? getNumber(0) : max.operands[0];
  llvm::sort(max.operands, isEarlier);
  return intern(std::move(max));
}

/// Whether the form of `count` shows that `multiple` divides it.
static bool isMultiple(Formula count, uint64_t multiple, unsigned depth = 0) {
  if (multiple == 1 || depth == kMaxTerms)
    return multiple == 1;
  switch (count->kind) {
  case FormulaNode::Sum:
    return count->number % multiple == 0 &&
           llvm::all_of(llvm::zip_equal(count->operands, count->factors),
                        [&](auto term) {
                          return isMultiple(
                              std::get<0>(term),
                              multiple / std::gcd(multiple, std::get<1>(term)),
                              depth + 1);
                        });
  case FormulaNode::RoundedUp:
    return count->number >= multiple;
  case FormulaNode::Guarded:
    return isMultiple(count->operands[1], multiple, depth + 1);
  default:
    return false;
  }
}

Formula Formulas::makeRoundedUp(Formula count, uint64_t multiple) {
  if (isMultiple(count, multiple))
    return count;
  if (std::optional<uint64_t> number = getIfNumber(count))
    return getNumber(llvm::SaturatingAdd(*number, multiple - 1) & -multiple);
  return intern({FormulaNode::RoundedUp, {count}, multiple});
}

Formula Formulas::get(FormulaNode node) {
  switch (node.kind) {
  case FormulaNode::Clamped:
    if (node.operands[0]->isCount())
      return node.operands[0];
    if (auto literal =
            dyn_cast_if_present<IntegerAttr>(node.operands[0]->constant))
      return getNumber(literal.getValue().isNegative()
                           ? 0
                           : literal.getValue().getLimitedValue());
    break;
  case FormulaNode::Sum:
    return makeSum(node);
  case FormulaNode::Product:
    return makeProduct(node.operands);
  case FormulaNode::Max:
    return makeMax(node.operands);
  case FormulaNode::RoundedUp:
    return makeRoundedUp(node.operands[0], node.number);
  case FormulaNode::Cheapest:
    if (llvm::all_of(llvm::seq(node.operands.size() / 2), [&](size_t pair) {
          return node.operands[2 * pair + 1] == node.operands[1];
        }))
      return node.operands[1];
    break;
  default:
    break;
  }
  return intern(std::move(node));
}

Formula Formulas::atCall(Formula formula, Operation *call) {
  DenseMap<Formula, Formula> restated;
  for (Formula old : listNodes(formula)) {
    if (old->isLeaf()) {
      restated[old] = bindings.at(call).arguments.at(old);
      continue;
    }
    FormulaNode node = *old;
    for (Formula &operand : node.operands)
      operand = restated.at(operand);
    restated[old] = get(std::move(node));
  }
  return restated.at(formula);
}

Formula Formulas::guard(Formula count, const Guards &guards) {
  for (auto [flag, holds] : guards)
    count = get({FormulaNode::Guarded, {flag, count}, holds});
  return count;
}

Formula Formulas::getBytesAtCall(Formula bytes, Operation *call) {
  bytes = atCall(bytes, call);
  return guard(bytes, bindings[call].guards);
}

SmallVector<Formula> arena::listNodes(ArrayRef<Formula> roots) {
  SetVector<Formula> found(roots.begin(), roots.end());
  for (size_t next = 0; next < found.size(); ++next)
    found.insert(found[next]->operands.begin(), found[next]->operands.end());
  SmallVector<Formula> sorted(found.getArrayRef());
  llvm::sort(sorted, isEarlier);
  return sorted;
}

SmallVector<Formula> arena::listLeaves(Formula formula) {
  SmallVector<Formula> leaves = listNodes(formula);
  llvm::erase_if(leaves, [](Formula node) { return !node->isLeaf(); });
  llvm::sort(leaves, [](Formula lhs, Formula rhs) {
    return std::pair(lhs->parameter.getArgNumber(), lhs->number) <
           std::pair(rhs->parameter.getArgNumber(), rhs->number);
  });
  return leaves;
}
