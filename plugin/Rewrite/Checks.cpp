//===- Checks.cpp - What a planned program checks as it runs --------------===//
//
// A plan rests on stated bounds, and on the size of an arena that it is given.
// Where either can be false, a `cf.assert` comes before the first access.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/Checks.h"
#include "Interfaces/Shapes.h"
#include "Support/Assertions.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

void arena::assertStatedBound(const StatedBound &bound) {
  Operation *op = bound.value.getDefiningOp();
  OpBuilder builder =
      op ? OpBuilder(op) : OpBuilder(*Value(bound.value).getParentRegion());
  Location loc = bound.value.getLoc();
  auto type = dyn_cast<MemRefType>(bound.value.getType());
  SmallVector<Value> sizes =
      op ? getDynamicSizes(builder, op) : SmallVector<Value>();
  for (auto [dim, max] : llvm::enumerate(bound.maxShape)) {
    if (type && !type.isDynamicDim(dim))
      continue;
    Value size = bound.value;
    if (op)
      size = sizes[type.getDynamicDimIndex(dim)];
    else if (type)
      size = create<memref::DimOp>(builder, loc, bound.value, int64_t(dim));
    assertExtentFits(builder, loc, size, dim, max);
  }
}

void arena::assertArenaHolds(Value arena, Value size, const Twine &needed,
                             Slicer &slicer) {
  Value zero = slicer.getIndex(0);
  OpBuilder prologue = slicer.getPrologue();
  Location loc = arena.getParentRegion()->getLoc();
  assertAtMost(prologue, loc, size,
               create<memref::DimOp>(prologue, loc, arena, zero).getResult(),
               "the arena is too small: it needs " + needed);
}

void arena::assertNoOverflow(Value size, Location loc, Slicer &slicer) {
  Value zero = slicer.getIndex(0);
  OpBuilder prologue = slicer.getPrologue();
  Value fits = create<arith::CmpIOp>(prologue, loc, arith::CmpIPredicate::sge,
                                     size, zero);
  create<cf::AssertOp>(prologue, loc, fits, "the size of the arena overflows");
}
