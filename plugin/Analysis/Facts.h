//===- Facts.h - All that planning needs to know of the IR ------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_FACTS_H
#define ARENAPLANNER_ANALYSIS_FACTS_H

#include "Analysis/Frames/Hosting.h"
#include "Analysis/Lifetimes/ProcedureFacts.h"
#include "Analysis/Ownership/DeadCode.h"

namespace mlir::arena {

struct Facts {
  /// Fails with an error on input that cannot be planned at all.
  static FailureOr<Facts> gather(Operation *root, const Settings &settings);

  /// Whether the site only serves code that is dead.
  bool isRemoved(const Site &site) const {
    return dead.ops.contains(site.value.getDefiningOp());
  }

  /// Visits each site that may be placed in a slot, those of callees too.
  void forEachSiteIn(unsigned procedure, ArrayRef<unsigned> occupants,
                     function_ref<void(unsigned)> visit) const;

  Program program;
  CallHierarchy hierarchy;
  DeadCode dead;
  std::vector<ProcedureFacts> procedures;
  /// Planning adds to these.
  std::unique_ptr<Formulas> formulas = std::make_unique<Formulas>();
  /// The bounds that slots rely on.
  std::vector<StatedBound> boundsToCheck;
  /// Whether the planned program looks at the address of any slot.
  bool usesAddresses = false;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_FACTS_H
