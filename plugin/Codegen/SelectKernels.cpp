#include "ArenaPlanner/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENASELECTKERNELS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;

namespace {
struct SelectKernelsPass : arena::impl::ArenaSelectKernelsBase<SelectKernelsPass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
