//===- Formulas.h - Sizes that are known when a call starts -----*- C++ -*-===//
//
// A formula is over the parameters of one procedure. It is a *value*, which
// repeats what the program computes and wraps as that does, or a *count*: an
// index that is never negative, and saturates.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_ANALYSIS_TAIL_FORMULAS_H
#define ARENAPLANNER_ANALYSIS_TAIL_FORMULAS_H

#include "mlir/IR/Operation.h"

#include <deque>
#include <unordered_map>

namespace mlir::arena {

struct FormulaNode;
/// Equal formulas are the same pointer.
using Formula = const FormulaNode *;

struct FormulaNode {
  enum Kind : uint8_t {
    /// The scalar `parameter`.
    Parameter,
    /// The `constant`.
    Literal,
    /// The result of `op`, with other operands.
    Computed,
    /// Whether two integers are equal, or the first is less as signed.
    Equal,
    Less,

    // The rest are counts.

    /// Dimension `number` of the memref `parameter`.
    Extent,
    /// An integer value, or zero if it is negative.
    Clamped,
    /// `number`, plus each operand times its factor.
    Sum,
    Product,
    Max,
    /// The next multiple of `number`, a power of two.
    RoundedUp,
    /// The second operand if the first equals `number`, and otherwise zero.
    Guarded,
    /// Pairs of a cost and a count: the count of the first with the least cost.
    Cheapest
  };

  bool isCount() const { return kind >= Extent; }
  bool isLeaf() const { return kind == Parameter || kind == Extent; }

  Kind kind;
  SmallVector<Formula, 2> operands = {};
  uint64_t number = 0;
  SmallVector<uint64_t, 2> factors = {};
  BlockArgument parameter = {};
  TypedAttr constant = {};
  Operation *op = nullptr;
  /// Higher than those of its operands.
  unsigned id = 0;
};

/// Makes formulas in a normal form, which keeps offsets short: most come out as
/// the greatest of a few polynomials.
class Formulas {
public:
  /// Flags, each with the value that it has.
  using Guards = SmallVector<std::pair<Formula, bool>, 0>;

  /// What a call makes of the formulas of its callee.
  struct Binding {
    DenseMap<Formula, Formula> arguments;
    /// The conditions without which the call does not run.
    Guards guards;
  };

  /// Any kind of node. Its operands must come from here.
  Formula get(FormulaNode node);
  Formula getNumber(uint64_t number) {
    return get({FormulaNode::Sum, {}, number});
  }
  Formula add(Formula lhs, Formula rhs) {
    return get({FormulaNode::Sum, {lhs, rhs}, 0, {1, 1}});
  }
  Formula multiply(Formula lhs, Formula rhs) {
    return get({FormulaNode::Product, {lhs, rhs}});
  }
  /// `count` if all `guards` hold, and otherwise zero.
  Formula guard(Formula count, const Guards &guards);

  /// Restates a formula of a callee over the parameters of its caller.
  Formula atCall(Formula formula, Operation *call);
  /// The same for bytes, which are zero if the call cannot run.
  Formula getBytesAtCall(Formula bytes, Operation *call);

  DenseMap<Operation *, Binding> bindings;

private:
  Formula intern(FormulaNode node);
  Formula makeSum(const FormulaNode &node);
  Formula makeProduct(ArrayRef<Formula> operands);
  Formula makeMax(ArrayRef<Formula> operands);
  Formula makeRoundedUp(Formula count, uint64_t multiple);

  std::deque<FormulaNode> nodes;
  std::unordered_multimap<size_t, Formula> byHash;
};

/// All that `roots` are made of, each after its operands.
SmallVector<Formula> listNodes(ArrayRef<Formula> roots);

/// The leaves of `formula`, by argument and then by dimension.
SmallVector<Formula> listLeaves(Formula formula);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_TAIL_FORMULAS_H
