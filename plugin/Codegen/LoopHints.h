//===- LoopHints.h - Steers LLVM's loop optimizer ---------------*- C++ -*-===//

#ifndef ARENAPLANNER_CODEGEN_LOOPHINTS_H
#define ARENAPLANNER_CODEGEN_LOOPHINTS_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::arena {

/// Annotates loops in `function` so that LLVM vectorizes each integer dot
/// product along its own loop. The annotations only forbid transformations.
void hintDotProducts(Operation *function);

} // namespace mlir::arena

#endif // ARENAPLANNER_CODEGEN_LOOPHINTS_H
