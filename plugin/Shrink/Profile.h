//===- Profile.h - The bytes that a block's tensors will need ---*- C++ -*-===//
//
// Predicts what bufferization and planning make of one block. The prediction
// only guides choices: a wrong one costs bytes, never correctness.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SHRINK_PROFILE_H
#define ARENAPLANNER_SHRINK_PROFILE_H

#include "Shrink/Layers.h"
#include "Shrink/Rows.h"

#include <vector>

namespace mlir::arena::shrink {

/// What the later passes will do. The options of `arena-shrink` explain each.
struct Prospects {
  bool ioInArena = false;
  bool overlap = false;
  bool nestsReductions = false;
};

/// Ops are named by their position in the block.
class Profile {
public:
  struct Step {
    explicit Step(Operation *op) : op(op), rows(op) {}

    Operation *op;
    RowAccess rows;
    bool hasSideEffects = false;
    /// The next position that updates a buffer of the program which `op` reads.
    unsigned nextUpdate = UINT_MAX;
    /// Bytes that earlier ops leave for this one or later ones.
    int64_t liveIn = 0;
    /// The size of the results that need room in the arena.
    int64_t resultBytes = 0;
    /// The part of that which does not take over a dying destination.
    int64_t newBytes = 0;
    /// The peak of the op's own regions.
    int64_t innerBytes = 0;
    /// An input that dies here and that the result could overwrite, element by
    /// element.
    OpOperand *overwritable = nullptr;
    /// For an epilogue whose sums will take no room.
    std::optional<Layer> layer;

    int64_t getPeak() const { return liveIn + newBytes + innerBytes; }
  };

  /// `innerPeaks` has the peak of each op with regions.
  Profile(Block &block, const DenseMap<Operation *, int64_t> &innerPeaks,
          Prospects prospects);

  ArrayRef<Step> getSteps() const { return steps; }

  /// The position of the op that is or contains `op`. For an op in another
  /// block, one past the last.
  unsigned getPosition(Operation *op) const;

  /// Like `Step::overwritable`, for an op whose result has a dynamic shape.
  /// Such a tensor counts as no bytes, so it is overwritten wherever it can be.
  OpOperand *findDynamicOverwritable(unsigned position) const;

  /// Whether a loop that computes `result` may give it the bytes of `tensor`,
  /// as it reads them.
  bool mayReplace(Value result, Value tensor) const;

  /// The position of the last use of `tensor` or of a view of it.
  unsigned getLastUse(Value tensor) const;

private:
  bool isDyingTemporary(Value tensor, unsigned position) const;
  void findLastUses();
  void findNextUpdates();
  void countBytes();
  OpOperand *findOverwritable(unsigned position) const;

  Block &block;
  Prospects prospects;
  /// Whether the block is in a function that is called from outside.
  bool isEntry = false;
  std::vector<Step> steps;
  DenseMap<Operation *, unsigned> positions;
  /// Includes the uses of a tensor's views.
  DenseMap<Value, unsigned> lastUses;
  /// The tensors that occupy the arena.
  DenseSet<Value> counted;
};

} // namespace mlir::arena::shrink

#endif // ARENAPLANNER_SHRINK_PROFILE_H
