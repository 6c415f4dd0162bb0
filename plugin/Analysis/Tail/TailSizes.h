//===- TailSizes.h - The sizes of the sites that have no bound --*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_TAIL_TAILSIZES_H
#define ARENAPLANNER_ANALYSIS_TAIL_TAILSIZES_H

#include "Analysis/Frames/Hosting.h"
#include "Analysis/Tail/Formulas.h"

namespace mlir::arena {

/// A site that was skipped only for want of a bound, and why.
using TailCandidate = std::pair<unsigned, SkipReason>;

/// Takes back the skips of the sites that a tail might hold, so that frames are
/// assigned with them in mind.
std::vector<TailCandidate> takeTailCandidates(Program &program);

/// Gives each candidate a formula for its bytes, or skips it again.
void sizeTail(ArrayRef<TailCandidate> candidates, Program &program,
              const CallHierarchy &hierarchy, Bounds &bounds,
              const Settings &settings, Formulas &formulas);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_TAIL_TAILSIZES_H
