//===- Sanitizer.cpp - Calls to AddressSanitizer --------------------------===//

#include "Rewrite/Sanitizer.h"
#include "Analysis/Passthrough.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

static void requestChecks(Operation *function) {
  constexpr StringLiteral kRequest = "sanitize_address";
  if (hasPassthrough(function, kRequest))
    return;
  Builder builder(function);
  SmallVector<Attribute> entries = {builder.getStringAttr(kRequest)};
  if (auto old = function->getAttrOfType<ArrayAttr>("passthrough"))
    llvm::append_range(entries, old);
  function->setAttr("passthrough", builder.getArrayAttr(entries));
}

void arena::enableSanitizer(const Program &program) {
  SetVector<Operation *> tables;
  for (const Procedure &procedure : program.procedures) {
    if (runsOnGPU(procedure.op))
      continue;
    if (isa<FunctionOpInterface>(procedure.op))
      requestChecks(procedure.op);
    if (procedure.numSites != 0 || !procedure.outgoing.empty() ||
        !procedure.incoming.empty())
      tables.insert(SymbolTable::getNearestSymbolTable(procedure.op));
  }
  for (Operation *table : tables) {
    OpBuilder builder(table->getRegion(0));
    for (StringRef name : kSanitizerFunctions)
      if (!SymbolTable::lookupSymbolIn(table, name))
        create<func::FuncOp>(builder, table->getLoc(), name,
                             getSanitizerFunctionType(name, builder))
            .setPrivate();
  }
}

void arena::markBytes(OpBuilder &builder, Location loc, StringRef function,
                      Address address, uint64_t unit, Value bytes,
                      Slicer &slicer) {
  Value start = create<memref::ExtractAlignedPointerAsIndexOp>(builder, loc,
                                                               address.base);
  if (!cast<MemRefType>(address.base.getType()).getLayout().isIdentity()) {
    Value offset =
        create<memref::ExtractStridedMetadataOp>(builder, loc, address.base)
            .getOffset();
    offset = create<arith::MulIOp>(builder, loc, offset, slicer.getIndex(unit));
    start = create<arith::AddIOp>(builder, loc, start, offset);
  }
  start = builder.createOrFold<arith::AddIOp>(
      loc, start, slicer.getIndex(address.offset * unit));
  create<func::CallOp>(builder, loc, function, TypeRange(),
                       ValueRange{start, bytes});
}

Value arena::hideOrigin(Value arena, Slicer &slicer) {
  OpBuilder prologue = slicer.getPrologue();
  Value zero = slicer.getIndex(0);
  // No byte of an empty region is poisoned, so the answer is zero.
  Value shift = create<func::CallOp>(prologue, arena.getLoc(), kQueryFunction,
                                     zero.getType(), ValueRange{zero, zero})
                    .getResult(0);
  return slicer.sliceBlock(prologue, arena.getLoc(), {arena},
                           cast<MemRefType>(arena.getType()).getDimSize(0),
                           shift);
}
