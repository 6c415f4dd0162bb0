//===- TestAnalyses.h - Passes that ask the public analyses -----*- C++ -*-===//

#ifndef ARENAPLANNER_TEST_PLUGIN_TESTANALYSES_H
#define ARENAPLANNER_TEST_PLUGIN_TESTANALYSES_H

namespace mlir::arena {
void registerAnalysisTestPasses();
} // namespace mlir::arena

#endif // ARENAPLANNER_TEST_PLUGIN_TESTANALYSES_H
