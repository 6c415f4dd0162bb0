//===- Accel.h - A small accelerator's dialect ------------------*- C++ -*-===//

#ifndef ACCEL_H
#define ACCEL_H

#include "ArenaPlanner/Interfaces.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Config/llvm-config.h"

#include "AccelDialect.h.inc"
#include "AccelEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "AccelAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "AccelTypes.h.inc"

namespace mlir::accel {
class YieldOp;
} // namespace mlir::accel

#define GET_OP_CLASSES
#include "Accel.h.inc"

namespace mlir::accel {

/// The memory that a memref of this type is in, or none for the host's.
std::optional<Space> getSpace(Type type);

/// Registers `accel-lower`.
void registerLowerPass();

/// MLIR 22 changed how ops are built.
template <typename OpTy, typename... Args>
OpTy create(OpBuilder &builder, Location loc, Args &&...args) {
#if LLVM_VERSION_MAJOR >= 22
  return OpTy::create(builder, loc, std::forward<Args>(args)...);
#else
  return builder.create<OpTy>(loc, std::forward<Args>(args)...);
#endif
}

} // namespace mlir::accel

#endif // ACCEL_H
