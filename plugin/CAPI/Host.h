//===- Host.h - Whether the process can run the planner ---------*- C++ -*-===//

#ifndef ARENAPLANNER_CAPI_HOST_H
#define ARENAPLANNER_CAPI_HOST_H

#include "mlir-c/Support.h"

#include <cstring>

namespace mlir::arena {

/// Whether the process has the LLVM, and if asked the MLIR, that the planner
/// was built for. If not, tells `onError`. Only the plugin defines this: the
/// static library is linked with its own.
__attribute__((weak, visibility("hidden"))) bool
checkHost(bool needsMLIR, MlirStringCallback onError, void *userData);

inline MlirLogicalResult reportToC(const char *message,
                                   MlirStringCallback onError, void *userData) {
  if (onError)
    onError(mlirStringRefCreate(message, std::strlen(message)), userData);
  return mlirLogicalResultFailure();
}

} // namespace mlir::arena

#endif // ARENAPLANNER_CAPI_HOST_H
