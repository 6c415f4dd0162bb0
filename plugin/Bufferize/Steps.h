//===- Steps.h - The rewrites of arena-pipeline -----------------*- C++ -*-===//
//
// The steps of the pipeline for which MLIR has no pass.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_BUFFERIZE_STEPS_H
#define ARENAPLANNER_BUFFERIZE_STEPS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::arena {

/// Turns each transpose of weights, and the op that reads it, into a
/// `linalg.generic`. Elementwise fusion then makes that op read the weights
/// where they are, and not a copy in RAM.
void exposeWeightTransposes(Operation *root);

/// Makes linalg reductions on tensors carry their running value in a scalar.
/// Within one arena LLVM cannot tell an accumulator from the inputs, so it
/// would store after every term and vectorize nothing. The terms keep their
/// order.
void keepAccumulatorsInRegisters(Operation *root);

/// Replaces each `tensor.concat` by insertions into an empty tensor.
void decomposeConcatenations(Operation *root);

/// For each function, which of its results are tensors.
using TensorResults = DenseMap<Operation *, llvm::BitVector>;
TensorResults findTensorResults(ModuleOp module);

/// Bufferization lets a caller write to any result of a call, even a constant
/// or one that is returned twice. Where a caller may do so, this returns a
/// copy.
void copySharedResults(ModuleOp module, const TensorResults &results);

/// After bufferization, removes those results from signatures and calls:
///  - A result that is one of the arguments is dropped, unless `ioInArena`
///    would let other buffers overwrite it.
///  - A static result becomes a trailing argument. In a private function that
///    happens only if it takes no copy.
/// Returns whether a public function still returns one of them.
bool convertToOutParameters(ModuleOp module, const TensorResults &results,
                            bool ioInArena);

} // namespace mlir::arena

#endif // ARENAPLANNER_BUFFERIZE_STEPS_H
