//===- accel-opt.cpp - A tool with the dialect and the planner linked in --===//

#include "Accel.h"
#include "ArenaPlanner/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  arena::registerArenaPlannerPasses();
  accel::registerLowerPass();

  DialectRegistry registry;
  registry.insert<accel::AccelDialect, arith::ArithDialect, func::FuncDialect,
                  memref::MemRefDialect, scf::SCFDialect>();
  return asMainReturnCode(
      MlirOptMain(argc, argv, "An optimizer for the accelerator\n", registry));
}
