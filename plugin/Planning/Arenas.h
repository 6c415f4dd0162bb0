//===- Arenas.h - From root frames to arenas --------------------*- C++ -*-===//

#ifndef ARENAPLANNER_PLANNING_ARENAS_H
#define ARENAPLANNER_PLANNING_ARENAS_H

#include "Planning/RootStack.h"

namespace mlir::arena {

/// Whether the frame of `procedure` lies directly in an arena.
bool ownsArena(const Facts &facts, unsigned procedure);

/// Fills in `layout.arenas`.
void collectArenas(const Facts &facts, const Settings &settings,
                   const RootStack &stack, Layout &layout);

/// The budget of the pool's memory space, if it has one.
std::optional<uint64_t> findBudget(const Pool &pool, const Settings &settings);

} // namespace mlir::arena

#endif // ARENAPLANNER_PLANNING_ARENAS_H
