//===- Tails.h - Offsets for the slots with no bound ------------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_TAILS_H
#define ARENAPLANNER_PLANNING_TAILS_H

#include "Planning/Layout.h"

namespace mlir::arena {

/// Fills in the tails of the procedures and of the arenas in `layout`.
void layOutTails(const Facts &facts, const Settings &settings, Layout &layout);

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_TAILS_H
