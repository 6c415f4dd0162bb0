//===- TailAccess.h - How a procedure reaches its tails ---------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_TAILACCESS_H
#define ARENAPLANNER_REWRITE_TAILACCESS_H

#include "Rewrite/FormulaEmitter.h"
#include "Rewrite/FrameAccess.h"

namespace mlir::arena {

/// Adds the function that tells the owner of each arena with a tail its size.
void addSizeFunctions(const Decision &decision);

class TailAccess {
public:
  TailAccess(unsigned index, const Decision &decision, FrameAccess &frames,
             Slicer &slicer);

  /// Creates the arena or adds an argument for each tail. `extents` has those
  /// of the ports, which are not yet memrefs.
  void addTails(const DenseMap<Value, SmallVector<Value>> &extents);

  /// All the bytes of a slot, for the running instance of its scope.
  Value getSlot(OpBuilder &builder, Location loc, unsigned slot);
  /// The tails that a call passes, in order.
  SmallVector<Value> getTailsOfCall(OpBuilder &builder, unsigned call);

private:
  /// An entry, with the tail that it is in.
  struct InTail {
    Value tail;
    const TailLayout::Entry *entry;
    size_t number;
  };

  Value slice(OpBuilder &builder, Location loc, InTail place, unsigned scope);

  unsigned index;
  const Decision &decision;
  const Procedure &procedure;
  const ProcedureFacts &facts;
  FrameAccess &frames;
  Slicer &slicer;
  FormulaEmitter emitter;
  /// By slot, and by call.
  DenseMap<unsigned, InTail> slots;
  DenseMap<unsigned, SmallVector<InTail, 1>> calls;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_TAILACCESS_H
