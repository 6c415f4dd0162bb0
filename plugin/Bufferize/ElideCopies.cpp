#include "ArenaPlanner/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::arena {
#define GEN_PASS_DEF_ARENAELIDECOPIES
#include "ArenaPlanner/Passes.h.inc"
} // namespace mlir::arena

using namespace mlir;

namespace {
struct ElideCopiesPass : arena::impl::ArenaElideCopiesBase<ElideCopiesPass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
