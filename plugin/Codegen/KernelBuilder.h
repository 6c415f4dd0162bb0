//===- KernelBuilder.h - From a layer to a function -------------*- C++ -*-===//

#ifndef ARENAPLANNER_CODEGEN_KERNELBUILDER_H
#define ARENAPLANNER_CODEGEN_KERNELBUILDER_H

#include "Codegen/Processors.h"

namespace mlir::arena::kernels {

struct Kernel {
  /// A `func.func` that is not yet in the module.
  Operation *function;
  /// The first parameters point to these tables, at the layer's tile.
  struct Table {
    DenseElementsAttr numbers;
    int64_t perTile;
  };
  SmallVector<Table, 2> tables;
  /// What to pass after those. A parameter may be a pointer to a memref's first
  /// element.
  SmallVector<Value> operands;
};

/// If `live` is not empty, the kernel computes those channels alone. The layer
/// must then be dense, with one loop over channels, and read nothing else.
Kernel buildKernel(const Layer &layer, ArrayRef<int64_t> live,
                   const Processor &processor, SymbolTable &symbols);

} // namespace mlir::arena::kernels

#endif // ARENAPLANNER_CODEGEN_KERNELBUILDER_H
