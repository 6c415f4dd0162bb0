//===- Plugin.cpp - Entry point for mlir-opt --load-pass-plugin -----------===//

#include "ArenaPlanner/Passes.h"
#include "CAPI/Host.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Debug.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace mlir {
/// Null in a process that has LLVM, but hides MLIR or has none.
LLVM_ATTRIBUTE_WEAK void registerPass(const PassAllocatorFunction &function);
} // namespace mlir

/// MLIR has no stable ABI, so another major version would crash or misbehave.
/// For the same reason, this uses only the C library.
bool mlir::arena::checkHost(bool needsMLIR, MlirStringCallback onError,
                            void *userData) {
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  unsigned major = LLVM_VERSION_MAJOR, minor = 0, patch = 0;
  if (auto getVersion =
          reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    getVersion(&major, &minor, &patch);
  char message[256];
  if (major != LLVM_VERSION_MAJOR)
    std::snprintf(message, sizeof(message),
                  "ArenaPlanner was built for MLIR %s, but this tool is "
                  "MLIR %u.%u.%u; rebuild the plugin against MLIR %u",
                  LLVM_VERSION_STRING, major, minor, patch, major);
  else if (needsMLIR && !&mlir::registerPass)
    std::snprintf(message, sizeof(message),
                  "ArenaPlanner cannot see the C++ symbols of MLIR %u; load "
                  "that library first, with RTLD_GLOBAL",
                  major);
  else
    return true;
  reportToC(message, onError, userData);
  return false;
}

/// A release of mlir-opt has no `-debug-only`, although its LLVM can trace.
static void enableTracesIfAsked() {
#ifndef NDEBUG
  if (const char *type = std::getenv("ARENA_PLANNER_DEBUG")) {
    llvm::DebugFlag = true;
    llvm::setCurrentDebugType(type);
  }
#endif
}

extern "C" LLVM_ATTRIBUTE_WEAK mlir::PassPluginLibraryInfo
mlirGetPassPluginInfo() {
  auto print = [](MlirStringRef text, void *) {
    std::fprintf(stderr, "error: %.*s\n", int(text.length), text.data);
  };
  if (!mlir::arena::checkHost(/*needsMLIR=*/true, print, nullptr))
    std::exit(EXIT_FAILURE);
  enableTracesIfAsked();
  return {MLIR_PLUGIN_API_VERSION, "ArenaPlanner", LLVM_VERSION_STRING,
          mlir::arena::registerArenaPlannerPasses};
}
