//===- Async.cpp - Tasks, and the ops that wait for them ------------------===//

#include "Interfaces/Models/ModelTable.h"

using namespace mlir;
using namespace mlir::arena;

namespace {
struct TaskModel : RegionModel<TaskModel> {
  RegionExecution getRegionExecution(Operation *) const {
    return RegionExecution::Later;
  }
};

/// A task starts only when its operands are ready.
struct DependentTaskModel : BufferUseModel<DependentTaskModel> {
  SmallVector<Value, 1> getJoinedTokens(Operation *op, OpOperand &) const {
    return llvm::to_vector_of<Value, 1>(op->getResults());
  }
};

struct AddToGroupModel : BufferUseModel<AddToGroupModel> {
  SmallVector<Value, 1> getJoinedTokens(Operation *op,
                                        OpOperand &operand) const {
    if (operand.getOperandNumber() != 0)
      return {};
    return {op->getOperand(1)};
  }
};

struct AwaitModel : BufferUseModel<AwaitModel> {
  bool awaitsToken(Operation *, OpOperand &) const { return true; }
};
} // namespace

void arena::addAsyncModels(ModelTable &table) {
  table.add<TaskModel>({"async.execute"});
  table.add<DependentTaskModel>({"async.execute"});
  table.add<AddToGroupModel>({"async.add_to_group"});
  table.add<AwaitModel>({"async.await", "async.await_all"});
}
