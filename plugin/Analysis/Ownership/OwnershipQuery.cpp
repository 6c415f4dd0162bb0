//===- OwnershipQuery.cpp - What the deallocation pipeline asks -----------===//
//
// The lowered form is recognised by what it does, not by the helper's name:
//
//   helper(addresses, retained, conditions, mustFree, owned)
//     only compares addresses, and writes nothing but its last two arrays;
//     sets mustFree[i] only if conditions[i];
//     sets owned[j] only if conditions[i] and addresses[i] == retained[j].
//
//===----------------------------------------------------------------------===//

#include "Analysis/Ownership/OwnershipQuery.h"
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

Operation *arena::getGuard(Block *block) {
  if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp()))
    return branch.thenBlock() == block ? branch : nullptr;
  Block *predecessor = block->getSinglePredecessor();
  auto branch =
      predecessor ? dyn_cast<cf::CondBranchOp>(predecessor->back()) : nullptr;
  return branch && branch.getTrueDest() == block ? branch : nullptr;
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

static bool isDeallocHelper(Operation *op) {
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

bool OwnershipQueries::matchHelperCall(Operation *call, OwnershipQuery &query) {
  SmallVector<ScratchArray, NumHelperArrays> arrays;
  for (OpOperand &argument : call->getOpOperands()) {
    std::optional<ScratchArray> array = matchScratchArray(
        argument, argument.getOperandNumber() < MustFree, query.scaffolding);
    if (!array)
      return false;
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
    return false;

  for (auto [flag, index] : arrays[MustFree].loaded) {
    answers[flag] = {&query, query.buffers[index], query.conditions[index]};
    query.answers.push_back(flag);
  }
  for (auto [flag, index] : arrays[Owned].loaded) {
    answers[flag] = {&query, query.retained[index], {}};
    query.answers.push_back(flag);
  }
  return true;
}

void OwnershipQueries::add(std::unique_ptr<OwnershipQuery> query) {
  byOp[query->op] = query.get();
  for (Operation *op : query->scaffolding)
    byOp[op] = query.get();
  queries.push_back(std::move(query));
}

OwnershipQueries::OwnershipQueries(const Program &program) {
  for (Operation *op : program.conditionalDeallocs) {
    auto dealloc = cast<bufferization::DeallocOp>(op);
    auto query = std::make_unique<OwnershipQuery>();
    query->op = dealloc;
    query->buffers = dealloc.getMemrefs();
    query->conditions = dealloc.getConditions();
    query->retained = dealloc.getRetained();
    for (auto [flag, buffer] :
         llvm::zip_equal(dealloc.getResults(), query->retained)) {
      answers[flag] = {query.get(), buffer, {}};
      query->answers.push_back(flag);
    }
    add(std::move(query));
  }

  for (const Procedure &procedure : program.procedures) {
    if (procedure.incoming.empty() || !isDeallocHelper(procedure.op))
      continue;
    for (unsigned call : procedure.incoming) {
      auto query = std::make_unique<OwnershipQuery>();
      if (matchHelperCall(program.calls[call].op, *query))
        add(std::move(query));
    }
  }
}

std::optional<OwnershipQueries::Answer>
OwnershipQueries::findAnswer(Value flag) const {
  auto found = answers.find(flag);
  return found == answers.end() ? std::nullopt : std::optional(found->second);
}
