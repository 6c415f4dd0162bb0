//===- Assertions.cpp - Checks that a program makes as it runs ------------===//

#include "Support/Assertions.h"
#include "Support/Attributes.h"
#include "Support/Compat.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::arena;

Operation *arena::assertAtMost(OpBuilder &builder, Location loc, Value value,
                               OpFoldResult limit, const Twine &message) {
  Value holds = create<arith::CmpIOp>(
      builder, loc, arith::CmpIPredicate::ule, value,
      getValueOrCreateConstantIndexOp(builder, loc, limit));
  return create<cf::AssertOp>(builder, loc, holds, message.str());
}

Operation *arena::assertExtentFits(OpBuilder &builder, Location loc,
                                   Value extent, size_t dim, int64_t max,
                                   StringRef whose) {
  return assertAtMost(builder, loc, extent, builder.getIndexAttr(max),
                      "dimension " + Twine(dim) + whose + " is over its " +
                          kMaxShapeAttrName + " of " + Twine(max));
}
