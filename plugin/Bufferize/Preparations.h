//===- Preparations.h - Rewrites just before bufferization ------*- C++ -*-===//
//
// Canonicalization would undo most of these, so `arena-bufferize` makes them
// and bufferizes at once.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_BUFFERIZE_PREPARATIONS_H
#define ARENAPLANNER_BUFFERIZE_PREPARATIONS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::arena {

class TensorAliases;

/// Removes the operands of each `tensor.concat` that have no elements.
void dropEmptyParts(Operation *root);

/// Replaces each `tensor.concat` by insertions into an empty tensor.
void decomposeConcatenations(Operation *root);

/// Replaces a copy of a `tensor.concat` by insertions into its destination.
void joinInDestinations(Operation *root);

/// Replaces each `scf.index_switch` that yields a tensor.
void replaceSwitchesWithIfs(Operation *root);

/// Returns a tensor with the same value in a new buffer. Fails, with an error,
/// if it is unranked.
FailureOr<Value> copyTensor(Value tensor, Operation *before);

/// Makes bufferization see conflicts between the blocks of a region.
LogicalResult redefineBlockArguments(Operation *root,
                                     const TensorAliases &aliases);

/// Copies the tensors that one iteration would spoil for the next, in the loops
/// that bufferization does not know as such.
LogicalResult copyInHiddenLoops(Operation *root, const TensorAliases &aliases);

/// Makes bufferization see that an op needs the old contents of its
/// destination.
void revealHiddenReads(Operation *root);

/// Gives each use of a constant or an empty tensor an op of its own.
void separateSources(Operation *root);

/// Hides from one-shot analysis that very many tensors share a buffer, where
/// that cannot lead to a conflict.
void splitAliasSets(ModuleOp module, const TensorAliases &aliases);

/// Replaces each constant tensor by a view of a global. Bufferization would
/// search the whole module for each, and align it to 64 bytes.
void moveConstantsToGlobals(ModuleOp module);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_PREPARATIONS_H
