//===- Passes.cpp - C API to register the passes --------------------------===//

#include "ArenaPlanner-c/Passes.h"
#include "ArenaPlanner/Passes.h"
#include "CAPI/Host.h"

using namespace mlir::arena;

MlirLogicalResult arenaPlannerRegisterPasses(MlirStringCallback onError,
                                             void *userData) {
  if (checkHost && !checkHost(/*needsMLIR=*/true, onError, userData))
    return mlirLogicalResultFailure();
  registerArenaPlannerPasses();
  return mlirLogicalResultSuccess();
}
