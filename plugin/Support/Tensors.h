//===- Tensors.h - Where tensors will be stored -----------------*- C++ -*-===//
//
// A tensor is a value, but the op that makes it often names a *destination*:
// another tensor, whose buffer bufferization tries to reuse. Following
// destinations and views backwards leads to the tensor's *home*.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SUPPORT_TENSORS_H
#define ARENAPLANNER_SUPPORT_TENSORS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::arena {

inline bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

/// Whether `op` is a cast, reshape or slice of its first operand.
bool isTensorView(Operation *op);

/// The tensor behind any number of views.
Value getViewedTensor(Value tensor);

/// The tensor that bufferization tries to update in place to give `result`, or
/// null.
Value getDestination(OpResult result);

/// The tensor that `tensor` is a view or an update of, as far as `findHome`
/// looks.
Value getEarliestVersion(Value tensor);

enum class Home : uint8_t {
  /// A buffer of its own, which only this function's tensors refer to.
  Temporary,
  /// An argument, a slice, a value that a loop carries, or an unknown buffer.
  Borrowed,
  /// A memref or a memory space that the program chose.
  Placed
};

/// Takes a bounded number of steps, and says `Borrowed` if they run out.
Home findHome(Value tensor);

/// Whether the map of `init`, a destination of a linalg op, names each of its
/// elements.
bool coversEachElement(OpOperand &init);

/// Whether the old contents of `init`, a destination of a linalg op, matter:
/// the body reads them, or the op may leave some of them as they are.
bool keepsOldContents(OpOperand &init);

/// Whether the ops in the regions of `op` have no effects. Not every release
/// counts those among the effects of a linalg or tensor op.
bool hasPureBody(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_TENSORS_H
