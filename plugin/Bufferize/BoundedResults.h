//===- BoundedResults.h - Results of dynamic shape in the arena -*- C++ -*-===//

#ifndef ARENAPLANNER_BUFFERIZE_BOUNDEDRESULTS_H
#define ARENAPLANNER_BUFFERIZE_BOUNDEDRESULTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::arena {

struct ResultBound {
  SmallVector<int64_t, 4> maxShape;
  int64_t maxElements = 0;
  /// The largest shape of the allocation that the result is, apart from its
  /// shape. Empty unless the result can be computed in its place.
  SmallVector<int64_t, 4> maxAllocatedShape = {};
};

/// By function and number.
using ResultBounds = DenseMap<std::pair<Operation *, unsigned>, ResultBound>;

/// Bounds the results of dynamic shape that were tensors, in the functions that
/// only code outside the module calls. Fails, with an error, on a malformed
/// `arena.max_shape`.
FailureOr<ResultBounds> boundResults(ModuleOp module);

/// The allocation that `result` has all the elements of, in the same order, if
/// it is made once. Or null.
memref::AllocOp getReshapedAlloc(func::FuncOp function, Value result);

/// Appends an argument for the elements of a result, with `attributes`, and one
/// for its shape. Returns the first, which replaces `alloc` if it can.
BlockArgument deliverBounded(func::FuncOp function, unsigned index,
                             const ResultBound &bound, memref::AllocOp alloc,
                             NamedAttrList attributes);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_BOUNDEDRESULTS_H
