#include "ArenaPlanner/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAEXPOSEROWS
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;

namespace {
struct ExposeRowsPass : arena::impl::ArenaExposeRowsBase<ExposeRowsPass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
