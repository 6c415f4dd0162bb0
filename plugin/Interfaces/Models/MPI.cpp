//===- MPI.cpp - Messages -------------------------------------------------===//

#include "Interfaces/Models/ModelTable.h"

using namespace mlir;
using namespace mlir::arena;

namespace {
struct BlockingMessageModel : BufferUseModel<BlockingMessageModel> {
  BufferUse getBufferUse(Operation *, OpOperand &) const {
    return BufferUse::borrowed();
  }
};

struct RequestModel : BufferUseModel<RequestModel> {
  BufferUse getBufferUse(Operation *op, OpOperand &) const {
    return BufferUse::heldUntil(op->getResults().back());
  }
};

struct RequestWaitModel : BufferUseModel<RequestWaitModel> {
  bool awaitsToken(Operation *, OpOperand &) const { return true; }
};
} // namespace

void arena::addMPIModels(ModelTable &table) {
  table.add<BlockingMessageModel>({"mpi.allreduce", "mpi.recv", "mpi.send"});
  table.add<RequestModel>({"mpi.irecv", "mpi.isend"});
  table.add<RequestWaitModel>({"mpi.wait"});
}
