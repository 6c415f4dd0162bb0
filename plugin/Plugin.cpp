//===- Plugin.cpp - Entry point for mlir-opt --load-pass-plugin -----------===//

#include "ArenaPlanner/Passes.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Debug.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

/// MLIR has no stable ABI, so another major version would crash or misbehave.
/// For the same reason, this uses only the C library.
static void exitIfHostIsAnotherVersion() {
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  auto getVersion =
      reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  if (!getVersion)
    return;
  unsigned major = 0, minor = 0, patch = 0;
  getVersion(&major, &minor, &patch);
  if (major == LLVM_VERSION_MAJOR)
    return;
  std::fprintf(stderr,
               "error: ArenaPlanner was built for MLIR %s, but this tool is "
               "MLIR %u.%u.%u; rebuild the plugin against MLIR %u\n",
               LLVM_VERSION_STRING, major, minor, patch, major);
  std::exit(EXIT_FAILURE);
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
  exitIfHostIsAnotherVersion();
  enableTracesIfAsked();
  return {MLIR_PLUGIN_API_VERSION, "ArenaPlanner", LLVM_VERSION_STRING,
          mlir::arena::registerArenaPlannerPasses};
}
