//===- Uses.h - What is done with a buffer, under any name ------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_PROGRAM_USES_H
#define ARENAPLANNER_ANALYSIS_PROGRAM_USES_H

#include "mlir/IR/SymbolTable.h"

namespace mlir::arena {

/// Whether any use of `buffer`, or of a value that it flows into, `matches`.
/// Views, selects and calls of a body that is final are only followed. Other
/// merges and returns are both tested and followed.
bool hasUse(Value buffer, SymbolTableCollection &symbols,
            function_ref<bool(OpOperand &)> matches);

/// Whether the op may itself change the bytes of this operand. An op that does
/// not declare its effects may.
bool mayWrite(OpOperand &use);

/// Whether the op frees this operand, or passes it on under another name.
bool freesOrKeeps(OpOperand &use);

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_PROGRAM_USES_H
