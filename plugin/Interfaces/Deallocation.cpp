//===- Deallocation.cpp - What MLIR's deallocation leaves -----------------===//
//
// The lowered form is recognised by what it does, not by the helper's name:
//
//   helper(addresses, retained, conditions, mustFree, owned)
//     only compares addresses, and writes nothing but its last two arrays;
//     sets mustFree[i] only if conditions[i];
//     sets owned[j] only if conditions[i] and addresses[i] == retained[j].
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Deallocation.h"
#include "Interfaces/Addresses.h"
#include "Interfaces/Aliasing.h"
#include "Support/Nested.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arena;

namespace {
enum HelperArray : uint8_t {
  Addresses,
  Retained,
  Conditions,
  MustFree,
  Owned,
  NumHelperArrays
};
} // namespace

bool arena::isReallocation(Operation *op) { return isa<memref::ReallocOp>(op); }

bool arena::isConditionalDealloc(Operation *op) {
  return isa<bufferization::DeallocOp>(op);
}

OwnershipQuery arena::readConditionalDealloc(Operation *op) {
  auto dealloc = cast<bufferization::DeallocOp>(op);
  OwnershipQuery query;
  query.op = op;
  query.buffers = dealloc.getMemrefs();
  query.conditions = dealloc.getConditions();
  query.retained = dealloc.getRetained();
  for (auto [flag, buffer] : llvm::zip_equal(op->getResults(), query.retained))
    query.answers.push_back({flag, buffer, {}});
  return query;
}

//===----------------------------------------------------------------------===//
// Guards and flags
//===----------------------------------------------------------------------===//

/// The op that branches to `block` only on a true condition, which is its first
/// operand: an `scf.if`, or the `cf.cond_br` that is the only way in. Or null.
static Operation *getGuard(Block *block) {
  if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp()))
    return branch.thenBlock() == block ? branch : nullptr;
  Block *predecessor = block->getSinglePredecessor();
  auto branch =
      predecessor ? dyn_cast<cf::CondBranchOp>(predecessor->back()) : nullptr;
  return branch && branch.getTrueDest() == block ? branch : nullptr;
}

Operation *arena::getRemovableGuard(Block *block) {
  if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp()))
    return branch.getNumResults() == 0 ? branch : nullptr;
  auto guard = dyn_cast_if_present<cf::CondBranchOp>(getGuard(block));
  auto rejoin = dyn_cast<cf::BranchOp>(block->back());
  if (!guard || !rejoin || block->getNumArguments() != 0 ||
      rejoin.getDest() != guard.getFalseDest() ||
      !llvm::equal(rejoin.getDestOperands(), guard.getFalseDestOperands()))
    return nullptr;
  return guard;
}

SmallVector<Block *, 2> arena::getGuardedBlocks(Operation *op) {
  if (auto branch = dyn_cast<cf::CondBranchOp>(op))
    return {branch.getTrueDest()};
  SmallVector<Block *, 2> blocks;
  for (Region &region : op->getRegions())
    if (!region.empty())
      blocks.push_back(&region.front());
  return blocks;
}

bool arena::isRemovableFlag(Value value) {
  if (!value.getType().isInteger(1) || !getMergeSources(value))
    return false;
  if (Operation *op = value.getDefiningOp())
    return isa<scf::SCFDialect>(op->getDialect());
  Block *block = value.getParentBlock();
  if (block->isEntryBlock())
    return isa<scf::SCFDialect>(block->getParentOp()->getDialect());
  return llvm::all_of(block->getUsers(),
                      llvm::IsaPred<cf::BranchOp, cf::CondBranchOp>);
}

bool arena::isRemovableComputation(Operation *op) {
  return op->isRegistered() &&
         isa<arith::ArithDialect, memref::MemRefDialect>(op->getDialect()) &&
         op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

//===----------------------------------------------------------------------===//
// The helper
//===----------------------------------------------------------------------===//

/// The index at which `value` was loaded from `array`, or null.
static Value getLoadIndex(Value value, Value array) {
  auto load = value.getDefiningOp<memref::LoadOp>();
  return load && load.getMemRef() == array ? load.getIndices()[0] : Value();
}

/// Whether `match` accepts the operands of the `OpTy` that defines `value`, in
/// either order.
template <typename OpTy>
static bool matchCommuted(Value value, function_ref<bool(Value, Value)> match) {
  auto op = value.getDefiningOp<OpTy>();
  return op &&
         (match(op.getLhs(), op.getRhs()) || match(op.getRhs(), op.getLhs()));
}

static bool keepsHelperContract(memref::StoreOp store, ValueRange arrays) {
  Value flag = store.getValueToStore(), array = store.getMemRef();
  if (array != arrays[MustFree] && array != arrays[Owned])
    return false;
  Value index = store.getIndices()[0];
  if (matchPattern(flag, m_Zero()))
    return true;
  if (array == arrays[MustFree])
    return matchCommuted<arith::AndIOp>(flag, [&](Value condition, Value) {
      return getLoadIndex(condition, arrays[Conditions]) == index;
    });

  Operation *guard = getGuard(store->getBlock());
  auto equal =
      guard ? guard->getOperand(0).getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!equal || equal.getPredicate() != arith::CmpIPredicate::eq)
    return false;
  return matchCommuted<arith::OrIOp>(flag, [&](Value old, Value condition) {
    Value source = getLoadIndex(condition, arrays[Conditions]);
    return source && getLoadIndex(old, array) == index &&
           matchCommuted<arith::CmpIOp>(equal, [&](Value kept, Value freed) {
             return getLoadIndex(kept, arrays[Retained]) == index &&
                    getLoadIndex(freed, arrays[Addresses]) == source;
           });
  });
}

bool arena::isDeallocHelper(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  if (!function || function.getNumArguments() != NumHelperArrays ||
      function.getNumResults() != 0)
    return false;
  ValueRange arrays = function.getArguments();
  Builder builder(op->getContext());
  for (auto [index, type] : llvm::enumerate(arrays.getTypes())) {
    Type element = index < Conditions ? Type(builder.getIndexType())
                                      : Type(builder.getI1Type());
    if (type != MemRefType::get({ShapedType::kDynamic}, element))
      return false;
  }

  auto isAllowed = [&](Operation *nested) {
    if (auto store = dyn_cast<memref::StoreOp>(nested))
      return keepsHelperContract(store, arrays);
    if (auto load = dyn_cast<memref::LoadOp>(nested))
      return llvm::is_contained(arrays, load.getMemRef()) &&
             (!load.getType().isIndex() ||
              llvm::all_of(load->getUsers(), llvm::IsaPred<arith::CmpIOp>));
    return isa<arith::ArithDialect>(nested->getDialect()) ||
           isa<memref::DimOp, scf::ForOp, scf::IfOp, scf::YieldOp, cf::BranchOp,
               cf::CondBranchOp, func::ReturnOp>(nested);
  };
  return !anyNested(function, [&](Operation *nested) {
    return nested != op && !(nested->isRegistered() && isAllowed(nested));
  });
}

//===----------------------------------------------------------------------===//
// Its calls
//===----------------------------------------------------------------------===//

namespace {
/// A scratch array that serves one call alone.
struct ScratchArray {
  /// By index: what is stored before the call. Inputs have no gaps.
  SmallVector<Value> stored;
  /// What is loaded after the call, and from which index.
  SmallVector<std::pair<Value, int64_t>> loaded;
};
} // namespace

static std::optional<ScratchArray>
matchScratchArray(OpOperand &argument, bool isInput,
                  SmallVectorImpl<Operation *> &scaffolding) {
  Operation *call = argument.getOwner();
  auto cast = argument.get().getDefiningOp<memref::CastOp>();
  Operation *alloc = cast ? cast.getSource().getDefiningOp() : nullptr;
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(alloc) ||
      !cast->hasOneUse() || alloc->getBlock() != call->getBlock())
    return std::nullopt;
  auto type = llvm::cast<MemRefType>(cast.getSource().getType());
  // Each entry is a memref operand of an op, so there cannot be billions.
  if (!type.hasStaticShape() || !llvm::isUInt<24>(type.getDimSize(0)))
    return std::nullopt;

  ScratchArray array;
  array.stored.resize(type.getDimSize(0));
  auto getIndex = [&](ValueRange indices) -> std::optional<int64_t> {
    std::optional<int64_t> index = getConstantIntValue(indices[0]);
    return index && uint64_t(*index) < array.stored.size() ? index
                                                           : std::nullopt;
  };
  scaffolding.push_back(alloc);
  for (Operation *user : alloc->getUsers()) {
    Operation *inBlock = call->getBlock()->findAncestorOpInBlock(*user);
    bool isBefore = inBlock && inBlock->isBeforeInBlock(call);
    if (auto load = dyn_cast<memref::LoadOp>(user)) {
      std::optional<int64_t> index = getIndex(load.getIndices());
      if (isInput || isBefore || !index)
        return std::nullopt;
      array.loaded.emplace_back(load, *index);
      continue;
    }
    if (auto store = dyn_cast<memref::StoreOp>(user)) {
      if (!isInput || !isBefore || inBlock != user ||
          store.getMemRef() != cast.getSource())
        return std::nullopt;
      std::optional<int64_t> index = getIndex(store.getIndices());
      if (!index || array.stored[*index])
        return std::nullopt;
      array.stored[*index] = store.getValueToStore();
    } else if (user != cast && !isa<memref::DeallocOp>(user)) {
      return std::nullopt;
    }
    scaffolding.push_back(user);
  }
  if (isInput && llvm::is_contained(array.stored, Value()))
    return std::nullopt;
  return array;
}

std::optional<OwnershipQuery> arena::matchHelperCall(Operation *call) {
  OwnershipQuery query;
  SmallVector<ScratchArray, NumHelperArrays> arrays;
  for (OpOperand &argument : call->getOpOperands()) {
    std::optional<ScratchArray> array = matchScratchArray(
        argument, argument.getOperandNumber() < MustFree, query.scaffolding);
    if (!array)
      return std::nullopt;
    arrays.push_back(std::move(*array));
  }
  auto sizeOf = [&](HelperArray array) { return arrays[array].stored.size(); };
  query.op = call;
  query.buffers = llvm::map_to_vector(arrays[Addresses].stored, //
                                      getAddressedBuffer);
  query.retained = llvm::map_to_vector(arrays[Retained].stored, //
                                       getAddressedBuffer);
  query.conditions = arrays[Conditions].stored;
  if (llvm::is_contained(query.buffers, Value()) ||
      llvm::is_contained(query.retained, Value()) ||
      sizeOf(Conditions) != sizeOf(Addresses) ||
      sizeOf(MustFree) != sizeOf(Addresses) ||
      sizeOf(Owned) != sizeOf(Retained))
    return std::nullopt;

  for (auto [flag, index] : arrays[MustFree].loaded)
    query.answers.push_back(
        {flag, query.buffers[index], query.conditions[index]});
  for (auto [flag, index] : arrays[Owned].loaded)
    query.answers.push_back({flag, query.retained[index], {}});
  return query;
}
