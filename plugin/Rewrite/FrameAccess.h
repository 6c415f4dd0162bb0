//===- FrameAccess.h - How a procedure reaches its frames -------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_FRAMEACCESS_H
#define ARENAPLANNER_REWRITE_FRAMEACCESS_H

#include "Rewrite/Storage.h"

namespace mlir::arena {

/// Stands for the index of a worker, in a region that is not yet limited to
/// `count` of them.
struct Worker {
  Operation *placeholder;
  unsigned count;
};

/// Turns the places of one procedure into addresses. The first time that it
/// needs a frame, it creates the arena or adds an argument for it.
class FrameAccess {
public:
  FrameAccess(unsigned index, const Decision &decision,
              const Settings &settings, const Storage &storage, Slicer &slicer);

  /// Adds the arguments that `arena-mode=add-arg` gives to an entry function.
  void addArenaArguments();
  /// Adds a placeholder to each scope whose frames are for workers.
  SmallVector<Worker, 0> addWorkers();
  const ArenaLayout *findOwnArena(unsigned pool) const {
    return storage.findOwned(index, pool);
  }
  /// Creates or checks that arena, for `size` bytes in all, and returns it.
  Value createArenaWithTail(unsigned pool, Value size);
  /// Tells apart the running instances of a scope that has several.
  Value getInstance(unsigned scope);
  Address getAddress(unsigned scope, Place place);

  /// The pools of the frames that callers have to pass, in order.
  ArrayRef<unsigned> getArgumentPools() const { return argumentPools; }
  /// The arenas that have to be freed on exit.
  ArrayRef<Value> getHeapArenas() const { return heapArenas; }
  bool usesStack() const { return hasStackArena; }

private:
  Type getFrameType(const FramePart &part) const;
  Address getFrame(unsigned scope, unsigned pool);
  Address createBodyFrame(unsigned pool, Value size = {});
  Address createScopeFrame(unsigned scope, unsigned pool);

  const Layout &layout;
  const Settings &settings;
  const Storage &storage;
  Slicer &slicer;
  unsigned index;
  const Procedure &procedure;
  const ProcedureFacts &facts;
  const Hosting &hosting;
  /// By scope and pool.
  llvm::SmallDenseMap<std::pair<unsigned, unsigned>, Address> frames;
  /// By scope.
  DenseMap<unsigned, Value> instances;
  /// By pool: the whole of a global arena, for pins.
  DenseMap<unsigned, Value> globals;
  SmallVector<unsigned, 1> argumentPools;
  SmallVector<Value, 1> heapArenas;
  bool hasStackArena = false;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_FRAMEACCESS_H
