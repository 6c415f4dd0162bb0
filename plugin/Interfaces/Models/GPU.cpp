//===- GPU.cpp - GPUs and matrix units ------------------------------------===//
//
// Most of these ops may still be at work when they return, so all that is known
// of them is the alignment that their instructions need.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Models/ModelTable.h"

using namespace mlir;
using namespace mlir::arena;

/// A swizzled tile repeats after eight rows, and starts with the first.
static uint64_t getSwizzleAlignment(Operation *op) {
  std::string types;
  llvm::raw_string_ostream os(types);
  llvm::interleaveComma(op->getOperandTypes(), os);
  StringRef width = StringRef(types).split("swizzle_").second;
  uint64_t bytes = 0;
  return width.consumeInteger(10, bytes) ? 1 : 8 * llvm::bit_floor(bytes);
}

namespace {
// An op of the gpu dialect has a result only if it is asynchronous.

struct LaunchModel : RegionModel<LaunchModel> {
  RegionExecution getRegionExecution(Operation *op) const {
    return op->getNumResults() == 0 ? RegionExecution::Concurrently
                                    : RegionExecution::Later;
  }
};

struct DeviceCopyModel : BufferUseModel<DeviceCopyModel> {
  BufferUse getBufferUse(Operation *op, OpOperand &) const {
    return op->getNumResults() == 0 ? BufferUse::borrowed() : BufferUse::kept();
  }
};

struct MatrixAccessModel : BufferUseModel<MatrixAccessModel> {
  BufferUse getBufferUse(Operation *, OpOperand &) const {
    return BufferUse::borrowed(32);
  }
};

struct TileAccessModel : BufferUseModel<TileAccessModel> {
  BufferUse getBufferUse(Operation *, OpOperand &) const {
    return BufferUse::kept(64);
  }
};

struct NVGPUModel : BufferUseModel<NVGPUModel> {
  BufferUse getBufferUse(Operation *op, OpOperand &) const {
    StringRef name = op->getName().stripDialect();
    if (!name.starts_with("tma.") && !name.starts_with("warpgroup."))
      return BufferUse::kept();
    return BufferUse::kept(std::max<uint64_t>(128, getSwizzleAlignment(op)));
  }
};
} // namespace

void arena::addGPUModels(ModelTable &table) {
  table.add<LaunchModel>({"gpu.launch"});
  table.add<DeviceCopyModel>({"gpu.memcpy", "gpu.memset"});
  table.add<MatrixAccessModel>(
      {"gpu.subgroup_mma_load_matrix", "gpu.subgroup_mma_store_matrix"});
  table.add<TileAccessModel>({"amx", "xegpu"});
  table.add<NVGPUModel>({"nvgpu"});
}
