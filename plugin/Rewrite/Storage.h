//===- Storage.h - Creates the arenas themselves ----------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_STORAGE_H
#define ARENAPLANNER_REWRITE_STORAGE_H

#include "Planning/Layout.h"
#include "Rewrite/Slicer.h"

namespace mlir::arena {

/// Adds the `memref.global` of each global arena.
void createGlobals(const Layout &layout, const Facts &facts,
                   const Settings &settings);

/// Returns the arena as a value in the prologue of `user`. Unless it is global,
/// `user` owns it, and this may be called only once.
Value materializeArena(const ArenaLayout &arena, const Pool &pool,
                       const Procedure &user, const Settings &settings,
                       Slicer &slicer);

/// For each memory space, the one that the program frees its buffers in. Some
/// lowerings can free only in the default space, so programs cast first.
DenseMap<Attribute, Attribute> findFreeingSpaces(const Facts &facts);

/// Frees a heap arena just before each way out of its procedure.
void freeOnExit(Value arena,
                const DenseMap<Attribute, Attribute> &freeingSpaces);

/// Adds a last argument to a function.
Value appendArgument(const Procedure &procedure, Type type);

/// Adds an argument of `type` to an entry function, after the arenas that it
/// already has from this run, whose number is `position`.
Value addArenaArgument(const Procedure &entry, unsigned position, Type type);

/// Removes arguments, or workgroup attributions, that have no more uses.
void eraseArguments(const Procedure &procedure, ArrayRef<Value> arguments);

/// Stops the program with `message` unless `value <= limit`, as unsigned.
void assertAtMost(OpBuilder &builder, Location loc, Value value, Value limit,
                  const Twine &message);

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_STORAGE_H
