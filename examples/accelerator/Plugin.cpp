//===- Plugin.cpp - Entry points for a stock mlir-opt ---------------------===//

#include "Accel.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Accel", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) {
            registry->insert<accel::AccelDialect>();
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Accel", LLVM_VERSION_STRING,
          accel::registerLowerPass};
}
