//===- LinearSystem.cpp - Inequalities with a choice of cases -------------===//
//
// Branch and bound over the rationals. Leaving a choice open only loosens the
// bound, so the search can stop anywhere and still be right.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/LinearSystem.h"
#include "mlir/Analysis/Presburger/Simplex.h"

using namespace mlir;
using namespace mlir::arena;
using llvm::DynamicAPInt;

constexpr unsigned kMaxCasesTried = 64;

LinearForm arena::operator+(LinearForm a, const LinearForm &b) {
  a.constant += b.constant;
  llvm::append_range(a.terms, b.terms);
  return a;
}

LinearForm arena::operator*(LinearForm form, const DynamicAPInt &factor) {
  form.constant *= factor;
  for (auto &term : form.terms)
    term.second *= factor;
  return form;
}

LinearForm LinearSystem::addUnknown(int64_t min, int64_t max) {
  if (min == max)
    return min;
  LinearForm unknown = 0;
  unknown.terms.emplace_back(limits.size(), 1);
  limits.emplace_back(min, max);
  certain.append({unknown - min, max - unknown});
  return unknown;
}

bool LinearSystem::mayHold(const LinearForm &form) const {
  DynamicAPInt most = form.constant;
  for (const auto &[unknown, factor] : form.terms)
    most +=
        factor * (factor < 0 ? limits[unknown].first : limits[unknown].second);
  return most >= 0;
}

void LinearSystem::requireAny(SmallVector<Case, 1> cases) {
  llvm::erase_if(cases, [&](const Case &forms) {
    return !llvm::all_of(forms, [&](auto &form) { return mayHold(form); });
  });
  if (cases.size() == 1)
    llvm::append_range(certain, cases.front());
  else if (!cases.empty())
    choices.push_back(std::move(cases));
}

class LinearSystem::Search {
public:
  Search(const LinearSystem &system, const LinearForm &goal, int64_t limit)
      : simplex(system.limits.size()), goal(getRow(goal)), limit(limit) {}

  /// Raises `best` to cover all solutions in which `forms` hold.
  void visit(const Case &forms, ArrayRef<SmallVector<Case, 1>> choices) {
    presburger::SimplexRollbackScopeExit rollback(simplex);
    for (const LinearForm &form : forms)
      simplex.addInequality(getRow(form));
    if (simplex.isEmpty())
      return;
    // Each unknown has limits, so there is an optimum.
    DynamicAPInt bound = presburger::floor(
        *simplex.computeOptimum(presburger::Simplex::Direction::Up, goal));
    if (choices.empty() || casesLeft < choices.back().size()) {
      best = std::max(best, bound);
      return;
    }
    casesLeft -= choices.back().size();
    for (const Case &next : choices.back())
      if (best < bound && best < limit)
        visit(next, choices.drop_back());
  }

  DynamicAPInt best{0};

private:
  SmallVector<DynamicAPInt> getRow(const LinearForm &form) const {
    SmallVector<DynamicAPInt> row(simplex.getNumVariables());
    for (const auto &[unknown, factor] : form.terms)
      row[unknown] += factor;
    row.push_back(form.constant);
    return row;
  }

  presburger::Simplex simplex;
  SmallVector<DynamicAPInt> goal;
  int64_t limit;
  size_t casesLeft = kMaxCasesTried;
};

std::optional<int64_t> LinearSystem::maximize(const LinearForm &form,
                                              int64_t limit) const {
  Search search(*this, form, limit);
  search.visit(certain, choices);
  return search.best < limit ? std::optional(int64_t(search.best))
                             : std::nullopt;
}
