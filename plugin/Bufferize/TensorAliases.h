//===- TensorAliases.h - Which tensors may share a buffer -------*- C++ -*-===//
//
// A cheap forecast of what one-shot bufferization will decide. It asks the ops
// the same questions, but looks for no conflicts.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_BUFFERIZE_TENSORALIASES_H
#define ARENAPLANNER_BUFFERIZE_TENSORALIASES_H

#include "Bufferize/Functions.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"

namespace mlir::arena {

class TensorAliases {
public:
  /// What may happen to the buffer of a tensor.
  struct Fate {
    bool isWritten = false;
    /// The results of its function that may be in it.
    SmallVector<unsigned, 1> results;
  };

  explicit TensorAliases(const Functions &functions);

  /// The values that share the buffer of `use` if it is bufferized in place.
  SmallVector<Value> getAliases(OpOperand &use) const;
  /// Whether `use` then writes to that buffer.
  bool isWrite(OpOperand &use) const;

  Fate findFate(Value tensor) const;

  /// The number of the argument that a result of `function` is, unchanged or
  /// after updates that nothing keeps from happening in place.
  std::optional<unsigned> getUpdatedArgument(Operation *function,
                                             unsigned result) const;

private:
  const Fate *getFateInCallee(OpOperand &use) const;
  Value findUpdated(Value tensor, Region &scope) const;
  Value findUpdatedBy(OpResult result) const;
  bool isNeededAfterUpdate(Value tensor, Operation *update) const;

  const Functions &functions;
  bufferization::BufferizationOptions options;
  bufferization::AnalysisState state;
  /// By argument, for each function whose body is final.
  DenseMap<Value, Fate> fates;
  DenseMap<std::pair<Operation *, unsigned>, unsigned> updatedArguments;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_TENSORALIASES_H
