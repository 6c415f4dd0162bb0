//===- Storage.h - Creates the arenas themselves ----------------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_STORAGE_H
#define ARENAPLANNER_REWRITE_STORAGE_H

#include "Planning/Planner.h"
#include "Rewrite/Slicer.h"

namespace mlir::arena {

/// The arenas that procedures can name without help from their callers.
class Storage {
public:
  /// Adds the `memref.global` of each global arena.
  Storage(const Decision &decision, const Settings &settings);

  /// Returns, as a value in the prologue of `procedure`, the global arena of
  /// `pool` or else the one that it owns there, or null. An arena that it owns
  /// may be asked for only once.
  /// With a tail, it has the given `size`.
  Value materialize(unsigned procedure, unsigned pool, Slicer &slicer,
                    Value size = {}) const;
  /// The arena of `pool` that `procedure` owns, or null.
  const ArenaLayout *findOwned(unsigned procedure, unsigned pool) const {
    return owned.lookup({procedure, pool});
  }

private:
  struct Global {
    MemRefType type;
    FlatSymbolRefAttr symbol;
  };

  Global createGlobal(const ArenaLayout &arena) const;
  Value createOwned(const ArenaLayout &arena, Slicer &slicer, Value size) const;

  const Program &program;
  const Layout &layout;
  const Settings &settings;
  /// By pool.
  DenseMap<unsigned, Global> globals;
  /// By procedure and pool.
  DenseMap<std::pair<unsigned, unsigned>, const ArenaLayout *> owned;
};

/// For each memory space, the one that the program frees its buffers in. Some
/// lowerings can free only in the default space, so programs cast first.
DenseMap<Attribute, Attribute> findFreeingSpaces(const Facts &facts);

/// A builder just before each way out of `body`.
SmallVector<OpBuilder, 1> getExits(Region &body);

/// Keeps the inliner from moving the stack arena of `procedure` into a loop,
/// where each iteration would take another.
void confineStackArena(const Procedure &procedure, const Program &program);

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

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_STORAGE_H
