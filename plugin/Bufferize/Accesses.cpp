//===- Accesses.cpp - When a block touches each part of a buffer ----------===//

#include "Bufferize/Accesses.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::arena;

bool IndexBox::overlaps(const IndexBox &other) const {
  for (auto [begin, end, otherBegin, otherEnd] :
       llvm::zip(begins, ends, other.begins, other.ends))
    if (end <= otherBegin || otherEnd <= begin)
      return false;
  return true;
}

IndexBox arena::getIndexBox(Value view, Value whole) {
  ArrayRef<int64_t> shape = cast<MemRefType>(whole.getType()).getShape();
  IndexBox box{SmallVector<int64_t, 4>(shape.size()),
               SmallVector<int64_t, 4>(shape)};
  for (int64_t &end : box.ends)
    if (ShapedType::isDynamic(end))
      end = INT64_MAX;
  if (view == whole)
    return box;
  auto slice = view.getDefiningOp<memref::SubViewOp>();
  for (unsigned dim : llvm::seq<unsigned>(shape.size())) {
    int64_t begin = slice.getStaticOffsets()[dim];
    int64_t size = slice.getStaticSizes()[dim];
    // What is dynamic is negative.
    if (begin >= 0 && size >= 0 && size <= box.ends[dim] - begin &&
        slice.getStaticStrides()[dim] == 1) {
      box.begins[dim] = begin;
      box.ends[dim] = begin + size;
    }
  }
  return box;
}

BlockPositions::BlockPositions(Block &block) : block(block) {
  for (Operation &op : block)
    positions[&op] = end++;
}

unsigned BlockPositions::get(Operation *op) const {
  Operation *ancestor = block.findAncestorOpInBlock(*op);
  return ancestor ? positions.lookup(ancestor) : end;
}

/// Nothing unless the op only reads or writes elements, and is done with them
/// when the op of the function's body that holds it is.
static std::optional<bool> isWriteOfElements(OpOperand &use) {
  Operation *op = use.getOwner();
  for (Operation *outer = op->getParentOp(); !isa<FunctionOpInterface>(outer);
       outer = outer->getParentOp())
    if (!isa<linalg::LinalgOp>(outer) &&
        !isa_and_present<affine::AffineDialect, scf::SCFDialect>(
            outer->getDialect()))
      return std::nullopt;
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return linalgOp.isDpsInit(&use);
  if (isa<memref::LoadOp, affine::AffineLoadOp>(op))
    return false;
  bool isSecond = use.getOperandNumber() == 1;
  if (isa<memref::CopyOp>(op) ||
      (isSecond && isa<memref::StoreOp, affine::AffineStoreOp>(op)))
    return isSecond;
  return std::nullopt;
}

void BufferAccesses::add(Value buffer, Value whole,
                         const BlockPositions &positions) {
  SmallVector<std::pair<Value, IndexBox>> views = {{buffer, {}}};
  while (!views.empty()) {
    auto [view, box] = views.pop_back_val();
    for (OpOperand &use : view.getUses()) {
      Operation *user = use.getOwner();
      if (isa<memref::CollapseShapeOp, memref::ExpandShapeOp,
              memref::SubViewOp>(user)) {
        Value result = user->getResult(0);
        views.emplace_back(result, view == whole && isa<memref::SubViewOp>(user)
                                       ? getIndexBox(result, whole)
                                       : box);
        continue;
      }
      unsigned position = positions.get(user);
      first = std::min(first, position);
      last = std::max(last, position);
      if (std::optional<bool> writes = isWriteOfElements(use))
        byPosition.insert({position, {&use, box, *writes}});
      else
        firstEscape = std::min(firstEscape.value_or(position), position);
    }
  }
}
