//===- StockPasses.h - Running MLIR's own passes ----------------*- C++ -*-===//
//
// They are named as text: their C++ constructors and option structs differ in
// every release, and their names do not.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SUPPORT_STOCKPASSES_H
#define ARENAPLANNER_SUPPORT_STOCKPASSES_H

#include "mlir/Pass/PassManager.h"

namespace mlir::arena {

/// Appends the passes in `text`. If the host lacks one, appends a pass that
/// fails with an error that says so.
void addStockPasses(OpPassManager &passes, StringRef text);

/// A pipeline of the passes in `text`, to run on a module.
OpPassManager getStockPasses(StringRef text);

} // namespace mlir::arena

#endif // ARENAPLANNER_SUPPORT_STOCKPASSES_H
