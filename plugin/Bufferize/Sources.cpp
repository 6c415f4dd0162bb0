//===- Sources.cpp - Constants and empty tensors --------------------------===//

#include "Bufferize/Preparations.h"
#include "Support/Compat.h"
#include "Support/Tensors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::arena;

void arena::separateSources(Operation *root) {
  root->walk([](Operation *op) {
    auto empty = dyn_cast<tensor::EmptyOp>(op);
    if (!empty && !(isa<arith::ConstantOp>(op) && isTensor(op->getResult(0))))
      return;
    OpBuilder builder(op);
    // A branch that yields a `tensor.empty` would get dynamic strides.
    for (OpOperand &use : llvm::make_early_inc_range(op->getUses()))
      use.set(empty ? create<bufferization::AllocTensorOp>(
                          builder, op->getLoc(), empty.getType(),
                          empty.getDynamicSizes())
                          ->getResult(0)
                    : builder.clone(*op)->getResult(0));
    op->erase();
  });
}

void arena::moveConstantsToGlobals(ModuleOp module) {
  SymbolTable symbols(module);
  DenseMap<Attribute, memref::GlobalOp> globals;
  Block::iterator top = module.getBody()->begin();
  module.walk([&](arith::ConstantOp constant) {
    auto tensorType = dyn_cast<RankedTensorType>(constant.getType());
    if (!tensorType || constant->getParentOp() == module)
      return;
    Location loc = constant.getLoc();
    auto type =
        MemRefType::get(tensorType.getShape(), tensorType.getElementType());
    memref::GlobalOp &global = globals[constant.getValue()];
    if (!global) {
      OpBuilder detached(module.getContext());
      global = create<memref::GlobalOp>(
          detached, loc, "__constant_" + std::to_string(globals.size() - 1),
          detached.getStringAttr("private"), type, constant.getValue(),
          /*constant=*/true, /*alignment=*/IntegerAttr());
      symbols.insert(global, top);
    }
    OpBuilder builder(constant);
    Value buffer =
        create<memref::GetGlobalOp>(builder, loc, type, global.getSymName());
    constant->replaceAllUsesWith(create<bufferization::ToTensorOp>(
        builder, loc, tensorType, buffer, /*restrict=*/true,
        /*writable=*/false));
    constant.erase();
  });
}
