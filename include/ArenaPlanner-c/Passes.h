//===- Passes.h - C API to register ArenaPlanner's passes ---------*- C -*-===//

#ifndef ARENAPLANNER_C_PASSES_H
#define ARENAPLANNER_C_PASSES_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Registers every pass whose name the host has not taken. It may be called
/// again. In the shared library, it fails if the process has no MLIR in sight,
/// or another major version; then `onError`, unless null, is told why.
MLIR_CAPI_EXPORTED MlirLogicalResult
arenaPlannerRegisterPasses(MlirStringCallback onError, void *userData);

#ifdef __cplusplus
}
#endif

#endif // ARENAPLANNER_C_PASSES_H
