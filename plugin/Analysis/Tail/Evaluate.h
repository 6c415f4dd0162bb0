//===- Evaluate.h - A formula as a number, and as text ----------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_TAIL_EVALUATE_H
#define ARENAPLANNER_ANALYSIS_TAIL_EVALUATE_H

#include "Analysis/Tail/Formulas.h"

namespace mlir::arena {

/// The counts `formulas` when each leaf has the value that `getLeaf` gives.
/// This is only an estimate: what an op cannot fold counts as one.
SmallVector<uint64_t> estimate(ArrayRef<Formula> formulas,
                               function_ref<uint64_t(Formula)> getLeaf);

/// Such as "arg2" or "arg0_dim1".
std::string getLeafName(Formula leaf);

/// For people. A very long one is cut short.
std::string toText(Formula formula);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_TAIL_EVALUATE_H
