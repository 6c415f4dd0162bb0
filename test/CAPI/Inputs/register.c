// Registers the passes from C, in whichever process loads this library.

#include "ArenaPlanner-c/Passes.h"

#include <stdio.h>
#include <stdlib.h>

static void printError(MlirStringRef text, void *stream) {
  fprintf(stream, "refused: %.*s\n", (int)text.length, text.data);
}

static void registerTwice(void) {
  for (int i = 0; i < 2; ++i)
    if (mlirLogicalResultIsFailure(
            arenaPlannerRegisterPasses(printError, stderr)))
      exit(EXIT_FAILURE);
}

// The layout of mlir::PassPluginLibraryInfo.
struct PluginInfo {
  uint32_t apiVersion;
  const char *name;
  const char *version;
  void (*registerPasses)(void);
};

struct PluginInfo mlirGetPassPluginInfo(void) {
  return (struct PluginInfo){1, "FromC", "1", registerTwice};
}

int main(void) { registerTwice(); }
