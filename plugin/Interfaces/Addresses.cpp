//===- Addresses.cpp - Where the raw address of a buffer goes -------------===//
//
// Lowered deallocations compare addresses, and calls of microkernels cast them
// to pointers. Neither need be an escape.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Addresses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

bool arena::takesAddress(Operation *op) {
  return isa<memref::ExtractAlignedPointerAsIndexOp>(op);
}

Value arena::getAddressedBuffer(Value value) {
  auto address = value.getDefiningOp<memref::ExtractAlignedPointerAsIndexOp>();
  return address ? address.getSource() : Value();
}

static bool isEqualityTest(Operation *op) {
  auto compare = dyn_cast<arith::CmpIOp>(op);
  return compare && (compare.getPredicate() == arith::CmpIPredicate::eq ||
                     compare.getPredicate() == arith::CmpIPredicate::ne);
}

std::optional<SmallVector<Operation *, 1>>
arena::findComparisons(OpOperand &use) {
  if (isEqualityTest(use.getOwner()))
    return {{use.getOwner()}};
  // An array that is made beside the store holds no address from an earlier
  // iteration.
  auto store = dyn_cast<memref::StoreOp>(use.getOwner());
  Operation *array = store ? store.getMemRef().getDefiningOp() : nullptr;
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(array) ||
      array->getBlock() != store->getBlock() || use.getOperandNumber() != 0)
    return std::nullopt;
  SmallVector<Operation *, 1> comparisons;
  SmallVector<Operation *> users(array->getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isa<memref::CastOp>(user)) {
      llvm::append_range(users, user->getUsers());
    } else if (isa<memref::LoadOp>(user)) {
      if (!llvm::all_of(user->getUsers(), isEqualityTest))
        return std::nullopt;
      llvm::append_range(comparisons, user->getUsers());
    } else if (auto other = dyn_cast<memref::StoreOp>(user)) {
      if (!other.getValueToStore().getType().isIndex())
        return std::nullopt;
    } else if (!isa<memref::DimOp, memref::DeallocOp>(user)) {
      return std::nullopt;
    }
  }
  return comparisons;
}

bool arena::passesAddressOn(OpOperand &use) {
  Operation *op = use.getOwner();
  return isa<arith::AddIOp, arith::IndexCastOp, arith::IndexCastUIOp>(op) ||
         llvm::is_contained<StringRef>({"llvm.add", "llvm.addrspacecast",
                                        "llvm.getelementptr", "llvm.inttoptr"},
                                       op->getName().getStringRef());
}

bool arena::accessesAddress(OpOperand &use) {
  StringRef name = use.getOwner()->getName().getStringRef();
  return name == "llvm.load" ||
         (name == "llvm.store" && use.getOperandNumber() == 1);
}
