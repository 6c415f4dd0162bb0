//===- Devices.h - What the threads of a GPU share --------------*- C++ -*-===//

#ifndef ARENAPLANNER_INTERFACES_DEVICES_H
#define ARENAPLANNER_INTERFACES_DEVICES_H

#include "mlir/IR/Operation.h"

namespace mlir::arena {

/// Which threads see one allocation in a memory space.
enum class Sharing : uint8_t {
  /// Only the thread that makes it.
  None,
  /// Those that meet at a `gpu.barrier`.
  Workgroup,
  /// Perhaps others too.
  Unknown
};

/// Whether `op`, by its dialect or its attributes, shows that the program is
/// for a GPU.
bool suggestsGPU(Operation *op);

/// Whether `function` is a kernel, or lies in a module of kernels.
bool runsOnGPU(Operation *function);

/// Whether `op` is a kernel that can hold workgroup memory.
bool isKernelFunction(Operation *op);
ArrayRef<BlockArgument> getWorkgroupAttributions(Operation *kernel);

/// Whether all threads of a workgroup meet at `op`, and see each other's
/// writes.
bool isWorkgroupBarrier(Operation *op);

/// A number or a string has a meaning only if the program `isForGPU`.
Sharing getSharing(Attribute memorySpace, bool isForGPU);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_DEVICES_H
