//===- Report.h - A Plan as diagnostics and files ---------------*- C++ -*-===//

#ifndef ARENAPLANNER_REPORT_REPORT_H
#define ARENAPLANNER_REPORT_REPORT_H

#include "ArenaPlanner/Plan.h"
#include "mlir/Support/LogicalResult.h"

namespace mlir::arena {

/// Emits a remark for each allocation and a summary for each arena.
void emitRemarks(const Plan &plan);

/// Whether MLIR has a remark engine, and its filters let the planner's through.
bool isRemarkEngineListening(MLIRContext *context);

/// Gives the remark engine each skip and, if the plan stands, each placement.
void feedRemarkEngine(const Plan &plan, bool isAccepted);

/// Emits an error for each allocation that stays on the heap.
void emitHeapErrors(const Plan &plan);

/// Emits an error for each overrun, with the buffers that are live at the peak.
void emitOverrunErrors(const Plan &plan);

/// The files to write. An empty path asks for none.
struct ReportFiles {
  std::string json;
  std::string html;
  std::string header;
  /// The `name` option: the prefix of the header's macros.
  std::string name;
};

/// Writes all the files or, with an error at `root`, none of them. `root` is
/// the op that the pass runs on.
LogicalResult writeReportFiles(const Plan &plan, const ReportFiles &files,
                               Operation *root);

} // namespace mlir::arena

#endif // ARENAPLANNER_REPORT_REPORT_H
