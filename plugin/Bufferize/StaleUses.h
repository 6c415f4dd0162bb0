//===- StaleUses.h - Tensors whose memory is overwritten --------*- C++ -*-===//
//
// Bufferization makes the result of `bufferization.to_tensor` a view of the
// memref, and does not look for writes to that. A use after such a write is
// *stale*.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_BUFFERIZE_STALEUSES_H
#define ARENAPLANNER_BUFFERIZE_STALEUSES_H

#include "Analysis/Program/DistinctBuffers.h"
#include "Bufferize/TensorAliases.h"

namespace mlir::bufferization {
class ToTensorOp;
} // namespace mlir::bufferization

namespace mlir::arena {

struct StaleUse {
  OpOperand *use;
  /// The tensor is intact just before this op, which dominates the use.
  Operation *intactUntil;
};

class StaleUseFinder {
public:
  StaleUseFinder(const Program &program, const Functions &functions,
                 const TensorAliases &aliases);

  /// The stale uses of `load`, and of the tensors that may share its buffer.
  SmallVector<StaleUse> find(bufferization::ToTensorOp load);

private:
  bool isConstant(Value buffer) const;
  bool mayCallWriter(Operation *op) const;
  bool mayOverwrite(Operation *root, Value buffer);

  const Functions &functions;
  const TensorAliases &aliases;
  DistinctBuffers buffers;
  /// The functions that write no memref.
  DenseSet<Operation *> harmless;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_STALEUSES_H
