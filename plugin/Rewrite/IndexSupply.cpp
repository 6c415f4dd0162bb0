//===- IndexSupply.cpp - Makes index constants in bulk --------------------===//

#include "Rewrite/IndexSupply.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::arena;

static arith::ConstantOp createIndex(OpBuilder &builder, Location loc,
                                     IntegerAttr value) {
  // Naming the type skips its inference, which is slow for a million offsets.
  return create<arith::ConstantOp>(builder, loc, value.getType(), value);
}

IndexSupply::IndexSupply(MLIRContext *context, size_t count) : spares(count) {
  OpBuilder detached(context);
  IntegerAttr zero = detached.getIndexAttr(0);
  for (Operation *&spare : spares)
    spare = createIndex(detached, detached.getUnknownLoc(), zero);
  llvm::sort(spares, std::greater<>());
}

IndexSupply::~IndexSupply() {
  for (Operation *spare : spares)
    spare->destroy();
}

Value IndexSupply::insert(OpBuilder builder, Location loc, IntegerAttr value) {
  if (spares.empty())
    return createIndex(builder, loc, value);
  auto spare = cast<arith::ConstantOp>(builder.insert(spares.back()));
  spares.pop_back();
  spare->setLoc(loc);
  spare.setValueAttr(value);
  return spare;
}
