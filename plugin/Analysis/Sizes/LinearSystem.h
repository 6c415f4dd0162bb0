//===- LinearSystem.h - Inequalities with a choice of cases -----*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_SIZES_LINEARSYSTEM_H
#define ARENAPLANNER_ANALYSIS_SIZES_LINEARSYSTEM_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::arena {

/// A sum of multiples of unknowns and a constant, in unbounded integers.
struct LinearForm {
  LinearForm(const llvm::DynamicAPInt &constant) : constant(constant) {}
  LinearForm(int64_t constant) : constant(constant) {}

  bool isConstant() const { return terms.empty(); }

  llvm::DynamicAPInt constant;
  /// Unknowns, which may repeat, with their factors.
  SmallVector<std::pair<unsigned, llvm::DynamicAPInt>, 2> terms;
};

LinearForm operator+(LinearForm a, const LinearForm &b);
LinearForm operator*(LinearForm form, const llvm::DynamicAPInt &factor);
inline LinearForm operator-(const LinearForm &a, const LinearForm &b) {
  return a + b * llvm::DynamicAPInt(-1);
}

class LinearSystem {
public:
  /// Forms that are all at least zero.
  using Case = SmallVector<LinearForm, 2>;

  static Case equal(const LinearForm &a, const LinearForm &b) {
    return {a - b, b - a};
  }

  LinearForm addUnknown(int64_t min, int64_t max);
  size_t getNumUnknowns() const { return limits.size(); }

  /// States that at least one of `cases` holds.
  void requireAny(SmallVector<Case, 1> cases);
  void require(Case only) { requireAny({std::move(only)}); }

  /// Whether the limits of the unknowns alone allow `form` to be at least zero.
  bool mayHold(const LinearForm &form) const;

  /// An upper bound on `form` that is at least zero, if there is one below
  /// `limit`. Takes a bounded number of steps.
  std::optional<int64_t> maximize(const LinearForm &form, int64_t limit) const;

private:
  class Search;

  SmallVector<std::pair<int64_t, int64_t>> limits;
  Case certain;
  SmallVector<SmallVector<Case, 1>, 0> choices;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_SIZES_LINEARSYSTEM_H
