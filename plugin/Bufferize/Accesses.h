//===- Accesses.h - When a block touches each part of a buffer --*- C++ -*-===//

#ifndef ARENAPLANNER_BUFFERIZE_ACCESSES_H
#define ARENAPLANNER_BUFFERIZE_ACCESSES_H

#include "mlir/IR/Operation.h"

#include <map>

namespace mlir::arena {

/// The indices [begins, ends) of a memref. With no dimensions, all of it.
struct IndexBox {
  SmallVector<int64_t, 4> begins, ends;

  bool overlaps(const IndexBox &other) const;
};

/// The smallest box that is known to hold `view`, which is `whole` or a subview
/// of it.
IndexBox getIndexBox(Value view, Value whole);

struct BufferAccess {
  OpOperand *use;
  IndexBox box;
  bool writes;
};

/// Numbers the ops of a block. An op inside another has that one's number.
class BlockPositions {
public:
  explicit BlockPositions(Block &block);

  /// For an op outside the block, `getEnd()`.
  unsigned get(Operation *op) const;
  unsigned getEnd() const { return end; }
  Block &getBlock() const { return block; }
  /// For an op that takes another's place.
  void set(Operation *op, unsigned position) { positions[op] = position; }

private:
  Block &block;
  DenseMap<Operation *, unsigned> positions;
  unsigned end = 0;
};

/// The reads and writes of a buffer, through any subviews and reshapes. Any
/// other use is an *escape*.
struct BufferAccesses {
  /// Boxes are indices of `whole`, which is `buffer` or a reshape of it.
  void add(Value buffer, Value whole, const BlockPositions &positions);

  std::multimap<unsigned, BufferAccess> byPosition;
  std::optional<unsigned> firstEscape;
  /// The positions of the first and the last use, escapes included.
  unsigned first = UINT_MAX, last = 0;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_ACCESSES_H
